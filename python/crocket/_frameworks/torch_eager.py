"""Calls that torch.compile must leave alone. Importing this imports its compiler."""

from collections.abc import Callable
from typing import Any

import torch


@torch.compiler.disable  # type: ignore[untyped-decorator]
def call_uncompiled(function: Callable[..., None], *arguments: Any) -> None:
    function(*arguments)
