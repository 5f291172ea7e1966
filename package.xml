<?xml version="1.0"?>
<package format="3">
  <name>hbrl</name>
  <version>0.2.0</version>
  <description>Behavior-based robot controllers designed from a reward, for ROS 2 and Gazebo</description>
  <maintainer email="maintainers@users.noreply.hbrl.example">Hbrl maintainers</maintainer>
  <license file="LICENSE">Apache-2.0</license>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend version_gte="7.1.4">rclpy</exec_depend> <!-- for its EventsExecutor -->
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>xacro</exec_depend>

  <!-- Where these come without their Python bindings, `make env` gives Gazebo instead. -->
  <exec_depend>gz_math_vendor</exec_depend>
  <exec_depend>gz_msgs_vendor</exec_depend>
  <exec_depend>gz_sim_vendor</exec_depend>
  <exec_depend>gz_tools_vendor</exec_depend>
  <exec_depend>gz_transport_vendor</exec_depend>

  <!-- cma, lz4 and backports.zstd have no key, and some of these are too old in Ubuntu 24.04:
       see docs/install.md. -->
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend version_gte="0.68" version_lt="0.69">python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-protobuf</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-rosbags-pip</exec_depend>
  <exec_depend>python3-ruamel.yaml</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-threadpoolctl</exec_depend>
  <exec_depend version_gte="0.21.1">python3-typer</exec_depend>
  <exec_depend>python3-yaml</exec_depend> <!-- in launch files, which run in the Python of ros2 -->

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-selenium</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
