"""Spells out each `**options: Unpack[Group]` of the package: the group's keywords become parameters
with types and defaults, and their docstrings go under `Args:`. It only reads the sources."""

import argparse
import ast
import copy
import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parent / "crocket"
NOTICE = "# Written by python/signatures.py.\n"
WIDTH = 88


class Keyword(NamedTuple):
    name: str
    annotation: ast.expr
    default: ast.expr
    meaning: str


def keyword_of(field: ast.AnnAssign, following: ast.stmt) -> Keyword:
    name, annotation = ast.unparse(field.target), field.annotation
    match following:
        case ast.Expr(ast.Constant(str(text))):
            meaning = " ".join(text.split())
        case _:
            raise SystemExit(f"the keyword {name}, in line {field.lineno}, needs a docstring")
    match annotation:
        case ast.Subscript(ast.Name("Annotated"), ast.Tuple([kind, ast.Call(args=[default])])):
            return Keyword(name, kind, default, meaning)
        case ast.Name("bool"):
            return Keyword(name, annotation, ast.Constant(False), meaning)
    if not re.search(r"\b(None|Values)\b", ast.unparse(annotation)):  # Values has None
        annotation = ast.BinOp(annotation, ast.BitOr(), ast.Constant(None))
    return Keyword(name, annotation, ast.Constant(None), meaning)


def group_of(function: ast.FunctionDef) -> str:
    match function.args.kwarg:
        case ast.arg(annotation=ast.Subscript(ast.Name("Unpack"), group)):
            return ast.unparse(group).rpartition(".")[2]
    return ""


def without_defaults(function: ast.FunctionDef) -> ast.FunctionDef:
    """Its own are expressions, which only its module can evaluate."""
    bare = copy.deepcopy(function)
    bare.args.defaults, bare.args.kw_defaults = [], [None] * len(bare.args.kwonlyargs)
    return bare


def functions_in(scope: ast.Module | ast.ClassDef) -> Iterator[tuple[str, ast.FunctionDef]]:
    for node in scope.body:
        if isinstance(node, ast.FunctionDef):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from ((f"{node.name}.{name}", each) for name, each in functions_in(node))


def split_docstring(text: str) -> tuple[str, dict[str, str], str]:
    """What comes before `Args:`, the entries there, and the sections after it."""
    found = re.search(r"^Args:\n((?: .*\n?)+)", text, re.MULTILINE)
    if not found:
        return text, {}, ""
    entries = re.findall(r"^    (\w+): (.*(?:\n {8}.*)*)", found[1], re.MULTILINE)
    meanings = {name: " ".join(meaning.split()) for name, meaning in entries}
    return text[: found.start()].strip(), meanings, text[found.end() :].strip()


def join_docstring(before: str, meanings: dict[str, str], after: str) -> str:
    entries = (
        textwrap.fill(
            f"{name}: {meaning}", WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
        for name, meaning in meanings.items()
    )
    return "\n\n".join(filter(None, (before, "\n".join(("Args:", *entries)), after)))


class Package:
    def __init__(self) -> None:
        paths = (path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("*.py")))
        self.modules = {
            path: ast.parse((PACKAGE / path).read_bytes())
            for path in paths
            if path.parts[0] != "native"
        }
        self._classes = {
            node.name: (path, node)
            for path, module in self.modules.items()
            for node in module.body
            if isinstance(node, ast.ClassDef) and not path.name.startswith("_")
            if len(path.parts) == 1
        }

    def unpacking(self, path: Path) -> list[tuple[str, ast.FunctionDef]]:
        """The module's functions that unpack a group, by their qualified names."""
        return [pair for pair in functions_in(self.modules[path]) if group_of(pair[1])]

    def keywords(self, group: str) -> list[Keyword]:
        """Its own, and then its bases'. One that several bases share comes as late as it can."""
        _, node = self._classes[group]
        pairs = pairwise([*node.body, ast.Pass()])
        found = [keyword_of(*pair) for pair in pairs if isinstance(pair[0], ast.AnnAssign)]  # type: ignore[arg-type]
        for base in map(ast.unparse, node.bases):
            found += self.keywords(base) if base in self._classes else []
        return list({each.name: each for each in reversed(found)}.values())[::-1]

    def declaration(self, function: ast.FunctionDef) -> ast.FunctionDef:
        """Without its body, and with its keywords spelt out."""
        declared, text = copy.deepcopy(function), ast.get_docstring(function, clean=False)
        if group := group_of(function):
            if not text:
                raise SystemExit(f"{function.name}, in line {function.lineno}, needs a docstring")
            arguments, keywords = declared.args, self.keywords(group)
            arguments.kwarg = None
            arguments.kwonlyargs += [ast.arg(each.name, each.annotation) for each in keywords]
            arguments.kw_defaults += [each.default for each in keywords]
            before, own, after = split_docstring(ast.get_docstring(function) or "")
            meanings = {k.name: k.meaning for k in (*self.keywords("Inputs"), *keywords)} | own
            names = [each.arg for each in (*arguments.args, *arguments.kwonlyargs)]
            text = join_docstring(before, {n: meanings[n] for n in names if n in meanings}, after)
            margin = " " * function.body[0].col_offset
            text = f"{textwrap.indent(text, margin).lstrip()}\n{margin}"
        declared.body = [ast.Expr(ast.Constant(value)) for value in (text, ...) if value]
        return declared

    def stub(self, path: Path) -> str:
        """For editors and type checkers."""
        groups = {group_of(function) for _, function in self.unpacking(path)}
        homes = sorted({self._classes[group][0] for group in groups} - {path})
        stub = copy.copy(self.modules[path])
        stub.body = self._declared(stub.body)
        stub.body[1:1] = [line for home in homes for line in self._imports_of(home)]
        return NOTICE + ast.unparse(stub) + "\n"

    def documented(self, path: Path) -> str:
        """The source with whole docstrings, since Jedi reads them there and not in a stub."""
        lines = (PACKAGE / path).read_text(encoding="utf-8").splitlines()
        for _, function in reversed(self.unpacking(path)):
            old, new = function.body[0], ast.Module(self.declaration(function).body[:1], [])
            lines[old.lineno - 1 : old.end_lineno] = [" " * old.col_offset + ast.unparse(new)]
        return "\n".join(lines) + "\n"

    def for_run_time(self) -> str:
        """For crocket._signatures: each declaration as a function, named by its whole path."""
        lines = [NOTICE + "from __future__ import annotations"]
        for path in self.modules:
            for name, function in self.unpacking(path):
                declared = self.declaration(without_defaults(function))
                declared.name = f"{module_name(path)}.{name}".replace(".", "_")
                declared.decorator_list = []
                lines.append(ast.unparse(declared))
        return "\n\n".join(lines) + "\n"

    def _declared(self, body: list[ast.stmt]) -> list[ast.stmt]:
        declared: list[ast.stmt] = []
        for node in body:
            if isinstance(node, ast.Try):  # of imports
                declared += node.body
            elif isinstance(node, ast.FunctionDef):
                declared.append(self.declaration(node))
            elif isinstance(node, ast.ClassDef):
                declared.append(kind := copy.copy(node))
                kind.body = self._declared(node.body)
            else:
                declared.append(node)
        for node in declared:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                decorators = node.decorator_list
                node.decorator_list = [d for d in decorators if ast.unparse(d) != "spelt_out"]
        return declared

    def _imports_of(self, path: Path) -> Iterator[ast.stmt]:
        """They give another module the names that this one's annotations use."""
        for node in self.modules[path].body:
            match node:
                case ast.Import() | ast.ImportFrom():
                    yield node
                case ast.AnnAssign(ast.Name(name)) | ast.ClassDef(name):
                    yield ast.ImportFrom(module_name(path), [ast.alias(name)], 0)


def module_name(path: Path) -> str:
    return ".".join((PACKAGE.name, *path.with_suffix("").parts))


def write_stubs(package: Package, folder: Path) -> None:
    for path in filter(package.unpacking, package.modules):
        (folder / path).write_text(package.documented(path), encoding="utf-8")
        (folder / path).with_suffix(".pyi").write_text(package.stub(path), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--module", type=Path, help="write what the package reads at run time")
    parser.add_argument("--stubs", type=Path, help="a copy of the package, which gets the stubs")
    arguments, package = parser.parse_args(), Package()
    if arguments.module:
        arguments.module.write_text(package.for_run_time(), encoding="utf-8")
    if arguments.stubs:
        if arguments.stubs.samefile(PACKAGE):
            parser.error("--stubs rewrites sources, so it takes a copy of the package")
        write_stubs(package, arguments.stubs)


if __name__ == "__main__":
    main()
