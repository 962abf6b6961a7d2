<?xml version="1.0"?>
<!--
  An invented 39 kg humanoid with 25 joints; its hip yaw axes are oblique. Each link is a solid box.
  The collision shapes are separate from the solids that give the inertias.
-->
<robot name="humanoid">
  <link name="pelvis">
    <inertial>
      <origin xyz="0 0 -0.03"/>
      <mass value="4.5"/>
      <inertia ixx="0.0255" ixy="0" ixz="0" iyy="0.0147" iyz="0" izz="0.0255"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.01"/>
      <geometry><box size="0.13 0.22 0.11"/></geometry>
    </collision>
  </link>

  <joint name="left_hip_yaw" type="revolute">
    <parent link="pelvis"/>
    <child link="left_hip"/>
    <origin xyz="0 0.085 -0.08"/>
    <axis xyz="0 0.6 0.8"/>
    <limit lower="-0.8" upper="0.8" velocity="20" effort="80"/>
  </joint>
  <link name="left_hip">
    <inertial>
      <origin xyz="0 0 -0.02"/>
      <mass value="1.2"/>
      <inertia ixx="0.00128" ixy="0" ixz="0" iyy="0.00128" iyz="0" izz="0.00128"/>
    </inertial>
  </link>
  <joint name="left_hip_roll" type="revolute">
    <parent link="left_hip"/>
    <child link="left_hip_cross"/>
    <origin xyz="0 0 -0.05"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.4" upper="1.2" velocity="20" effort="80"/>
  </joint>
  <link name="left_hip_cross">
    <inertial>
      <origin xyz="0.01 0 0"/>
      <mass value="1.1"/>
      <inertia ixx="0.000898" ixy="0" ixz="0" iyy="0.00137" iyz="0" izz="0.00137"/>
    </inertial>
  </link>
  <joint name="left_hip_pitch" type="revolute">
    <parent link="left_hip_cross"/>
    <child link="left_thigh"/>
    <origin xyz="0.01 0.015 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.2" upper="0.9" velocity="20" effort="110"/>
  </joint>
  <link name="left_thigh">
    <inertial>
      <origin xyz="0.005 0.008 -0.15"/>
      <mass value="3.1"/>
      <inertia ixx="0.0324" ixy="0" ixz="0" iyy="0.0324" iyz="0" izz="0.00517"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.055" length="0.29"/></geometry>
    </collision>
  </link>
  <joint name="left_knee" type="revolute">
    <parent link="left_thigh"/>
    <child link="left_shin"/>
    <origin xyz="0 0 -0.34"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="2.5" velocity="18" effort="130"/>
  </joint>
  <link name="left_shin">
    <inertial>
      <origin xyz="0.005 0 -0.13"/>
      <mass value="1.9"/>
      <inertia ixx="0.018" ixy="0" ixz="0" iyy="0.018" iyz="0" izz="0.00155"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.045" length="0.28"/></geometry>
    </collision>
  </link>
  <joint name="left_ankle_pitch" type="revolute">
    <parent link="left_shin"/>
    <child link="left_ankle"/>
    <origin xyz="0 0 -0.33"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.9" upper="0.7" velocity="25" effort="45"/>
  </joint>
  <link name="left_ankle">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.15"/>
      <inertia ixx="4e-05" ixy="0" ixz="0" iyy="4e-05" iyz="0" izz="4e-05"/>
    </inertial>
  </link>
  <joint name="left_ankle_roll" type="revolute">
    <parent link="left_ankle"/>
    <child link="left_foot"/>
    <origin xyz="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.35" upper="0.35" velocity="25" effort="45"/>
  </joint>
  <link name="left_foot">
    <inertial>
      <origin xyz="0.03 0 -0.03"/>
      <mass value="0.65"/>
      <inertia ixx="0.000433" ixy="0" ixz="0" iyy="0.00248" iyz="0" izz="0.00274"/>
    </inertial>
    <collision>
      <origin xyz="0.03 0 -0.04"/>
      <geometry><box size="0.2 0.08 0.04"/></geometry>
    </collision>
  </link>

  <joint name="right_hip_yaw" type="revolute">
    <parent link="pelvis"/>
    <child link="right_hip"/>
    <origin xyz="0 -0.085 -0.08"/>
    <axis xyz="0 -0.6 0.8"/>
    <limit lower="-0.8" upper="0.8" velocity="20" effort="80"/>
  </joint>
  <link name="right_hip">
    <inertial>
      <origin xyz="0 0 -0.02"/>
      <mass value="1.2"/>
      <inertia ixx="0.00128" ixy="0" ixz="0" iyy="0.00128" iyz="0" izz="0.00128"/>
    </inertial>
  </link>
  <joint name="right_hip_roll" type="revolute">
    <parent link="right_hip"/>
    <child link="right_hip_cross"/>
    <origin xyz="0 0 -0.05"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.2" upper="0.4" velocity="20" effort="80"/>
  </joint>
  <link name="right_hip_cross">
    <inertial>
      <origin xyz="0.01 0 0"/>
      <mass value="1.1"/>
      <inertia ixx="0.000898" ixy="0" ixz="0" iyy="0.00137" iyz="0" izz="0.00137"/>
    </inertial>
  </link>
  <joint name="right_hip_pitch" type="revolute">
    <parent link="right_hip_cross"/>
    <child link="right_thigh"/>
    <origin xyz="0.01 -0.015 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.2" upper="0.9" velocity="20" effort="110"/>
  </joint>
  <link name="right_thigh">
    <inertial>
      <origin xyz="0.005 -0.008 -0.15"/>
      <mass value="3.1"/>
      <inertia ixx="0.0324" ixy="0" ixz="0" iyy="0.0324" iyz="0" izz="0.00517"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.055" length="0.29"/></geometry>
    </collision>
  </link>
  <joint name="right_knee" type="revolute">
    <parent link="right_thigh"/>
    <child link="right_shin"/>
    <origin xyz="0 0 -0.34"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="2.5" velocity="18" effort="130"/>
  </joint>
  <link name="right_shin">
    <inertial>
      <origin xyz="0.005 0 -0.13"/>
      <mass value="1.9"/>
      <inertia ixx="0.018" ixy="0" ixz="0" iyy="0.018" iyz="0" izz="0.00155"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.045" length="0.28"/></geometry>
    </collision>
  </link>
  <joint name="right_ankle_pitch" type="revolute">
    <parent link="right_shin"/>
    <child link="right_ankle"/>
    <origin xyz="0 0 -0.33"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.9" upper="0.7" velocity="25" effort="45"/>
  </joint>
  <link name="right_ankle">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.15"/>
      <inertia ixx="4e-05" ixy="0" ixz="0" iyy="4e-05" iyz="0" izz="4e-05"/>
    </inertial>
  </link>
  <joint name="right_ankle_roll" type="revolute">
    <parent link="right_ankle"/>
    <child link="right_foot"/>
    <origin xyz="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.35" upper="0.35" velocity="25" effort="45"/>
  </joint>
  <link name="right_foot">
    <inertial>
      <origin xyz="0.03 0 -0.03"/>
      <mass value="0.65"/>
      <inertia ixx="0.000433" ixy="0" ixz="0" iyy="0.00248" iyz="0" izz="0.00274"/>
    </inertial>
    <collision>
      <origin xyz="0.03 0 -0.04"/>
      <geometry><box size="0.2 0.08 0.04"/></geometry>
    </collision>
  </link>

  <joint name="waist_yaw" type="revolute">
    <parent link="pelvis"/>
    <child link="waist"/>
    <origin xyz="0 0 0.07"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.5" upper="1.5" velocity="15" effort="80"/>
  </joint>
  <link name="waist">
    <inertial>
      <origin xyz="0 0 0.02"/>
      <mass value="0.8"/>
      <inertia ixx="0.000833" ixy="0" ixz="0" iyy="0.000833" iyz="0" izz="0.00133"/>
    </inertial>
  </link>
  <joint name="waist_pitch" type="revolute">
    <parent link="waist"/>
    <child link="torso"/>
    <origin xyz="0 0 0.05"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.4" upper="0.9" velocity="15" effort="80"/>
  </joint>
  <link name="torso">
    <inertial>
      <origin xyz="0.005 0 0.17"/>
      <mass value="9.5"/>
      <inertia ixx="0.144" ixy="0" ixz="0" iyy="0.106" iyz="0" izz="0.078"/>
    </inertial>
    <collision>
      <origin xyz="0.005 0 0.175"/>
      <geometry><box size="0.16 0.22 0.31"/></geometry>
    </collision>
  </link>
  <joint name="neck" type="continuous">
    <parent link="torso"/>
    <child link="head"/>
    <origin xyz="0 0 0.37"/>
    <axis xyz="0 0 1"/>
  </joint>
  <link name="head">
    <inertial>
      <origin xyz="0.01 0 0.08"/>
      <mass value="1.3"/>
      <inertia ixx="0.00496" ixy="0" ixz="0" iyy="0.00557" iyz="0" izz="0.00427"/>
    </inertial>
    <collision>
      <origin xyz="0.01 0 0.08"/>
      <geometry><sphere radius="0.09"/></geometry>
    </collision>
  </link>

  <joint name="left_shoulder_pitch" type="revolute">
    <parent link="torso"/>
    <child link="left_shoulder"/>
    <origin xyz="0 0.15 0.29" rpy="0.2 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-3" upper="1.5" velocity="25" effort="30"/>
  </joint>
  <link name="left_shoulder">
    <inertial>
      <origin xyz="0 0.03 0"/>
      <mass value="0.7"/>
      <inertia ixx="0.000659" ixy="0" ixz="0" iyy="0.000572" iyz="0" izz="0.000659"/>
    </inertial>
    <collision>
      <origin xyz="0 0.035 0"/>
      <geometry><sphere radius="0.045"/></geometry>
    </collision>
  </link>
  <joint name="left_shoulder_roll" type="revolute">
    <parent link="left_shoulder"/>
    <child link="left_shoulder_cross"/>
    <origin xyz="0 0.045 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.5" upper="2.4" velocity="25" effort="30"/>
  </joint>
  <link name="left_shoulder_cross">
    <inertial>
      <origin xyz="0 0 -0.04"/>
      <mass value="0.6"/>
      <inertia ixx="0.00068" ixy="0" ixz="0" iyy="0.00068" iyz="0" izz="0.00036"/>
    </inertial>
  </link>
  <joint name="left_shoulder_yaw" type="revolute">
    <parent link="left_shoulder_cross"/>
    <child link="left_upper_arm"/>
    <origin xyz="0 0 -0.1"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.8" upper="1.8" velocity="25" effort="30"/>
  </joint>
  <link name="left_upper_arm">
    <inertial>
      <origin xyz="0 0 -0.08"/>
      <mass value="0.8"/>
      <inertia ixx="0.00174" ixy="0" ixz="0" iyy="0.00174" iyz="0" izz="0.00048"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.04"/>
      <geometry><cylinder radius="0.035" length="0.19"/></geometry>
    </collision>
  </link>
  <joint name="left_elbow" type="revolute">
    <parent link="left_upper_arm"/>
    <child link="left_forearm"/>
    <origin xyz="0.015 0 -0.15"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="0" velocity="25" effort="30"/>
  </joint>
  <link name="left_forearm">
    <inertial>
      <origin xyz="0 0 -0.09"/>
      <mass value="0.7"/>
      <inertia ixx="0.00272" ixy="0" ixz="0" iyy="0.00272" iyz="0" izz="0.000292"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.11"/>
      <geometry><cylinder radius="0.03" length="0.19"/></geometry>
    </collision>
  </link>
  <joint name="left_wrist" type="revolute">
    <parent link="left_forearm"/>
    <child link="left_hand"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2" upper="2" velocity="25" effort="8"/>
  </joint>
  <link name="left_hand">
    <inertial>
      <origin xyz="0 -0.005 -0.05"/>
      <mass value="0.35"/>
      <inertia ixx="0.000446" ixy="0" ixz="0" iyy="0.000607" iyz="0" izz="0.000213"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.055"/>
      <geometry><box size="0.07 0.03 0.1"/></geometry>
    </collision>
  </link>

  <joint name="right_shoulder_pitch" type="revolute">
    <parent link="torso"/>
    <child link="right_shoulder"/>
    <origin xyz="0 -0.15 0.29" rpy="-0.2 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-3" upper="1.5" velocity="25" effort="30"/>
  </joint>
  <link name="right_shoulder">
    <inertial>
      <origin xyz="0 -0.03 0"/>
      <mass value="0.7"/>
      <inertia ixx="0.000659" ixy="0" ixz="0" iyy="0.000572" iyz="0" izz="0.000659"/>
    </inertial>
    <collision>
      <origin xyz="0 -0.035 0"/>
      <geometry><sphere radius="0.045"/></geometry>
    </collision>
  </link>
  <joint name="right_shoulder_roll" type="revolute">
    <parent link="right_shoulder"/>
    <child link="right_shoulder_cross"/>
    <origin xyz="0 -0.045 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2.4" upper="0.5" velocity="25" effort="30"/>
  </joint>
  <link name="right_shoulder_cross">
    <inertial>
      <origin xyz="0 0 -0.04"/>
      <mass value="0.6"/>
      <inertia ixx="0.00068" ixy="0" ixz="0" iyy="0.00068" iyz="0" izz="0.00036"/>
    </inertial>
  </link>
  <joint name="right_shoulder_yaw" type="revolute">
    <parent link="right_shoulder_cross"/>
    <child link="right_upper_arm"/>
    <origin xyz="0 0 -0.1"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.8" upper="1.8" velocity="25" effort="30"/>
  </joint>
  <link name="right_upper_arm">
    <inertial>
      <origin xyz="0 0 -0.08"/>
      <mass value="0.8"/>
      <inertia ixx="0.00174" ixy="0" ixz="0" iyy="0.00174" iyz="0" izz="0.00048"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.04"/>
      <geometry><cylinder radius="0.035" length="0.19"/></geometry>
    </collision>
  </link>
  <joint name="right_elbow" type="revolute">
    <parent link="right_upper_arm"/>
    <child link="right_forearm"/>
    <origin xyz="0.015 0 -0.15"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="0" velocity="25" effort="30"/>
  </joint>
  <link name="right_forearm">
    <inertial>
      <origin xyz="0 0 -0.09"/>
      <mass value="0.7"/>
      <inertia ixx="0.00272" ixy="0" ixz="0" iyy="0.00272" iyz="0" izz="0.000292"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.11"/>
      <geometry><cylinder radius="0.03" length="0.19"/></geometry>
    </collision>
  </link>
  <joint name="right_wrist" type="revolute">
    <parent link="right_forearm"/>
    <child link="right_hand"/>
    <origin xyz="0 0 -0.22"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2" upper="2" velocity="25" effort="8"/>
  </joint>
  <link name="right_hand">
    <inertial>
      <origin xyz="0 0.005 -0.05"/>
      <mass value="0.35"/>
      <inertia ixx="0.000446" ixy="0" ixz="0" iyy="0.000607" iyz="0" izz="0.000213"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.055"/>
      <geometry><box size="0.07 0.03 0.1"/></geometry>
    </collision>
  </link>
</robot>
