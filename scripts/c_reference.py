#!/usr/bin/env python3
"""Print the reference of the C API as Markdown, from the comments in include/crocket/*.h.

A comment in the first column describes the declarations under it, up to the next blank line. A
function may have a comment after it instead. One that has neither is an error.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

HEADERS = Path(__file__).parent.parent / "include" / "crocket"
OPENING = """# C reference

This page lists every public declaration. [The C library](library.md) and [Tracing](tracing.md) are
the guides. `make docs` writes the page from the comments in `include/crocket/`, so edit those."""

COMMENT = r"/\*(?:(?!\*/).)*\*/"
# A blank line ends the declarations, unless a struct's indented fields go on after it.
ENTRY = re.compile(rf"^({COMMENT})?\n?((?:(?!/\*)[^\n]+\n(?:\n(?=[ }}]))?)*)", re.M | re.S)
FUNCTION = re.compile(r"^(?!typedef|[#\s])[^(\n]*?\b(crocket_\w+)\([^;]*;( */\*)?", re.M)
NAME = re.compile(r"^(?!\s)[^(\n]*?\b(crocket_\w+(?=[(;])|(?<=#define )\w+)", re.M)
BOILERPLATE = re.compile(
    r"^#ifdef __cplusplus\n.*\n|^#(ifndef|define \w+_H$|endif|include|pragma).*\n|^//.*\n", re.M
)


def prose(comment: str) -> str:
    """Lines that a comment indents by four are code. The rest is text, with its pages as links."""
    lines = []
    for line in re.sub(r"^ \* ?", "", comment[2:-2].strip(), flags=re.M).splitlines():
        if line.startswith("    "):
            lines.append(f"\n{line}\n")
        else:
            escaped = re.sub(r"(`.*?`)|[*<\[]", lambda found: found[1] or f"\\{found[0]}", line)
            lines.append(re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", escaped))
    return "\n".join(lines).replace("\n\n\n    ", "\n    ").strip()


def parts(header: Path, uncommented: list[str]) -> Iterator[str]:
    yield f"## {header.name}"
    for comment, code in ENTRY.findall(BOILERPLATE.sub("", header.read_text())):
        if section := re.match(r"/\* ---- (.*?) ----\s*(?:\*(?!/))?", comment):
            title, *remark = section[1].split("; ", 1)
            yield f"### {title}"
            comment = f"/*{' '.join(remark)} {comment[section.end() :]}"
        if code:
            yield f"#### {', '.join(NAME.findall(code)) or 'Constants'}"
        if text := prose(comment):
            yield text
        else:
            found = FUNCTION.findall(code)
            uncommented += [f"{header.name}: {name}" for name, after in found if not after]
        if code:
            yield f"```c\n{code}```"


def main() -> int:
    included = re.findall(r'#include "(.*)"', (HEADERS / "crocket.h").read_text())
    names = dict.fromkeys(
        ["crocket.h", *included, "trace.h", *sorted(path.name for path in HEADERS.glob("*.h"))]
    )
    contents = " · ".join(f"[{name}](#{name.replace('.', '')})" for name in names)
    uncommented: list[str] = []
    body = [part for name in names for part in parts(HEADERS / name, uncommented)]
    print(OPENING, contents, *body, sep="\n\n")
    for function in uncommented:
        print(f"{function} has no comment", file=sys.stderr)
    return 1 if uncommented else 0


if __name__ == "__main__":
    raise SystemExit(main())
