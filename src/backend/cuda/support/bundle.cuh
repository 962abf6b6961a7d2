// Neighbouring problems as one value of T, so that a thread reads and writes 8 or 16 bytes at once.
template <typename V, int count>
struct alignas(count * sizeof(V)) Bundle {
    V each[count];

    Bundle() = default;
    __device__ explicit Bundle(double constant) {
        for (V &value : each)
            value = V(constant);
    }
};

template <int count>
inline constexpr bool is_narrow<Bundle<float, count>> = true;

#define CROCKET_FOR_EACH(name)                                                                     \
    template <typename V, int count, typename... Rest>                                             \
    __device__ __forceinline__ Bundle<V, count> name(Bundle<V, count> a, Rest... rest) {           \
        for (int i = 0; i < count; i++)                                                            \
            a.each[i] = name(a.each[i], rest.each[i]...);                                          \
        return a;                                                                                  \
    }
CROCKET_FOR_EACH(add)
CROCKET_FOR_EACH(mul)
CROCKET_FOR_EACH(mad)
CROCKET_FOR_EACH(sine)
CROCKET_FOR_EACH(cosine)
CROCKET_FOR_EACH(reciprocal)
#undef CROCKET_FOR_EACH

template <typename V, int count>
__device__ __forceinline__ Bundle<V, count> operator-(Bundle<V, count> a) {
    for (V &value : a.each)
        value = -value;
    return a;
}
