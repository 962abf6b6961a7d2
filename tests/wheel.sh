#!/usr/bin/env bash
# usage: tests/wheel.sh WHEEL
# Installs the wheel, and then a clone by its git URL, into empty environments without nvcc on the
# path, and runs wheel_job.py, with the README's examples, outside the checkout.
# Run by `make python-test`.
set -euo pipefail
repository=$PWD
wheel=$(realpath "$1")
python=$(command -v python3)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CROCKET_CACHE_DIR=$work/cache PATH=/usr/bin:/bin
unset MAKEFLAGS PYTHONPATH LD_LIBRARY_PATH CUDA_HOME CUDA_PATH CROCKET_NVRTC
cd "$work"
cp -R "$repository"/{README.md,robots,examples,tests/wheel_job.py} .
cp robots/ur5.urdf "my arm.urdf"

fail() {
    echo "$1" >&2 && exit 1
}

"$python" -m venv --without-pip "from a wheel"
"$python" -m uv pip install --quiet --python "from a wheel/bin/python" "$wheel[cu13]"
"from a wheel/bin/python" wheel_job.py --carried
LD_DEBUG=libs LD_DEBUG_OUTPUT=loaded "from a wheel/bin/crocket" tune "my arm.urdf" crba --batch 64 \
    --tier warp --architecture sm_90 >/dev/null
for library in libnvrtc libxml2 libcjson; do
    grep -h "calling init: .*/$library" loaded.* | grep -v "from a wheel" && fail "$library is not pip's"
    grep -q "calling init: .*/$library" loaded.* || fail "$library was not loaded"
done
echo "passed: installed the wheel, and compiled with NVIDIA's wheel of NVRTC"

if [ -e "$repository/.git" ]; then
    "$python" -m venv --without-pip clone
    # Unlike --no-compile, the variable also reaches the packages that the build needs.
    PIP_COMPILE=0 CFLAGS=${CFLAGS:--O0} "$python" -m pip --python clone/bin/python install --quiet \
        --disable-pip-version-check "git+file://$repository"
    clone/bin/python wheel_job.py
    echo "passed: installed from a git URL"
else
    echo "skipped the git URL: this is not a git checkout"
fi
