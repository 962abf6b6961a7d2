import pickle

import numpy as np
import pytest

import crocket
from common import OBSTACLES, assert_close, draw


def floor(height):
    return [crocket.Plane(position=(0, 0, height))]


def lowest_points(robot, q):
    return (robot.sphere_centers(q)[..., 2] - robot.sphere_radii).min(-1)


def test_an_index_chooses_among_scenes(home, arm):
    q, heights = draw(5, 6), np.array([-1, -2, -3])
    scene, index = crocket.Scene.stack(map(floor, heights)), np.array([2, 0, 1, 1, 0])
    found = arm.collision_distance(home.put(q), scene=scene, scene_index=home.put(index))
    assert_close(home.get(found.env_distance), lowest_points(arm, q) - heights[index])
    last = arm.collision_distance(home.put(q), scene=scene, scene_index=2).env_distance
    assert_close(home.get(last), lowest_points(arm, q) + 3)
    with pytest.raises(TypeError, match="scene_index must choose among these 3 scenes"):
        arm.collision_distance(home.put(q), scene=scene)
    with pytest.raises(TypeError, match=r"scene takes a crocket\.Scene"):
        arm.collision_distance(home.put(q), scene=floor(0))
    outside = home.put(np.array([-1, 3, 2**32, -(2**32), 2**40 + 1]))
    found = arm.collision_distance(home.put(q), scene=scene, scene_index=outside)
    assert (home.get(found.env_distance) == -np.inf).all()


def test_a_scene_changes(home, arm):
    q, scene = draw(5, 6), crocket.Scene(capacity=1)
    for given in ({}, {"scene": scene}):
        assert (home.get(arm.collision_distance(home.put(q), **given).env_distance) == np.inf).all()
    for height in (-1, -2):
        scene.set(floor(height))
        for given in (scene, scene.table(home.put(q))):
            found = arm.collision_distance(home.put(q), scene=given)
            assert_close(home.get(found.env_distance), lowest_points(arm, q) - height)


def test_checks_give_booleans(home, arm):
    q, scene = home.put(2 * draw(4, 10, 6)), crocket.Scene(OBSTACLES)
    free = arm.collision_check(q, scene=scene)
    to_scene, to_self = map(home.get, arm.collision_distance(q, scene=scene))
    wanted = (to_scene >= 0) & (to_self >= 0)
    assert home.get(free).dtype == bool
    assert 0 < wanted.sum() < 40
    assert home.get(~free).tolist() == (~wanted).tolist()


def test_obstacles_come_back_and_survive_pickling():
    scene = crocket.Scene.stack([OBSTACLES, OBSTACLES[:1]], capacity=7)
    box, ball, capsule, cylinder, plane = scene.obstacles()
    assert (box.half_extents, box.quaternion, box.groups) == ((0.1, 0.2, 0.3), (2, 0, 0, 1), (1,))
    assert [ball, capsule, cylinder, plane] == OBSTACLES[1:]
    assert_close(pickle.loads(pickle.dumps(scene)).table(draw(1)), scene.table(draw(1)), 0)


def test_bad_obstacles_change_nothing():
    scene = crocket.Scene(OBSTACLES[:1])
    before = scene.table(draw(1)).copy()
    for obstacles, error, message in [
        (OBSTACLES, crocket.CrocketError, "room"),
        ([crocket.Sphere(-1)], crocket.BadInputError, "obstacle 0"),
        ([crocket.Sphere(np.nan)], crocket.BadInputError, "obstacle 0"),
        ([crocket.Box((1, 1))], ValueError, "half_extents is 3 numbers"),
        ([crocket.Plane(groups=[24])], ValueError, "groups are from 0 to 23"),
        ([crocket.Plane(quaternion=(0, 0, 0, 0))], ValueError, "quaternion is zero"),
        ([{"type": "plane"}], TypeError, "is not a Box"),
    ]:
        with pytest.raises(error, match=message):
            scene.set(obstacles)
    with pytest.raises(IndexError, match="no scene 1 among 1"):
        scene.set([], 1)
    assert_close(scene.table(draw(1)), before, 0)


def test_a_file_loads_or_names_its_fault(tmp_path):
    path = tmp_path / "my scene.json"
    path.write_text('{"obstacles": [{"type": "sphere", "position": [1, 2, 3], "radius": 4}]}')
    assert crocket.Scene.load(path).obstacles() == [crocket.Sphere(4, position=(1, 2, 3))]
    path.write_text('{"obstacles": [{"type": "sphere", "position": [1, 2, 3]}]}')
    with pytest.raises(crocket.BadInputError, match=r"my scene\.json.*radius"):
        crocket.Scene.load(path)
