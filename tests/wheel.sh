#!/usr/bin/env bash
# usage: tests/wheel.sh WHEEL
# Installs the wheel, and then a clone by its git URL, into empty environments without nvcc on the
# path, and runs the main job outside the checkout. Run by `make python-test`.
set -euo pipefail
repository=$PWD
wheel=$(realpath "$1")
python=$(command -v python3)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CROCKET_CACHE_DIR=$work/cache PATH=/usr/bin:/bin
unset MAKEFLAGS PYTHONPATH LD_LIBRARY_PATH CUDA_HOME CUDA_PATH CROCKET_NVRTC
cd "$work"
cp "$repository/robots/ur5.urdf" "my arm.urdf"

fail() {
    echo "$1" >&2 && exit 1
}

run_main_job() {
    rm -f ur5.cuh
    "$1/bin/crocket-gen" "my arm.urdf"
    grep -q rnea_thread ur5.cuh
    "$1/bin/python" - <<'END'
import crocket
robot = crocket.Robot("my arm.urdf")
tau = robot.rnea([[0, -1, 1, 0, 0, 0], [0] * 6], [0] * 6, [0] * 6)
assert tau[:, 1].round(2).tolist() == [-36.26, -53.80], tau
assert crocket.generate(robot) == open("ur5.cuh").read()
END
}

"$python" -m venv --without-pip "from a wheel"
"$python" -m uv pip install --quiet --python "from a wheel/bin/python" "$wheel[cu13]"
run_main_job "from a wheel"
LD_DEBUG=libs LD_DEBUG_OUTPUT=loaded "from a wheel/bin/crocket" tune "my arm.urdf" crba --batch 64 \
    --tier warp --architecture sm_90 >/dev/null
for library in libnvrtc libxml2 libcjson; do
    grep -h "calling init: .*/$library" loaded.* | grep -v "from a wheel" && fail "$library is not pip's"
    grep -q "calling init: .*/$library" loaded.* || fail "$library was not loaded"
done
echo "passed: installed the wheel, and compiled with NVIDIA's wheel of NVRTC"

if [ -e "$repository/.git" ]; then
    "$python" -m venv --without-pip clone
    CFLAGS=${CFLAGS:--O0} "$python" -m pip --python clone/bin/python install --quiet --no-compile \
        --disable-pip-version-check "git+file://$repository"
    run_main_job clone
    echo "passed: installed from a git URL"
else
    echo "skipped the git URL: this is not a git checkout"
fi
