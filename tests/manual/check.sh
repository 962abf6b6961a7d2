#!/bin/sh
# usage: check.sh BUILD
# What `make docs-test` runs: the manual must agree with the headers, the library and the commands.
set -eu
build=$1
pages=$(ls README.md CHANGELOG.md docs/*.md)

scripts/c_reference.py >"$build/c-api.md"
diff -u docs/c-api.md "$build/c-api.md" || { echo "docs/c-api.md is stale: run make docs" >&2; exit 1; }
scripts/python_reference.py >"$build/python-api.md"
diff -u docs/python-api.md "$build/python-api.md" || { echo "docs/python-api.md is stale: run make docs" >&2; exit 1; }

functions=$(nm --dynamic --defined-only --format=just-symbols "$build/libcrocket.so")
for function in $functions; do
    grep -q "\b$function(" docs/c-api.md || { echo "$function is not in docs/c-api.md" >&2; exit 1; }
done

# shellcheck disable=SC2086
lychee --offline --include-fragments --no-progress $pages
for page in $(grep -rIohE '\bdocs/[a-z-]+\.md' bench examples include python src | sort -u); do
    test -f "$page" || { echo "a comment names $page, which is no page" >&2; exit 1; }
done

# shellcheck disable=SC2086
tests/manual/transcripts.py --build "$build" $pages || { echo "if the new outputs are right, run make docs" >&2; exit 1; }
