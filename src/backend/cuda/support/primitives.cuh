// Each of these rounds once. The _rn intrinsics keep the CUDA compiler from fusing or reordering
// them; on the host, -ffp-contract=off does.
#ifdef __CUDA_ARCH__
CROCKET_INLINE float add(float a, float b) {
    return __fadd_rn(a, b);
}
CROCKET_INLINE float mul(float a, float b) {
    return __fmul_rn(a, b);
}
CROCKET_INLINE float mad(float a, float b, float c) {
    return __fmaf_rn(a, b, c);
}
CROCKET_INLINE float divide(float a, float b) {
    return __fdiv_rn(a, b);
}
CROCKET_INLINE float root(float a) {
    return __fsqrt_rn(a);
}
CROCKET_INLINE double add(double a, double b) {
    return __dadd_rn(a, b);
}
CROCKET_INLINE double mul(double a, double b) {
    return __dmul_rn(a, b);
}
CROCKET_INLINE double mad(double a, double b, double c) {
    return __fma_rn(a, b, c);
}
CROCKET_INLINE double divide(double a, double b) {
    return __ddiv_rn(a, b);
}
CROCKET_INLINE double root(double a) {
    return __dsqrt_rn(a);
}
#else
CROCKET_INLINE float add(float a, float b) {
    return a + b;
}
CROCKET_INLINE float mul(float a, float b) {
    return a * b;
}
CROCKET_INLINE float mad(float a, float b, float c) {
    return ::fmaf(a, b, c);
}
CROCKET_INLINE float divide(float a, float b) {
    return a / b;
}
CROCKET_INLINE float root(float a) {
    return ::sqrtf(a);
}
CROCKET_INLINE double add(double a, double b) {
    return a + b;
}
CROCKET_INLINE double mul(double a, double b) {
    return a * b;
}
CROCKET_INLINE double mad(double a, double b, double c) {
    return ::fma(a, b, c);
}
CROCKET_INLINE double divide(double a, double b) {
    return a / b;
}
CROCKET_INLINE double root(double a) {
    return ::sqrt(a);
}
#endif
CROCKET_INLINE float minimum(float a, float b) {
    return ::fminf(a, b);
}
CROCKET_INLINE float maximum(float a, float b) {
    return ::fmaxf(a, b);
}
CROCKET_INLINE float magnitude(float a) {
    return ::fabsf(a);
}
CROCKET_INLINE double minimum(double a, double b) {
    return ::fmin(a, b);
}
CROCKET_INLINE double maximum(double a, double b) {
    return ::fmax(a, b);
}
CROCKET_INLINE double magnitude(double a) {
    return ::fabs(a);
}

template <typename To, typename From>
CROCKET_INLINE To same_bits(From from) {
    To to;
    ::memcpy(&to, &from, sizeof to);
    return to;
}
CROCKET_INLINE unsigned to_bits(float a) {
    return same_bits<unsigned>(a);
}
CROCKET_INLINE unsigned long long to_bits(double a) {
    return same_bits<unsigned long long>(a);
}
CROCKET_INLINE float from_bits(unsigned a) {
    return same_bits<float>(a);
}
CROCKET_INLINE double from_bits(unsigned long long a) {
    return same_bits<double>(a);
}
