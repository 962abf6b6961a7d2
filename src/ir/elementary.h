/* Elementary functions without branches. The interpreter includes this text and every emitted
 * header embeds it, which is why they agree bit for bit; so it is both C and CUDA C++.
 * The includer supplies CROCKET_INLINE, add, mul, mad, minimum, maximum, magnitude, to_bits and
 * from_bits. The polynomials are Chebyshev fits. */

/* sin(x + quarters * pi/2). Adding 1.5 * 2^23 rounds x * 2/pi to a whole number in the low bits.
 * That fails for a huge x, so from 2^20 on (2^40 in double) a product overflows, and 0 times it
 * makes the result NaN. This takes no branch, and is not on the critical path. */
CROCKET_INLINE float sine_f32(float x, unsigned quarters) {
    const float rounded = mad(x, 0.63661975f, 12582912.0f), n = add(rounded, -12582912.0f);
    const float r = mad(n, 1.7151245e-15f, mad(n, 4.371139e-8f, mad(n, -1.5707964f, x)));
    const float z = mad(r, r, mul(mul(x, 3.2451855e32f), 0.0f)); /* 2^108 */
    float s = mad(mad(-1.9582831e-4f, z, 8.332725e-3f), z, -0.16666664f);
    float c = mad(mad(2.4457044e-5f, z, -1.3887536e-3f), z, 4.166665e-2f);
    s = mad(mul(r, z), s, r);
    c = mad(mad(c, z, -0.5f), z, 1.0f);
    const unsigned k = to_bits(rounded);
    const float value = (k & 1U) != (quarters & 1U) ? c : s;
    return from_bits(to_bits(value) ^ (((k << 30) + (quarters << 30)) & 0x80000000U));
}

CROCKET_INLINE double sine_f64(double x, unsigned quarters) {
    const double rounded = mad(x, 0.6366197723675814, 6755399441055744.0);
    const double n = add(rounded, -6755399441055744.0);
    const double coarse = mad(n, -6.123233995736766e-17, mad(n, -1.5707963267948966, x));
    const double r = mad(n, 1.4973849048591698e-33, coarse);
    const double z = mad(r, r, mul(mul(x, 1.6349923815708425e+296), 0.0)); /* 2^984 */
    double s = mad(mad(1.5915309183057952e-10, z, -2.5051092308431318e-8), z, 2.7557315910939e-6);
    s = mad(mad(mad(s, z, -1.9841269836385435e-4), z, 8.3333333333307e-3), z, -0.16666666666666666);
    s = mad(mul(r, z), s, r);
    double c = mad(-1.1365942454032322e-11, z, 2.0875851505773207e-9);
    c = mad(mad(c, z, -2.755731534181856e-7), z, 2.4801587293040553e-5);
    c = mad(mad(c, z, -1.3888888888879927e-3), z, 4.166666666666663e-2);
    c = mad(mad(c, z, -0.5), z, 1.0);
    const unsigned long long k = to_bits(rounded);
    const double value = (k & 1U) != (quarters & 1U) ? c : s;
    return from_bits(to_bits(value) ^ (((k + quarters) & 2U) << 62));
}

/* Negating the bits roughly negates the logarithm, to within 5%. With e = 1 - x y, each step
 * y (1 + e + e^2) cubes the error, and y (1 + e) squares it. */
CROCKET_INLINE float reciprocal_f32(float x) {
    float y = from_bits(0x7EF311C7U - to_bits(x));
    const float e = mad(-x, y, 1.0f);
    y = mad(y, mad(e, e, e), y);
    return mad(y, mad(-x, y, 1.0f), y);
}

CROCKET_INLINE double reciprocal_f64(double x) {
    double y = from_bits(0x7FDE6238E0000000ULL - to_bits(x));
    for (int step = 0; step < 2; step++) {
        const double e = mad(-x, y, 1.0);
        y = mad(y, mad(e, e, e), y);
    }
    return mad(y, mad(-x, y, 1.0), y);
}

/* With e = 1 - x y^2, each step y (1 + e/2 + 3 e^2/8) cubes the error. */
CROCKET_INLINE float reciprocal_root_f32(float x) {
    float y = from_bits(0x5F375A86U - (to_bits(x) >> 1));
    for (int step = 0; step < 2; step++) {
        const float e = mad(-mul(x, y), y, 1.0f);
        y = mad(mul(y, e), mad(e, 0.375f, 0.5f), y);
    }
    return y;
}

CROCKET_INLINE double reciprocal_root_f64(double x) {
    double y = from_bits(0x5FE6EB50C0000000ULL - (to_bits(x) >> 1));
    for (int step = 0; step < 3; step++) {
        const double e = mad(-mul(x, y), y, 1.0);
        y = mad(mul(y, e), mad(e, 0.375, 0.5), y);
    }
    return y;
}

/* atan of the smaller magnitude over the larger, unfolded into its octant. Adding 0 (x + y) keeps
 * a NaN, which minimum and maximum would drop. */
CROCKET_INLINE float arctangent_f32(float y, float x) {
    const float larger = maximum(maximum(magnitude(x), magnitude(y)), 1e-37f);
    const float smaller = mad(add(x, y), 0.0f, minimum(magnitude(x), magnitude(y)));
    const float t = mul(smaller, reciprocal_f32(larger)), z = mul(t, t);
    float p = mad(mad(mad(-2.3869972e-3f, z, 1.3507771e-2f), z, -3.587154e-2f), z, 6.250169e-2f);
    p = mad(mad(mad(p, z, -8.65688e-2f), z, 0.110337645f), z, -0.14278568f);
    p = mad(mad(p, z, 0.1999974f), z, -0.3333333f);
    float angle = mad(mul(t, z), p, t);
    angle = magnitude(y) > magnitude(x) ? add(1.5707964f, -angle) : angle;
    angle = x < 0.0f ? add(3.1415927f, -angle) : angle;
    return y < 0.0f ? -angle : angle;
}

CROCKET_INLINE double arctangent_f64(double y, double x) {
    const double larger = maximum(maximum(magnitude(x), magnitude(y)), 1e-307);
    const double smaller = mad(add(x, y), 0.0, minimum(magnitude(x), magnitude(y)));
    const double t = mul(smaller, reciprocal_f64(larger)), z = mul(t, t);
    double p = mad(mad(-1.1832505417555692e-5, z, 1.368724853148122e-4), z, -7.518472526973822e-4);
    p = mad(mad(p, z, 0.002622977891906089), z, -0.006575683344151699);
    p = mad(mad(p, z, 0.012756172907694298), z, -0.020238706986393514);
    p = mad(mad(p, z, 0.027567942297344678), z, -0.033750132001619734);
    p = mad(mad(p, z, 0.03872640214042632), z, -0.04308119655330471);
    p = mad(mad(p, z, 0.04752086773576656), z, -0.05261265735709454);
    p = mad(mad(p, z, 0.05882074956371294), z, -0.06666636435777692);
    p = mad(mad(p, z, 0.07692305354678655), z, -0.09090908969557403);
    p = mad(mad(p, z, 0.11111111107234799), z, -0.14285714285648404);
    p = mad(mad(p, z, 0.19999999999999554), z, -0.3333333333333333);
    double angle = mad(mul(t, z), p, t);
    angle = magnitude(y) > magnitude(x) ? add(1.5707963267948966, -angle) : angle;
    angle = x < 0.0 ? add(3.141592653589793, -angle) : angle;
    return y < 0.0 ? -angle : angle;
}

/* e^x = 2^n e^r with n = round(x / ln 2), which lands in the low bits as in the sine, plus twice
 * the exponent's bias. 2^n is applied in two halves, so that the result overflows, or rounds to a
 * subnormal number, only in the last product. The comparisons keep a NaN. */
CROCKET_INLINE float exponential_f32(float x) {
    x = x < -105.0f ? -105.0f : x;
    x = x > 90.0f ? 90.0f : x;
    const float rounded = mad(x, 1.442695f, 12583166.0f), n = add(rounded, -12583166.0f);
    const float r = mad(n, 1.9046542e-9f, mad(n, -0.6931472f, x));
    float p = mad(mad(1.3926213e-3f, r, 8.363203e-3f), r, 4.1666556e-2f);
    p = mad(mad(mad(mad(p, r, 0.16666576f), r, 0.5f), r, 1.0f), r, 1.0f);
    const unsigned k = to_bits(rounded);
    return mul(mul(p, from_bits(k >> 1 << 23)), from_bits((k + 1) >> 1 << 23));
}

CROCKET_INLINE double exponential_f64(double x) {
    x = x < -747.0 ? -747.0 : x;
    x = x > 711.0 ? 711.0 : x;
    const double rounded = mad(x, 1.4426950408889634, 6755399441057790.0);
    const double n = add(rounded, -6755399441057790.0);
    const double r = mad(n, -2.3190468138462996e-17, mad(n, -0.6931471805599453, x));
    double p = mad(mad(2.5100424157005067e-8, r, 2.7620138719733994e-7), r, 2.7557268378684192e-6);
    p = mad(mad(p, r, 2.480152119021773e-5), r, 1.9841269863105968e-4);
    p = mad(mad(p, r, 1.3888888917281794e-3), r, 8.333333333330051e-3);
    p = mad(mad(p, r, 4.166666666662399e-2), r, 0.16666666666666669);
    p = mad(mad(mad(p, r, 0.5000000000000001), r, 1.0), r, 1.0);
    const unsigned long long k = to_bits(rounded);
    return mul(mul(p, from_bits(k >> 1 << 52)), from_bits((k + 1) >> 1 << 52));
}

/* log x = n ln 2 + log(1 + f), where x = 2^n (1 + f) and 1 + f lies between sqrt(1/2) and sqrt 2.
 * A subnormal x is scaled up first. The biased n becomes a float as the low bits of 2^23. */
CROCKET_INLINE float logarithm_f32(float x) {
    const float endless = from_bits(0x7F800000U);
    const bool is_tiny = x < 1.1754944e-38f;
    const unsigned k = to_bits(is_tiny ? mul(x, 8388608.0f) : x) + (0x3F800000U - 0x3F3504F3U);
    const float n = add(from_bits(k >> 23 | 0x4B000000U), is_tiny ? -8388758.0f : -8388735.0f);
    const float f = add(from_bits((k & 0x7FFFFFU) + 0x3F3504F3U), -1.0f);
    float p = mad(mad(mad(-7.902744e-2f, f, 0.12622319f), f, -0.12998183f), f, 0.14214496f);
    p = mad(mad(mad(p, f, -0.16641282f), f, 0.20001045f), f, -0.25000307f);
    p = mad(mul(f, f), mad(mad(p, f, 0.3333333f), f, -0.5f), f);
    float value = mad(n, 0.6931472f, mad(n, -1.9046542e-9f, p));
    value = x < endless ? value : x;
    value = x == 0.0f ? -endless : value;
    return x < 0.0f ? from_bits(0x7FC00000U) : value;
}

/* With s = f / (2 + f), log(1 + f) = 2 atanh s = f - s (f - s^2 p). */
CROCKET_INLINE double logarithm_f64(double x) {
    const double endless = from_bits(0x7FF0000000000000ULL);
    const bool is_tiny = x < 2.2250738585072014e-308;
    const unsigned long long k = to_bits(is_tiny ? mul(x, 4503599627370496.0) : x) +
                                 (0x3FF0000000000000ULL - 0x3FE6A09E667F3BCDULL);
    const double n = add(from_bits(k >> 52 | 0x4330000000000000ULL),
                         is_tiny ? -4503599627371571.0 : -4503599627371519.0);
    const double f = add(from_bits((k & 0xFFFFFFFFFFFFFULL) + 0x3FE6A09E667F3BCDULL), -1.0);
    const double s = mul(f, reciprocal_f64(add(f, 2.0))), z = mul(s, s);
    double p = mad(mad(0.14616449685043406, z, 0.15331721600556042), z, 0.18182889125261723);
    p = mad(mad(p, z, 0.2222221113479508), z, 0.28571428625975487);
    p = mad(mad(p, z, 0.39999999999899505), z, 0.666666666666667);
    p = mad(s, mad(z, p, -f), f);
    double value = mad(n, 0.6931471805599453, mad(n, 2.3190468138462996e-17, p));
    value = x < endless ? value : x;
    value = x == 0.0 ? -endless : value;
    return x < 0.0 ? from_bits(0x7FF8000000000000ULL) : value;
}
