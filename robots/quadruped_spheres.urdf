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
    <collision><origin xyz="0.06063 0.03814 -0.02291"/><geometry><sphere radius="0.05638"/></geometry></collision>
    <collision><origin xyz="-0.08923 0.04802 -0.02929"/><geometry><sphere radius="0.04873"/></geometry></collision>
    <collision><origin xyz="0.0315 -0.02313 0.0071"/><geometry><sphere radius="0.07103"/></geometry></collision>
    <collision><origin xyz="-0.02263 -0.02033 -0.00431"/><geometry><sphere radius="0.07334"/></geometry></collision>
    <collision><origin xyz="-0.03645 -0.05217 0.03631"/><geometry><sphere radius="0.0423"/></geometry></collision>
    <collision><origin xyz="0.11014 0.03422 0.00923"/><geometry><sphere radius="0.07008"/></geometry></collision>
    <collision><origin xyz="0.00881 0.04282 0.027"/><geometry><sphere radius="0.05175"/></geometry></collision>
    <collision><origin xyz="0.10825 0.00029 0.00325"/><geometry><sphere radius="0.07559"/></geometry></collision>
    <collision><origin xyz="-0.11085 0.03254 0.00755"/><geometry><sphere radius="0.07222"/></geometry></collision>
    <collision><origin xyz="0.02401 0.03543 -0.01976"/><geometry><sphere radius="0.05989"/></geometry></collision>
    <collision><origin xyz="-0.09511 -0.04444 -0.02082"/><geometry><sphere radius="0.05897"/></geometry></collision>
    <collision><origin xyz="0.06013 -0.05405 -0.03866"/><geometry><sphere radius="0.04014"/></geometry></collision>
    <collision><origin xyz="0.10062 0.04378 -0.03163"/><geometry><sphere radius="0.04756"/></geometry></collision>
    <collision><origin xyz="-0.13063 -0.04817 0.02564"/><geometry><sphere radius="0.05264"/></geometry></collision>
    <collision><origin xyz="-0.04176 0.05062 -0.03547"/><geometry><sphere radius="0.04167"/></geometry></collision>
    <collision><origin xyz="-0.03883 -0.05569 -0.04005"/><geometry><sphere radius="0.03831"/></geometry></collision>
    <collision><origin xyz="-0.06293 0.03912 0.02236"/><geometry><sphere radius="0.05687"/></geometry></collision>
    <collision><origin xyz="0.05711 0.05449 0.03872"/><geometry><sphere radius="0.04004"/></geometry></collision>
    <collision><origin xyz="0.05222 -0.04922 0.03219"/><geometry><sphere radius="0.0442"/></geometry></collision>
    <collision><origin xyz="0.11591 -0.03905 -0.014"/><geometry><sphere radius="0.06552"/></geometry></collision>
    <collision><origin xyz="0.0911 -0.03875 0.02497"/><geometry><sphere radius="0.05416"/></geometry></collision>
    <collision><origin xyz="0.13578 0.00156 -0.03078"/><geometry><sphere radius="0.04347"/></geometry></collision>
    <collision><origin xyz="-0.10521 -0.00766 -0.00021"/><geometry><sphere radius="0.07975"/></geometry></collision>
    <collision><origin xyz="-0.0174 0.03465 -0.01537"/><geometry><sphere radius="0.0643"/></geometry></collision>
    <collision><origin xyz="-0.13604 0.04531 -0.03105"/><geometry><sphere radius="0.04861"/></geometry></collision>
    <collision><origin xyz="-0.14335 -0.05322 -0.02783"/><geometry><sphere radius="0.04163"/></geometry></collision>
    <collision><origin xyz="0.00929 -0.0597 0.03495"/><geometry><sphere radius="0.03538"/></geometry></collision>
    <collision><origin xyz="0.0106 -0.05084 -0.03151"/><geometry><sphere radius="0.0446"/></geometry></collision>
    <collision><origin xyz="-0.08068 -0.04996 0.03341"/><geometry><sphere radius="0.04321"/></geometry></collision>
    <collision><origin xyz="0.13384 -0.04799 0.03299"/><geometry><sphere radius="0.04684"/></geometry></collision>
    <collision><origin xyz="0.14055 0.05002 -0.03189"/><geometry><sphere radius="0.04314"/></geometry></collision>
    <collision><origin xyz="0.14482 0.05171 0.03887"/><geometry><sphere radius="0.03656"/></geometry></collision>
    <collision><origin xyz="-0.1369 0.05691 0.03153"/><geometry><sphere radius="0.04166"/></geometry></collision>
    <collision><origin xyz="-0.01941 0.05922 0.04342"/><geometry><sphere radius="0.03373"/></geometry></collision>
    <collision><origin xyz="0.13626 -0.05626 -0.03126"/><geometry><sphere radius="0.04118"/></geometry></collision>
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
    <collision><origin xyz="-1e-05 0.025 0"/><geometry><sphere radius="0.04723"/></geometry></collision>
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
    <collision><origin xyz="0.00018 1e-05 -0.10003"/><geometry><sphere radius="0.02753"/></geometry></collision>
    <collision><origin xyz="-0.00013 1e-05 -0.13285"/><geometry><sphere radius="0.02711"/></geometry></collision>
    <collision><origin xyz="0.00049 -5e-05 -0.01947"/><geometry><sphere radius="0.03674"/></geometry></collision>
    <collision><origin xyz="2e-05 -1e-05 -0.17956"/><geometry><sphere radius="0.03729"/></geometry></collision>
    <collision><origin xyz="-0.00044 0.00454 -0.06494"/><geometry><sphere radius="0.03135"/></geometry></collision>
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
    <collision><origin xyz="0.00084 0.00483 -0.10277"/><geometry><sphere radius="0.03079"/></geometry></collision>
    <collision><origin xyz="-0.00105 0.00804 -0.1472"/><geometry><sphere radius="0.02743"/></geometry></collision>
    <collision><origin xyz="-0.00083 0.00555 -0.05704"/><geometry><sphere radius="0.02825"/></geometry></collision>
    <collision><origin xyz="-0.00035 0.00447 -0.18539"/><geometry><sphere radius="0.02878"/></geometry></collision>
    <collision><origin xyz="0.00052 0.00566 -0.02618"/><geometry><sphere radius="0.02339"/></geometry></collision>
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
    <collision><origin xyz="-1e-05 -0.025 0"/><geometry><sphere radius="0.04723"/></geometry></collision>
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
    <collision><origin xyz="0.00022 -0.00783 -0.08034"/><geometry><sphere radius="0.02853"/></geometry></collision>
    <collision><origin xyz="0.00062 -0.00464 -0.13092"/><geometry><sphere radius="0.03147"/></geometry></collision>
    <collision><origin xyz="0 0 -0.02037"/><geometry><sphere radius="0.03722"/></geometry></collision>
    <collision><origin xyz="-0.00017 3e-05 -0.17952"/><geometry><sphere radius="0.0374"/></geometry></collision>
    <collision><origin xyz="-0.00027 -0.00792 -0.06154"/><geometry><sphere radius="0.02917"/></geometry></collision>
    <collision><origin xyz="-0.00329 -0.00465 -0.1026"/><geometry><sphere radius="0.03083"/></geometry></collision>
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
    <collision><origin xyz="0.00035 -0.0082 -0.09591"/><geometry><sphere radius="0.02548"/></geometry></collision>
    <collision><origin xyz="0.00096 -0.00793 -0.15127"/><geometry><sphere radius="0.02731"/></geometry></collision>
    <collision><origin xyz="-0.00038 -0.00769 -0.06338"/><geometry><sphere radius="0.02685"/></geometry></collision>
    <collision><origin xyz="-0.00032 -0.00867 -0.18651"/><geometry><sphere radius="0.02775"/></geometry></collision>
    <collision><origin xyz="-1e-05 -0.00814 -0.02818"/><geometry><sphere radius="0.02636"/></geometry></collision>
    <collision><origin xyz="-0.00019 -0.00818 -0.12021"/><geometry><sphere radius="0.02528"/></geometry></collision>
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
    <collision><origin xyz="-1e-05 0.025 0"/><geometry><sphere radius="0.04723"/></geometry></collision>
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
    <collision><origin xyz="0.00022 0.0002 -0.10005"/><geometry><sphere radius="0.02727"/></geometry></collision>
    <collision><origin xyz="-0.00015 0 -0.13213"/><geometry><sphere radius="0.0273"/></geometry></collision>
    <collision><origin xyz="0.00049 -5e-05 -0.01947"/><geometry><sphere radius="0.03674"/></geometry></collision>
    <collision><origin xyz="7e-05 0 -0.17935"/><geometry><sphere radius="0.03748"/></geometry></collision>
    <collision><origin xyz="-0.00044 0.0046 -0.0649"/><geometry><sphere radius="0.03152"/></geometry></collision>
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
    <collision><origin xyz="-0.00076 0.00507 -0.09209"/><geometry><sphere radius="0.03028"/></geometry></collision>
    <collision><origin xyz="-0.0008 0.00446 -0.18043"/><geometry><sphere radius="0.02991"/></geometry></collision>
    <collision><origin xyz="-0.00029 0.00449 -0.04115"/><geometry><sphere radius="0.03093"/></geometry></collision>
    <collision><origin xyz="-0.00078 0.00739 -0.13695"/><geometry><sphere radius="0.02783"/></geometry></collision>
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
    <collision><origin xyz="-1e-05 -0.025 0"/><geometry><sphere radius="0.04723"/></geometry></collision>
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
    <collision><origin xyz="0.00043 -0.00458 -0.07814"/><geometry><sphere radius="0.03179"/></geometry></collision>
    <collision><origin xyz="-3e-05 1e-05 -0.12759"/><geometry><sphere radius="0.03651"/></geometry></collision>
    <collision><origin xyz="0.00074 -1e-05 -0.01818"/><geometry><sphere radius="0.03583"/></geometry></collision>
    <collision><origin xyz="3e-05 0 -0.18279"/><geometry><sphere radius="0.035"/></geometry></collision>
    <collision><origin xyz="-0.00118 -0.0046 -0.05735"/><geometry><sphere radius="0.02841"/></geometry></collision>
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
    <collision><origin xyz="0.00074 -0.00811 -0.09868"/><geometry><sphere radius="0.02606"/></geometry></collision>
    <collision><origin xyz="0.00092 -0.0079 -0.15132"/><geometry><sphere radius="0.02693"/></geometry></collision>
    <collision><origin xyz="0.00016 -0.00767 -0.0642"/><geometry><sphere radius="0.02689"/></geometry></collision>
    <collision><origin xyz="-0.00041 -0.00861 -0.18563"/><geometry><sphere radius="0.0283"/></geometry></collision>
    <collision><origin xyz="0.00011 -0.00812 -0.02882"/><geometry><sphere radius="0.0264"/></geometry></collision>
    <collision><origin xyz="0.00066 -0.00797 -0.12654"/><geometry><sphere radius="0.02458"/></geometry></collision>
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
