#!/usr/bin/env bash
# usage: same_headers.sh CROCKET-GEN OTHER-CROCKET-GEN
# Two builds must write the same header for every algorithm, byte for byte. GCC on x86-64 evaluates
# arguments from the right, and Clang, like GCC on AArch64, from the left.
set -euo pipefail
first=$1 second=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

algorithms=$("$first" --help | sed -n '/^algorithms/,$s/^  \([a-z_]*\) .*/\1/p')
compared=0 failed=0
: >"$work/written"

# An algorithm may refuse the robot or lack a derivative, and then both builds must.
compare() {
    local algorithm=$1 status=0
    shift
    "$first" "$@" --alg "$algorithm" -o - >"$work/first" 2>/dev/null || status=$?
    "$second" "$@" --alg "$algorithm" -o - >"$work/second" 2>/dev/null || true
    if [ $status -gt 2 ] || ! cmp -s "$work/first" "$work/second"; then
        echo "the headers differ: --alg $algorithm $*" >&2
        failed=$((failed + 1))
    elif [ $status -eq 0 ]; then
        compared=$((compared + 1))
        echo "$algorithm" >>"$work/written"
    fi
}

# usage: with_those_taken ALGORITHM ROBOT SETTING...
with_those_taken() {
    local algorithm=$1 robot=$2 setting taken=()
    shift 2
    for setting in "$@"; do # the name 0 is refused, which saves tracing
        [[ $("$first" "$robot" --alg "$algorithm:$setting,as=0" 2>&1) == *"has no option"* ]] ||
            taken+=("$setting")
    done
    (IFS=, && echo "$algorithm${taken[*]:+:}${taken[*]}")
}

for algorithm in $algorithms; do
    arm=(robots/panda_spheres.urdf frame=panda_hand_tcp boxes=2 steps=3 dt=0.001 waypoints=3 knots=4)
    plain=$(with_those_taken "$algorithm" "${arm[@]}")
    compare "$plain" robots/panda_spheres.urdf
    compare "$plain" robots/panda_spheres.urdf --derivative forward
    compare "$plain" robots/panda_spheres.urdf --derivative reverse
    compare "$(with_those_taken "$algorithm" "${arm[@]}" gradient closest margin fraction start \
        collision-free attach=panda_hand_tcp force-frame=panda_hand_tcp armature=input damping=input \
        pd)" robots/panda_spheres.urdf
    compare "$(with_those_taken "$algorithm" robots/quadruped_spheres.urdf frame=fl_foot boxes=2 steps=3 \
        dt=0.001 contact samples=4 rotation=quaternion)" robots/quadruped_spheres.urdf --floating-base
    if ! grep -q "^$algorithm\(:\|$\)" "$work/written"; then
        echo "no header was written for $algorithm" >&2
        failed=$((failed + 1))
    fi
done
compare rnea+crba+aba robots/humanoid.urdf

echo "$compared headers are the same from both builds; $failed failures"
[ $failed -eq 0 ]
