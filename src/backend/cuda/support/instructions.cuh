// Instructions that C++ cannot spell.
#ifdef __CUDA_ARCH__
// base + count * size. Spelt this way it is one instruction; spelt in C++ or as mad.wide, three.
__device__ __forceinline__ char *offset_by(char *base, unsigned count, unsigned size) {
    char *address;
    asm("{ .reg .u32 low, high; mov.b64 {low, high}, %3;"
        "  mad.lo.cc.u32 low, %1, %2, low; madc.hi.u32 high, %1, %2, high;"
        "  mov.b64 %0, {low, high}; }"
        : "=l"(address)
        : "r"(count), "r"(size), "l"(base));
    return address;
}

// As a conditional expression, this becomes a branch that each use of the address repeats.
__device__ __forceinline__ const char *either_address(bool is_first, const void *first,
                                                      const void *second) {
    const char *address;
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; selp.b64 %0, %2, %3, p; }"
        : "=l"(address)
        : "r"(unsigned(is_first)), "l"(first), "l"(second));
    return address;
}

// Marking inputs read-only lets the compiler move their loads past stores.
template <typename Value>
__device__ __forceinline__ Value load_global(const char *address) {
    if constexpr (sizeof(Value) == 4)
        return same_bits<Value>(__ldg(reinterpret_cast<const unsigned *>(address)));
    else if constexpr (sizeof(Value) == 8)
        return same_bits<Value>(__ldg(reinterpret_cast<const uint2 *>(address)));
    else
        return same_bits<Value>(__ldg(reinterpret_cast<const uint4 *>(address)));
}

// In assembly, thousands of stores cost the compiler no alias analysis.
template <typename Value>
__device__ __forceinline__ void store_global(char *address, Value value) {
    if constexpr (sizeof(Value) == 4) {
        asm volatile("st.global.b32 [%0], %1;" ::"l"(address), "r"(same_bits<unsigned>(value)));
    } else if constexpr (sizeof(Value) == 8) {
        const uint2 words = same_bits<uint2>(value);
        asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(address), "r"(words.x), "r"(words.y));
    } else {
        const uint4 words = same_bits<uint4>(value);
        asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(words.x),
                     "r"(words.y), "r"(words.z), "r"(words.w));
    }
}

// A copy from global to shared memory that passes through no register, where the GPU has that.
template <typename Value>
__device__ __forceinline__ void start_copy(Value *to, const char *from) {
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(unsigned(__cvta_generic_to_shared(to))),
        "l"(from), "n"(sizeof(Value))
        : "memory");
#else
    *to = load_global<Value>(from);
#endif
}

__device__ __forceinline__ void finish_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}
#endif
