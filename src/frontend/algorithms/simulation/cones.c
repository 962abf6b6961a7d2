/* The cost of a contact, whose force must stay within its friction cone. Listed contacts of every
 * condim share one piece of code, in which a direction that a contact lacks has no friction. */
#include "frontend/algorithms/simulation/constraints.h"

#include <math.h>

static crocket_scalar has_direction(crocket_scalar condim, int direction) {
    return crocket_less(crocket_like(condim, direction), condim);
}

cone make_cone(const simulator *sim, cone_shape shape, const contact_material *material,
               crocket_scalar normal_weight) {
    crocket_scalar zero = crocket_real(sim->trace, 0), mu = material->friction[0];
    cone c = {normal_weight, .opening = times(mu, 1 / sqrt(sim->model->options.impratio))};
    for (int i = 1; i < MOST_DIRECTIONS; i++)
        c.friction[i - 1] = i < shape.directions
                                ? crocket_select(has_direction(material->condim, i),
                                                 material->friction[i - 1], zero)
                                : zero;
    if (shape.is_elliptic)
        return c;

    /* MuJoCo softens a pyramid's edges so that it slips as the ellipse would. A contact without
     * friction is two equal edges, with half of the weight each. */
    crocket_scalar softer = crocket_mul(crocket_mul(c.opening, c.opening),
                                        crocket_mul_add(mu, mu, crocket_like(mu, 1)));
    /* On ice that is up to 1e10 times as stiff, and would round the bodies' inertia away. */
    softer = crocket_max(softer, times(machine_epsilon(sim->trace), 1e4));
    crocket_scalar share = crocket_select(has_direction(material->condim, 1),
                                          crocket_reciprocal(softer), crocket_like(mu, 1));
    c.weight = crocket_mul(normal_weight, shape.directions > 1 ? times(share, 0.5) : share);
    c.opening = zero;
    return c;
}

/* ---- Pyramids: two edges, normal +- friction direction, for each direction after the normal ----
 */

typedef struct {
    row_law law;
    int direction;
    crocket_scalar lean;
} pyramid_edge;

static int edge_count(cone_shape shape) {
    return shape.directions > 1 ? 2 * (shape.directions - 1) : 1;
}

static pyramid_edge edge_of(const cone *c, int number) {
    int direction = 1 + number / 2;
    crocket_scalar mu = c->friction[direction - 1], zero = crocket_like(mu, 0);
    crocket_scalar weight =
        direction == 1 ? c->weight : crocket_select(crocket_less(zero, mu), c->weight, zero);
    return (pyramid_edge){{ROW_PUSH, weight, zero}, direction, number % 2 ? crocket_neg(mu) : mu};
}

static crocket_scalar along_edge(pyramid_edge edge, const contact_vector *x) {
    return crocket_mul_add(edge.lean, x->at[edge.direction], x->at[0]);
}

static void add_to(crocket_scalar *sum, crocket_scalar a, crocket_scalar b) {
    *sum = crocket_mul_add(a, b, *sum);
}

static void respond_to_pyramid(cone_shape shape, const cone *c, const contact_vector *residual,
                               cone_response *out) {
    for (int number = 0; number < edge_count(shape); number++) {
        pyramid_edge edge = edge_of(c, number);
        row_response own = respond_to_row(edge.law, along_edge(edge, residual));
        int i = edge.direction;
        add_row_cost(edge.law, along_edge(edge, residual), 1, &out->cost);
        out->force.at[0] = crocket_add(out->force.at[0], own.force);
        add_to(&out->force.at[i], edge.lean, own.force);
        out->weights[0].at[0] = crocket_add(out->weights[0].at[0], own.weight);
        add_to(&out->weights[0].at[i], edge.lean, own.weight);
        add_to(&out->weights[i].at[i], crocket_mul(edge.lean, edge.lean), own.weight);
        out->weights[i].at[0] = out->weights[0].at[i];
    }
}

/* ---- Ellipses ----
 * Scale the residual to u = (opening r_0, friction_i r_i), with the normal part N and a tangential
 * part of length T. The cost is weight / opening^2 times half the squared distance from u to the
 * cone N >= opening T. That distance is 0, or |u| if the contact sticks, or else it is
 * |N - opening T| / sqrt(1 + opening^2). */

typedef struct {
    contact_vector scales, u;
    contact_vector heading;           /* the tangential part of u, over T */
    crocket_scalar gap;               /* N - opening T */
    crocket_scalar sticking, sliding; /* the weight of each zone, or 0 outside it */
    crocket_scalar bend;              /* -sliding gap opening / T: the weight across the heading */
} ellipse_point;

static ellipse_point locate_in_ellipse(cone_shape shape, const cone *c,
                                       const contact_vector *residual) {
    crocket_scalar mu = c->opening, zero = crocket_like(mu, 0), squared = crocket_like(mu, 1e-30);
    ellipse_point p = {0};
    for (int i = 0; i < shape.directions; i++) {
        p.scales.at[i] = i ? c->friction[i - 1] : mu;
        p.u.at[i] = crocket_mul(p.scales.at[i], residual->at[i]);
        squared = i ? crocket_mul_add(p.u.at[i], p.u.at[i], squared) : squared;
    }
    crocket_scalar inverse = crocket_reciprocal_sqrt(squared),
                   length = crocket_mul(squared, inverse);
    for (int i = 0; i < shape.directions; i++)
        p.heading.at[i] = i ? crocket_mul(p.u.at[i], inverse) : zero;
    p.gap = crocket_mul_add(crocket_neg(mu), length, p.u.at[0]);

    crocket_scalar weight = crocket_mul(c->weight, crocket_reciprocal(crocket_mul(mu, mu)));
    crocket_scalar sticks = crocket_less_equal(crocket_mul_add(mu, p.u.at[0], length), zero);
    p.sticking = crocket_select(sticks, weight, zero);
    p.sliding = crocket_select(
        crocket_and(crocket_not(sticks), crocket_less(p.gap, zero)),
        crocket_mul(weight, crocket_reciprocal(crocket_mul_add(mu, mu, crocket_like(mu, 1)))),
        zero);
    p.bend = crocket_mul(crocket_mul(crocket_neg(crocket_mul(p.sliding, p.gap)), inverse), mu);
    return p;
}

static void respond_to_ellipse(cone_shape shape, const cone *c, const contact_vector *residual,
                               cone_response *out) {
    ellipse_point p = locate_in_ellipse(shape, c, residual);
    contact_vector climb, turn; /* the gradients of the gap and of T, by the residual */
    crocket_scalar pull = crocket_mul(p.sliding, p.gap);
    out->cost = crocket_mul(pull, p.gap);
    for (int i = 0; i < shape.directions; i++) {
        crocket_scalar held = crocket_mul(p.sticking, p.u.at[i]);
        turn.at[i] = crocket_mul(p.heading.at[i], p.scales.at[i]);
        climb.at[i] = i ? crocket_neg(crocket_mul(c->opening, turn.at[i])) : c->opening;
        add_to(&out->cost, held, p.u.at[i]);
        out->force.at[i] =
            crocket_neg(crocket_mul_add(pull, climb.at[i], crocket_mul(held, p.scales.at[i])));
        out->weights[i].at[i] = crocket_mul(i ? crocket_add(p.sticking, p.bend) : p.sticking,
                                            crocket_mul(p.scales.at[i], p.scales.at[i]));
        for (int j = 0; j <= i; j++) {
            add_to(&out->weights[i].at[j], crocket_mul(p.sliding, climb.at[i]), climb.at[j]);
            add_to(&out->weights[i].at[j], crocket_neg(crocket_mul(p.bend, turn.at[i])),
                   turn.at[j]);
            out->weights[j].at[i] = out->weights[i].at[j];
        }
    }
    out->cost = times(out->cost, 0.5);
}

static void add_ellipse_slope(cone_shape shape, const cone *c, const contact_vector *residual,
                              const contact_vector *rate, line_point *sum) {
    ellipse_point p = locate_in_ellipse(shape, c, residual);
    crocket_scalar normal = crocket_mul(c->opening, rate->at[0]), zero = crocket_like(normal, 0);
    crocket_scalar outward = zero, tangential = zero, toward_u = crocket_mul(normal, p.u.at[0]);
    for (int i = 1; i < shape.directions; i++) {
        crocket_scalar v = crocket_mul(p.scales.at[i], rate->at[i]);
        add_to(&outward, v, p.heading.at[i]);
        add_to(&tangential, v, v);
        add_to(&toward_u, v, p.u.at[i]);
    }
    crocket_scalar climb = crocket_mul_add(crocket_neg(c->opening), outward, normal);
    add_to(&sum->slope, p.sticking, toward_u);
    add_to(&sum->slope, crocket_mul(p.sliding, climb), p.gap);
    add_to(&sum->curvature, p.sticking, crocket_mul_add(normal, normal, tangential));
    add_to(&sum->curvature, crocket_mul(p.sliding, climb), climb);
    add_to(&sum->curvature, p.bend,
           at_least(crocket_mul_add(crocket_neg(outward), outward, tangential), 0));
}

/* ---- Either ---- */

cone_response respond_to_cone(cone_shape shape, const cone *c, const contact_vector *residual) {
    cone_response out;
    crocket_array all = CROCKET_ALL(out);
    for (size_t i = 0; i < all.count; i++)
        all.at[i] = crocket_like(c->weight, 0);
    if (shape.is_elliptic)
        respond_to_ellipse(shape, c, residual, &out);
    else
        respond_to_pyramid(shape, c, residual, &out);
    return out;
}

void add_cone_slope(cone_shape shape, const cone *c, const contact_vector *residual,
                    const contact_vector *rate, crocket_scalar step, line_point *sum) {
    if (shape.is_elliptic) {
        contact_vector moved = *residual;
        for (int i = 0; i < shape.directions; i++)
            add_to(&moved.at[i], step, rate->at[i]);
        add_ellipse_slope(shape, c, &moved, rate, sum);
        return;
    }
    for (int number = 0; number < edge_count(shape); number++) {
        pyramid_edge edge = edge_of(c, number);
        add_row_slope(edge.law, along_edge(edge, residual), along_edge(edge, rate), step, sum);
    }
}
