// A generated header inside a kernel of your own: over a million random postures of a Panda, how
// much of each joint's effort limit does gravity alone take?
//
//   crocket-gen robots/panda.urdf --frame panda_hand_tcp
//   nvcc -std=c++17 -O2 -arch=native -Xcompiler -ffp-contract=off -I. examples/in_your_kernel.cu
#include "panda.cuh"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace panda = crocket::robots::panda;

// Posture number `index`: a point of an additive low-discrepancy sequence, within the limits.
__host__ __device__ void posture(unsigned index, float *q) {
    const unsigned steps[panda::n_q] = {0xEBEDEED9, 0xD96EB1A8, 0xC862B36D, 0xB8ACD90C,
                                        0xAA324F90, 0x9CDA5E69, 0x908E3D2C, 0x8538ECB5};
    for (int j = 0; j < panda::n_q; j++) {
        const float lower = panda::lower_limit(j), upper = panda::upper_limit(j);
        q[j] = fmaf(float(index * steps[j]) * 0x1p-32f, upper - lower, lower);
    }
}

// tau[joint][problem], so that neighbouring threads write neighbouring words.
__global__ void holding_efforts(unsigned count, float *tau) {
    const unsigned problem = blockIdx.x * blockDim.x + threadIdx.x;
    if (problem >= count)
        return;
    float q[panda::n_q];
    const float rest[panda::n_v] = {};
    posture(problem, q);
    panda::rnea_thread<float>(q, rest, rest, tau + problem, count);
}

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

int main() {
    const unsigned count = 1 << 20, threads = 128;
    std::vector<float> tau(size_t(count) * panda::n_v);
    float *on_device;
    check(cudaMalloc(&on_device, tau.size() * sizeof(float)));
    holding_efforts<<<(count + threads - 1) / threads, threads>>>(count, on_device);
    check(cudaGetLastError());
    check(cudaMemcpy(tau.data(), on_device, tau.size() * sizeof(float), cudaMemcpyDeviceToHost));
    check(cudaFree(on_device));

    std::printf("Over %u postures, gravity takes at most:\n", count);
    for (int j = 0; j < panda::n_v; j++) {
        const auto range = std::minmax_element(&tau[j * count], &tau[j * count] + count);
        const float worst = std::max(-*range.first, *range.second);
        std::printf("  %-20s %6.2f of %g\n", panda::joint_names[j], worst, panda::effort_limits[j]);
    }

    // The same function on the host gives the same bits.
    unsigned different = 0;
    for (unsigned problem = 0; problem < count; problem += 1000) {
        float q[panda::n_q], expected[panda::n_v];
        const float rest[panda::n_v] = {};
        posture(problem, q);
        panda::rnea_thread<float>(q, rest, rest, expected);
        for (int j = 0; j < panda::n_v; j++)
            different += tau[j * count + problem] != expected[j];
    }
    std::printf("%u of the values checked on the host differ.\n", different);
    return different != 0;
}
