<?xml version="1.0"?>
<package format="3">
  <name>zap_bringup</name>
  <version>0.1.0</version>
  <description>Zero-shot robotic assembly planner: its library, nodes and launch files.</description>
  <!-- ROS requires both fields. The project has no contact address and has chosen no licence. -->
  <maintainer email="zap@example.invalid">The ZAP project</maintainer>
  <license>Unspecified</license>

  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
