cmake_minimum_required(VERSION 3.20)
project(zap_interfaces)

find_package(ament_cmake REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(sensor_msgs REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  action/*.action msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES geometry_msgs sensor_msgs)

# Reading the same headers for each interface would be most of the build.
foreach(library generator_py typesupport_c typesupport_cpp typesupport_fastrtps_c
    typesupport_fastrtps_cpp typesupport_introspection_c)
  set(target ${PROJECT_NAME}__rosidl_${library})
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(${target} PRIVATE -Wno-redundant-decls)
  endif()
endforeach()
target_precompile_headers(${PROJECT_NAME}__rosidl_typesupport_introspection_cpp
  PRIVATE <algorithm> <array> <memory> <string> <vector>)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
