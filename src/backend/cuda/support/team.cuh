// Lanes that run one problem together, and agree on which round of a map has won.
[[maybe_unused]] inline constexpr unsigned no_round = ~0U;

// A round's keys and then its number, as words that sort as they do. The least rank wins.
template <unsigned count>
struct Rank {
    unsigned words[count];
    CROCKET_DEVICE unsigned round() const { return words[count - 1]; }
};

CROCKET_DEVICE void add_key(unsigned *&words, unsigned key) {
    *words++ = key;
}
// Flipped so, the bits of numbers sort as the numbers do. Adding zero clears the sign of a zero.
CROCKET_DEVICE void add_key(unsigned *&words, float key) {
    const unsigned bits = to_bits(add(key, 0.0f));
    add_key(words, bits >> 31 ? ~bits : bits | 1U << 31);
}
CROCKET_DEVICE void add_key(unsigned *&words, double key) {
    unsigned long long bits = to_bits(add(key, 0.0));
    bits = bits >> 63 ? ~bits : bits | 1ULL << 63;
    add_key(words, unsigned(bits >> 32));
    add_key(words, unsigned(bits));
}

template <typename... Keys>
CROCKET_DEVICE auto rank_of(unsigned round, Keys... keys) {
    Rank<(1 + ... + unsigned(sizeof(Keys) / 4))> rank;
    unsigned *words = rank.words;
    (add_key(words, keys), ..., add_key(words, round));
    for (unsigned &word : rank.words)
        word = round == no_round ? ~0U : word;
    return rank;
}

// Winners that wait in memory, `size` cells apart, as cells_of_winner counts them: a rank, and then
// values.
template <typename T, unsigned size>
struct Posts {
    static constexpr unsigned longest_rank = 4;
    T *cells;

    template <unsigned count>
    CROCKET_DEVICE void put_rank(unsigned place, Rank<count> rank) const {
        for (unsigned i = 0; i < count; i++)
            put(cells + place * size + i, 0, rank.words[i]);
    }
    template <unsigned count>
    CROCKET_DEVICE void take_if_less(unsigned place, Rank<count> &rank) const {
        Rank<count> other;
        bool is_less = false;
        for (unsigned i = count; i-- > 0;) {
            other.words[i] = get<unsigned>(cells + place * size + i, 0);
            is_less = other.words[i] == rank.words[i] ? is_less : other.words[i] < rank.words[i];
        }
        rank = is_less ? other : rank;
    }
    template <typename... V>
    CROCKET_DEVICE void put_values(unsigned place, V... values) const {
        [[maybe_unused]] T *cell = cells + place * size + longest_rank;
        ((put(cell, 1, values), cell += sizeof(V) > sizeof(T) ? 2 : 1), ...);
    }
    template <typename... V>
    CROCKET_DEVICE void get_values(unsigned place, V &...values) const {
        [[maybe_unused]] const T *cell = cells + place * size + longest_rank;
        ((values = get<V>(cell, 1), cell += sizeof(V) > sizeof(T) ? 2 : 1), ...);
    }
};

// An aligned part of a warp, or a whole block.
template <unsigned lanes>
struct Team {
    unsigned thread;

    CROCKET_DEVICE unsigned lane() const { return thread % lanes; }

    CROCKET_DEVICE unsigned mask() const {
        if constexpr (lanes >= 32)
            return ~0U;
        else
            return group_mask<lanes>(thread);
    }

    CROCKET_DEVICE void wait() const {
        if constexpr (lanes > 32)
            __syncthreads();
        else
            __syncwarp(mask());
    }

    CROCKET_DEVICE bool any(bool vote) const {
        if constexpr (lanes > 32)
            return __syncthreads_or(vote);
        else
            return __any_sync(mask(), vote);
    }

    CROCKET_DEVICE unsigned least_in_warp(unsigned word) const {
#if __CUDA_ARCH__ >= 800
        return __reduce_min_sync(mask(), word);
#else
        for (unsigned distance = 1; distance < minimum(lanes, 32U); distance *= 2)
            word = minimum(word, __shfl_sync(mask(), word, thread % 32 ^ distance));
        return word;
#endif
    }

    // Word by word, a lane that does not have the least drops out.
    template <unsigned count>
    CROCKET_DEVICE Rank<count> least_in_warp(Rank<count> rank) const {
        bool is_in = true;
        for (unsigned &word : rank.words) {
            const unsigned own = word;
            word = least_in_warp(is_in ? own : ~0U);
            is_in &= own == word;
        }
        return rank;
    }

    // In all three, round k was run by group k % groups, and the values become the winner's.
    // They give its round.
    template <unsigned groups, unsigned group_lanes, unsigned count, typename... V>
    CROCKET_DEVICE unsigned elect(Rank<count> own, V &...values) const {
        const unsigned round = least_in_warp(own).round();
        [[maybe_unused]] const unsigned owner = thread % 32 - lane() + round % groups * group_lanes;
        if (round != no_round)
            ((values = V(__shfl_sync(mask(), +values, owner))), ...);
        return round;
    }

    // Each warp posts its winner, and then each finds the best of those.
    template <unsigned groups, unsigned group_lanes, class Board, unsigned count, typename... V>
    CROCKET_DEVICE unsigned elect_in_block(Board posts, Rank<count> own, V &...values) const {
        Rank<count> best = least_in_warp(own);
        if (lane() % 32 == 0)
            posts.put_rank(lane() / 32, best);
        if (lane() == best.round() % groups * group_lanes)
            posts.put_values(lane() / 32, values...);
        __syncthreads();
        if (lane() % 32 < lanes / 32)
            posts.take_if_less(lane() % 32, best);
        const unsigned round = least_in_warp(best).round();
        if (round != no_round)
            posts.get_values(round % groups * group_lanes / 32, values...);
        return round;
    }

    // Each block posts its winner in scratch. Only the last to do so gets true, and goes on. No
    // block waits for another, so they need not be resident at once.
    template <unsigned groups, class Area, class Board, unsigned count, typename... V>
    CROCKET_DEVICE bool elect_among_blocks(Area scratch, Board posts, Rank<count> best,
                                           V &...values) const {
        if (scratch.blocks > 1 && lane() == 0) {
            posts.put_rank(scratch.block, best);
            posts.put_values(scratch.block, values...);
        }
        if (!is_last_block(scratch))
            return false;
        for (unsigned block = lane() % 32; scratch.blocks > 1 && block < scratch.blocks;
             block += 32)
            posts.take_if_less(block, best);
        const unsigned round = least_in_warp(best).round();
        if (scratch.blocks > 1 && round != no_round)
            posts.get_values(round / groups % scratch.blocks, values...);
        return true;
    }

    // Unless all lanes share `to`, each fills its own.
    template <unsigned count, bool is_shared, class To, class From>
    CROCKET_DEVICE void copy(To to, From from) const {
        wait();
        for (unsigned i = is_shared ? lane() : 0; i < count; i += is_shared ? lanes : 1)
            to.store(i, from.load(i));
        wait();
    }

    template <class Area>
    CROCKET_DEVICE bool is_last_block(Area scratch) const {
        if (scratch.blocks == 1)
            return true;
        __threadfence();
        wait();
        const bool is_last =
            any(lane() == 0 && atomicAdd(scratch.counters, 1U) == scratch.blocks - 1);
        __threadfence();
        return is_last;
    }
};

// Blocks that search share the earliest step or round at which one has won. That only tells the
// losers to stop: it decides nothing, so its timing changes no result.
template <class Area>
CROCKET_DEVICE void announce_finish(Area scratch, unsigned step) {
    if (scratch.blocks > 1)
        atomicMax(scratch.counters + 1, ~step);
}

template <class Area>
CROCKET_DEVICE unsigned earliest_finish(Area scratch) {
    return scratch.blocks > 1 ? ~static_cast<volatile unsigned *>(scratch.counters)[1] : ~0U;
}
