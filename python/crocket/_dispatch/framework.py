"""What a call needs of the array library that it belongs to."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from crocket._bindings.kernel import NativeKernel
from crocket._dispatch.scene_state import SceneState


class Framework(ABC):
    @abstractmethod
    def run(self, kernel: NativeKernel, values: Sequence[Any], lead: Any) -> Sequence[Any]:
        """The outputs. `values` are as the user gave them, one for each operand, and `lead` is the
        first of this framework's."""

    @abstractmethod
    def table_to_show(self, scene: SceneState, like: Any) -> Any:
        """For Scene.table."""
