"""Arrays in tuples, lists and dicts, to any depth."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

Path = tuple[Any, ...]
Builder = Callable[[Iterator[Any]], Any]


def _children(tree: Any) -> Mapping[Any, Any] | None:
    if isinstance(tree, tuple | list):
        return dict(zip(getattr(tree, "_fields", range(len(tree))), tree, strict=True))
    return tree if isinstance(tree, dict) else {} if tree is None else None


def leaves(tree: Any, path: Path = ()) -> dict[Path, Any]:
    if (children := _children(tree)) is None:
        return {path: tree}
    found: dict[Path, Any] = {}
    for key, child in children.items():
        found |= leaves(child, (*path, key))
    return found


def builder(tree: Any) -> Builder:
    """It makes a tree of the same form from new leaves, and keeps none of the old."""
    if (children := _children(tree)) is None:
        return next
    kind, keys, parts = type(tree), [*children], [*map(builder, children.values())]
    if tree is None:
        return lambda _: None
    if isinstance(tree, dict):
        return lambda new: {key: part(new) for key, part in zip(keys, parts, strict=True)}
    make = getattr(kind, "_make", kind)
    return lambda new: make([part(new) for part in parts])


def mapped(function: Callable[..., Any], *trees: Any) -> Any:
    """Of the leaves that the trees have at one path."""
    return builder(trees[0])(map(function, *aligned(*trees)))


def aligned(*trees: Any) -> list[list[Any]]:
    """The leaves of each, in the order of the first."""
    first, *others = map(leaves, trees)
    for other in others:
        if other.keys() != first.keys():
            raise TypeError(f"{_shown(other)} does not have the form of {_shown(first)}")
    return [[own[path] for path in first] for own in (first, *others)]


def name_of(path: Path) -> str:
    return "".join(f"[{key!r}]" for key in path)


def _shown(found: Mapping[Path, Any]) -> str:
    if found.keys() <= {()}:
        return "one array" if found else "None"
    return f"a container with {', '.join(map(name_of, found))}"
