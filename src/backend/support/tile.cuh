template <typename V>
struct TileRow {
    V *data;
    __device__ V load(unsigned i) const { return data[i]; }
    __device__ void store(unsigned i, V value) const { data[i] = value; }
};

// The rows of 32 neighbouring problems in shared memory. A lane works on its own row there, and
// `threads` threads move them all to or from global memory in whole lines.
template <typename V, unsigned width, unsigned threads>
struct Tile {
    // Rows that start a multiple of four words apart would meet in few banks, so they are padded.
    static constexpr unsigned pitch = width + (width * sizeof(V) % 16 == 0);

    V *cells;
    char *rows;
    unsigned count, thread;

    __device__ Tile(char *shared, const Buffer &buffer, unsigned first, unsigned problems,
                    unsigned index)
        : cells(reinterpret_cast<V *>(shared)),
          rows(offset_by(buffer.data, first, width * sizeof(V))), count(problems), thread(index) {}

    __device__ TileRow<V> row(unsigned lane) const { return {cells + lane * pitch}; }

    template <bool inward, typename Piece>
    __device__ static void move(Piece *cell, char *address) {
        if constexpr (inward)
            start_copy(cell, address);
        else
            store_global(address, *cell);
    }

    template <bool inward>
    __device__ void move_all() const {
        const unsigned elements = count * width;
        if constexpr (pitch == width) {
            constexpr unsigned per_quad = 16 / sizeof(V);
            const unsigned quads = elements / per_quad;
#pragma unroll 16
            for (unsigned start = 0; start < 32 * width / per_quad; start += threads)
                if (start + thread < quads)
                    move<inward>(reinterpret_cast<uint4 *>(cells) + thread + start,
                                 rows + 16 * thread + 16 * start);
            if (const unsigned i = quads * per_quad + thread; i < elements)
                move<inward>(cells + i, rows + sizeof(V) * i);
        } else {
#pragma unroll 16
            for (unsigned start = 0; start < 32 * width; start += threads)
                if (const unsigned i = start + thread; i < elements)
                    move<inward>(cells + i + i / width,
                                 rows + sizeof(V) * thread + sizeof(V) * start);
        }
    }

    __device__ void fill() const {
        move_all<true>();
    }
    __device__ void flush() const {
        move_all<false>();
    }
};
