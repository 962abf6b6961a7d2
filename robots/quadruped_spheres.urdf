<?xml version="1.0"?>
<!--
  An invented 14 kg quadruped with three joints per leg. Each link is a solid box, cylinder or ball.
  The collision shapes are separate from the solids that give the inertias.
-->
<robot name="quadruped">
  <link name="trunk">
    <inertial>
      <origin xyz="0.01 0 0.005"/>
      <mass value="6.5"/>
      <inertia ixx="0.0204" ixy="0" ixz="0" iyy="0.0932" iyz="0" izz="0.101"/>
    </inertial>
    <collision><origin xyz="0.0728 -0.0531 -0.028"/><geometry><sphere radius="0.0469"/></geometry></collision>
    <collision><origin xyz="0.0679 -0.0623 0.0372"/><geometry><sphere radius="0.0377"/></geometry></collision>
    <collision><origin xyz="-0.075 -0.0514 -0.0265"/><geometry><sphere radius="0.0485"/></geometry></collision>
    <collision><origin xyz="0.1255 0.0028 0.0209"/><geometry><sphere radius="0.0541"/></geometry></collision>
    <collision><origin xyz="0.1304 0.0027 -0.0239"/><geometry><sphere radius="0.0496"/></geometry></collision>
    <collision><origin xyz="-0.0667 -0.0516 0.0266"/><geometry><sphere radius="0.0484"/></geometry></collision>
    <collision><origin xyz="-0.1334 -0.002 -0.0286"/><geometry><sphere radius="0.0463"/></geometry></collision>
    <collision><origin xyz="-0.0876 0.0279 -0.0026"/><geometry><sphere radius="0.0721"/></geometry></collision>
    <collision><origin xyz="0.0168 0.0488 -0.024"/><geometry><sphere radius="0.051"/></geometry></collision>
    <collision><origin xyz="0.0113 -0.0598 -0.0343"/><geometry><sphere radius="0.0402"/></geometry></collision>
    <collision><origin xyz="0.0602 0.0506 0.0261"/><geometry><sphere radius="0.0489"/></geometry></collision>
    <collision><origin xyz="0.0084 -0.062 0.0373"/><geometry><sphere radius="0.0377"/></geometry></collision>
    <collision><origin xyz="-0.1271 -0.002 0.0226"/><geometry><sphere radius="0.0524"/></geometry></collision>
    <collision><origin xyz="-0.0255 -0.0265 -0.0018"/><geometry><sphere radius="0.0732"/></geometry></collision>
    <collision><origin xyz="0.1286 0.0511 0.0262"/><geometry><sphere radius="0.0487"/></geometry></collision>
    <collision><origin xyz="0.0762 0.05 -0.0248"/><geometry><sphere radius="0.05"/></geometry></collision>
    <collision><origin xyz="-0.072 0.0591 0.0335"/><geometry><sphere radius="0.0409"/></geometry></collision>
    <collision><origin xyz="0.1336 0.0529 -0.0273"/><geometry><sphere radius="0.0464"/></geometry></collision>
    <collision><origin xyz="-0.0447 0.0557 -0.0306"/><geometry><sphere radius="0.0443"/></geometry></collision>
    <collision><origin xyz="0.0537 -0.0174 -0.0004"/><geometry><sphere radius="0.0746"/></geometry></collision>
    <collision><origin xyz="-0.1301 -0.0526 0.0274"/><geometry><sphere radius="0.0474"/></geometry></collision>
    <collision><origin xyz="-0.1324 -0.0544 -0.0292"/><geometry><sphere radius="0.0456"/></geometry></collision>
    <collision><origin xyz="-0.1325 0.0527 0.0274"/><geometry><sphere radius="0.0473"/></geometry></collision>
    <collision><origin xyz="0.1328 -0.0525 -0.0277"/><geometry><sphere radius="0.0472"/></geometry></collision>
    <collision><origin xyz="-0.1301 0.0527 -0.0278"/><geometry><sphere radius="0.0472"/></geometry></collision>
    <collision><origin xyz="-0.0067 0.0438 0.0188"/><geometry><sphere radius="0.0562"/></geometry></collision>
    <collision><origin xyz="0.1274 -0.0509 0.0256"/><geometry><sphere radius="0.0491"/></geometry></collision>
  </link>

  <joint name="fl_abduction" type="revolute">
    <parent link="trunk"/>
    <child link="fl_hip"/>
    <origin xyz="0.2 0.055 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" velocity="25" effort="25"/>
  </joint>
  <link name="fl_hip">
    <inertial>
      <origin xyz="-0.005 0.01 0"/>
      <mass value="0.65"/>
      <inertia ixx="0.000464" ixy="0" ixz="0" iyy="0.000658" iyz="0" izz="0.000464"/>
    </inertial>
    <collision><origin xyz="0.0038 0.0253 0.0133"/><geometry><sphere radius="0.0447"/></geometry></collision>
    <collision><origin xyz="0.0152 0.0258 -0.0139"/><geometry><sphere radius="0.0394"/></geometry></collision>
    <collision><origin xyz="-0.015 0.0254 -0.0097"/><geometry><sphere radius="0.0421"/></geometry></collision>
  </link>
  <joint name="fl_hip_pitch" type="revolute">
    <parent link="fl_hip"/>
    <child link="fl_thigh"/>
    <origin xyz="0 0.085 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="3" velocity="25" effort="25"/>
  </joint>
  <link name="fl_thigh">
    <inertial>
      <origin xyz="-0.003 -0.02 -0.035"/>
      <mass value="1.05"/>
      <inertia ixx="0.00437" ixy="0" ixz="0" iyy="0.00455" iyz="0" izz="0.000455"/>
    </inertial>
    <collision><origin xyz="0.0026 -0.0003 -0.0467"/><geometry><sphere radius="0.0322"/></geometry></collision>
    <collision><origin xyz="-0.004 0.0001 -0.0946"/><geometry><sphere radius="0.0324"/></geometry></collision>
    <collision><origin xyz="0.0002 -0.0011 -0.0015"/><geometry><sphere radius="0.0314"/></geometry></collision>
    <collision><origin xyz="0.0001 -0.0003 -0.1422"/><geometry><sphere radius="0.0322"/></geometry></collision>
    <collision><origin xyz="0.0004 -0.0007 -0.1866"/><geometry><sphere radius="0.0318"/></geometry></collision>
  </link>
  <joint name="fl_knee" type="revolute">
    <parent link="fl_thigh"/>
    <child link="fl_calf"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.7" upper="-0.6" velocity="18" effort="40"/>
  </joint>
  <link name="fl_calf">
    <inertial>
      <origin xyz="0.005 0 -0.11"/>
      <mass value="0.17"/>
      <inertia ixx="0.000691" ixy="0" ixz="0" iyy="0.000691" iyz="0" izz="1.13e-05"/>
    </inertial>
    <collision><origin xyz="-0.0044 0.0002 -0.1535"/><geometry><sphere radius="0.0275"/></geometry></collision>
    <collision><origin xyz="0.0042 0.0055 -0.1902"/><geometry><sphere radius="0.025"/></geometry></collision>
    <collision><origin xyz="0.0001 0 -0.1014"/><geometry><sphere radius="0.0319"/></geometry></collision>
    <collision><origin xyz="0.0003 -0.0004 -0.044"/><geometry><sphere radius="0.0315"/></geometry></collision>
  </link>
  <joint name="fl_ankle" type="fixed">
    <parent link="fl_calf"/>
    <child link="fl_foot"/>
    <origin xyz="0 0 -0.22"/>
  </joint>
  <link name="fl_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.04"/>
      <inertia ixx="7.7e-06" ixy="0" ixz="0" iyy="7.7e-06" iyz="0" izz="7.7e-06"/>
    </inertial>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>

  <joint name="fr_abduction" type="revolute">
    <parent link="trunk"/>
    <child link="fr_hip"/>
    <origin xyz="0.2 -0.055 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" velocity="25" effort="25"/>
  </joint>
  <link name="fr_hip">
    <inertial>
      <origin xyz="-0.005 -0.01 0"/>
      <mass value="0.65"/>
      <inertia ixx="0.000464" ixy="0" ixz="0" iyy="0.000658" iyz="0" izz="0.000464"/>
    </inertial>
    <collision><origin xyz="0.0038 -0.0247 0.0133"/><geometry><sphere radius="0.0447"/></geometry></collision>
    <collision><origin xyz="0.0152 -0.0242 -0.0139"/><geometry><sphere radius="0.0394"/></geometry></collision>
    <collision><origin xyz="-0.015 -0.0246 -0.0097"/><geometry><sphere radius="0.0421"/></geometry></collision>
  </link>
  <joint name="fr_hip_pitch" type="revolute">
    <parent link="fr_hip"/>
    <child link="fr_thigh"/>
    <origin xyz="0 -0.085 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="3" velocity="25" effort="25"/>
  </joint>
  <link name="fr_thigh">
    <inertial>
      <origin xyz="-0.003 0.02 -0.035"/>
      <mass value="1.05"/>
      <inertia ixx="0.00437" ixy="0" ixz="0" iyy="0.00455" iyz="0" izz="0.000455"/>
    </inertial>
    <collision><origin xyz="0.0026 -0.0003 -0.0467"/><geometry><sphere radius="0.0322"/></geometry></collision>
    <collision><origin xyz="-0.004 0.0001 -0.0946"/><geometry><sphere radius="0.0324"/></geometry></collision>
    <collision><origin xyz="0.0002 -0.0011 -0.0015"/><geometry><sphere radius="0.0314"/></geometry></collision>
    <collision><origin xyz="0.0001 -0.0003 -0.1422"/><geometry><sphere radius="0.0322"/></geometry></collision>
    <collision><origin xyz="0.0004 -0.0007 -0.1866"/><geometry><sphere radius="0.0318"/></geometry></collision>
  </link>
  <joint name="fr_knee" type="revolute">
    <parent link="fr_thigh"/>
    <child link="fr_calf"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.7" upper="-0.6" velocity="18" effort="40"/>
  </joint>
  <link name="fr_calf">
    <inertial>
      <origin xyz="0.005 0 -0.11"/>
      <mass value="0.17"/>
      <inertia ixx="0.000691" ixy="0" ixz="0" iyy="0.000691" iyz="0" izz="1.13e-05"/>
    </inertial>
    <collision><origin xyz="-0.0044 0.0002 -0.1535"/><geometry><sphere radius="0.0275"/></geometry></collision>
    <collision><origin xyz="0.0042 0.0055 -0.1902"/><geometry><sphere radius="0.025"/></geometry></collision>
    <collision><origin xyz="0.0001 0 -0.1014"/><geometry><sphere radius="0.0319"/></geometry></collision>
    <collision><origin xyz="0.0003 -0.0004 -0.044"/><geometry><sphere radius="0.0315"/></geometry></collision>
  </link>
  <joint name="fr_ankle" type="fixed">
    <parent link="fr_calf"/>
    <child link="fr_foot"/>
    <origin xyz="0 0 -0.22"/>
  </joint>
  <link name="fr_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.04"/>
      <inertia ixx="7.7e-06" ixy="0" ixz="0" iyy="7.7e-06" iyz="0" izz="7.7e-06"/>
    </inertial>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>

  <joint name="rl_abduction" type="revolute">
    <parent link="trunk"/>
    <child link="rl_hip"/>
    <origin xyz="-0.2 0.055 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" velocity="25" effort="25"/>
  </joint>
  <link name="rl_hip">
    <inertial>
      <origin xyz="0.005 0.01 0"/>
      <mass value="0.65"/>
      <inertia ixx="0.000464" ixy="0" ixz="0" iyy="0.000658" iyz="0" izz="0.000464"/>
    </inertial>
    <collision><origin xyz="0.0038 0.0253 0.0133"/><geometry><sphere radius="0.0447"/></geometry></collision>
    <collision><origin xyz="0.0152 0.0258 -0.0139"/><geometry><sphere radius="0.0394"/></geometry></collision>
    <collision><origin xyz="-0.015 0.0254 -0.0097"/><geometry><sphere radius="0.0421"/></geometry></collision>
  </link>
  <joint name="rl_hip_pitch" type="revolute">
    <parent link="rl_hip"/>
    <child link="rl_thigh"/>
    <origin xyz="0 0.085 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="3" velocity="25" effort="25"/>
  </joint>
  <link name="rl_thigh">
    <inertial>
      <origin xyz="-0.003 -0.02 -0.035"/>
      <mass value="1.05"/>
      <inertia ixx="0.00437" ixy="0" ixz="0" iyy="0.00455" iyz="0" izz="0.000455"/>
    </inertial>
    <collision><origin xyz="0.0026 -0.0003 -0.0467"/><geometry><sphere radius="0.0322"/></geometry></collision>
    <collision><origin xyz="-0.004 0.0001 -0.0946"/><geometry><sphere radius="0.0324"/></geometry></collision>
    <collision><origin xyz="0.0002 -0.0011 -0.0015"/><geometry><sphere radius="0.0314"/></geometry></collision>
    <collision><origin xyz="0.0001 -0.0003 -0.1422"/><geometry><sphere radius="0.0322"/></geometry></collision>
    <collision><origin xyz="0.0004 -0.0007 -0.1866"/><geometry><sphere radius="0.0318"/></geometry></collision>
  </link>
  <joint name="rl_knee" type="revolute">
    <parent link="rl_thigh"/>
    <child link="rl_calf"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.7" upper="-0.6" velocity="18" effort="40"/>
  </joint>
  <link name="rl_calf">
    <inertial>
      <origin xyz="0.005 0 -0.11"/>
      <mass value="0.17"/>
      <inertia ixx="0.000691" ixy="0" ixz="0" iyy="0.000691" iyz="0" izz="1.13e-05"/>
    </inertial>
    <collision><origin xyz="-0.0044 0.0002 -0.1535"/><geometry><sphere radius="0.0275"/></geometry></collision>
    <collision><origin xyz="0.0042 0.0055 -0.1902"/><geometry><sphere radius="0.025"/></geometry></collision>
    <collision><origin xyz="0.0001 0 -0.1014"/><geometry><sphere radius="0.0319"/></geometry></collision>
    <collision><origin xyz="0.0003 -0.0004 -0.044"/><geometry><sphere radius="0.0315"/></geometry></collision>
  </link>
  <joint name="rl_ankle" type="fixed">
    <parent link="rl_calf"/>
    <child link="rl_foot"/>
    <origin xyz="0 0 -0.22"/>
  </joint>
  <link name="rl_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.04"/>
      <inertia ixx="7.7e-06" ixy="0" ixz="0" iyy="7.7e-06" iyz="0" izz="7.7e-06"/>
    </inertial>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>

  <joint name="rr_abduction" type="revolute">
    <parent link="trunk"/>
    <child link="rr_hip"/>
    <origin xyz="-0.2 -0.055 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" velocity="25" effort="25"/>
  </joint>
  <link name="rr_hip">
    <inertial>
      <origin xyz="0.005 -0.01 0"/>
      <mass value="0.65"/>
      <inertia ixx="0.000464" ixy="0" ixz="0" iyy="0.000658" iyz="0" izz="0.000464"/>
    </inertial>
    <collision><origin xyz="0.0038 -0.0247 0.0133"/><geometry><sphere radius="0.0447"/></geometry></collision>
    <collision><origin xyz="0.0152 -0.0242 -0.0139"/><geometry><sphere radius="0.0394"/></geometry></collision>
    <collision><origin xyz="-0.015 -0.0246 -0.0097"/><geometry><sphere radius="0.0421"/></geometry></collision>
  </link>
  <joint name="rr_hip_pitch" type="revolute">
    <parent link="rr_hip"/>
    <child link="rr_thigh"/>
    <origin xyz="0 -0.085 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="3" velocity="25" effort="25"/>
  </joint>
  <link name="rr_thigh">
    <inertial>
      <origin xyz="-0.003 0.02 -0.035"/>
      <mass value="1.05"/>
      <inertia ixx="0.00437" ixy="0" ixz="0" iyy="0.00455" iyz="0" izz="0.000455"/>
    </inertial>
    <collision><origin xyz="0.0026 -0.0003 -0.0467"/><geometry><sphere radius="0.0322"/></geometry></collision>
    <collision><origin xyz="-0.004 0.0001 -0.0946"/><geometry><sphere radius="0.0324"/></geometry></collision>
    <collision><origin xyz="0.0002 -0.0011 -0.0015"/><geometry><sphere radius="0.0314"/></geometry></collision>
    <collision><origin xyz="0.0001 -0.0003 -0.1422"/><geometry><sphere radius="0.0322"/></geometry></collision>
    <collision><origin xyz="0.0004 -0.0007 -0.1866"/><geometry><sphere radius="0.0318"/></geometry></collision>
  </link>
  <joint name="rr_knee" type="revolute">
    <parent link="rr_thigh"/>
    <child link="rr_calf"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.7" upper="-0.6" velocity="18" effort="40"/>
  </joint>
  <link name="rr_calf">
    <inertial>
      <origin xyz="0.005 0 -0.11"/>
      <mass value="0.17"/>
      <inertia ixx="0.000691" ixy="0" ixz="0" iyy="0.000691" iyz="0" izz="1.13e-05"/>
    </inertial>
    <collision><origin xyz="-0.0044 0.0002 -0.1535"/><geometry><sphere radius="0.0275"/></geometry></collision>
    <collision><origin xyz="0.0042 0.0055 -0.1902"/><geometry><sphere radius="0.025"/></geometry></collision>
    <collision><origin xyz="0.0001 0 -0.1014"/><geometry><sphere radius="0.0319"/></geometry></collision>
    <collision><origin xyz="0.0003 -0.0004 -0.044"/><geometry><sphere radius="0.0315"/></geometry></collision>
  </link>
  <joint name="rr_ankle" type="fixed">
    <parent link="rr_calf"/>
    <child link="rr_foot"/>
    <origin xyz="0 0 -0.22"/>
  </joint>
  <link name="rr_foot">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.04"/>
      <inertia ixx="7.7e-06" ixy="0" ixz="0" iyy="7.7e-06" iyz="0" izz="7.7e-06"/>
    </inertial>
    <collision>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>
</robot>
