#!/usr/bin/env bash
# Plants each kind of wrong reference in a tiny tree, and expects scripts/check-layers to name it.
set -euo pipefail
check=$PWD/scripts/check-layers
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# usage: expect STATUS MESSAGE FILE TEXT
expect() {
    local status=0 source
    rm -rf src
    mkdir -p src/{util,ir/diff,sched/lanes} "$(dirname "src/$3")"
    echo 'int early(void) { return 0; }' >src/util/early.c
    printf '#include "ir/diff/late.h"\nint late(void) { return 0; }' >src/ir/diff/late.c
    touch src/ir/diff/late.h src/sched/plan.h
    echo "$4" >"src/$3"
    find src -name '*.c' | while read -r source; do
        ${CC:-cc} -Isrc -c "$source" -o "${source%.c}.o"
    done
    "$check" . >log 2>&1 || status=$?
    if [ $status -ne "$1" ] || ! grep -qF "$2" log; then
        echo "with $3, expected status $1 and \"$2\", but got $status:" >&2
        cat log >&2 && exit 1
    fi
}

expect 0 '2 references' ir/new.c 'int early(void); int new(void) { return early(); }'
expect 1 'ir/new.c: uses late of ir/diff/late.c' ir/new.c 'int late(void); int new(void) { return late(); }'
expect 1 'util/new.h: includes ir/diff/late.h' util/new.h '#include "ir/diff/late.h"'
expect 1 'sched/plan comes after sched/lanes/' sched/lanes/new.h '#include "sched/plan.h"'
expect 1 'must be a path from src/' util/new.h '#include "../ir/diff/late.h"'
expect 1 'not among the layers' ir/heap/new.h ''
echo "passed: the check of layers finds planted faults"
