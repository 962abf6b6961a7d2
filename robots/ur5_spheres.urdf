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
    <collision><origin xyz="0.0396 0.0368 0.0121"/><geometry><sphere radius="0.0319"/></geometry></collision>
    <collision><origin xyz="-0.0154 -0.0496 0.012"/><geometry><sphere radius="0.032"/></geometry></collision>
    <collision><origin xyz="0.0306 -0.047 0.0114"/><geometry><sphere radius="0.0314"/></geometry></collision>
    <collision><origin xyz="0.0529 -0.0073 0.012"/><geometry><sphere radius="0.032"/></geometry></collision>
    <collision><origin xyz="-0.0527 -0.0194 0.012"/><geometry><sphere radius="0.032"/></geometry></collision>
    <collision><origin xyz="-0.006 0.0557 0.0123"/><geometry><sphere radius="0.0317"/></geometry></collision>
    <collision><origin xyz="-0.0019 0.0006 0.0122"/><geometry><sphere radius="0.0318"/></geometry></collision>
    <collision><origin xyz="-0.0486 0.03 0.012"/><geometry><sphere radius="0.032"/></geometry></collision>
    <collision><origin xyz="0.0012 0.053 0.0112"/><geometry><sphere radius="0.0312"/></geometry></collision>
    <collision><origin xyz="-0.0302 -0.0534 0.0069"/><geometry><sphere radius="0.0269"/></geometry></collision>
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
    <collision><origin xyz="-0.0051 -0.0229 -0.0289"/><geometry><sphere radius="0.0541"/></geometry></collision>
    <collision><origin xyz="0.0063 0.0219 -0.0291"/><geometry><sphere radius="0.0539"/></geometry></collision>
    <collision><origin xyz="0.0093 0.0249 0.0361"/><geometry><sphere radius="0.0509"/></geometry></collision>
    <collision><origin xyz="0.0243 -0.0042 0.0355"/><geometry><sphere radius="0.0515"/></geometry></collision>
    <collision><origin xyz="0.0197 -0.0058 -0.0265"/><geometry><sphere radius="0.0565"/></geometry></collision>
    <collision><origin xyz="-0.0214 0.0053 -0.0268"/><geometry><sphere radius="0.0559"/></geometry></collision>
    <collision><origin xyz="-0.0053 -0.0199 0.0298"/><geometry><sphere radius="0.0572"/></geometry></collision>
    <collision><origin xyz="-0.0187 0.0073 0.0296"/><geometry><sphere radius="0.0574"/></geometry></collision>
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
    <collision><origin xyz="-0.4325 -0.0182 0.1075"/><geometry><sphere radius="0.0575"/></geometry></collision>
    <collision><origin xyz="-0.0187 0.0113 0.1041"/><geometry><sphere radius="0.0541"/></geometry></collision>
    <collision><origin xyz="-0.4133 0.0188 0.1062"/><geometry><sphere radius="0.0558"/></geometry></collision>
    <collision><origin xyz="-0.0118 -0.0181 0.1647"/><geometry><sphere radius="0.0553"/></geometry></collision>
    <collision><origin xyz="0.0171 0.0247 0.1726"/><geometry><sphere radius="0.0474"/></geometry></collision>
    <collision><origin xyz="-0.154 -0.0007 0.134"/><geometry><sphere radius="0.0497"/></geometry></collision>
    <collision><origin xyz="-0.4061 0.0143 0.166"/><geometry><sphere radius="0.054"/></geometry></collision>
    <collision><origin xyz="0.0214 -0.0147 0.169"/><geometry><sphere radius="0.051"/></geometry></collision>
    <collision><origin xyz="-0.4368 0.0156 0.1617"/><geometry><sphere radius="0.0583"/></geometry></collision>
    <collision><origin xyz="0.0119 0.005 0.1152"/><geometry><sphere radius="0.065"/></geometry></collision>
    <collision><origin xyz="-0.4104 -0.0167 0.1646"/><geometry><sphere radius="0.0554"/></geometry></collision>
    <collision><origin xyz="-0.4442 -0.0128 0.1656"/><geometry><sphere radius="0.0544"/></geometry></collision>
    <collision><origin xyz="-0.0219 0.0148 0.1693"/><geometry><sphere radius="0.0507"/></geometry></collision>
    <collision><origin xyz="-0.4479 0.0107 0.1024"/><geometry><sphere radius="0.0524"/></geometry></collision>
    <collision><origin xyz="-0.0078 -0.0226 0.1033"/><geometry><sphere radius="0.0533"/></geometry></collision>
    <collision><origin xyz="-0.4013 -0.0125 0.1006"/><geometry><sphere radius="0.0505"/></geometry></collision>
    <collision><origin xyz="-0.0931 -0.0005 0.1376"/><geometry><sphere radius="0.0603"/></geometry></collision>
    <collision><origin xyz="-0.3304 0.0014 0.1349"/><geometry><sphere radius="0.0615"/></geometry></collision>
    <collision><origin xyz="-0.1918 -0.0025 0.1353"/><geometry><sphere radius="0.0505"/></geometry></collision>
    <collision><origin xyz="-0.2531 -0.0002 0.1358"/><geometry><sphere radius="0.0606"/></geometry></collision>
    <collision><origin xyz="0.0372 -0.0311 0.0824"/><geometry><sphere radius="0.0295"/></geometry></collision>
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
    <collision><origin xyz="-0.0043 -0.0156 0.0135"/><geometry><sphere radius="0.0585"/></geometry></collision>
    <collision><origin xyz="-0.0107 -0.0201 0.0325"/><geometry><sphere radius="0.0522"/></geometry></collision>
    <collision><origin xyz="-0.0051 0.009 0.02"/><geometry><sphere radius="0.0646"/></geometry></collision>
    <collision><origin xyz="0.0098 -0.0014 0.0199"/><geometry><sphere radius="0.0649"/></geometry></collision>
    <collision><origin xyz="-0.392 0.0017 -0.0093"/><geometry><sphere radius="0.0497"/></geometry></collision>
    <collision><origin xyz="-0.3909 -0.0011 0.023"/><geometry><sphere radius="0.0562"/></geometry></collision>
    <collision><origin xyz="-0.0812 0.0007 0.0167"/><geometry><sphere radius="0.056"/></geometry></collision>
    <collision><origin xyz="-0.1568 0.0001 0.0168"/><geometry><sphere radius="0.0561"/></geometry></collision>
    <collision><origin xyz="-0.2398 0 0.0167"/><geometry><sphere radius="0.0563"/></geometry></collision>
    <collision><origin xyz="-0.3159 0.0018 0.0165"/><geometry><sphere radius="0.0548"/></geometry></collision>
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
    <collision><origin xyz="-0.0005 0.0226 0.0022"/><geometry><sphere radius="0.0504"/></geometry></collision>
    <collision><origin xyz="0.0004 -0.0163 0.004"/><geometry><sphere radius="0.0507"/></geometry></collision>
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
    <collision><origin xyz="-0.0005 0.0166 0.0022"/><geometry><sphere radius="0.0504"/></geometry></collision>
    <collision><origin xyz="0.0004 -0.0223 0.004"/><geometry><sphere radius="0.0507"/></geometry></collision>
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
    <collision><origin xyz="0.0155 -0.0002 -0.0164"/><geometry><sphere radius="0.0364"/></geometry></collision>
    <collision><origin xyz="-0.0092 0.0165 -0.0163"/><geometry><sphere radius="0.0363"/></geometry></collision>
    <collision><origin xyz="-0.0064 -0.0125 -0.0166"/><geometry><sphere radius="0.0364"/></geometry></collision>
  </link>

  <joint name="tool_joint" type="fixed">
    <parent link="wrist_3_link"/>
    <child link="tool0"/>
    <origin xyz="0 0 0"/>
  </joint>
  <link name="tool0"/>
</robot>
