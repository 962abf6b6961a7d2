// Lanes that share out the rounds of a map, and then agree on the one that won.
[[maybe_unused]] inline constexpr unsigned no_round = ~0U;

template <unsigned lanes, bool is_block, typename T>
struct Team {
    T *cells; // 32, for a block
    unsigned thread;

    CROCKET_DEVICE unsigned lane() const { return thread % lanes; }

    CROCKET_DEVICE unsigned mask() const {
        if constexpr (lanes >= 32)
            return ~0U;
        else
            return group_mask<lanes>(thread);
    }

    CROCKET_DEVICE bool any(bool vote) const {
        if constexpr (is_block)
            return __syncthreads_or(vote);
        else
            return __any_sync(mask(), vote);
    }

    CROCKET_DEVICE unsigned least(unsigned word) const {
#if __CUDA_ARCH__ >= 800
        word = __reduce_min_sync(mask(), word);
#else
        for (unsigned distance = 1; distance < minimum(lanes, 32U); distance *= 2)
            word = minimum(word, __shfl_sync(mask(), word, thread % 32 ^ distance));
#endif
        if constexpr (is_block) {
            if (lane() % 32 == 0)
                put(cells + lane() / 32, 0, word);
            __syncthreads();
            for (unsigned warp = 0; warp < lanes / 32; warp++)
                word = minimum(word, get<unsigned>(cells + warp, 0));
            __syncthreads();
        }
        return word;
    }

    // A lane whose key is not the least gives up its round. Flipped so, the bits of numbers sort as
    // the numbers do; adding zero clears the sign of a zero.
    CROCKET_DEVICE void keep_least(unsigned &round, unsigned key) const {
        round = least(round == no_round ? ~0U : key) == key ? round : no_round;
    }
    CROCKET_DEVICE void keep_least(unsigned &round, float key) const {
        const unsigned bits = to_bits(add(key, 0.0f));
        keep_least(round, bits >> 31 ? ~bits : bits | 1U << 31);
    }
    CROCKET_DEVICE void keep_least(unsigned &round, double key) const {
        unsigned long long bits = to_bits(add(key, 0.0));
        bits = bits >> 63 ? ~bits : bits | 1ULL << 63;
        keep_least(round, unsigned(bits >> 32));
        keep_least(round, unsigned(bits));
    }

    // The earliest round of those with the least keys.
    template <typename... Keys>
    CROCKET_DEVICE unsigned elect(unsigned round, Keys... keys) const {
        (keep_least(round, keys), ...);
        return least(round);
    }

    // Up to 16 values become those of the lane that ran a round.
    template <typename... V>
    CROCKET_DEVICE void adopt(unsigned round, V &...values) const {
        if (round == no_round)
            return;
        if constexpr (is_block) {
            T *to = cells, *from = cells;
            if (lane() == round % lanes)
                ((put(to, 1, values), to += 2), ...);
            __syncthreads();
            ((values = get<V>(from, 1), from += 2), ...);
            __syncthreads();
        } else {
            const unsigned owner = thread % 32 - lane() + round % lanes;
            ((values = V(__shfl_sync(mask(), +values, owner))), ...);
        }
    }
};
