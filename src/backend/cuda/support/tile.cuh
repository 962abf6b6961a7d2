// The rows of 32 neighbouring problems in shared memory. A lane works on its own row there, and
// `threads` threads move them all to or from global memory in whole lines.
template <typename V, unsigned width>
struct TileBase {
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

// A short row that waits in registers instead, and leaves in pieces of so many bytes.
template <typename V, unsigned width, unsigned bytes>
struct HeldRow {
    static constexpr unsigned per_piece = bytes / sizeof(V);
    V values[width];

    struct alignas(bytes) Piece {
        V each[per_piece];
    };

    __device__ TileRow<V> row() { return {values}; }

    __device__ __forceinline__ void flush(const Buffer &buffer, unsigned problem) const {
        char *const start = offset_by(buffer.data, problem, sizeof values);
        if (reinterpret_cast<unsigned long long>(buffer.data) % bytes) {
#pragma unroll
            for (unsigned i = 0; i < width; i++)
                store_global(start + i * sizeof(V), values[i]);
            return;
        }
#pragma unroll
        for (unsigned first = 0; first < width; first += per_piece) {
            Piece piece;
            for (unsigned k = 0; k < per_piece; k++)
                piece.each[k] = values[first + k];
            store_global(start + first * sizeof(V), piece);
        }
    }
};

template <typename V, unsigned width, unsigned threads>
struct Tile : TileBase<V, width> {
    using Base = TileBase<V, width>;
    using Base::Base, Base::cells, Base::count, Base::rows, Base::thread;
    static constexpr unsigned per_quad = 16 / sizeof(V);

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

// Output rows that hold each distinct value once. `places` is that of compact_row.h, continued
// through the first `per_quad` rows.
template <typename V, unsigned width, unsigned threads, unsigned pitch,
          const unsigned short *places>
struct CompactTile : TileBase<V, width> {
    using Base = TileBase<V, width>;
    using Base::Base, Base::cells, Base::count, Base::rows, Base::thread;
    static constexpr unsigned per_quad = 16 / sizeof(V);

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

    struct alignas(per_quad * sizeof *places) QuadPlaces {
        unsigned short each[per_quad];
    };

    // A load queues behind the stores, so those of the next round are asked for a round early.
    static constexpr unsigned per_thread = (width + threads - 1) / threads;
    static constexpr unsigned per_round = per_thread < 4 ? per_thread : 4;

    struct Round {
        QuadPlaces quads[per_round];
    };

    __device__ Round look_up(unsigned first) const {
        Round round;
        for (unsigned i = 0; i < per_round; i++)
            round.quads[i] = reinterpret_cast<const QuadPlaces *>(
                places)[minimum(first + i * threads + thread, width - 1)];
        return round;
    }

    __device__ void flush_quad(unsigned quad, QuadPlaces from, unsigned groups) const {
#pragma unroll
        for (unsigned group = 0; group < 32 / per_quad; group++) {
            Quad values;
            for (unsigned k = 0; k < per_quad; k++)
                values.each[k] = (cells + from.each[k] / 2)[group * per_quad * pitch];
            if (group < groups)
                store_global(rows + 16 * quad + 16 * group * width, values);
        }
    }

    // Each group of `per_quad` rows is `width` whole quads, so one look-up serves all the groups.
    __device__ void flush() const {
        const unsigned groups = this->is_aligned() ? count / per_quad : 0;
        Round next = look_up(0);
#pragma unroll 1
        for (unsigned first = 0; first < width; first += per_round * threads) {
            const Round now = next;
            next = look_up(first + per_round * threads);
#pragma unroll
            for (unsigned i = 0; i < per_round; i++)
                if (const unsigned quad = first + i * threads + thread; quad < width)
                    flush_quad(quad, now.quads[i], groups);
        }
#pragma unroll 1
        for (unsigned i = groups * per_quad * width + thread; i < count * width; i += threads)
            store_global(rows + sizeof(V) * i, cells[i / width * pitch + places[i % width] / 2]);
    }
};
