#!/usr/bin/env bash
# usage: nvrtc_versions.sh BUILD
# Runs the toolkit's tests with the oldest NVRTC that crocket supports and with the newest, and
# checks our declarations against their headers. NVIDIA's wheels go in BUILD/cuda/. The slow samples
# of every tier go only to the oldest, since `make test` gives them to the installed toolkit.
set -euo pipefail
build=$1

# usage: check NAME CASES REQUIREMENT...
check() {
    local folder=$build/cuda/$1 cases=$2 includes library
    shift 2
    uv pip install --quiet --upgrade --no-deps --python "$(command -v python)" --target "$folder" "$@"
    includes=$(find "$folder" -type d -name include -printf '-I%p ')
    library=$(find "$folder" -name 'libnvrtc.so.*')
    echo "with" "$folder"/nvidia_cuda_nvrtc*.dist-info
    # CC may be a command with arguments.
    # shellcheck disable=SC2086
    ${CC:-cc} -D_GNU_SOURCE -Iinclude -Isrc $includes tests/programs/cuda_declarations.c -o "$folder/declarations"
    "$folder/declarations"
    for name in $cases; do
        CROCKET_NVRTC=$(realpath "$library") NVCC='' CK_RUN_CASE=$name "$build/toolkit-tests" || exit
    done | tee "$folder/log"
    if grep -q 'NVRTC is missing' "$folder/log"; then
        echo "$library did not load" >&2
        return 1
    fi
}

check oldest "toolkit toolkit_tiers" nvidia-cuda-nvrtc-cu12==12.0.76 nvidia-cuda-runtime-cu12==12.0.107
check newest toolkit 'nvidia-cuda-nvrtc>=13,<14' 'nvidia-cuda-runtime>=13,<14'
