// A view of an array of the trace. It is also the policy of a port that a call binds to its rows.
template <typename V, unsigned columns, unsigned pitch, unsigned stride>
struct Array {
    V *data;

    // Signed arithmetic cannot wrap, so the compiler may fold constants into the address.
    CROCKET_INLINE V &operator()(unsigned row, unsigned column) const {
        return data[(int(row) * int(pitch) + int(column)) * int(stride)];
    }
    CROCKET_INLINE Array from(unsigned row) const { return {&(*this)(row, 0)}; }
    CROCKET_INLINE V load(unsigned i) const { return (*this)(i / columns, i % columns); }
    CROCKET_INLINE void store(unsigned i, V value) const {
        (*this)(i / columns, i % columns) = value;
    }

    CROCKET_INLINE void clear(unsigned rows, unsigned lane = 0, unsigned lanes = 1) const {
        for (unsigned i = lane; i < rows * pitch; i += lanes)
            (*this)(0, i) = V(0);
    }
};

// One problem's scratch. The elements of `stride` problems are interleaved, and it has those at
// `lane`.
template <typename T, unsigned stride>
struct Scratch {
    T *cells;
    unsigned lane = 0;
    unsigned *counters = nullptr; // two, that start as zeros, if it has several blocks
    unsigned block = 0, blocks = 1;

    template <typename V, unsigned columns>
    CROCKET_INLINE Array<V, columns, columns, stride> array(unsigned long long first) const {
        return {reinterpret_cast<V *>(cells + first * stride) + lane};
    }
    CROCKET_INLINE Scratch from(unsigned long long first) const {
        return {cells + first * stride, lane};
    }
};
