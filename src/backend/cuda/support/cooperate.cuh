// What the tiers whose threads work together need.
CROCKET_DEVICE unsigned thread_in_block() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

CROCKET_DEVICE unsigned block_size() {
    return blockDim.x * blockDim.y * blockDim.z;
}

// An assertion alone might return, for all the compiler knows, and with the warp divided.
CROCKET_DEVICE void require(bool block_size_suits_the_function) {
    if (!block_size_suits_the_function) {
        assert(block_size_suits_the_function);
        __trap();
    }
}

// The shuffle tells the compiler that a branch on the result never divides a warp.
CROCKET_DEVICE unsigned warp_of(unsigned thread) {
    return __shfl_sync(~0U, thread / 32, 0);
}

// Unlike __syncthreads, this lets each warp arrive from its own branch.
CROCKET_DEVICE void meet_other_warps() {
    __barrier_sync(0);
}

CROCKET_DEVICE bool in_any_lane(bool holds) {
    return __any_sync(~0U, holds);
}

// As __syncthreads_or, but here too each warp may arrive from its own branch.
CROCKET_DEVICE bool in_any_thread(bool holds) {
#ifdef __CUDA_ARCH__
    unsigned any;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.or.pred p, 0, p;"
                 "  selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"(unsigned(holds))
                 : "memory");
    return any;
#else
    return __syncthreads_or(holds);
#endif
}

template <unsigned lanes>
CROCKET_DEVICE unsigned group_mask(unsigned thread) {
    return ((1U << lanes) - 1) << thread % 32 / lanes * lanes;
}

// The next 16-byte boundary, from which the compiler merges neighbouring accesses. The shuffle
// makes ptxas keep the address, which it would otherwise work out again after every barrier.
template <typename T>
CROCKET_DEVICE T *aligned(T *cells) {
    const unsigned address = __shfl_sync(~0U, unsigned(__cvta_generic_to_shared(cells)) + 15, 0);
    return static_cast<T *>(__builtin_assume_aligned(__cvta_shared_to_generic(address & ~15U), 16));
}

// Hides that data is constant. If ptxas knows, it puts off each load until the step that needs it,
// and every such step waits for memory anew.
template <class Data>
CROCKET_DEVICE const Data &as_variable(const Data &data) {
#ifdef __CUDA_ARCH__
    unsigned long long address = __cvta_generic_to_global(&data);
    asm("" : "+l"(address));
    return *static_cast<const Data *>(__cvta_global_to_generic(address));
#else
    return data;
#endif
}

// One component of a sum, by item.
template <typename V, typename T, unsigned stride>
struct Row {
    T *cells;
    CROCKET_DEVICE V operator[](unsigned item) const { return get<V>(cells + item * stride, 1); }
    CROCKET_DEVICE void set(unsigned item, V value) const { put(cells + item * stride, 1, value); }
};

template <typename V>
CROCKET_DEVICE V negated(V value, bool which) {
    return which ? V(0) - value : value;
}
CROCKET_DEVICE bool negated(bool value, bool which) {
    return value != which;
}
