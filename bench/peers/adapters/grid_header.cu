// Launches the kernels of GRiD's generated header, in any of its tiers, on the caller's buffers.
#include <algorithm>

#include "grid.cuh"

using namespace grid;

// In the order of ALGORITHMS in grid.py.
enum Algorithm {
    POSE,
    POSE_GRADIENT,
    JACOBIAN,
    RNEA,
    CRBA,
    ABA,
    FORWARD,
    RNEA_GRADIENT,
    FORWARD_GRADIENT
};

struct Launch {
    int algorithm, tier, threads, most_blocks, batch, joint, input_width, output_width;
    const float *input, *qdd;
    float *output;
    unsigned char *workspace;
};

namespace {

constexpr float GRAVITY = -9.81f;
constexpr int LOCAL_WORLD_ALIGNED = 2;
constexpr int MOST_ROWS = 1 << 18; // The kernels index with an int.
float *const NO_FORCES = nullptr;

// The types of the arguments choose among a kernel's overloads.
template <typename... Arguments>
struct Call {
    static cudaError_t start(void (*kernel)(Arguments...), size_t shared, const Launch &launch,
                             Arguments... arguments) {
        cudaError_t error =
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)shared);
        if (error == cudaSuccess)
            kernel<<<std::min(launch.batch, launch.most_blocks), launch.threads, shared>>>(
                arguments...);
        return cudaGetLastError();
    }
};

template <int TIER>
cudaError_t start(const Launch &launch, const robotModel<float> *model) {
    using Out = float *;
    using In = const float *;
    using Scratch = unsigned char *;
    using Model = const robotModel<float> *;
    using Dynamics = Call<Out, Scratch, In, int, Out, Model, float, int>;
    const auto [algorithm, tier, threads, most_blocks, batch, joint, width, output_width, in, qdd,
                out, scratch] = launch;

    switch (algorithm) {
    case POSE:
        return Call<Out, In, int, Model, int>::start(
            GRID_RBD_EE_POSE_KERNEL<float, TIER>,
            END_EFFECTOR_POSE_DYNAMIC_SHARED_MEM_BYTES<float>(), launch, out, in, width, model,
            batch);
    case POSE_GRADIENT:
        return Call<Out, Scratch, In, int, Model, int>::start(
            GRID_RBD_EE_POSE_GRADIENT_KERNEL<float, TIER>,
            END_EFFECTOR_POSE_GRADIENT_DYNAMIC_SHARED_MEM_BYTES<float, TIER>(), launch, out,
            scratch, in, width, model, batch);
    case JACOBIAN:
        return Call<Out, In, int, int, int, Model, int>::start(
            frame_jacobian_kernel<float, TIER>, FRAME_JACOBIAN_DYNAMIC_SHARED_MEM_BYTES<float>(),
            launch, out, in, width, joint, LOCAL_WORLD_ALIGNED, model, batch);
    case RNEA:
        return Call<Out, In, int, In, Out, Model, float, int>::start(
            inverse_dynamics_kernel<float, TIER>,
            INVERSE_DYNAMICS_DYNAMIC_SHARED_MEM_BYTES<float>(), launch, out, in, width, qdd,
            NO_FORCES, model, GRAVITY, batch);
    case CRBA:
        return Call<Out, Scratch, In, int, Model, float, int>::start(
            crba_kernel<float, TIER>, CRBA_DYNAMIC_SHARED_MEM_BYTES<float, TIER>(), launch, out,
            scratch, in, width, model, GRAVITY, batch);
    case ABA:
        return Dynamics::start(aba_kernel<float, TIER>, ABA_DYNAMIC_SHARED_MEM_BYTES<float, TIER>(),
                               launch, out, scratch, in, width, NO_FORCES, model, GRAVITY, batch);
    case FORWARD:
        return Dynamics::start(forward_dynamics_kernel<float, TIER>,
                               FORWARD_DYNAMICS_DYNAMIC_SHARED_MEM_BYTES<float, TIER>(), launch,
                               out, scratch, in, width, NO_FORCES, model, GRAVITY, batch);
    case RNEA_GRADIENT:
        return Call<Out, Scratch, In, int, In, Out, Model, float, int>::start(
            inverse_dynamics_gradient_kernel<float, TIER>,
            INVERSE_DYNAMICS_GRADIENT_DYNAMIC_SHARED_MEM_BYTES<float, TIER>(), launch, out, scratch,
            in, width, qdd, NO_FORCES, model, GRAVITY, batch);
    case FORWARD_GRADIENT:
        return Dynamics::start(forward_dynamics_gradient_kernel<float, TIER>,
                               FORWARD_DYNAMICS_GRADIENT_DYNAMIC_SHARED_MEM_BYTES<float, TIER>(),
                               launch, out, scratch, in, width, NO_FORCES, model, GRAVITY, batch);
    }
    return cudaErrorInvalidValue;
}

} // namespace

extern "C" size_t workspace_bytes_per_block() {
    return GRID_WORKSPACE_BYTES_PER_TIMESTEP<float>() * GRID_WORKSPACE_SLOTS;
}

// Returns null once the kernels have ended, or else CUDA's complaint.
extern "C" const char *run(const Launch *whole) {
    static const robotModel<float> *model = init_robotModel<float>();
    constexpr decltype(&start<TIER_SHARED>) tiers[] = {start<TIER_SHARED>, start<TIER_LITE>,
                                                       start<TIER_MINIMAL>};
    cudaError_t error = cudaSuccess;
    for (size_t first = 0; first < (size_t)whole->batch && error == cudaSuccess;
         first += MOST_ROWS) {
        Launch part = *whole;
        part.batch = std::min(whole->batch - (int)first, MOST_ROWS);
        part.input += first * part.input_width;
        part.qdd += first * NUM_JOINTS;
        part.output += first * part.output_width;
        error = tiers[part.tier](part, model);
    }
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(0);
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
