<robot name="class">
  <link name="a/b c"/>
  <link name="*/ #error \">
    <inertial>
      <mass value="1"/>
      <inertia ixx="1" ixy="0" ixz="0" iyy="1" iyz="0" izz="1"/>
    </inertial>
  </link>
  <joint name="&quot;%s&quot; ??/ é1&#10;#error \" type="continuous">
    <parent link="a/b c"/>
    <child link="*/ #error \"/>
  </joint>
</robot>
