"""Fitting spheres from Python."""

import numpy as np
import pytest

import crocket
from crocket import spheres

CUBE = '<collision><geometry><box size="0.04 0.04 0.04"/></geometry></collision>'

# A cube slides toward another, and their faces are q apart. The tool is welded to the slider.
SLIDER = f"""<robot name="slider">
  <link name="root"><collision><geometry><sphere radius="0.01"/></geometry></collision></link>
  <link name="stop">{CUBE}</link><link name="slider">{CUBE}</link>
  <link name="tool">
    <collision><geometry><mesh filename="package://kit/tool.stl"/></geometry></collision>
  </link>
  <joint name="stop" type="fixed"><parent link="root"/><child link="stop"/></joint>
  <joint name="tool" type="fixed"><parent link="slider"/><child link="tool"/></joint>
  <joint name="slider" type="prismatic"><parent link="root"/><child link="slider"/>
    <origin xyz="0.04 0 0"/><limit lower="-0.02" upper="0.1" effort="1" velocity="1"/></joint>
</robot>"""


@pytest.fixture
def fit(tmp_path):
    (tmp_path / "r.urdf").write_text(SLIDER)
    (tmp_path / "share" / "kit").mkdir(parents=True)
    (tmp_path / "share" / "kit" / "tool.stl").write_bytes(bytes(80))
    with pytest.warns(crocket.CrocketWarning, match="tool.stl is empty"):
        return spheres.fit_spheres(
            tmp_path / "r.urdf",
            keep=0.95,
            link_bulge={"stop": 0.003},
            package_paths=tmp_path / "share",
        )


def test_a_fit_becomes_a_robot(fit):
    q = np.linspace(-0.02, 0.1, 241)[:, None]
    robot = fit.robot()
    is_free = robot.collision_check(q).astype(bool)
    assert not is_free[q[:, 0] < 0].any()
    assert is_free[q[:, 0] > 0].mean() >= 0.94
    assert fit.poses_kept >= 0.94
    assert len(robot.sphere_radii) == fit.sphere_count
    assert sum(link.fitted + link.kept for link in fit.links.values()) == fit.sphere_count
    assert fit.links["stop"].bulge <= 0.003 < fit.links["slider"].bulge
    assert fit.robot(floating_base=True).n_q == 8


def test_saving_loses_no_file(fit, tmp_path):
    urdf, srdf, own = tmp_path / "s.urdf", tmp_path / "s.srdf", tmp_path / "own.srdf"
    for _ in range(2):
        fit.save(urdf, srdf)
    assert (urdf.read_text(), srdf.read_text()) == (fit.urdf, fit.srdf)
    (tmp_path / "link").symlink_to(tmp_path / "share" / "kit" / "tool.stl")
    for paths in ([tmp_path / "r.urdf"], [urdf, tmp_path / "link"], [urdf, urdf]):
        with pytest.raises(crocket.BadUsageError):
            fit.save(*paths)
    own.write_text("<robot/>")
    with pytest.raises(crocket.BadInputError, match="did not write"):
        fit.save(urdf, own)
    assert (own.read_text(), (tmp_path / "r.urdf").read_text()) == ("<robot/>", SLIDER)


def test_bad_arguments_are_named(tmp_path):
    with pytest.raises(crocket.BadInputError, match=r"absent\.urdf"):
        spheres.fit_spheres(tmp_path / "absent.urdf")
    with pytest.raises(crocket.BadUsageError, match="max_spheres"):
        spheres.fit_spheres(tmp_path / "absent.urdf", max_spheres=-1)
