// A kernel's argument for one port; device_buffer in kernel_source.h is its twin.
struct Buffer {
    char *data;
    const unsigned *rows;
    unsigned problem_stride, element_stride; // in elements
};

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

// One problem's elements of type V in global memory, or a bundle's.
template <typename V, bool packed, typename Value = V>
struct Global {
    char *data;
    unsigned stride;

    // threadIdx.y is 0. It keeps the stride in a register, which ptxas would reload for each
    // access.
    __device__ Global(const Buffer &buffer, unsigned problem)
        : data(offset_by(buffer.data, problem, buffer.problem_stride * sizeof(V))),
          stride(buffer.element_stride + threadIdx.y) {}

    __device__ char *at(unsigned i) const {
        return packed ? data + i * sizeof(V) : offset_by(data, stride, i * sizeof(V));
    }

    __device__ Value load(unsigned i) const { return load_global<Value>(at(i)); }
    __device__ void store(unsigned i, Value value) const { store_global(at(i), value); }
};

template <typename V>
struct GlobalTable {
    Buffer buffer;

    __device__ unsigned rows() const { return __ldg(buffer.rows); }
    __device__ V load(unsigned i) const {
        return __ldg(reinterpret_cast<const V *>(buffer.data) + 1ULL * i * buffer.element_stride);
    }
};
