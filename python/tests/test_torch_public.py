"""A version of PyTorch that was not tested gets only public interfaces, and the same behaviour."""

import re

import pytest

import crocket
import test_scene_state
import test_torch
from common import ROBOTS, ROOT
from crocket._frameworks import torch as calls
from crocket._frameworks import torch_internals

torch = pytest.importorskip("torch", minversion="2.5")
FRAMEWORK = "torch"

TESTS = [
    test_torch.test_gradients_of_inputs_that_broadcast_in_part,
    test_torch.test_transforms_give_the_closed_forms,
    test_torch.test_vmap_takes_any_axis,
    test_torch.test_a_scene_that_was_first_used_for_inference_can_be_differentiated,
    test_torch.test_gradients_without_memory_of_their_own_are_read,
    test_torch.test_compiled_code_drops_no_tangent,
    test_torch.test_a_negated_view_is_read_with_its_sign,
    test_torch.test_a_warm_call_does_not_stand_in_for_another_kind,
    test_scene_state.test_every_precision_and_table_follows_a_change,
    test_scene_state.test_a_changed_table_is_an_error_and_a_changed_copy_is_the_users,
]


@pytest.mark.parametrize("test", TESTS, ids=lambda test: test.__name__)
def test_a_later_version_takes_the_public_path(home, monkeypatch, test):
    with monkeypatch.context() as briefly:
        briefly.setattr(torch, "__version__", "3.0.0")
        chosen = torch_internals.for_this_version()
    assert type(chosen) is torch_internals.Public
    monkeypatch.setattr(calls, "internals", chosen)
    test(home, crocket.Robot(ROBOTS / "ur5_spheres.urdf", srdf=ROBOTS / "ur5.srdf"))  # no shortcuts


def test_only_one_class_names_anything_private():
    for path in (ROOT / "python/crocket").rglob("*.py"):
        code = re.sub(r'"torch\._dynamo" in|(?s:class Private.*)', "", path.read_text())
        assert not re.search(r"\b(torch|forward_ad|tensor|table)(\.\w+)*\._[a-zA-Z]", code), path
