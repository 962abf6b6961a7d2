// The remaining operations of the IR, under its names.
CROCKET_INLINE float sine(float a) {
    return sine_f32(a, 0);
}
CROCKET_INLINE float cosine(float a) {
    return sine_f32(a, 1);
}
CROCKET_INLINE float reciprocal(float a) {
    return reciprocal_f32(a);
}
CROCKET_INLINE float reciprocal_root(float a) {
    return reciprocal_root_f32(a);
}
CROCKET_INLINE float arctangent(float y, float x) {
    return arctangent_f32(y, x);
}
CROCKET_INLINE float exponential(float a) {
    return exponential_f32(a);
}
CROCKET_INLINE float logarithm(float a) {
    return logarithm_f32(a);
}
CROCKET_INLINE bool is_finite(float a) {
    return magnitude(a) < from_bits(0x7F800000U);
}
CROCKET_INLINE double sine(double a) {
    return sine_f64(a, 0);
}
CROCKET_INLINE double cosine(double a) {
    return sine_f64(a, 1);
}
CROCKET_INLINE double reciprocal(double a) {
    return reciprocal_f64(a);
}
CROCKET_INLINE double reciprocal_root(double a) {
    return reciprocal_root_f64(a);
}
CROCKET_INLINE double arctangent(double y, double x) {
    return arctangent_f64(y, x);
}
CROCKET_INLINE double exponential(double a) {
    return exponential_f64(a);
}
CROCKET_INLINE double logarithm(double a) {
    return logarithm_f64(a);
}
CROCKET_INLINE bool is_finite(double a) {
    return magnitude(a) < from_bits(0x7FF0000000000000ULL);
}

CROCKET_INLINE unsigned add(unsigned a, unsigned b) {
    return a + b;
}
CROCKET_INLINE unsigned mul(unsigned a, unsigned b) {
    return a * b;
}
CROCKET_INLINE unsigned mad(unsigned a, unsigned b, unsigned c) {
    return a * b + c;
}
CROCKET_INLINE unsigned divide(unsigned a, unsigned b) {
    return b ? a / b : 0;
}
CROCKET_INLINE unsigned minimum(unsigned a, unsigned b) {
    return a < b ? a : b;
}
CROCKET_INLINE unsigned maximum(unsigned a, unsigned b) {
    return a < b ? b : a;
}
CROCKET_INLINE unsigned lowest_bit(unsigned a) {
#ifdef __CUDA_ARCH__
    return unsigned(__ffs(int(a))) - 1;
#else
    return unsigned(__builtin_ffs(int(a))) - 1;
#endif
}
CROCKET_INLINE unsigned shift_left(unsigned a, unsigned b) {
    return a << (b & 31);
}
CROCKET_INLINE unsigned shift_right(unsigned a, unsigned b) {
    return a >> (b & 31);
}

template <typename V>
CROCKET_INLINE V bit_and(V a, V b) {
    return V(a & b);
}
template <typename V>
CROCKET_INLINE V bit_or(V a, V b) {
    return V(a | b);
}
template <typename V>
CROCKET_INLINE V bit_xor(V a, V b) {
    return V(a ^ b);
}
template <typename V>
CROCKET_INLINE bool less(V a, V b) {
    return a < b;
}
template <typename V>
CROCKET_INLINE bool less_equal(V a, V b) {
    return a <= b;
}
template <typename V>
CROCKET_INLINE bool equal(V a, V b) {
    return a == b;
}
template <typename V>
CROCKET_INLINE V choose(V yes, V no, bool which) {
    return which ? yes : no;
}
template <typename V>
CROCKET_INLINE V detach(V a) {
    return a;
}

template <typename V>
CROCKET_INLINE unsigned saturate(V a) {
#ifdef __CUDA_ARCH__ // The instruction saturates, and the conditions would become a branch.
    if constexpr (sizeof(V) == sizeof(float))
        return __float2uint_rz(a);
    else
        return __double2uint_rz(maximum(a, V(0))); // It alone would make a NaN 2^31.
#else
    return a >= V(4294967295.0) ? 4294967295U : a > V(0) ? unsigned(a) : 0U;
#endif
}

#ifdef __CUDACC_RTC__ // which has no <cmath>, but folds these
inline constexpr double infinity = 1.0 / 0.0, not_a_number = -(0.0 / 0.0);
#else
inline constexpr double infinity = HUGE_VAL, not_a_number = NAN;
#endif

template <typename T>
inline constexpr bool is_narrow = false;
template <>
inline constexpr bool is_narrow<float> = true;

// A constant that was folded once in each precision.
template <typename T>
CROCKET_INLINE constexpr T either(float narrow, double wide) {
    return is_narrow<T> ? T(narrow) : T(wide);
}

// A body reaches each port through a policy with load or store, and rows for a table.
template <typename V>
struct Packed {
    const V *data;
    unsigned row_count;
    CROCKET_INLINE V load(unsigned i) const { return data[i]; }
    CROCKET_INLINE unsigned rows() const { return row_count; }
    template <unsigned width, unsigned column>
    CROCKET_INLINE V entry(unsigned row) const {
        return row < minimum(row_count, ~0U / width) ? (data + 1ULL * row * width)[column] : V(0);
    }
};

template <typename V>
struct Strided {
    V *data;
    long long stride;
    CROCKET_INLINE void store(unsigned i, V value) const { data[i * stride] = value; }
};

template <typename V, class Port>
CROCKET_INLINE V load_within(Port port, unsigned i, unsigned limit) {
    return i < limit ? port.load(i) : V(0);
}

template <typename V, class Port>
CROCKET_INLINE void store_within(Port port, unsigned i, unsigned limit, V value) {
    if (i < limit)
        port.store(i, value);
}
