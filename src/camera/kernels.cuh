// The stages of an update as CUDA kernels: a thread has an item, and a row of blocks has a layer.
// Threads meet only in atomic operations on the masks. It must be compiled with --fmad=false.
#include "camera/plan.h"

#define STAGE_INLINE __device__ __forceinline__
#define UNROLLED_FOR _Pragma("unroll") for

STAGE_INLINE void set_bits(unsigned *word, unsigned bits) {
    atomicOr(word, bits);
}
STAGE_INLINE void clear_bits(unsigned *word, unsigned bits) {
    atomicAnd(word, ~bits);
}
STAGE_INLINE int lowest_bit(unsigned bits) {
    return __ffs(bits) - 1;
}
STAGE_INLINE int highest_bit(unsigned bits) {
    return 31 - __clz(bits);
}

// Two halves of a register. From Hopper on, each minimum and maximum is one instruction.
constexpr unsigned PACK = GPU_PACK;
using pack = unsigned;

STAGE_INLINE pack pack_of(const short lanes[PACK]) {
    return (unsigned short)lanes[0] | (unsigned)lanes[1] << 16;
}
STAGE_INLINE int pack_lane(pack a, unsigned lane) {
    return (short)(a >> 16 * lane);
}
STAGE_INLINE pack pack_repeat(int value) {
    return value * 0x10001U;
}
STAGE_INLINE bool pack_equals(pack a, pack b) {
    return a == b;
}
STAGE_INLINE pack pack_xor(pack a, pack b) {
    return a ^ b;
}
STAGE_INLINE pack pack_negated(pack zeros_and_ones) {
    return zeros_and_ones * 0xFFFFU;
}
STAGE_INLINE pack pack_positive_part(pack a) {
    return __vmaxs2(a, 0);
}
STAGE_INLINE pack pack_min(pack a, pack b) {
    return __vminu2(a, b);
}
STAGE_INLINE pack pack_max(pack a, pack b) {
    return __vmaxu2(a, b);
}
STAGE_INLINE pack pack_add_min(pack a, pack b, pack c) {
#if __CUDA_ARCH__ >= 900
    return __viaddmin_u16x2(a, b, c);
#else
    return __vminu2(a + b, c); // no sum carries into the other half
#endif
}

#include "camera/measuring.h"

// Without it, each thread may copy the plan.
#if __CUDA_ARCH__ >= 700
#define IN_PLACE __grid_constant__
#else
#define IN_PLACE
#endif

#define STAGE_KERNEL(stage)                                                                        \
    extern "C" __global__ void __launch_bounds__(STAGE_THREADS)                                    \
        crocket_##stage(const IN_PLACE update_plan plan) {                                         \
        const unsigned item = blockIdx.x * STAGE_THREADS + threadIdx.x;                            \
        if (item < plan.items)                                                                     \
            stage(&plan, item, blockIdx.y);                                                        \
    }

MAPPING_STAGES(STAGE_KERNEL)
