// A kernel's argument for one port; device_buffer in kernel_source.h is its twin.
struct Buffer {
    void *data;
    const unsigned *rows;
    unsigned long long problem_stride;
    unsigned element_stride;
};

// One problem's elements in global memory. A stride of 32 bits makes each address one instruction.
template <typename V, bool packed>
struct Global {
    V *data;
    const unsigned *row_count;
    unsigned stride;

    __device__ Global(const Buffer &buffer, unsigned long long problem)
        : data(static_cast<V *>(buffer.data) + problem * buffer.problem_stride),
          row_count(buffer.rows), stride(buffer.element_stride) {}

    __device__ V *at(unsigned i) const {
        return data + (packed ? i : static_cast<unsigned long long>(i) * stride);
    }

    // Inputs are read-only, which lets the compiler move their loads past stores.
    __device__ V load(unsigned i) const { return __ldg(at(i)); }
    __device__ void store(unsigned i, V value) const { *at(i) = value; }
    __device__ unsigned rows() const { return __ldg(row_count); }
};
