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
    <collision><origin xyz="0.04248 0.04381 0.00192"/><geometry><sphere radius="0.02642"/></geometry></collision>
    <collision><origin xyz="-0.00101 -0.05206 0.00399"/><geometry><sphere radius="0.02865"/></geometry></collision>
    <collision><origin xyz="-0.0583 -0.00119 0.00305"/><geometry><sphere radius="0.02614"/></geometry></collision>
    <collision><origin xyz="0.01736 0.05214 0.00261"/><geometry><sphere radius="0.02674"/></geometry></collision>
    <collision><origin xyz="0.02363 -0.02436 0.0078"/><geometry><sphere radius="0.03195"/></geometry></collision>
    <collision><origin xyz="-0.03363 0.04065 0.00308"/><geometry><sphere radius="0.02768"/></geometry></collision>
    <collision><origin xyz="0.05572 -0.00339 0.00332"/><geometry><sphere radius="0.02731"/></geometry></collision>
    <collision><origin xyz="-0.00367 0.00058 0.01204"/><geometry><sphere radius="0.03648"/></geometry></collision>
    <collision><origin xyz="-0.02927 -0.04392 0.00332"/><geometry><sphere radius="0.02783"/></geometry></collision>
    <collision><origin xyz="-0.04213 0.03224 0.00353"/><geometry><sphere radius="0.02805"/></geometry></collision>
    <collision><origin xyz="0.05771 0.01441 0.0025"/><geometry><sphere radius="0.02596"/></geometry></collision>
    <collision><origin xyz="-0.01727 -0.05023 0.00346"/><geometry><sphere radius="0.02812"/></geometry></collision>
    <collision><origin xyz="0.01449 0.0397 0.00386"/><geometry><sphere radius="0.02706"/></geometry></collision>
    <collision><origin xyz="-0.04149 -0.01684 0.00567"/><geometry><sphere radius="0.0295"/></geometry></collision>
    <collision><origin xyz="0.04763 -0.03896 0.00157"/><geometry><sphere radius="0.02614"/></geometry></collision>
    <collision><origin xyz="-0.01182 0.04533 0.00354"/><geometry><sphere radius="0.02726"/></geometry></collision>
    <collision><origin xyz="0.04324 0.02149 0.00548"/><geometry><sphere radius="0.03012"/></geometry></collision>
    <collision><origin xyz="-0.04822 -0.03986 0.00213"/><geometry><sphere radius="0.02614"/></geometry></collision>
    <collision><origin xyz="-0.05061 0.01133 0.00299"/><geometry><sphere radius="0.02694"/></geometry></collision>
    <collision><origin xyz="0.01766 -0.06006 0.0019"/><geometry><sphere radius="0.02592"/></geometry></collision>
    <collision><origin xyz="0.05553 -0.02116 0.002"/><geometry><sphere radius="0.02658"/></geometry></collision>
    <collision><origin xyz="-0.02253 0.05454 0.00284"/><geometry><sphere radius="0.02742"/></geometry></collision>
    <collision><origin xyz="0.03492 -0.05236 0.0023"/><geometry><sphere radius="0.02588"/></geometry></collision>
    <collision><origin xyz="0.00139 0.05809 0.00323"/><geometry><sphere radius="0.02757"/></geometry></collision>
    <collision><origin xyz="-0.05532 -0.01993 0.00442"/><geometry><sphere radius="0.0253"/></geometry></collision>
    <collision><origin xyz="-0.05735 0.02027 0.00246"/><geometry><sphere radius="0.02673"/></geometry></collision>
    <collision><origin xyz="0.02824 0.05504 0.00758"/><geometry><sphere radius="0.02056"/></geometry></collision>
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
    <collision><origin xyz="0.01926 -0.03371 0.08108"/><geometry><sphere radius="0.02631"/></geometry></collision>
    <collision><origin xyz="-0.14468 0 0.13498"/><geometry><sphere radius="0.06555"/></geometry></collision>
    <collision><origin xyz="-0.425 -4e-05 0.12796"/><geometry><sphere radius="0.08208"/></geometry></collision>
    <collision><origin xyz="-0.31914 -2e-05 0.135"/><geometry><sphere radius="0.06049"/></geometry></collision>
    <collision><origin xyz="-0.07757 6e-05 0.13482"/><geometry><sphere radius="0.04683"/></geometry></collision>
    <collision><origin xyz="0.01592 0.03586 0.08239"/><geometry><sphere radius="0.02537"/></geometry></collision>
    <collision><origin xyz="-0.02275 -0.02723 0.08069"/><geometry><sphere radius="0.02895"/></geometry></collision>
    <collision><origin xyz="9e-05 -0.00012 0.14429"/><geometry><sphere radius="0.08059"/></geometry></collision>
    <collision><origin xyz="0.03344 0.02542 0.07672"/><geometry><sphere radius="0.02313"/></geometry></collision>
    <collision><origin xyz="-0.03341 0.01029 0.08566"/><geometry><sphere radius="0.0316"/></geometry></collision>
    <collision><origin xyz="0.04087 0.0027 0.08276"/><geometry><sphere radius="0.02542"/></geometry></collision>
    <collision><origin xyz="-0.00297 -0.03626 0.08553"/><geometry><sphere radius="0.03"/></geometry></collision>
    <collision><origin xyz="-0.23584 2e-05 0.13499"/><geometry><sphere radius="0.06272"/></geometry></collision>
    <collision><origin xyz="0.03571 -0.01715 0.07963"/><geometry><sphere radius="0.02348"/></geometry></collision>
    <collision><origin xyz="-0.02203 0.02928 0.08216"/><geometry><sphere radius="0.02864"/></geometry></collision>
    <collision><origin xyz="-0.03327 -0.01008 0.07842"/><geometry><sphere radius="0.02775"/></geometry></collision>
    <collision><origin xyz="-0.00272 0.03784 0.07807"/><geometry><sphere radius="0.02495"/></geometry></collision>
    <collision><origin xyz="0.03312 -0.02326 0.07665"/><geometry><sphere radius="0.02229"/></geometry></collision>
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
