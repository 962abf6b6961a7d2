// A kernel's argument for one port; device_buffer in kernel_source.h is its twin.
struct Buffer {
    char *data;
    const unsigned *rows;
    unsigned problem_stride, element_stride; // in elements
};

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

constexpr unsigned most_zeros = 64;
[[maybe_unused]] __device__ const double zeros[most_zeros] = {};

template <typename V, bool packed>
struct GlobalTable {
    Buffer buffer;

    __device__ unsigned rows() const { return __ldg(buffer.rows); }
    __device__ V load(unsigned i) const {
        return __ldg(reinterpret_cast<const V *>(buffer.data) +
                     1ULL * i * (packed ? 1 : buffer.element_stride));
    }

    // A row past the end is read from zeros, which spares each load a condition.
    template <unsigned width, unsigned column>
    __device__ V entry(unsigned row) const {
        const bool exists = row < minimum(rows(), ~0U / width);
        if constexpr (!packed || width > most_zeros)
            return exists ? load(row * width + column) : V(0);
        const char *start =
            either_address(exists, offset_by(buffer.data, row, width * sizeof(V)), zeros);
        return load_global<V>(start + column * sizeof(V));
    }
};

// Area `place` of those of `cells` each, of which `stride` are interleaved.
template <typename T, unsigned long long cells, unsigned stride>
__device__ Scratch<T, stride> scratch_of(const Buffer &all, unsigned place) {
    return {reinterpret_cast<T *>(all.data) + place / stride * (cells * stride) + place % stride};
}

// For the gridDim.y blocks of a problem. All problems' pairs of counters come first, within the
// `counter_cells` that each has for them, and then the areas.
template <typename T, unsigned long long cells, unsigned counter_cells>
__device__ Scratch<T, 1> scratch_of_blocks(const Buffer &all, unsigned batch, unsigned problem) {
    T *const areas = reinterpret_cast<T *>(all.data) + 1ULL * batch * counter_cells;
    return {areas + problem * cells, reinterpret_cast<unsigned *>(all.data) + 2ULL * problem,
            blockIdx.y, gridDim.y};
}
