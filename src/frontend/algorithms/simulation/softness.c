/* From solref and solimp to a constraint's spring, as in "Solver parameters" of MuJoCo's manual. */
#include "frontend/algorithms/simulation/constraints.h"

/* MuJoCo's bounds on an impedance, and on what it divides by. */
static const double least_impedance = 1e-4, most_impedance = 1 - 1e-4, tiny = 1e-15;

static crocket_scalar fraction(crocket_scalar x) {
    return at_most(at_least(x, least_impedance), most_impedance);
}

static crocket_scalar inverse_of_positive(crocket_scalar x) {
    return crocket_reciprocal(at_least(x, tiny));
}

/* x^(power - 1), for x from 0 to 1. */
static crocket_scalar raised(crocket_scalar x, crocket_scalar power) {
    double known;
    if (crocket_is_known(power, &known) && (known == 1 || known == 2))
        return known == 1 ? crocket_like(x, 1) : x;
    return crocket_exp(crocket_mul(plus(power, -1), crocket_log(at_least(x, 1e-30))));
}

/* Rises from 0 to 1 as x does, by two powers that meet at `middle`. */
static crocket_scalar sigmoid(crocket_scalar x, crocket_scalar middle, crocket_scalar power) {
    crocket_scalar is_low = crocket_less_equal(x, middle);
    crocket_scalar from_end = crocket_select(is_low, x, plus(crocket_neg(x), 1));
    crocket_scalar scale = crocket_select(is_low, crocket_reciprocal(middle),
                                          crocket_reciprocal(plus(crocket_neg(middle), 1)));
    crocket_scalar rise = crocket_mul(from_end, raised(crocket_mul(from_end, scale), power));
    return crocket_select(is_low, rise, plus(crocket_neg(rise), 1));
}

static crocket_scalar impedance(const crocket_scalar solimp[5], crocket_scalar violation) {
    crocket_scalar first = fraction(solimp[0]), last = fraction(solimp[1]), width = solimp[2];
    crocket_scalar x = at_most(crocket_mul(crocket_abs(violation), inverse_of_positive(width)), 1);
    crocket_scalar share = crocket_select(crocket_less(crocket_like(width, tiny), width),
                                          sigmoid(x, fraction(solimp[3]), at_least(solimp[4], 1)),
                                          crocket_like(width, 0.5));
    return crocket_mul_add(share, crocket_sub(last, first), first);
}

/* A positive solref is a time constant and a damping ratio; a negative one is -(k, b). */
soft_spring spring_of(const simulator *sim, const crocket_scalar solref[2],
                      const crocket_scalar solimp[5], crocket_scalar violation,
                      crocket_scalar inverse_weight) {
    const mechanism_options *options = &sim->model->options;
    crocket_scalar zero = crocket_real(sim->trace, 0), d = impedance(solimp, violation);
    crocket_scalar time =
        options->has_safe_references ? at_least(solref[0], 2 * options->timestep) : solref[0];
    crocket_scalar period = crocket_mul(time, solref[1]);
    crocket_scalar k =
        crocket_select(crocket_less(zero, solref[0]),
                       inverse_of_positive(crocket_mul(period, period)), crocket_neg(solref[0]));
    crocket_scalar b = crocket_select(crocket_less(zero, solref[1]),
                                      times(inverse_of_positive(time), 2), crocket_neg(solref[1]));
    crocket_scalar scale = crocket_reciprocal(fraction(solimp[1]));
    crocket_scalar give = crocket_mul_add(crocket_neg(d), inverse_weight, inverse_weight);
    return (soft_spring){crocket_mul(crocket_mul(k, crocket_mul(scale, scale)), d),
                         crocket_mul(b, scale), crocket_mul(d, inverse_of_positive(give))};
}

soft_spring constant_spring(const simulator *sim, const softness *soft, crocket_scalar violation,
                            crocket_scalar inverse_weight) {
    return spring_of(sim, constant_array(sim->trace, soft->solref, 2).at,
                     constant_array(sim->trace, soft->solimp, 5).at, violation, inverse_weight);
}
