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
    <collision><origin xyz="-0.011 -0.0054 -0.0091"/><geometry><sphere radius="0.079"/></geometry></collision>
    <collision><origin xyz="0.0314 0.0751 -0.0312"/><geometry><sphere radius="0.0586"/></geometry></collision>
    <collision><origin xyz="0.035 -0.0735 0.0155"/><geometry><sphere radius="0.0545"/></geometry></collision>
    <collision><origin xyz="-0.034 -0.0751 -0.0338"/><geometry><sphere radius="0.056"/></geometry></collision>
    <collision><origin xyz="0.0325 -0.07 -0.0322"/><geometry><sphere radius="0.0575"/></geometry></collision>
    <collision><origin xyz="-0.0311 0.0712 0.011"/><geometry><sphere radius="0.0589"/></geometry></collision>
    <collision><origin xyz="0.0332 0.0756 0.0123"/><geometry><sphere radius="0.0568"/></geometry></collision>
    <collision><origin xyz="-0.0332 -0.0745 0.0134"/><geometry><sphere radius="0.0566"/></geometry></collision>
    <collision><origin xyz="-0.0341 0.0737 -0.0354"/><geometry><sphere radius="0.0546"/></geometry></collision>
    <collision><origin xyz="0.0104 0.0042 -0.0099"/><geometry><sphere radius="0.0796"/></geometry></collision>
    <collision><origin xyz="-0.0452 -0.0069 -0.0476"/><geometry><sphere radius="0.0424"/></geometry></collision>
    <collision><origin xyz="0.0429 0.0002 -0.0445"/><geometry><sphere radius="0.0455"/></geometry></collision>
    <collision><origin xyz="0.0597 -0.011 0.0433"/><geometry><sphere radius="0.0267"/></geometry></collision>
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
    <collision><origin xyz="-0.0004 0.0002 -0.0616"/><geometry><sphere radius="0.0795"/></geometry></collision>
    <collision><origin xyz="-0.0003 -0.0004 -0.2373"/><geometry><sphere radius="0.0795"/></geometry></collision>
    <collision><origin xyz="-0.0002 -0.0002 -0.1343"/><geometry><sphere radius="0.0743"/></geometry></collision>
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
    <collision><origin xyz="-0.0009 0.0012 -0.2454"/><geometry><sphere radius="0.0669"/></geometry></collision>
    <collision><origin xyz="0.0005 0.0005 -0.1618"/><geometry><sphere radius="0.0686"/></geometry></collision>
    <collision><origin xyz="0 0.0008 -0.0619"/><geometry><sphere radius="0.0692"/></geometry></collision>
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
    <collision><origin xyz="-0.035 -0.0218 -0.0413"/><geometry><sphere radius="0.0432"/></geometry></collision>
    <collision><origin xyz="0.0273 0.0212 -0.0419"/><geometry><sphere radius="0.0431"/></geometry></collision>
    <collision><origin xyz="0.0394 -0.0214 -0.0383"/><geometry><sphere radius="0.0433"/></geometry></collision>
    <collision><origin xyz="0.1033 -0.0217 -0.0409"/><geometry><sphere radius="0.0419"/></geometry></collision>
    <collision><origin xyz="0.096 0.0215 -0.0405"/><geometry><sphere radius="0.0435"/></geometry></collision>
    <collision><origin xyz="-0.04 0.0213 -0.039"/><geometry><sphere radius="0.0437"/></geometry></collision>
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
    <collision><origin xyz="-0.0004 0.0002 -0.0616"/><geometry><sphere radius="0.0795"/></geometry></collision>
    <collision><origin xyz="-0.0003 -0.0004 -0.2373"/><geometry><sphere radius="0.0795"/></geometry></collision>
    <collision><origin xyz="-0.0002 -0.0002 -0.1343"/><geometry><sphere radius="0.0743"/></geometry></collision>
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
    <collision><origin xyz="-0.0009 0.0012 -0.2454"/><geometry><sphere radius="0.0669"/></geometry></collision>
    <collision><origin xyz="0.0005 0.0005 -0.1618"/><geometry><sphere radius="0.0686"/></geometry></collision>
    <collision><origin xyz="0 0.0008 -0.0619"/><geometry><sphere radius="0.0692"/></geometry></collision>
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
    <collision><origin xyz="-0.035 -0.0218 -0.0413"/><geometry><sphere radius="0.0432"/></geometry></collision>
    <collision><origin xyz="0.0273 0.0212 -0.0419"/><geometry><sphere radius="0.0431"/></geometry></collision>
    <collision><origin xyz="0.0394 -0.0214 -0.0383"/><geometry><sphere radius="0.0433"/></geometry></collision>
    <collision><origin xyz="0.1033 -0.0217 -0.0409"/><geometry><sphere radius="0.0419"/></geometry></collision>
    <collision><origin xyz="0.096 0.0215 -0.0405"/><geometry><sphere radius="0.0435"/></geometry></collision>
    <collision><origin xyz="-0.04 0.0213 -0.039"/><geometry><sphere radius="0.0437"/></geometry></collision>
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
    <collision><origin xyz="-0.0421 -0.0769 0.2108"/><geometry><sphere radius="0.0579"/></geometry></collision>
    <collision><origin xyz="-0.0311 0.0083 0.064"/><geometry><sphere radius="0.0689"/></geometry></collision>
    <collision><origin xyz="0.0415 -0.0667 0.2225"/><geometry><sphere radius="0.0683"/></geometry></collision>
    <collision><origin xyz="0.0507 -0.0756 0.1446"/><geometry><sphere radius="0.0593"/></geometry></collision>
    <collision><origin xyz="-0.0312 -0.0665 0.1339"/><geometry><sphere radius="0.0685"/></geometry></collision>
    <collision><origin xyz="-0.027 0.003 0.2819"/><geometry><sphere radius="0.073"/></geometry></collision>
    <collision><origin xyz="-0.0433 0.0775 0.2161"/><geometry><sphere radius="0.0567"/></geometry></collision>
    <collision><origin xyz="0.0354 -0.0039 0.0693"/><geometry><sphere radius="0.0743"/></geometry></collision>
    <collision><origin xyz="0.046 0.0014 0.2905"/><geometry><sphere radius="0.064"/></geometry></collision>
    <collision><origin xyz="0.0448 0.0699 0.1243"/><geometry><sphere radius="0.065"/></geometry></collision>
    <collision><origin xyz="0.0413 0.0662 0.2118"/><geometry><sphere radius="0.0687"/></geometry></collision>
    <collision><origin xyz="0.0443 -0.07 0.0602"/><geometry><sphere radius="0.065"/></geometry></collision>
    <collision><origin xyz="-0.0325 0.0676 0.1387"/><geometry><sphere radius="0.0674"/></geometry></collision>
    <collision><origin xyz="-0.0348 -0.0684 0.0601"/><geometry><sphere radius="0.0651"/></geometry></collision>
    <collision><origin xyz="0.0452 0.0703 0.2889"/><geometry><sphere radius="0.0647"/></geometry></collision>
    <collision><origin xyz="-0.0359 0.071 0.2904"/><geometry><sphere radius="0.064"/></geometry></collision>
    <collision><origin xyz="0.049 0.0738 0.0559"/><geometry><sphere radius="0.0609"/></geometry></collision>
    <collision><origin xyz="0.0494 -0.0749 0.2953"/><geometry><sphere radius="0.0596"/></geometry></collision>
    <collision><origin xyz="-0.0346 0.0696 0.0611"/><geometry><sphere radius="0.0654"/></geometry></collision>
    <collision><origin xyz="-0.0332 -0.0683 0.2878"/><geometry><sphere radius="0.0667"/></geometry></collision>
    <collision><origin xyz="0.0048 -0.0092 0.1801"/><geometry><sphere radius="0.1048"/></geometry></collision>
    <collision><origin xyz="0.0536 0.0891 0.1682"/><geometry><sphere radius="0.0459"/></geometry></collision>
    <collision><origin xyz="0.0212 -0.0786 0.2982"/><geometry><sphere radius="0.0542"/></geometry></collision>
    <collision><origin xyz="0.0529 -0.0772 0.0973"/><geometry><sphere radius="0.0571"/></geometry></collision>
    <collision><origin xyz="-0.004 0.0784 0.289"/><geometry><sphere radius="0.0566"/></geometry></collision>
    <collision><origin xyz="-0.0736 -0.1077 0.3284"/><geometry><sphere radius="0.0093"/></geometry></collision>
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
    <collision><origin xyz="0 0.0001 0.0096"/><geometry><sphere radius="0.0599"/></geometry></collision>
    <collision><origin xyz="-0.0006 -0.0003 -0.0875"/><geometry><sphere radius="0.0593"/></geometry></collision>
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
    <collision><origin xyz="0.0002 0.0002 -0.0605"/><geometry><sphere radius="0.0547"/></geometry></collision>
    <collision><origin xyz="0.0002 0.0002 -0.1592"/><geometry><sphere radius="0.0547"/></geometry></collision>
    <collision><origin xyz="0.0003 -0.0014 -0.1128"/><geometry><sphere radius="0.0346"/></geometry></collision>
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
    <collision><origin xyz="-0.0176 0.0002 -0.0713"/><geometry><sphere radius="0.0398"/></geometry></collision>
    <collision><origin xyz="0.0195 0.0001 -0.0718"/><geometry><sphere radius="0.0399"/></geometry></collision>
    <collision><origin xyz="0.0003 0.0007 -0.021"/><geometry><sphere radius="0.0393"/></geometry></collision>
    <collision><origin xyz="-0.0289 0.0007 -0.0221"/><geometry><sphere radius="0.026"/></geometry></collision>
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
    <collision><origin xyz="0 0.0001 0.0096"/><geometry><sphere radius="0.0599"/></geometry></collision>
    <collision><origin xyz="-0.0006 -0.0003 -0.0875"/><geometry><sphere radius="0.0593"/></geometry></collision>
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
    <collision><origin xyz="0.0002 0.0002 -0.0605"/><geometry><sphere radius="0.0547"/></geometry></collision>
    <collision><origin xyz="0.0002 0.0002 -0.1592"/><geometry><sphere radius="0.0547"/></geometry></collision>
    <collision><origin xyz="0.0003 -0.0014 -0.1128"/><geometry><sphere radius="0.0346"/></geometry></collision>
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
    <collision><origin xyz="-0.0176 0.0002 -0.0713"/><geometry><sphere radius="0.0398"/></geometry></collision>
    <collision><origin xyz="0.0195 0.0001 -0.0718"/><geometry><sphere radius="0.0399"/></geometry></collision>
    <collision><origin xyz="0.0003 0.0007 -0.021"/><geometry><sphere radius="0.0393"/></geometry></collision>
    <collision><origin xyz="-0.0289 0.0007 -0.0221"/><geometry><sphere radius="0.026"/></geometry></collision>
  </link>
</robot>
