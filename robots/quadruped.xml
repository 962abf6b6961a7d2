<!--
  The invented 14 kg quadruped of quadruped.urdf, set up for training a walk.
  Only the feet collide, and only with the floor. The other shapes are for the viewer.
-->
<mujoco model="quadruped">
  <compiler angle="radian"/>
  <option timestep="0.004" iterations="2" ls_iterations="5"/>

  <default>
    <joint axis="0 1 0" armature="0.01" damping="0.6" frictionloss="0.2"/>
    <position kp="40" inheritrange="1" forcerange="-25 25"/>
    <geom contype="0" conaffinity="0" rgba="0.45 0.47 0.5 1"/>
    <default class="abduction">
      <joint axis="1 0 0" range="-0.8 0.8"/>
    </default>
    <default class="hip_pitch">
      <joint range="-1.5 3"/>
    </default>
    <default class="knee">
      <joint range="-2.7 -0.6"/>
      <position forcerange="-40 40"/>
    </default>
    <default class="hip">
      <geom type="cylinder" size="0.04 0.025" zaxis="0 1 0" rgba="0.25 0.27 0.3 1"/>
    </default>
    <default class="thigh">
      <geom type="box" size="0.0175 0.0125 0.11" pos="0 0 -0.1"/>
    </default>
    <default class="calf">
      <geom type="cylinder" size="0.012 0.095" pos="0 0 -0.11"/>
    </default>
    <default class="foot">
      <geom type="sphere" size="0.022" conaffinity="1" rgba="0.25 0.27 0.3 1"/>
    </default>
  </default>

  <worldbody>
    <geom name="floor" type="plane" size="0 0 0.05" contype="1" friction="0.8" priority="1" rgba="0.7 0.75 0.8 1"/>
    <body name="trunk" pos="0 0 0.47">
      <freejoint name="base"/>
      <inertial pos="0.01 0 0.005" mass="6.5" diaginertia="0.0204 0.0932 0.101"/>
      <geom type="box" size="0.16 0.08 0.055" rgba="0.9 0.45 0.15 1"/>
      <site name="imu"/>
      <body name="fl_hip" pos="0.2 0.055 0">
        <inertial pos="-0.005 0.01 0" mass="0.65" diaginertia="0.000464 0.000658 0.000464"/>
        <joint name="fl_abduction" class="abduction"/>
        <geom class="hip" pos="0 0.025 0"/>
        <body name="fl_thigh" pos="0 0.085 0">
          <inertial pos="-0.003 -0.02 -0.035" mass="1.05" diaginertia="0.00437 0.00455 0.000455"/>
          <joint name="fl_hip_pitch" class="hip_pitch"/>
          <geom class="thigh"/>
          <body name="fl_calf" pos="0 0 -0.22">
            <inertial pos="0.005 0 -0.11" mass="0.17" diaginertia="0.000691 0.000691 1.13e-05"/>
            <joint name="fl_knee" class="knee"/>
            <geom class="calf"/>
            <body name="fl_foot" pos="0 0 -0.22">
              <inertial pos="0 0 0" mass="0.04" diaginertia="7.7e-06 7.7e-06 7.7e-06"/>
              <geom name="fl_foot" class="foot"/>
              <site name="fl_foot"/>
            </body>
          </body>
        </body>
      </body>
      <body name="fr_hip" pos="0.2 -0.055 0">
        <inertial pos="-0.005 -0.01 0" mass="0.65" diaginertia="0.000464 0.000658 0.000464"/>
        <joint name="fr_abduction" class="abduction"/>
        <geom class="hip" pos="0 -0.025 0"/>
        <body name="fr_thigh" pos="0 -0.085 0">
          <inertial pos="-0.003 0.02 -0.035" mass="1.05" diaginertia="0.00437 0.00455 0.000455"/>
          <joint name="fr_hip_pitch" class="hip_pitch"/>
          <geom class="thigh"/>
          <body name="fr_calf" pos="0 0 -0.22">
            <inertial pos="0.005 0 -0.11" mass="0.17" diaginertia="0.000691 0.000691 1.13e-05"/>
            <joint name="fr_knee" class="knee"/>
            <geom class="calf"/>
            <body name="fr_foot" pos="0 0 -0.22">
              <inertial pos="0 0 0" mass="0.04" diaginertia="7.7e-06 7.7e-06 7.7e-06"/>
              <geom name="fr_foot" class="foot"/>
              <site name="fr_foot"/>
            </body>
          </body>
        </body>
      </body>
      <body name="rl_hip" pos="-0.2 0.055 0">
        <inertial pos="0.005 0.01 0" mass="0.65" diaginertia="0.000464 0.000658 0.000464"/>
        <joint name="rl_abduction" class="abduction"/>
        <geom class="hip" pos="0 0.025 0"/>
        <body name="rl_thigh" pos="0 0.085 0">
          <inertial pos="-0.003 -0.02 -0.035" mass="1.05" diaginertia="0.00437 0.00455 0.000455"/>
          <joint name="rl_hip_pitch" class="hip_pitch"/>
          <geom class="thigh"/>
          <body name="rl_calf" pos="0 0 -0.22">
            <inertial pos="0.005 0 -0.11" mass="0.17" diaginertia="0.000691 0.000691 1.13e-05"/>
            <joint name="rl_knee" class="knee"/>
            <geom class="calf"/>
            <body name="rl_foot" pos="0 0 -0.22">
              <inertial pos="0 0 0" mass="0.04" diaginertia="7.7e-06 7.7e-06 7.7e-06"/>
              <geom name="rl_foot" class="foot"/>
              <site name="rl_foot"/>
            </body>
          </body>
        </body>
      </body>
      <body name="rr_hip" pos="-0.2 -0.055 0">
        <inertial pos="0.005 -0.01 0" mass="0.65" diaginertia="0.000464 0.000658 0.000464"/>
        <joint name="rr_abduction" class="abduction"/>
        <geom class="hip" pos="0 -0.025 0"/>
        <body name="rr_thigh" pos="0 -0.085 0">
          <inertial pos="-0.003 0.02 -0.035" mass="1.05" diaginertia="0.00437 0.00455 0.000455"/>
          <joint name="rr_hip_pitch" class="hip_pitch"/>
          <geom class="thigh"/>
          <body name="rr_calf" pos="0 0 -0.22">
            <inertial pos="0.005 0 -0.11" mass="0.17" diaginertia="0.000691 0.000691 1.13e-05"/>
            <joint name="rr_knee" class="knee"/>
            <geom class="calf"/>
            <body name="rr_foot" pos="0 0 -0.22">
              <inertial pos="0 0 0" mass="0.04" diaginertia="7.7e-06 7.7e-06 7.7e-06"/>
              <geom name="rr_foot" class="foot"/>
              <site name="rr_foot"/>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position name="fl_abduction" joint="fl_abduction" class="abduction"/>
    <position name="fl_hip_pitch" joint="fl_hip_pitch" class="hip_pitch"/>
    <position name="fl_knee" joint="fl_knee" class="knee"/>
    <position name="fr_abduction" joint="fr_abduction" class="abduction"/>
    <position name="fr_hip_pitch" joint="fr_hip_pitch" class="hip_pitch"/>
    <position name="fr_knee" joint="fr_knee" class="knee"/>
    <position name="rl_abduction" joint="rl_abduction" class="abduction"/>
    <position name="rl_hip_pitch" joint="rl_hip_pitch" class="hip_pitch"/>
    <position name="rl_knee" joint="rl_knee" class="knee"/>
    <position name="rr_abduction" joint="rr_abduction" class="abduction"/>
    <position name="rr_hip_pitch" joint="rr_hip_pitch" class="hip_pitch"/>
    <position name="rr_knee" joint="rr_knee" class="knee"/>
  </actuator>

  <sensor>
    <gyro name="gyro" site="imu"/>
    <accelerometer name="accelerometer" site="imu"/>
    <framequat name="orientation" objtype="site" objname="imu"/>
    <velocimeter name="local_linvel" site="imu"/>
    <contact name="FL_floor_found" geom1="fl_foot" geom2="floor" data="found"/>
    <contact name="FR_floor_found" geom1="fr_foot" geom2="floor" data="found"/>
    <contact name="RL_floor_found" geom1="rl_foot" geom2="floor" data="found"/>
    <contact name="RR_floor_found" geom1="rr_foot" geom2="floor" data="found"/>
    <framepos name="FL_pos" objtype="site" objname="fl_foot" reftype="site" refname="imu"/>
    <framepos name="FR_pos" objtype="site" objname="fr_foot" reftype="site" refname="imu"/>
    <framepos name="RL_pos" objtype="site" objname="rl_foot" reftype="site" refname="imu"/>
    <framepos name="RR_pos" objtype="site" objname="rr_foot" reftype="site" refname="imu"/>
    <framelinvel name="FL_global_linvel" objtype="site" objname="fl_foot"/>
    <framelinvel name="FR_global_linvel" objtype="site" objname="fr_foot"/>
    <framelinvel name="RL_global_linvel" objtype="site" objname="rl_foot"/>
    <framelinvel name="RR_global_linvel" objtype="site" objname="rr_foot"/>
  </sensor>

  <keyframe>
    <key name="home" qpos="0 0 0.327  1 0 0 0  0 0.9 -1.6  0 0.9 -1.6  0 0.9 -1.6  0 0.9 -1.6"
         ctrl="0 0.9 -1.6  0 0.9 -1.6  0 0.9 -1.6  0 0.9 -1.6"/>
  </keyframe>
</mujoco>
