// The cooperative functions in two-dimensional blocks, with a stride between output elements.
#include "ur5.cuh"

#include <cstdio>

namespace r = crocket::robots::ur5;

constexpr int batch = 32, width = r::n_v * r::n_v;
__device__ double q[batch][r::n_q], masses[3][width][batch];

__global__ void by_split() {
    __shared__ double smem[r::crba_split_smem];
    const int problem = (threadIdx.x + blockDim.x * threadIdx.y) % 32;
    r::crba_split(q[problem], &masses[0][0][problem], smem, batch);
}

__global__ void by_warp() {
    __shared__ double smem[2][r::crba_warp_smem];
    const int warp = (threadIdx.x + blockDim.x * threadIdx.y) / 32, problem = 2 * blockIdx.x + warp;
    r::crba_warp(q[problem], &masses[1][0][problem], smem[warp], batch);
}

__global__ void by_block() {
    __shared__ double smem[r::crba_block_smem];
    r::crba_block(q[blockIdx.x], &masses[2][0][blockIdx.x], smem, batch);
}

int main(int argc, char **) {
    static double postures[batch][r::n_q], got[3][width][batch];
    for (int i = 0; i < batch * r::n_q; i++)
        postures[i / r::n_q][i % r::n_q] = 0.37 * i;
    cudaMemcpyToSymbol(q, postures, sizeof postures);
    by_split<<<1, dim3(8, r::crba_split_threads / 8)>>>();
    by_warp<<<batch / 2, dim3(16, 4)>>>();
    const bool wrong_size = argc > 1;
    by_block<<<batch, dim3(8, r::crba_block_threads / 8 + wrong_size)>>>();
    std::printf("%s\n", cudaGetErrorName(cudaMemcpyFromSymbol(got, masses, sizeof got)));
    if (wrong_size)
        return 0;

    unsigned different = 0;
    for (int problem = 0; problem < batch; problem++) {
        double expected[width];
        r::crba_thread(postures[problem], expected);
        for (int i = 0; i < 3 * width; i++)
            different += got[i / width][i % width][problem] != expected[i % width];
    }
    std::printf("%u differ\n", different);
}
