template <typename A, typename B>
inline constexpr bool is_same = false;
template <typename A>
inline constexpr bool is_same<A, A> = true;

// Values of other types in cells of T. A double in floats takes a second cell, `next` further on.
template <typename T, typename V>
CROCKET_INLINE void put(T *cell, [[maybe_unused]] unsigned next, V value) {
    if constexpr (sizeof(V) < sizeof(T) || is_same<V, T>) {
        *cell = T(value);
    } else if constexpr (sizeof(V) == sizeof(T)) {
        *cell = same_bits<T>(value);
    } else {
        cell[0] = from_bits(unsigned(to_bits(value)));
        cell[next] = from_bits(unsigned(to_bits(value) >> 32));
    }
}

template <typename V, typename T>
CROCKET_INLINE V get(const T *cell, [[maybe_unused]] unsigned next) {
    if constexpr (sizeof(V) < sizeof(T) || is_same<V, T>)
        return V(*cell);
    else if constexpr (sizeof(V) == sizeof(T))
        return same_bits<V>(*cell);
    else
        return from_bits(static_cast<unsigned long long>(to_bits(cell[next])) << 32 |
                         to_bits(cell[0]));
}

// A view of an array of the trace, with elements of type V in cells that lie `stride` apart. It is
// also the policy of a port that a call binds to its rows.
template <typename V, typename Cell, unsigned columns, unsigned pitch, unsigned stride = 1>
struct Array {
    Cell *cells;

    // Signed arithmetic cannot wrap, so the compiler may fold constants into the address.
    CROCKET_INLINE Cell *address(unsigned row, unsigned column) const {
        constexpr int step = stride * (sizeof(V) > sizeof(Cell) ? 2 : 1);
        return cells + (int(row) * int(pitch) + int(column)) * step;
    }
    CROCKET_INLINE V operator()(unsigned row, unsigned column) const {
        return get<V>(address(row, column), stride);
    }
    CROCKET_INLINE void set(unsigned row, unsigned column, V value) const {
        put(address(row, column), stride, value);
    }
    CROCKET_INLINE void clear(unsigned rows, unsigned lane = 0, unsigned lanes = 1) const {
        for (unsigned i = lane; i < rows * pitch; i += lanes)
            set(0, i, V(0));
    }

    CROCKET_INLINE Array from(unsigned row) const { return {address(row, 0)}; }
    CROCKET_INLINE V load(unsigned i) const { return (*this)(i / columns, i % columns); }
    CROCKET_INLINE void store(unsigned i, V value) const { set(i / columns, i % columns, value); }
};

// One problem's scratch. The cells of `stride` problems are interleaved. Whatever its type, an
// array keeps to its own problem's cells, since another problem may have another array there.
template <typename T, unsigned stride>
struct Scratch {
    T *cells;
    unsigned *counters = nullptr; // two, that start as zeros, if it has several blocks
    unsigned block = 0, blocks = 1;

    template <typename V, unsigned columns>
    CROCKET_INLINE Array<V, T, columns, columns, stride> array(unsigned long long first) const {
        return {cells + first * stride};
    }
    CROCKET_INLINE Scratch from(unsigned long long first) const { return {cells + first * stride}; }
};
