<?xml version="1.0"?>
<!-- A camera on a post, 1 m above the floor. Pan turns it left, and tilt turns it up. -->
<robot name="head">
  <material name="grey"><color rgba="0.45 0.47 0.5 1"/></material>
  <material name="blue"><color rgba="0.15 0.35 0.75 1"/></material>

  <link name="world"/>
  <joint name="mount" type="fixed">
    <parent link="world"/>
    <child link="post"/>
  </joint>
  <link name="post">
    <inertial><mass value="5"/><inertia ixx="0.4" iyy="0.4" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual>
      <origin xyz="0 0 0.45"/>
      <geometry><cylinder radius="0.03" length="0.9"/></geometry>
      <material name="grey"/>
    </visual>
  </link>

  <joint name="pan" type="revolute">
    <parent link="post"/>
    <child link="neck"/>
    <origin xyz="0 0 1"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.6" upper="1.6" effort="20" velocity="4"/>
  </joint>
  <link name="neck">
    <inertial><mass value="0.3"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual>
      <origin xyz="0 0 -0.07"/>
      <geometry><cylinder radius="0.05" length="0.06"/></geometry>
      <material name="grey"/>
    </visual>
  </link>

  <joint name="tilt" type="revolute">
    <parent link="neck"/>
    <child link="camera"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.8" upper="0.8" effort="20" velocity="4"/>
  </joint>
  <link name="camera">
    <inertial><mass value="0.4"/><inertia ixx="0.001" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual>
      <origin xyz="0.04 0 0"/>
      <geometry><box size="0.2 0.08 0.07"/></geometry>
      <material name="blue"/>
    </visual>
  </link>
</robot>
