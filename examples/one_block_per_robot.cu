// The block tier inside a kernel of your own: 128 limp humanoids, each hung by its pelvis in a
// different posture, swing for a fifth of a second. One block simulates each, in a single launch.
//
//   crocket-gen robots/humanoid.urdf --alg aba:formulation=parallel
//   nvcc -std=c++17 -arch=native -Xcompiler -ffp-contract=off -I. examples/one_block_per_robot.cu
#include "humanoid.cuh"

#include <cstdio>

namespace robot = crocket::robots::humanoid;

constexpr int robots = 128, steps = 200, n = robot::n_v;
constexpr float dt = 0.001f;

struct State {
    float q[n], qd[n], qdd[n], tau[n];

    __host__ __device__ void start(int index, int joint) {
        q[joint] = float((index * 37 + joint * 11) % 128 - 64) / 128;
        qd[joint] = tau[joint] = 0;
    }

    __host__ __device__ void advance(int joint) {
        qd[joint] = fmaf(dt, qdd[joint], qd[joint]);
        q[joint] = fmaf(dt, qd[joint], q[joint]);
    }
};

__device__ float final_q[robots][n];

__global__ void __launch_bounds__(robot::aba_block_threads) swing() {
    __shared__ State state;
    __shared__ float smem[robot::aba_block_smem];
    for (int joint = threadIdx.x; joint < n; joint += blockDim.x)
        state.start(blockIdx.x, joint);
    for (int step = 0; step < steps; step++) {
        __syncthreads(); // the inputs are complete
        robot::aba_block(state.q, state.qd, state.tau, state.qdd, smem);
        __syncthreads(); // so are the outputs, and smem is free
        for (int joint = threadIdx.x; joint < n; joint += blockDim.x)
            state.advance(joint);
    }
    for (int joint = threadIdx.x; joint < n; joint += blockDim.x)
        final_q[blockIdx.x][joint] = state.q[joint];
}

int main() {
    static float got[robots][n];
    swing<<<robots, robot::aba_block_threads>>>();
    cudaError_t status = cudaGetLastError();
    if (status || (status = cudaMemcpyFromSymbol(got, final_q, sizeof got))) {
        std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
        return 1;
    }

    // Tiers of one formulation give the same bits, so one host thread retraces every step.
    unsigned different = 0;
    for (int index = 0; index < robots; index++) {
        State state;
        for (int joint = 0; joint < n; joint++)
            state.start(index, joint);
        for (int step = 0; step < steps; step++) {
            robot::aba_thread(state.q, state.qd, state.tau, state.qdd);
            for (int joint = 0; joint < n; joint++)
                state.advance(joint);
        }
        for (int joint = 0; joint < n; joint++)
            different += got[index][joint] != state.q[joint];
    }
    std::printf("After %d steps, the first robot's %s is at %.3f.\n", steps, robot::joint_names[0],
                got[0][0]);
    std::printf("%u of the values checked on the host differ.\n", different);
    return different != 0;
}
