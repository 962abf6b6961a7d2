<?xml version="1.0"?>
<!--
  The Universal Robots UR5, with its base and tool frames as in the maker's Denavit-Hartenberg table.
  Dimensions, limits, masses and centres of mass are Universal Robots' published figures.
  The rotational inertias are estimates: each link is taken as a solid cylinder.
  The collision shapes are rough approximations made for this project; do not rely on them near
  a real robot.
-->
<robot name="ur5">
  <link name="base">
    <collision>
      <origin xyz="0 0 0.012"/>
      <geometry><cylinder radius="0.07" length="0.024"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base"/>
    <child link="shoulder_link"/>
    <origin xyz="0 0 0.089159"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318" upper="6.28318" velocity="3.14159" effort="150"/>
  </joint>
  <link name="shoulder_link">
    <inertial>
      <origin xyz="0 -0.00193 -0.02561"/>
      <mass value="3.7"/>
      <inertia ixx="0.0103" ixy="0" ixz="0" iyy="0.0103" iyz="0" izz="0.00666"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.002"/>
      <geometry><cylinder radius="0.058" length="0.13"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/>
    <child link="upper_arm_link"/>
    <origin xyz="0 0 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318" upper="6.28318" velocity="3.14159" effort="150"/>
  </joint>
  <link name="upper_arm_link">
    <inertial>
      <origin xyz="-0.2125 0 0.11336"/>
      <mass value="8.393"/>
      <inertia ixx="0.0151" ixy="0" ixz="0" iyy="0.212" iyz="0" izz="0.212"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.135"/>
      <geometry><cylinder radius="0.058" length="0.13"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.2125 0 0.135" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.043" length="0.32"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.425 0 0.135"/>
      <geometry><cylinder radius="0.058" length="0.13"/></geometry>
    </collision>
  </link>

  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/>
    <child link="forearm_link"/>
    <origin xyz="-0.425 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318" upper="6.28318" velocity="3.14159" effort="150"/>
  </joint>
  <link name="forearm_link">
    <inertial>
      <origin xyz="-0.24225 0 0.0265"/>
      <mass value="2.33"/>
      <inertia ixx="0.00186" ixy="0" ixz="0" iyy="0.0457" iyz="0" izz="0.0457"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.02"/>
      <geometry><cylinder radius="0.055" length="0.09"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.2 0 0.016" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.037" length="0.31"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.39225 0 0.011"/>
      <geometry><cylinder radius="0.038" length="0.1"/></geometry>
    </collision>
  </link>

  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/>
    <child link="wrist_1_link"/>
    <origin xyz="-0.39225 0 0.10915"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318" upper="6.28318" velocity="3.14159" effort="28"/>
  </joint>
  <link name="wrist_1_link">
    <inertial>
      <origin xyz="0 -0.01634 -0.0018"/>
      <mass value="1.219"/>
      <inertia ixx="0.00172" ixy="0" ixz="0" iyy="0.000975" iyz="0" izz="0.00172"/>
    </inertial>
    <collision>
      <origin xyz="0 0.003 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.038" length="0.1"/></geometry>
    </collision>
  </link>

  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/>
    <child link="wrist_2_link"/>
    <origin xyz="0 -0.09465 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318" upper="6.28318" velocity="3.14159" effort="28"/>
  </joint>
  <link name="wrist_2_link">
    <inertial>
      <origin xyz="0 0.01634 -0.0018"/>
      <mass value="1.219"/>
      <inertia ixx="0.00172" ixy="0" ixz="0" iyy="0.000975" iyz="0" izz="0.00172"/>
    </inertial>
    <collision>
      <origin xyz="0 -0.003 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.038" length="0.1"/></geometry>
    </collision>
  </link>

  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2_link"/>
    <child link="wrist_3_link"/>
    <origin xyz="0 0.0823 0" rpy="-1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318" upper="6.28318" velocity="3.14159" effort="28"/>
  </joint>
  <link name="wrist_3_link">
    <inertial>
      <origin xyz="0 0 -0.001159"/>
      <mass value="0.1879"/>
      <inertia ixx="8.7e-05" ixy="0" ixz="0" iyy="8.7e-05" iyz="0" izz="0.000136"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.0165"/>
      <geometry><cylinder radius="0.037" length="0.033"/></geometry>
    </collision>
  </link>

  <joint name="tool_joint" type="fixed">
    <parent link="wrist_3_link"/>
    <child link="tool0"/>
    <origin xyz="0 0 0"/>
  </joint>
  <link name="tool0"/>
</robot>
