#!/usr/bin/env python3
"""Print the reference of the Python package as Markdown. Griffe reads the sources.

It has all of `crocket.__all__`, the public modules that `crocket` does not import, and every public
type that those name. A class or a function without a docstring is an error.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import griffe

PYTHON = Path(__file__).parent.parent / "python"
OPENING = """# Python reference

This page lists every public class and function. [Python](python.md) is the guide.
`make docs` writes the page from the signatures and the docstrings, which `help` shows too.

Shapes leave out the [batch axes](python.md#arrays). An optional keyword whose default is blank
is `None`, which leaves it out."""

COMMON = "crocket.options.Options"
COMMON_TITLE = "Options of every algorithm"
WIDTH = 100


def load_package() -> griffe.Module:
    """With the keywords spelt out: each stub takes the place of its module."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "crocket")
        shutil.copytree(PYTHON / "crocket", copy, ignore=shutil.ignore_patterns("native"))
        subprocess.run([sys.executable, PYTHON / "signatures.py", "--stubs", copy], check=True)
        for stub in copy.rglob("*.pyi"):
            stub.replace(stub.with_suffix(".py"))
        package = griffe.load("crocket", search_paths=[folder], allow_inspection=False)
    assert isinstance(package, griffe.Module)
    return package


def resolved(member: Any) -> Any:
    return member.final_target if member.is_alias else member


def members_of(kind: griffe.Class) -> list[Any]:
    """The public ones, with those that it inherits."""
    return [
        resolved(member)
        for name, member in (kind.inherited_members | kind.members).items()
        if not name.startswith("_") or (name == "__call__" and member.docstring)
    ]


def constructor_of(kind: griffe.Class) -> Any:
    """Unless users only receive the class. Its docstring then starts as in "What `tune` gives",
    or its constructor takes something private."""
    constructor: Any = kind.all_members.get("__init__")
    if not constructor or (kind.docstring and kind.docstring.value.startswith("What ")):
        return None
    paths = [path for p in parameters_of(constructor) for path in paths_in(p.annotation)]
    return None if any(re.match(r"crocket.*\._", path) for path in paths) else resolved(constructor)


def paths_in(annotation: Any) -> list[str]:
    parts = annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else ()
    return [part.canonical_path for part in parts if isinstance(part, griffe.ExprName)]


def annotations_of(item: Any) -> Iterator[Any]:
    if item.is_function:
        yield from (item.returns, *(parameter.annotation for parameter in item.parameters))
    elif item.is_class:
        for member in filter(None, (constructor_of(item), *members_of(item))):
            yield from annotations_of(member)
    elif item.is_attribute:
        yield item.annotation if item.parent.is_class else item.value


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|").replace("<", "&lt;")


def table(heads: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> list[str]:
    """Without the columns that are empty."""
    rows = list(rows)
    used = [k for k in range(len(heads)) if any(row[k] for row in rows)]
    lines = ["| " + " | ".join(cell(row[k]) for k in used) + " |" for row in (heads, *rows)]
    return ["\n".join((lines[0], "|---" * len(used) + "|", *lines[1:]))] if rows else []


def fenced(code: str) -> str:
    return f"```python\n{code.strip()}\n```"


def prose(text: str) -> Iterator[str]:
    """A paragraph that is indented is code."""
    for paragraph in text.split("\n\n"):
        is_code = paragraph.startswith("    ")
        yield fenced(textwrap.dedent(paragraph)) if is_code else paragraph.replace("<", "&lt;")


def split_docstring(item: Any) -> tuple[list[str], dict[str, str]]:
    """Its paragraphs, and what it says of each parameter."""
    paragraphs: list[str] = []
    meanings = {}
    for section in item.docstring.parse("google", warnings=False) if item.docstring else ():
        if isinstance(section, griffe.DocstringSectionParameters):
            meanings = {each.name.lstrip("*"): each.description for each in section.value}
        elif isinstance(section, griffe.DocstringSectionText):
            paragraphs += prose(section.value)
        else:
            raise SystemExit(f"{item.path}: a docstring's only section is Args")
    return paragraphs, meanings


def parameters_of(function: griffe.Function) -> list[griffe.Parameter]:
    return [each for each in function.parameters if not re.match("self$|cls$|_", each.name)]


def kind_of(parameter: griffe.Parameter) -> str:
    return parameter.kind.name if parameter.kind else ""


def default_of(parameter: griffe.Parameter) -> str:
    is_variadic = kind_of(parameter).startswith("var_")
    return "" if is_variadic or parameter.default is None else str(parameter.default)


def call_of(name: str, parameters: list[griffe.Parameter], tabled: Iterable[str]) -> str:
    """The optional keywords that a table has are left to it, unless they are few."""
    optional = [p for p in parameters if kind_of(p) == "keyword_only" and default_of(p)]
    left_out = [p.name for p in optional if p.name in tabled and len(optional) > 8]
    words: list[str] = []
    for parameter in parameters:
        kind = kind_of(parameter)
        if kind == "keyword_only" and not any(word.startswith("*") for word in words):
            words.append("*")
        stars = {"var_positional": "*", "var_keyword": "**"}.get(kind, "")
        if parameter.name not in left_out:
            words.append("=".join(filter(None, (stars + parameter.name, default_of(parameter)))))
    text = f"{name}({', '.join(words + ['...'] * bool(left_out))})"
    return textwrap.fill(text, WIDTH, subsequent_indent=" " * (len(name) + 1))


class Reference:
    def __init__(self) -> None:
        self.package = load_package()
        self.items = {f"crocket.{name}": resolved(self.package[name]) for name in self._exports()}
        self._add_other_modules()
        self._add_named_types()
        self.titles = {item.path: title for title, item in self.items.items()}
        self.common = {
            member.name for member in members_of(self.package.modules_collection[COMMON])
        }

    def _exports(self) -> list[str]:
        return [str(name) for name in self.package.exports or ()]

    def _add_other_modules(self) -> None:
        """Those that no other module imports, so that users must."""
        imported = {
            path
            for module in self.package.modules.values()
            for target in module.imports.values()
            for path in (target, target.rpartition(".")[0])
        } | {target.rpartition(".")[0] for target in self.package.imports.values()}
        for name, module in self.package.modules.items():
            if not name.startswith("_") and module.path not in imported:
                for item in module.members.values():
                    if not item.is_alias and not item.is_attribute and item.name[0] != "_":
                        self.items[item.path] = item

    def _add_named_types(self) -> None:
        waiting = list(self.items.values())
        while waiting:
            for annotation in annotations_of(waiting.pop(0)):
                for item in self._types_in(annotation):
                    if item.docstring and all(item is not old for old in self.items.values()):
                        self.items[item.path] = item
                        waiting.append(item)

    def _types_in(self, annotation: Any) -> Iterator[Any]:
        for path in paths_in(annotation):
            if path.startswith("crocket.") and not path.endswith((".args", ".kwargs")):
                item = resolved(self.package.modules_collection[path])
                if not item.is_module and ("._" not in item.path or item.name in self._exports()):
                    yield item

    def linked(self, annotation: Any) -> str:
        """As text, in which the types of this page are links."""
        text = re.sub(r"\b[or]\.(?=[A-Z])", "", str(annotation or "")).replace("[", r"\[")
        for item in {item.path: item for item in self._types_in(annotation)}.values():
            if title := self.titles.get(item.path):
                text = re.sub(rf"\b{item.name}\b", link(item.name, title), text)
        return text

    def parameter_table(self, parameters: list[Any], meanings: dict[str, str]) -> list[str]:
        rows = []
        for each in parameters:
            default = default_of(each)
            shown = f"`{default}`" if default not in ("", "None") else ""
            kind = self.linked(each.annotation).removesuffix(" | None")
            rows.append((f"`{each.name}`", kind, shown, meanings.get(each.name, "")))
        return table(("parameter", "type", "default", "meaning"), rows)

    def function(self, name: str, function: Any, meanings: dict[str, str]) -> Iterator[str]:
        paragraphs, own = split_docstring(function)
        parameters, meanings = parameters_of(function), meanings | own
        has_common = self._has_common(function)
        yield fenced(call_of(name, parameters, meanings))
        yield from paragraphs
        shown = [each for each in parameters if not (has_common and each.name in self.common)]
        yield from self.parameter_table(shown, meanings)
        notes = [f"It also takes {link('the options of every algorithm', COMMON_TITLE)}."]
        notes *= has_common
        if str(function.returns) not in ("None", "Any") and function.name != "__init__":
            notes.append(f"It returns {self.linked(function.returns)}.")
        yield from [" ".join(notes)] if notes else []

    def class_(self, title: str, kind: griffe.Class) -> Iterator[str]:
        members, constructor = members_of(kind), constructor_of(kind)
        attributes = [m for m in members if m.is_attribute and is_declared(m, kind)]
        meanings = {m.name: m.docstring.value if m.docstring else "" for m in attributes}
        yield from split_docstring(kind)[0]
        if bases := [self.titles[base.path] for base in kind.mro() if base.path in self.titles]:
            yield f"It derives from {link(bases[0], bases[0])}."
        if constructor:
            yield from self.function(kind.name, constructor, meanings)
        if constructor and "dataclass" in kind.labels:
            attributes = [m for m in attributes if m.name not in constructor.parameters]
        rows = [
            (f"`{m.name}`", self.linked(m.annotation), value_of(m), meanings[m.name])
            for m in attributes
        ]
        yield from table(("attribute", "type", "value", "meaning"), rows)
        methods = [member for member in members if member.is_function]
        if len(methods) > 8:
            yield " · ".join(link(each.name, f"{title}.{each.name}") for each in methods)
        for method in methods:
            yield f"### `{title}.{method.name}`"
            yield from self.function(method.name, documented(method), {})

    def entry(self, title: str, item: Any) -> Iterator[str]:
        yield f"## `{title}`"
        if item.is_class:
            yield from self.class_(title, documented(item))
        elif item.is_function:
            yield from self.function(item.name, documented(item), {})
        else:
            yield from split_docstring(item)[0]
            yield f"It is {self.linked(item.value)}."

    def common_options(self) -> Iterator[str]:
        method = next(m for m in members_of(self.items["crocket.Robot"]) if self._has_common(m))
        yield f"## {COMMON_TITLE}"
        yield "Those that say how a kernel is made are [tuned](tuning.md) unless you give them."
        parameters = [each for each in method.parameters if each.name in self.common]
        yield from self.parameter_table(parameters, split_docstring(method)[1])

    def _has_common(self, member: Any) -> bool:
        return bool(member.is_function and self.common <= {p.name for p in member.parameters})

    def page(self) -> Iterator[str]:
        by_module = defaultdict(list)
        for title, item in self.items.items():
            by_module[item.module.name].append(title)
        topics = sorted(by_module, key=lambda topic: (topic != "robot", topic))
        yield OPENING
        links = {t: (link(self.items[n].name, n) for n in by_module[t]) for t in topics}
        yield from table(("topic", "names"), ((t, ", ".join(links[t])) for t in topics))
        for topic in topics:
            for title in by_module[topic]:
                yield from self.entry(title, self.items[title])
            yield from self.common_options() if topic == "robot" else ()


def is_declared(attribute: griffe.Attribute, kind: griffe.Class) -> bool:
    """As against one that only a constructor sets."""
    is_enum = any(str(base).endswith("Enum") for base in kind.bases)
    return bool(attribute.annotation or attribute.docstring or is_enum)


def value_of(attribute: griffe.Attribute) -> str:
    return "" if attribute.annotation or attribute.value is None else str(attribute.value)


def documented(item: Any) -> Any:
    if not item.docstring:
        raise SystemExit(f"{item.path} is public, and needs a docstring")
    return item


def link(text: str, heading: str) -> str:
    anchor = re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
    return f"[{text}](#{anchor})"


if __name__ == "__main__":
    print("\n\n".join(Reference().page()))
