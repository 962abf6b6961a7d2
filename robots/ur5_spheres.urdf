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
    <collision><origin xyz="0.03983 0.0379 0.00335"/><geometry><sphere radius="0.02747"/></geometry></collision>
    <collision><origin xyz="0.00968 -0.03583 0.00479"/><geometry><sphere radius="0.02802"/></geometry></collision>
    <collision><origin xyz="-0.05244 -0.00178 0.00382"/><geometry><sphere radius="0.02751"/></geometry></collision>
    <collision><origin xyz="0.02727 0.05217 0.00242"/><geometry><sphere radius="0.0266"/></geometry></collision>
    <collision><origin xyz="0.02294 -0.05158 0.00256"/><geometry><sphere radius="0.02619"/></geometry></collision>
    <collision><origin xyz="-0.03837 0.04264 0.00182"/><geometry><sphere radius="0.0266"/></geometry></collision>
    <collision><origin xyz="0.06055 -0.01315 0.00164"/><geometry><sphere radius="0.02599"/></geometry></collision>
    <collision><origin xyz="-0.00965 0.0039 0.0121"/><geometry><sphere radius="0.03648"/></geometry></collision>
    <collision><origin xyz="-0.03285 -0.05119 0.0016"/><geometry><sphere radius="0.02614"/></geometry></collision>
    <collision><origin xyz="-0.0453 0.02988 0.00302"/><geometry><sphere radius="0.0277"/></geometry></collision>
    <collision><origin xyz="0.05406 0.02491 0.00263"/><geometry><sphere radius="0.02646"/></geometry></collision>
    <collision><origin xyz="-0.01638 -0.05175 0.00277"/><geometry><sphere radius="0.02733"/></geometry></collision>
    <collision><origin xyz="0.01007 0.0478 0.00492"/><geometry><sphere radius="0.02934"/></geometry></collision>
    <collision><origin xyz="-0.0568 -0.02044 0.00191"/><geometry><sphere radius="0.02598"/></geometry></collision>
    <collision><origin xyz="0.03603 -0.04574 0.0028"/><geometry><sphere radius="0.0265"/></geometry></collision>
    <collision><origin xyz="-0.02316 0.05053 0.00312"/><geometry><sphere radius="0.02791"/></geometry></collision>
    <collision><origin xyz="0.02639 -0.00117 0.01054"/><geometry><sphere radius="0.03472"/></geometry></collision>
    <collision><origin xyz="-0.06021 0.01644 0.00194"/><geometry><sphere radius="0.02635"/></geometry></collision>
    <collision><origin xyz="-0.00568 -0.06134 0.00166"/><geometry><sphere radius="0.02551"/></geometry></collision>
    <collision><origin xyz="0.05604 0.00627 0.00284"/><geometry><sphere radius="0.02722"/></geometry></collision>
    <collision><origin xyz="0.05122 -0.03242 0.0024"/><geometry><sphere radius="0.0267"/></geometry></collision>
    <collision><origin xyz="-0.0045 0.06553 0.00155"/><geometry><sphere radius="0.02598"/></geometry></collision>
    <collision><origin xyz="-0.03193 -0.02762 0.00679"/><geometry><sphere radius="0.03016"/></geometry></collision>
    <collision><origin xyz="-0.04858 -0.03859 0.00207"/><geometry><sphere radius="0.0264"/></geometry></collision>
    <collision><origin xyz="-0.05925 -0.00218 0.00233"/><geometry><sphere radius="0.02637"/></geometry></collision>
    <collision><origin xyz="0.00858 -0.05845 0.0027"/><geometry><sphere radius="0.02633"/></geometry></collision>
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
    <collision><origin xyz="-1e-05 -1e-05 0.00902"/><geometry><sphere radius="0.08208"/></geometry></collision>
    <collision><origin xyz="1e-05 -1e-05 -0.00502"/><geometry><sphere radius="0.08208"/></geometry></collision>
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
    <collision><origin xyz="-0.42498 0 0.14203"/><geometry><sphere radius="0.08207"/></geometry></collision>
    <collision><origin xyz="0.0257 -0.02962 0.07914"/><geometry><sphere radius="0.02327"/></geometry></collision>
    <collision><origin xyz="-0.14171 0 0.13502"/><geometry><sphere radius="0.06606"/></geometry></collision>
    <collision><origin xyz="-0.425 -4e-05 0.12796"/><geometry><sphere radius="0.08208"/></geometry></collision>
    <collision><origin xyz="-0.31914 -2e-05 0.135"/><geometry><sphere radius="0.06049"/></geometry></collision>
    <collision><origin xyz="-0.07632 0.00109 0.133"/><geometry><sphere radius="0.04785"/></geometry></collision>
    <collision><origin xyz="-0.00435 0.03755 0.0784"/><geometry><sphere radius="0.02624"/></geometry></collision>
    <collision><origin xyz="-0.0246 -0.02572 0.07952"/><geometry><sphere radius="0.0282"/></geometry></collision>
    <collision><origin xyz="0.00034 -4e-05 0.14429"/><geometry><sphere radius="0.0806"/></geometry></collision>
    <collision><origin xyz="0.03571 0.02034 0.07906"/><geometry><sphere radius="0.0234"/></geometry></collision>
    <collision><origin xyz="-0.03283 0.01027 0.08164"/><geometry><sphere radius="0.02864"/></geometry></collision>
    <collision><origin xyz="0.04073 0.0001 0.0792"/><geometry><sphere radius="0.02277"/></geometry></collision>
    <collision><origin xyz="-0.00977 -0.0351 0.08104"/><geometry><sphere radius="0.02652"/></geometry></collision>
    <collision><origin xyz="-0.23586 -1e-05 0.135"/><geometry><sphere radius="0.06445"/></geometry></collision>
    <collision><origin xyz="0.03604 -0.01724 0.07911"/><geometry><sphere radius="0.02264"/></geometry></collision>
    <collision><origin xyz="-0.02338 0.02673 0.08154"/><geometry><sphere radius="0.02869"/></geometry></collision>
    <collision><origin xyz="-0.03353 -0.00788 0.07944"/><geometry><sphere radius="0.02829"/></geometry></collision>
    <collision><origin xyz="0.0185 0.03473 0.08488"/><geometry><sphere radius="0.02785"/></geometry></collision>
    <collision><origin xyz="0.00908 -0.03762 0.08072"/><geometry><sphere radius="0.0261"/></geometry></collision>
    <collision><origin xyz="-0.0172 0.00169 0.15926"/><geometry><sphere radius="0.06552"/></geometry></collision>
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
    <collision><origin xyz="-0.28292 0.0008 0.00765"/><geometry><sphere radius="0.0512"/></geometry></collision>
    <collision><origin xyz="0.00693 0.00718 0.02001"/><geometry><sphere radius="0.06809"/></geometry></collision>
    <collision><origin xyz="-0.21222 0 0.016"/><geometry><sphere radius="0.06168"/></geometry></collision>
    <collision><origin xyz="-0.39808 0.00217 0.03199"/><geometry><sphere radius="0.05018"/></geometry></collision>
    <collision><origin xyz="-0.00959 0.00283 0.02"/><geometry><sphere radius="0.06941"/></geometry></collision>
    <collision><origin xyz="-0.11369 -3e-05 0.01604"/><geometry><sphere radius="0.06163"/></geometry></collision>
    <collision><origin xyz="0.0022 -0.00983 0.01999"/><geometry><sphere radius="0.06802"/></geometry></collision>
    <collision><origin xyz="-0.39018 -0.00023 0.02621"/><geometry><sphere radius="0.0513"/></geometry></collision>
    <collision><origin xyz="-0.39226 0 -0.00883"/><geometry><sphere radius="0.04857"/></geometry></collision>
    <collision><origin xyz="-0.32752 -4e-05 0.00881"/><geometry><sphere radius="0.04947"/></geometry></collision>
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
    <collision><origin xyz="0 0.00299 -3e-05"/><geometry><sphere radius="0.06286"/></geometry></collision>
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
    <collision><origin xyz="-0.01073 -0.02778 -0.01927"/><geometry><sphere radius="0.0345"/></geometry></collision>
    <collision><origin xyz="-2e-05 0.01412 0"/><geometry><sphere radius="0.05039"/></geometry></collision>
    <collision><origin xyz="0.02013 -0.03005 -0.001"/><geometry><sphere radius="0.03359"/></geometry></collision>
    <collision><origin xyz="-0.0004 -0.02178 0.01753"/><geometry><sphere radius="0.04514"/></geometry></collision>
    <collision><origin xyz="0.00988 -0.03135 -0.01696"/><geometry><sphere radius="0.03108"/></geometry></collision>
    <collision><origin xyz="-0.02371 -0.03633 0.00254"/><geometry><sphere radius="0.02846"/></geometry></collision>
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
    <collision><origin xyz="2e-05 2e-05 -0.0165"/><geometry><sphere radius="0.04058"/></geometry></collision>
  </link>

  <joint name="tool_joint" type="fixed">
    <parent link="wrist_3_link"/>
    <child link="tool0"/>
    <origin xyz="0 0 0"/>
  </joint>
  <link name="tool0"/>
</robot>
