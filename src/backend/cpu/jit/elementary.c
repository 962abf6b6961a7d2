/* The functions of ir/elementary.h, step for step, as vector code. That file explains them. The
 * case `machine_code` checks that the two give the same bits. */
#include "backend/cpu/jit/arithmetic.h"

#include <math.h>

static vec add(vec_floats f, vec a, vec b) {
    return float_op(f, VEC_ADD, a, b);
}

static vec mul(vec_floats f, vec a, vec b) {
    return float_op(f, VEC_MUL, a, b);
}

static vec less(vec_floats f, vec a, vec b) {
    return float_op(f, VEC_LESS, a, b);
}

static vec mad(vec_floats f, vec a, vec b, vec c) {
    return vec_apply(f.code, VEC_FMA, f.size, a, b, c);
}

static vec one_minus_product(vec_floats f, vec a, vec b) {
    return vec_apply(f.code, VEC_FNMA, f.size, a, b, float_constant(f, 1));
}

/* A number, or a pattern of bits, in the form for this precision. */
static vec number(vec_floats f, float narrow, double wide) {
    return float_constant(f, f.size == 4 ? narrow : wide);
}

static vec pattern(vec_floats f, uint32_t narrow, uint64_t wide) {
    return vec_bits(f.code, f.size, f.size == 4 ? narrow : wide);
}

static vec shifted(vec_floats f, vec_op op, vec a, unsigned narrow, unsigned wide) {
    return vec_shift(f.code, op, f.size, a, f.size == 4 ? narrow : wide);
}

/* The coefficients for each precision, from the highest down. A zero ends them. */
typedef struct {
    float narrow[10];
    double wide[22];
} polynomial;

static vec horner(vec_floats f, const polynomial *p, vec x) {
    vec sum = 0;
    for (size_t i = 0; f.size == 4 ? p->narrow[i] != 0 : p->wide[i] != 0; i++) {
        const vec coefficient = float_constant(f, f.size == 4 ? p->narrow[i] : p->wide[i]);
        sum = sum ? mad(f, sum, x, coefficient) : coefficient;
    }
    return sum;
}

/* A sine and a cosine of one angle share all but the last two lines. */
vec float_sine(vec_floats f, vec x, unsigned quarters) {
    static const polynomial odd = {{-1.9582831e-4f, 8.332725e-3f, -0.16666664f},
                                   {1.5915309183057952e-10, -2.5051092308431318e-8,
                                    2.7557315910939e-6, -1.9841269836385435e-4, 8.3333333333307e-3,
                                    -0.16666666666666666}};
    static const polynomial even = {{2.4457044e-5f, -1.3887536e-3f, 4.166665e-2f, -0.5f, 1.0f},
                                    {-1.1365942454032322e-11, 2.0875851505773207e-9,
                                     -2.755731534181856e-7, 2.4801587293040553e-5,
                                     -1.3888888888879927e-3, 4.166666666666663e-2, -0.5, 1.0}};
    const vec magic = number(f, 12582912.0f, 6755399441055744.0);
    const vec rounded = mad(f, x, number(f, 0.63661975f, 0.6366197723675814), magic);
    const vec n = float_op(f, VEC_SUB, rounded, magic);
    vec r = mad(f, n, number(f, -1.5707964f, -1.5707963267948966), x);
    r = mad(f, n, number(f, 4.371139e-8f, -6.123233995736766e-17), r);
    r = mad(f, n, number(f, 1.7151245e-15f, 1.4973849048591698e-33), r);
    const vec huge = mul(f, x, number(f, 3.2451855e32f, 1.6349923815708425e+296));
    const vec z = mad(f, r, r, mul(f, huge, float_constant(f, 0)));
    const vec cube = mul(f, r, z), s = mad(f, cube, horner(f, &odd, z), r), c = horner(f, &even, z);

    const vec one = pattern(f, 1, 1);
    const vec is_odd = float_op(f, VEC_IEQUAL, vec_and(f.code, rounded, one), one);
    const vec turn = quarters ? float_op(f, VEC_IADD, rounded, one) : rounded;
    const vec sign = vec_and(f.code, shifted(f, VEC_SHIFT_LEFT, turn, 30, 62), sign_bit(f));
    return vec_int(f.code, VEC_XOR, vec_select(f.code, is_odd, quarters ? s : c, quarters ? c : s),
                   sign);
}

vec float_reciprocal(vec_floats f, vec x) {
    vec y = float_op(f, VEC_ISUB, pattern(f, 0x7EF311C7U, 0x7FDE6238E0000000ULL), x);
    for (int step = 0; step < (f.size == 4 ? 1 : 2); step++) {
        const vec e = one_minus_product(f, x, y);
        y = mad(f, y, mad(f, e, e, e), y);
    }
    return mad(f, y, one_minus_product(f, x, y), y);
}

vec float_reciprocal_root(vec_floats f, vec x) {
    static const polynomial series = {{0.375f, 0.5f}, {0.375, 0.5}};
    const vec half = shifted(f, VEC_SHIFT_RIGHT, x, 1, 1);
    vec y = float_op(f, VEC_ISUB, pattern(f, 0x5F375A86U, 0x5FE6EB50C0000000ULL), half);
    for (int step = 0; step < (f.size == 4 ? 2 : 3); step++) {
        const vec e = one_minus_product(f, mul(f, x, y), y), scaled = mul(f, y, e);
        y = mad(f, scaled, horner(f, &series, e), y);
    }
    return y;
}

static vec reflected_if(vec_floats f, vec mask, vec angle, float narrow, double wide) {
    return vec_select(f.code, mask, float_op(f, VEC_SUB, number(f, narrow, wide), angle), angle);
}

vec float_arctangent(vec_floats f, vec y, vec x) {
    static const polynomial series = {
        {-2.3869972e-3f, 1.3507771e-2f, -3.587154e-2f, 6.250169e-2f, -8.65688e-2f, 0.110337645f,
         -0.14278568f, 0.1999974f, -0.3333333f},
        {-1.1832505417555692e-5, 1.368724853148122e-4, -7.518472526973822e-4, 0.002622977891906089,
         -0.006575683344151699,  0.012756172907694298, -0.020238706986393514, 0.027567942297344678,
         -0.033750132001619734,  0.03872640214042632,  -0.04308119655330471,  0.04752086773576656,
         -0.05261265735709454,   0.05882074956371294,  -0.06666636435777692,  0.07692305354678655,
         -0.09090908969557403,   0.11111111107234799,  -0.14285714285648404,  0.19999999999999554,
         -0.3333333333333333}};
    const vec zero = float_constant(f, 0), run = float_magnitude(f, x),
              rise = float_magnitude(f, y);
    vec larger = float_extreme(f, VEC_MAX, run, rise),
        smaller = float_extreme(f, VEC_MIN, run, rise);
    larger = float_extreme(f, VEC_MAX, larger, number(f, 1e-37f, 1e-307));
    smaller = mad(f, add(f, x, y), zero, smaller);
    const vec t = mul(f, smaller, float_reciprocal(f, larger)), z = mul(f, t, t);
    const vec cube = mul(f, t, z);
    vec angle = mad(f, cube, horner(f, &series, z), t);
    angle = reflected_if(f, less(f, run, rise), angle, 1.5707964f, 1.5707963267948966);
    angle = reflected_if(f, less(f, x, zero), angle, 3.1415927f, 3.141592653589793);
    return vec_int(f.code, VEC_XOR, angle, vec_and(f.code, less(f, y, zero), sign_bit(f)));
}

/* 2^(k / 2), where k has the exponent's bias in it twice. */
static vec half_power(vec_floats f, vec k) {
    return shifted(f, VEC_SHIFT_LEFT, shifted(f, VEC_SHIFT_RIGHT, k, 1, 1), 23, 52);
}

vec float_exponential(vec_floats f, vec x) {
    static const polynomial series = {
        {1.3926213e-3f, 8.363203e-3f, 4.1666556e-2f, 0.16666576f, 0.5f, 1.0f, 1.0f},
        {2.5100424157005067e-8, 2.7620138719733994e-7, 2.7557268378684192e-6, 2.480152119021773e-5,
         1.9841269863105968e-4, 1.3888888917281794e-3, 8.333333333330051e-3, 4.166666666662399e-2,
         0.16666666666666669, 0.5000000000000001, 1.0, 1.0}};
    x = float_op(f, VEC_MAX, number(f, -105.0f, -747.0), x);
    x = float_op(f, VEC_MIN, number(f, 90.0f, 711.0), x);
    const vec magic = number(f, 12583166.0f, 6755399441057790.0);
    const vec rounded = mad(f, x, number(f, 1.442695f, 1.4426950408889634), magic);
    const vec n = float_op(f, VEC_SUB, rounded, magic);
    vec r = mad(f, n, number(f, -0.6931472f, -0.6931471805599453), x);
    r = mad(f, n, number(f, 1.9046542e-9f, -2.3190468138462996e-17), r);
    const vec p = horner(f, &series, r), half_scaled = mul(f, p, half_power(f, rounded));
    return mul(f, half_scaled, half_power(f, float_op(f, VEC_IADD, rounded, pattern(f, 1, 1))));
}

/* log(1 + x) */
static vec logarithm_near_one(vec_floats f, vec x) {
    static const polynomial series = {{-7.902744e-2f, 0.12622319f, -0.12998183f, 0.14214496f,
                                       -0.16641282f, 0.20001045f, -0.25000307f, 0.3333333f, -0.5f},
                                      {0.14616449685043406, 0.15331721600556042,
                                       0.18182889125261723, 0.2222221113479508, 0.28571428625975487,
                                       0.39999999999899505, 0.666666666666667}};
    if (f.size == 4) {
        const vec square = mul(f, x, x);
        return mad(f, square, horner(f, &series, x), x);
    }
    const vec s = mul(f, x, float_reciprocal(f, add(f, x, float_constant(f, 2)))), z = mul(f, s, s);
    return mad(f, s, vec_apply(f.code, VEC_FMS, f.size, z, horner(f, &series, z), x), x);
}

vec float_logarithm(vec_floats f, vec x) {
    vec_code *code = f.code;
    const vec zero = float_constant(f, 0), magic = number(f, 8388608.0f, 4503599627370496.0);
    const vec root_half = pattern(f, 0x3F3504F3U, 0x3FE6A09E667F3BCDULL);
    const vec is_tiny = less(f, x, number(f, 1.1754944e-38f, 2.2250738585072014e-308));
    vec k = vec_select(code, is_tiny, mul(f, x, magic), x);
    k = float_op(
        f, VEC_IADD, k,
        pattern(f, 0x3F800000U - 0x3F3504F3U, 0x3FF0000000000000ULL - 0x3FE6A09E667F3BCDULL));
    const vec tiny_bias = number(f, -8388758.0f, -4503599627371571.0);
    const vec bias =
        vec_select(code, is_tiny, tiny_bias, number(f, -8388735.0f, -4503599627371519.0));
    const vec n =
        add(f, vec_int(code, VEC_OR, shifted(f, VEC_SHIFT_RIGHT, k, 23, 52), magic), bias);
    vec fraction = vec_and(code, k, pattern(f, 0x7FFFFFU, 0xFFFFFFFFFFFFFULL));
    fraction = float_op(f, VEC_IADD, fraction, root_half);

    vec value = logarithm_near_one(f, add(f, fraction, float_constant(f, -1)));
    value = mad(f, n, number(f, -1.9046542e-9f, 2.3190468138462996e-17), value);
    value = mad(f, n, number(f, 0.6931472f, 0.6931471805599453), value);
    value = vec_select(code, less(f, x, float_constant(f, INFINITY)), value, x);
    const vec is_zero = float_op(f, VEC_EQUAL, x, zero);
    value = vec_select(code, is_zero, float_constant(f, -INFINITY), value);
    const vec is_negative = less(f, x, zero);
    return vec_select(code, is_negative, float_constant(f, NAN), value);
}
