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
    <collision><origin xyz="0.05618 0.04295 -0.033"/><geometry><sphere radius="0.04542"/></geometry></collision>
    <collision><origin xyz="-0.08287 0.03863 -0.02194"/><geometry><sphere radius="0.05718"/></geometry></collision>
    <collision><origin xyz="0.02631 -0.02906 0.01306"/><geometry><sphere radius="0.06638"/></geometry></collision>
    <collision><origin xyz="-0.02128 -0.01683 0.00076"/><geometry><sphere radius="0.07762"/></geometry></collision>
    <collision><origin xyz="-0.06636 -0.05239 0.03657"/><geometry><sphere radius="0.04304"/></geometry></collision>
    <collision><origin xyz="0.12581 0.03846 0.02284"/><geometry><sphere radius="0.05617"/></geometry></collision>
    <collision><origin xyz="0.00041 0.04552 0.03571"/><geometry><sphere radius="0.04233"/></geometry></collision>
    <collision><origin xyz="0.11186 -0.00518 0.00687"/><geometry><sphere radius="0.07065"/></geometry></collision>
    <collision><origin xyz="-0.12922 0.04987 0.02488"/><geometry><sphere radius="0.05421"/></geometry></collision>
    <collision><origin xyz="0.02785 0.03386 -0.01807"/><geometry><sphere radius="0.06104"/></geometry></collision>
    <collision><origin xyz="-0.09601 -0.03674 -0.01175"/><geometry><sphere radius="0.06595"/></geometry></collision>
    <collision><origin xyz="0.03954 -0.04613 -0.0306"/><geometry><sphere radius="0.04824"/></geometry></collision>
    <collision><origin xyz="0.11336 0.0357 -0.01198"/><geometry><sphere radius="0.06709"/></geometry></collision>
    <collision><origin xyz="-0.12644 -0.04676 0.02176"/><geometry><sphere radius="0.05776"/></geometry></collision>
    <collision><origin xyz="-0.04601 0.03294 -0.01645"/><geometry><sphere radius="0.06274"/></geometry></collision>
    <collision><origin xyz="-0.04972 -0.05455 -0.03892"/><geometry><sphere radius="0.03812"/></geometry></collision>
    <collision><origin xyz="-0.0333 0.0396 0.02347"/><geometry><sphere radius="0.05498"/></geometry></collision>
    <collision><origin xyz="0.08079 0.04244 0.02441"/><geometry><sphere radius="0.05459"/></geometry></collision>
    <collision><origin xyz="0.05584 -0.0576 0.04235"/><geometry><sphere radius="0.03733"/></geometry></collision>
    <collision><origin xyz="0.13533 -0.04707 -0.03259"/><geometry><sphere radius="0.04686"/></geometry></collision>
    <collision><origin xyz="0.11305 -0.03722 0.0122"/><geometry><sphere radius="0.06763"/></geometry></collision>
    <collision><origin xyz="0.13584 0.00406 -0.03083"/><geometry><sphere radius="0.04336"/></geometry></collision>
    <collision><origin xyz="-0.10504 0.00112 2e-05"/><geometry><sphere radius="0.07934"/></geometry></collision>
    <collision><origin xyz="-0.01081 0.05168 -0.03828"/><geometry><sphere radius="0.04038"/></geometry></collision>
    <collision><origin xyz="-0.12995 0.04719 -0.02498"/><geometry><sphere radius="0.05368"/></geometry></collision>
    <collision><origin xyz="-0.13438 -0.04492 -0.02939"/><geometry><sphere radius="0.05043"/></geometry></collision>
    <collision><origin xyz="-0.00685 -0.05518 -0.04293"/><geometry><sphere radius="0.03547"/></geometry></collision>
    <collision><origin xyz="-0.00956 -0.06246 0.04336"/><geometry><sphere radius="0.03618"/></geometry></collision>
    <collision><origin xyz="0.08757 -0.03788 -0.01836"/><geometry><sphere radius="0.06082"/></geometry></collision>
    <collision><origin xyz="-0.07775 0.05503 0.0389"/><geometry><sphere radius="0.03877"/></geometry></collision>
    <collision><origin xyz="0.03385 0.05343 0.04104"/><geometry><sphere radius="0.03747"/></geometry></collision>
    <collision><origin xyz="0.14542 0.05387 -0.03814"/><geometry><sphere radius="0.03435"/></geometry></collision>
    <collision><origin xyz="0.13563 -0.05562 0.03062"/><geometry><sphere radius="0.0444"/></geometry></collision>
    <collision><origin xyz="0.14537 0.05598 0.04138"/><geometry><sphere radius="0.03349"/></geometry></collision>
    <collision><origin xyz="0.07486 0.05437 -0.04456"/><geometry><sphere radius="0.03153"/></geometry></collision>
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
    <collision><origin xyz="0.00013 0.00624 -0.10819"/><geometry><sphere radius="0.03101"/></geometry></collision>
    <collision><origin xyz="-0.00029 0.00501 -0.14617"/><geometry><sphere radius="0.03225"/></geometry></collision>
    <collision><origin xyz="0.00021 -1e-05 -0.01953"/><geometry><sphere radius="0.03664"/></geometry></collision>
    <collision><origin xyz="0.00042 -5e-05 -0.17994"/><geometry><sphere radius="0.02609"/></geometry></collision>
    <collision><origin xyz="-0.00027 0.0046 -0.06943"/><geometry><sphere radius="0.0326"/></geometry></collision>
    <collision><origin xyz="-0.00165 0.00526 -0.19934"/><geometry><sphere radius="0.02835"/></geometry></collision>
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
    <collision><origin xyz="0.00076 0.00478 -0.09866"/><geometry><sphere radius="0.02988"/></geometry></collision>
    <collision><origin xyz="-0.00031 0.00458 -0.14854"/><geometry><sphere radius="0.03016"/></geometry></collision>
    <collision><origin xyz="0.00012 0.00557 -0.05145"/><geometry><sphere radius="0.0288"/></geometry></collision>
    <collision><origin xyz="0.00027 0.00458 -0.19219"/><geometry><sphere radius="0.02743"/></geometry></collision>
    <collision><origin xyz="0.00055 0.00569 -0.02616"/><geometry><sphere radius="0.02167"/></geometry></collision>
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
    <collision><origin xyz="0.00028 -0.0077 -0.08974"/><geometry><sphere radius="0.02913"/></geometry></collision>
    <collision><origin xyz="-0.00064 -0.00469 -0.122"/><geometry><sphere radius="0.03219"/></geometry></collision>
    <collision><origin xyz="0.00024 0 -0.02982"/><geometry><sphere radius="0.03627"/></geometry></collision>
    <collision><origin xyz="-0.00048 -0.00519 -0.191"/><geometry><sphere radius="0.03158"/></geometry></collision>
    <collision><origin xyz="-0.00014 -0.00769 -0.06784"/><geometry><sphere radius="0.0289"/></geometry></collision>
    <collision><origin xyz="0.00163 -0.00464 -0.15769"/><geometry><sphere radius="0.03069"/></geometry></collision>
    <collision><origin xyz="-3e-05 0 -0.00249"/><geometry><sphere radius="0.02555"/></geometry></collision>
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
    <collision><origin xyz="-0.00021 -0.00512 -0.09601"/><geometry><sphere radius="0.03041"/></geometry></collision>
    <collision><origin xyz="-0.00036 -0.00453 -0.14592"/><geometry><sphere radius="0.03043"/></geometry></collision>
    <collision><origin xyz="0.00081 -0.00443 -0.04457"/><geometry><sphere radius="0.03106"/></geometry></collision>
    <collision><origin xyz="0.00089 -0.00467 -0.19219"/><geometry><sphere radius="0.02838"/></geometry></collision>
    <collision><origin xyz="0.00056 -0.00443 -0.02325"/><geometry><sphere radius="0.01968"/></geometry></collision>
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
    <collision><origin xyz="0.00025 0.00533 -0.10574"/><geometry><sphere radius="0.03163"/></geometry></collision>
    <collision><origin xyz="-0.00016 0.00464 -0.14611"/><geometry><sphere radius="0.03233"/></geometry></collision>
    <collision><origin xyz="0.00049 -5e-05 -0.01947"/><geometry><sphere radius="0.03674"/></geometry></collision>
    <collision><origin xyz="-0.00014 -2e-05 -0.17412"/><geometry><sphere radius="0.02411"/></geometry></collision>
    <collision><origin xyz="-0.00031 0.00459 -0.06685"/><geometry><sphere radius="0.03187"/></geometry></collision>
    <collision><origin xyz="0.00016 0.005 -0.19359"/><geometry><sphere radius="0.0298"/></geometry></collision>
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
    <collision><origin xyz="-0.00062 0.00504 -0.09033"/><geometry><sphere radius="0.0295"/></geometry></collision>
    <collision><origin xyz="0.00038 0.00465 -0.18162"/><geometry><sphere radius="0.02873"/></geometry></collision>
    <collision><origin xyz="0.00126 0.00484 -0.04189"/><geometry><sphere radius="0.03183"/></geometry></collision>
    <collision><origin xyz="0.00038 0.0028 -0.13866"/><geometry><sphere radius="0.03037"/></geometry></collision>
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
    <collision><origin xyz="0.00072 -0.00459 -0.07882"/><geometry><sphere radius="0.03164"/></geometry></collision>
    <collision><origin xyz="-3e-05 1e-05 -0.12759"/><geometry><sphere radius="0.03638"/></geometry></collision>
    <collision><origin xyz="0.00027 6e-05 -0.02046"/><geometry><sphere radius="0.03744"/></geometry></collision>
    <collision><origin xyz="3e-05 0 -0.18279"/><geometry><sphere radius="0.035"/></geometry></collision>
    <collision><origin xyz="-0.00292 -0.0045 -0.06022"/><geometry><sphere radius="0.02948"/></geometry></collision>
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
    <collision><origin xyz="0.0007 -0.00502 -0.09607"/><geometry><sphere radius="0.03031"/></geometry></collision>
    <collision><origin xyz="-0.00081 -0.00458 -0.1458"/><geometry><sphere radius="0.03033"/></geometry></collision>
    <collision><origin xyz="-0.00037 -0.00444 -0.04465"/><geometry><sphere radius="0.03109"/></geometry></collision>
    <collision><origin xyz="0.00081 -0.00467 -0.19211"/><geometry><sphere radius="0.02849"/></geometry></collision>
    <collision><origin xyz="-0.00074 -0.00388 -0.02337"/><geometry><sphere radius="0.01986"/></geometry></collision>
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
