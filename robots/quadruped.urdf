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
    <collision>
      <geometry><box size="0.32 0.16 0.11"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 0.025 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.04" length="0.05"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 0 -0.1"/>
      <geometry><box size="0.035 0.025 0.22"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 0 -0.11"/>
      <geometry><cylinder radius="0.012" length="0.19"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 -0.025 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.04" length="0.05"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 0 -0.1"/>
      <geometry><box size="0.035 0.025 0.22"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 0 -0.11"/>
      <geometry><cylinder radius="0.012" length="0.19"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 0.025 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.04" length="0.05"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 0 -0.1"/>
      <geometry><box size="0.035 0.025 0.22"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 0 -0.11"/>
      <geometry><cylinder radius="0.012" length="0.19"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 -0.025 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.04" length="0.05"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 0 -0.1"/>
      <geometry><box size="0.035 0.025 0.22"/></geometry>
    </collision>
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
    <collision>
      <origin xyz="0 0 -0.11"/>
      <geometry><cylinder radius="0.012" length="0.19"/></geometry>
    </collision>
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
