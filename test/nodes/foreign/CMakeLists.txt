cmake_minimum_required(VERSION 3.20)
project(foreign CXX)

find_package(zap_interfaces REQUIRED)
add_executable(foreign main.cpp)
target_link_libraries(foreign zap_interfaces::zap_interfaces__rosidl_typesupport_cpp)
install(TARGETS foreign)
