#!/usr/bin/env bash
# usage: tests/manylinux.sh WHEEL
# Installs the wheel into a root that has only Python, glibc 2.28, zlib and the C++ library of GCC 9,
# and works there without a shell or a network. Run by `make manylinux-test`.
set -euo pipefail
wheel=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root

create() {
    "${MICROMAMBA:-micromamba}" create --log-level error --yes --override-channels --channel conda-forge \
        --prefix "$@" >/dev/null
}
create "$work/tools" bubblewrap
create "$work/system" --no-deps sysroot_linux-64=2.28 libstdcxx-ng=9.5 libgcc-ng=9.5 libzlib=1.2.11
create "$work/python" python=3.10
rm -f "$work"/python/lib/lib{stdc++,gcc_s,z}.so* # so that only the old ones are there

mkdir -p "$root"/{lib64,job}
cp -a "$work"/system/x86_64-conda-linux-gnu/sysroot/lib64/*.so* "$root/lib64"
cp -L "$work"/system/lib/lib{stdc++.so.6,gcc_s.so.1,z.so.1} "$root/lib64"
cp -R README.md robots examples tests/wheel_job.py "$root/job"
python3 -m uv pip install --quiet --python "$work/python/bin/python" "$wheel[cu13]"

inside() {
    "$work/tools/bin/bwrap" --unshare-net --clearenv --setenv HOME /job --bind "$root" / \
        --ro-bind "$work/python" "$work/python" --proc /proc --dev /dev --chdir /job \
        "$work/python/bin/$1" "${@:2}"
}
inside python -c 'import os; assert os.confstr("CS_GNU_LIBC_VERSION") == "glibc 2.28"'
inside python wheel_job.py --carried
inside crocket spheres wedge.xml -o spheres.xml
inside crocket tune robots/ur5.urdf crba --batch 64 --tier warp --architecture sm_90 >/dev/null
echo "passed: $(basename "$wheel") works in a bare root"
