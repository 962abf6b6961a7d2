// Lanes that share out the rounds of a map, and then agree on the one that won.
[[maybe_unused]] inline constexpr unsigned no_round = ~0U;

template <unsigned lanes, bool is_block, typename T>
struct Team {
    T *cells; // three for each lane
    unsigned thread;

    CROCKET_DEVICE unsigned lane() const { return thread % lanes; }

    CROCKET_DEVICE void meet() const {
        if constexpr (is_block)
            __syncthreads();
        else if constexpr (lanes == 32)
            __syncwarp();
        else
            __syncwarp(group_mask<lanes>(thread));
    }

    // The lane with the least key, and of those the earliest round; `lanes` if none has a round.
    template <typename Key>
    CROCKET_DEVICE unsigned elect(unsigned round, Key key) const {
        put(cells + lane(), 0, round);
        put(cells + lanes + lane(), lanes, key);
        meet();
        unsigned winner = lanes;
        round = no_round;
#pragma unroll 8
        for (unsigned i = 0; i < lanes; i++) {
            const unsigned its_round = get<unsigned>(cells + i, 0);
            const Key its_key = get<Key>(cells + lanes + i, lanes);
            const bool is_better =
                round == no_round || its_key < key || (its_key == key && its_round < round);
            if (its_round != no_round && is_better)
                winner = i, round = its_round, key = its_key;
        }
        meet();
        return winner;
    }

    template <typename V>
    CROCKET_DEVICE void adopt(unsigned winner, V &value) const {
        if (lane() == winner)
            put(cells, 1, value);
        meet();
        value = get<V>(cells, 1);
        meet();
    }
};
