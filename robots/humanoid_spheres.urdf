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
    <collision><origin xyz="0.03405 0.07779 -0.03405"/><geometry><sphere radius="0.0546"/></geometry></collision>
    <collision><origin xyz="0.03249 -0.07746 -0.03246"/><geometry><sphere radius="0.05676"/></geometry></collision>
    <collision><origin xyz="-0.03229 0.07871 0.0137"/><geometry><sphere radius="0.05504"/></geometry></collision>
    <collision><origin xyz="0.01006 0.034 -0.00993"/><geometry><sphere radius="0.07884"/></geometry></collision>
    <collision><origin xyz="-0.0313 -0.08398 0.01898"/><geometry><sphere radius="0.04991"/></geometry></collision>
    <collision><origin xyz="0.04077 -0.01048 0.02076"/><geometry><sphere radius="0.04792"/></geometry></collision>
    <collision><origin xyz="0.03369 -0.07684 0.0137"/><geometry><sphere radius="0.05532"/></geometry></collision>
    <collision><origin xyz="0.03298 -0.01084 -0.03297"/><geometry><sphere radius="0.05626"/></geometry></collision>
    <collision><origin xyz="-0.039 0.03997 -0.039"/><geometry><sphere radius="0.0468"/></geometry></collision>
    <collision><origin xyz="-0.03338 -0.01716 -0.0334"/><geometry><sphere radius="0.0547"/></geometry></collision>
    <collision><origin xyz="-0.03941 0.02679 0.01941"/><geometry><sphere radius="0.0472"/></geometry></collision>
    <collision><origin xyz="-0.03236 -0.0776 -0.03261"/><geometry><sphere radius="0.05626"/></geometry></collision>
    <collision><origin xyz="-0.03079 -0.03234 0.01078"/><geometry><sphere radius="0.05665"/></geometry></collision>
    <collision><origin xyz="-0.03049 0.08461 -0.03961"/><geometry><sphere radius="0.04981"/></geometry></collision>
    <collision><origin xyz="0.03266 0.07816 0.01317"/><geometry><sphere radius="0.05549"/></geometry></collision>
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
    <collision><origin xyz="9e-05 -6e-05 -0.1466"/><geometry><sphere radius="0.07223"/></geometry></collision>
    <collision><origin xyz="3e-05 0 -0.24003"/><geometry><sphere radius="0.07783"/></geometry></collision>
    <collision><origin xyz="2e-05 2e-05 -0.06001"/><geometry><sphere radius="0.07786"/></geometry></collision>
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
    <collision><origin xyz="-6e-05 1e-05 -0.14455"/><geometry><sphere radius="0.0659"/></geometry></collision>
    <collision><origin xyz="-3e-05 1e-05 -0.24068"/><geometry><sphere radius="0.06683"/></geometry></collision>
    <collision><origin xyz="2e-05 3e-05 -0.05501"/><geometry><sphere radius="0.06372"/></geometry></collision>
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
    <collision><origin xyz="0.0327 -0.02007 -0.04003"/><geometry><sphere radius="0.04425"/></geometry></collision>
    <collision><origin xyz="-0.03895 0.01853 -0.04001"/><geometry><sphere radius="0.04386"/></geometry></collision>
    <collision><origin xyz="0.09566 0.02003 -0.04001"/><geometry><sphere radius="0.04449"/></geometry></collision>
    <collision><origin xyz="-0.03541 -0.02003 -0.03995"/><geometry><sphere radius="0.0447"/></geometry></collision>
    <collision><origin xyz="0.02711 0.02004 -0.03995"/><geometry><sphere radius="0.04443"/></geometry></collision>
    <collision><origin xyz="0.09867 -0.0187 -0.03998"/><geometry><sphere radius="0.04378"/></geometry></collision>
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
    <collision><origin xyz="9e-05 -6e-05 -0.1466"/><geometry><sphere radius="0.07223"/></geometry></collision>
    <collision><origin xyz="3e-05 0 -0.24003"/><geometry><sphere radius="0.07783"/></geometry></collision>
    <collision><origin xyz="2e-05 2e-05 -0.06001"/><geometry><sphere radius="0.07786"/></geometry></collision>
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
    <collision><origin xyz="-6e-05 1e-05 -0.14455"/><geometry><sphere radius="0.0659"/></geometry></collision>
    <collision><origin xyz="-3e-05 1e-05 -0.24068"/><geometry><sphere radius="0.06683"/></geometry></collision>
    <collision><origin xyz="2e-05 3e-05 -0.05501"/><geometry><sphere radius="0.06372"/></geometry></collision>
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
    <collision><origin xyz="0.0327 -0.02007 -0.04003"/><geometry><sphere radius="0.04425"/></geometry></collision>
    <collision><origin xyz="-0.03895 0.01853 -0.04001"/><geometry><sphere radius="0.04386"/></geometry></collision>
    <collision><origin xyz="0.09566 0.02003 -0.04001"/><geometry><sphere radius="0.04449"/></geometry></collision>
    <collision><origin xyz="-0.03541 -0.02003 -0.03995"/><geometry><sphere radius="0.0447"/></geometry></collision>
    <collision><origin xyz="0.02711 0.02004 -0.03995"/><geometry><sphere radius="0.04443"/></geometry></collision>
    <collision><origin xyz="0.09867 -0.0187 -0.03998"/><geometry><sphere radius="0.04378"/></geometry></collision>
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
    <collision><origin xyz="0.03674 0.02235 0.28175"/><geometry><sphere radius="0.07242"/></geometry></collision>
    <collision><origin xyz="0.05373 -0.07872 0.10219"/><geometry><sphere radius="0.05432"/></geometry></collision>
    <collision><origin xyz="0.05955 -0.03209 0.30454"/><geometry><sphere radius="0.0483"/></geometry></collision>
    <collision><origin xyz="-0.04273 0.07768 0.05284"/><geometry><sphere radius="0.05655"/></geometry></collision>
    <collision><origin xyz="0.00499 -0.02189 0.1728"/><geometry><sphere radius="0.10485"/></geometry></collision>
    <collision><origin xyz="0.00926 -0.08134 0.04866"/><geometry><sphere radius="0.05115"/></geometry></collision>
    <collision><origin xyz="0.04967 -0.07467 0.16353"/><geometry><sphere radius="0.05914"/></geometry></collision>
    <collision><origin xyz="0.04865 0.06417 0.22526"/><geometry><sphere radius="0.06068"/></geometry></collision>
    <collision><origin xyz="0.00812 -0.06941 0.28943"/><geometry><sphere radius="0.06486"/></geometry></collision>
    <collision><origin xyz="-0.03555 -0.06125 0.223"/><geometry><sphere radius="0.06402"/></geometry></collision>
    <collision><origin xyz="0.05577 0.08076 0.05442"/><geometry><sphere radius="0.05387"/></geometry></collision>
    <collision><origin xyz="-0.02094 0.04705 0.22456"/><geometry><sphere radius="0.07745"/></geometry></collision>
    <collision><origin xyz="0.04256 0.06758 0.17976"/><geometry><sphere radius="0.06707"/></geometry></collision>
    <collision><origin xyz="-0.02683 -0.03511 0.28181"/><geometry><sphere radius="0.07185"/></geometry></collision>
    <collision><origin xyz="0.00794 0.07916 0.05084"/><geometry><sphere radius="0.05141"/></geometry></collision>
    <collision><origin xyz="-0.02248 0.02741 0.07252"/><geometry><sphere radius="0.07663"/></geometry></collision>
    <collision><origin xyz="0.04315 -0.05912 0.24947"/><geometry><sphere radius="0.06664"/></geometry></collision>
    <collision><origin xyz="0.0294 -0.02418 0.07561"/><geometry><sphere radius="0.08041"/></geometry></collision>
    <collision><origin xyz="-0.03367 0.06868 0.11615"/><geometry><sphere radius="0.06583"/></geometry></collision>
    <collision><origin xyz="0.06247 0.07844 0.30746"/><geometry><sphere radius="0.04576"/></geometry></collision>
    <collision><origin xyz="-0.03262 -0.0676 0.11436"/><geometry><sphere radius="0.06697"/></geometry></collision>
    <collision><origin xyz="0.06796 -0.09297 0.28147"/><geometry><sphere radius="0.03264"/></geometry></collision>
    <collision><origin xyz="0.01066 0.07204 0.29204"/><geometry><sphere radius="0.06122"/></geometry></collision>
    <collision><origin xyz="-0.04781 -0.08281 0.29593"/><geometry><sphere radius="0.05138"/></geometry></collision>
    <collision><origin xyz="0.0581 -0.0755 0.04691"/><geometry><sphere radius="0.05154"/></geometry></collision>
    <collision><origin xyz="-0.04564 -0.08065 0.05126"/><geometry><sphere radius="0.05354"/></geometry></collision>
    <collision><origin xyz="-0.04939 0.02018 0.30439"/><geometry><sphere radius="0.04888"/></geometry></collision>
    <collision><origin xyz="0.04327 0.06827 0.11946"/><geometry><sphere radius="0.0665"/></geometry></collision>
    <collision><origin xyz="-0.04625 0.08125 0.29696"/><geometry><sphere radius="0.0524"/></geometry></collision>
    <collision><origin xyz="-0.05071 -0.08572 0.17873"/><geometry><sphere radius="0.04871"/></geometry></collision>
    <collision><origin xyz="-0.04417 0.07917 0.18038"/><geometry><sphere radius="0.05526"/></geometry></collision>
    <collision><origin xyz="-0.0462 -0.02157 0.0488"/><geometry><sphere radius="0.05185"/></geometry></collision>
    <collision><origin xyz="0.05557 0.01995 0.04943"/><geometry><sphere radius="0.05319"/></geometry></collision>
    <collision><origin xyz="0.06148 -0.08558 0.31501"/><geometry><sphere radius="0.03774"/></geometry></collision>
    <collision><origin xyz="0.07 0.08615 0.26639"/><geometry><sphere radius="0.03839"/></geometry></collision>
    <collision><origin xyz="0.07302 -0.08572 0.21731"/><geometry><sphere radius="0.03616"/></geometry></collision>
    <collision><origin xyz="-0.05377 0.07987 0.24036"/><geometry><sphere radius="0.04531"/></geometry></collision>
    <collision><origin xyz="-0.05565 -0.08131 0.24372"/><geometry><sphere radius="0.04191"/></geometry></collision>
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
    <collision><origin xyz="-1e-05 0 -0.09172"/><geometry><sphere radius="0.0557"/></geometry></collision>
    <collision><origin xyz="0.00329 0.00419 0.02388"/><geometry><sphere radius="0.05098"/></geometry></collision>
    <collision><origin xyz="0.004 0.00285 -0.02444"/><geometry><sphere radius="0.04806"/></geometry></collision>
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
    <collision><origin xyz="-2e-05 -1e-05 -0.08536"/><geometry><sphere radius="0.04763"/></geometry></collision>
    <collision><origin xyz="-1e-05 3e-05 -0.15922"/><geometry><sphere radius="0.05478"/></geometry></collision>
    <collision><origin xyz="-5e-05 -4e-05 -0.04492"/><geometry><sphere radius="0.04245"/></geometry></collision>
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
    <collision><origin xyz="0.0183 0 -0.03508"/><geometry><sphere radius="0.03754"/></geometry></collision>
    <collision><origin xyz="0.01356 0 -0.08435"/><geometry><sphere radius="0.03471"/></geometry></collision>
    <collision><origin xyz="-0.01774 1e-05 -0.03214"/><geometry><sphere radius="0.03709"/></geometry></collision>
    <collision><origin xyz="-0.01962 0 -0.0815"/><geometry><sphere radius="0.03355"/></geometry></collision>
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
    <collision><origin xyz="3e-05 3e-05 -0.0864"/><geometry><sphere radius="0.05995"/></geometry></collision>
    <collision><origin xyz="0.00012 -0.00147 -0.01483"/><geometry><sphere radius="0.04616"/></geometry></collision>
    <collision><origin xyz="-1e-05 -4e-05 0.02947"/><geometry><sphere radius="0.0434"/></geometry></collision>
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
    <collision><origin xyz="-2e-05 -1e-05 -0.08536"/><geometry><sphere radius="0.04763"/></geometry></collision>
    <collision><origin xyz="-1e-05 3e-05 -0.15922"/><geometry><sphere radius="0.05478"/></geometry></collision>
    <collision><origin xyz="-5e-05 -4e-05 -0.04492"/><geometry><sphere radius="0.04245"/></geometry></collision>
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
    <collision><origin xyz="0.0183 0 -0.03508"/><geometry><sphere radius="0.03754"/></geometry></collision>
    <collision><origin xyz="0.01356 0 -0.08435"/><geometry><sphere radius="0.03471"/></geometry></collision>
    <collision><origin xyz="-0.01774 1e-05 -0.03214"/><geometry><sphere radius="0.03709"/></geometry></collision>
    <collision><origin xyz="-0.01962 0 -0.0815"/><geometry><sphere radius="0.03355"/></geometry></collision>
  </link>
</robot>
