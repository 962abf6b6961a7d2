#!/usr/bin/env bash
# Installs crocket from a `make dist` tarball and from a git clone, removes the sources, and then
# builds and runs the installed examples. Run by `make install-test`.
set -euo pipefail
repository=$PWD
tarball=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CROCKET_CACHE_DIR=$work/cache
unset MAKEFLAGS

expect() {
    local wanted=$1 got
    shift
    got=$("$@")
    [[ $got == *"$wanted"* ]] || { echo "$*: gave '$got', not '$wanted'" >&2 && exit 1; }
}

with_pkg_config() {
    local prefix=$1 libraries=$2 examples=$1/share/crocket/examples flags
    local ur5=$prefix/share/crocket/robots/ur5.urdf
    test -s "$prefix/share/crocket/CHANGELOG.md"
    export PKG_CONFIG_PATH=$libraries/pkgconfig LD_LIBRARY_PATH=$libraries
    eval "flags=($(pkg-config --cflags --libs crocket))" # as a Makefile's shell would read them
    cc -std=c11 -Wall -Wextra -Werror "$examples/gravity_torques.c" "${flags[@]}" -o shared
    expect "[libcrocket.so.0]" readelf -d shared
    expect "-36.26 and -53.80" ./shared "$ur5"
    if [ -n "${NVCC-}" ]; then
        "$NVCC" -Xcompiler -Wall,-Wextra,-Werror "$examples/graph_capture.c" \
            -I"$work/include" -L"$work/lib" -lcrocket -o graph
        expect "1000 problems got their accelerations back" ./graph "$ur5"
    else
        echo "skipped examples/graph_capture.c: nvcc is missing"
    fi
    cc -Wall -Wextra -Werror "$examples/sampling_mpc.c" "${flags[@]}" -lm -o mpc
    cc -std=c11 -Wall -Wextra -Werror "$examples/gait_search.c" "${flags[@]}" -o gait
    cc -std=c11 -Wall -Wextra -Werror "$examples/plan_motion.c" "${flags[@]}" -o plan
    if [ -z "${ran_mpc-}" ]; then # they are slow without optimisation
        expect '0.15): a motion of' ./plan "${ur5%.urdf}_spheres.urdf" "${ur5%.urdf}.srdf" "$examples/cell.json"
        expect "reached the goal" ./mpc "$prefix/share/crocket/robots/panda_spheres.urdf"
        expect "makes 0.5 m/s" ./gait "$prefix/share/crocket/robots/quadruped.xml"
        ran_mpc=yes
    fi
    unset LD_LIBRARY_PATH
    eval "flags=($(pkg-config --cflags --libs --static crocket | sed 's/-lcrocket/-l:libcrocket.a/'))"
    cc "$examples/gravity_torques.c" "${flags[@]}" -o static
    expect "-36.26 and -53.80" ./static "$ur5"
}

with_cmake() {
    local prefix=$1 libraries=$2
    cp "$prefix/share/crocket/robots/ur5.urdf" "my arm.urdf"
    cmake -S "$prefix/share/crocket/examples/cmake" -B project -Dcrocket_DIR="$libraries/cmake/crocket" \
        -DARM_URDF="$PWD/my arm.urdf" >/dev/null
    cmake --build project >/dev/null
    expect "header -53.80, library -53.80" project/hold
    expect "header -53.80, library -53.80" project/hold_static
    if cmake --build project | grep Generating; then
        echo "the header was written again without cause" >&2 && exit 1
    fi
    sed -i 's/0\.425/0.525/' "my arm.urdf"
    cmake --build project >/dev/null
    project/hold | awk '$2 + 0 != $4 + 0 || $2 + 0 > -55 { print "stale: " $0; exit 1 }'
}

# The sources are in $work/source. The files are staged under DESTDIR, as a packager would.
install_and_use() {
    local prefix=$work/$1 libdir=$2
    make -s -C "$work/source" -j"$(nproc)" CFLAGS="${CFLAGS:--O0}" DESTDIR="$work/stage" PREFIX="$prefix" \
        LIBDIR="$libdir" install
    [ ! -e "$prefix" ]
    mv "$work/stage$prefix" "$prefix"
    rm -rf "$work/source" "$work/stage"
    ln -sfn "$prefix/include" "$work/include" # nvcc mangles paths with odd characters
    ln -sfn "$prefix/$libdir" "$work/lib"

    cd "$(mktemp -d -p "$work")"
    expect "crocket $(PKG_CONFIG_PATH=$work/lib/pkgconfig pkg-config --modversion crocket)" \
        "$prefix/bin/crocket" --version
    with_pkg_config "$prefix" "$prefix/$libdir"
    with_cmake "$prefix" "$prefix/$libdir"
    make -s -C "$repository" PREFIX="$prefix" LIBDIR="$libdir" uninstall
    expect "[]" printf '[%s]' "$(find "$prefix" ! -type d)"
}

mkdir "$work/source"
tar -xzf "$tarball" -C "$work/source" --strip-components 1
install_and_use "from a tarball" lib
echo "passed: installed from the tarball"

if [ -e "$repository/.git" ]; then
    git -c advice.detachedHead=false clone -q "$repository" "$work/source"
    install_and_use clone lib/x86_64-linux-gnu
    echo "passed: installed from a clone"
else
    echo "skipped the clone: this is not a git checkout"
fi
