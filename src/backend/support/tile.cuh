// The rows of 32 neighbouring problems in shared memory. A lane works on its own row there, and
// `threads` threads move them all to or from global memory in whole lines.
template <typename V, unsigned width>
struct TileBase {
    static constexpr unsigned per_quad = 16 / sizeof(V);

    V *cells;
    char *rows;
    unsigned count, thread;

    __device__ TileBase(char *shared, const Buffer &buffer, unsigned first, unsigned problems,
                        unsigned index)
        : cells(reinterpret_cast<V *>(shared)),
          rows(offset_by(buffer.data, first, width * sizeof(V))), count(problems), thread(index) {}

    __device__ bool is_aligned() const {
        return reinterpret_cast<unsigned long long>(rows) % 16 == 0;
    }
};

template <typename V>
struct TileRow {
    V *data;
    __device__ V load(unsigned i) const { return data[i]; }
    __device__ void store(unsigned i, V value) const { data[i] = value; }
};

template <typename V, unsigned width, unsigned threads>
struct Tile : TileBase<V, width> {
    using Base = TileBase<V, width>;
    using Base::Base, Base::cells, Base::count, Base::per_quad, Base::rows, Base::thread;

    // Rows that start a multiple of four words apart would meet in few banks, so they are padded.
    static constexpr unsigned pitch = width + (width % per_quad == 0);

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
            const unsigned quads = this->is_aligned() ? elements / per_quad : 0;
#pragma unroll 16
            for (unsigned start = 0; start < 32 * width / per_quad; start += threads)
                if (start + thread < quads)
                    move<inward>(reinterpret_cast<uint4 *>(cells) + thread + start,
                                 rows + 16 * thread + 16 * start);
#pragma unroll 1
            for (unsigned i = quads * per_quad + thread; i < elements; i += threads)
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

// Output rows that hold each distinct value once; compact_row.h explains `places`.
template <typename V, unsigned width, unsigned threads, unsigned pitch,
          const unsigned short *places>
struct CompactTile : TileBase<V, width> {
    using Base = TileBase<V, width>;
    using Base::Base, Base::cells, Base::count, Base::per_quad, Base::rows, Base::thread;

    struct Row {
        V *data;
        __device__ __forceinline__ void store(unsigned i, V value) const {
            if (places[i] % 2)
                data[places[i] / 2] = value;
        }
    };

    struct alignas(16) Quad {
        V each[per_quad];
    };

    __device__ Row row(unsigned lane) const { return {cells + lane * pitch}; }

    __device__ const V *cell_of(unsigned i) const {
        return cells + i / width * pitch + places[i % width] / 2;
    }

    // Each group of rows is whole quads, so a thread looks a quad's cells up once for all groups.
#ifndef GROUP
#define GROUP 4
#endif
#ifndef UNROLL
#define UNROLL 2
#endif
    __device__ void flush() const {
        constexpr unsigned group_rows = GROUP, group_quads = group_rows * width / per_quad,
                           unroll = UNROLL;
        const unsigned groups = this->is_aligned() ? count / group_rows : 0;
#pragma unroll unroll
        for (unsigned quad = thread; quad < group_quads; quad += threads) {
            const V *from[per_quad];
            for (unsigned k = 0; k < per_quad; k++)
                from[k] = cell_of(quad * per_quad + k);
#pragma unroll
            for (unsigned group = 0; group < 32 / group_rows; group++) {
                Quad values;
                for (unsigned k = 0; k < per_quad; k++)
                    values.each[k] = from[k][group * group_rows * pitch];
                if (group < groups)
                    store_global(rows + 16 * quad + 16 * group * group_quads, values);
            }
        }
#pragma unroll 1
        for (unsigned i = groups * group_rows * width + thread; i < count * width; i += threads)
            store_global(rows + sizeof(V) * i, *cell_of(i));
    }
};
