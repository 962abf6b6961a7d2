/* The least d^2 - r^2 over all spheres and boxes, where d is the distance from a sphere's centre to
 * a box: d = |max(|U'(c - p)| - h, 0)|. */
#include "frontend/algorithms/collision/collision.h"

#include <math.h>

enum {
    BOX_WIDTH = 15,
    MOST_BOXES = 1 << 16,
    SPHERES_PER_LOOP = 32, /* whose centres stay in registers */
    MOST_UNROLLED_BOXES = 128,
    FAN_IN = 16,
};

/* A GPU clamps to [0, 1] for free, but not to [0, infinity]. So lengths are measured in this unit,
 * a power of two, which changes no digit of any distance below it. */
static const double unit = 0x1p20;

typedef struct {
    crocket_body body;
    crocket_port boxes;
    unsigned box_count;
    sphere_list spheres;
} problem;

static problem read_problem(crocket_trace *trace) {
    crocket_array q = crocket_configuration_input(trace, "q");
    problem given = {.box_count = crocket_trace_count(trace, "boxes", 0, MOST_BOXES, 0)};
    crocket_shape shape = {.rank = 2, .extent = {given.box_count, BOX_WIDTH}};
    given.boxes = crocket_declare(trace, "boxes", CROCKET_INPUT, CROCKET_REAL, shape);
    crocket_suggest_sharing(given.boxes);
    read_origins(trace);
    given.body = crocket_bodies(trace, q);
    given.spheres = robot_spheres(trace);
    require_spheres(trace, given.spheres);
    return given;
}

/* As the port holds it. */
typedef struct {
    crocket_vec3 center, axes[3], half_extents;
} box;

static box load_box(crocket_trace *trace, crocket_port boxes, crocket_scalar index) {
    box loaded;
    crocket_array numbers = CROCKET_ALL(loaded);
    for (uint32_t i = 0; i < BOX_WIDTH; i++)
        numbers.at[i] = crocket_load(
            boxes, crocket_mul_add(index, crocket_u32(trace, BOX_WIDTH), crocket_u32(trace, i)));
    return loaded;
}

/* In units squared. What depends on the box alone is recorded only once. A box with a NaN in it is
 * scaled to nothing, and so touches everything. */
static crocket_scalar margin_of(crocket_vec3 center, crocket_scalar radius_squared, box b) {
    crocket_scalar zero = crocket_like(center.at[0], 0), one = crocket_like(zero, 1), offsets[3],
                   sum = zero;
    for (int i = 0; i < 3; i++) {
        offsets[i] = crocket_neg(crocket_dot(b.axes[i], b.center));
        sum = crocket_add(sum, crocket_add(offsets[i], b.half_extents.at[i]));
    }
    crocket_scalar scale =
        crocket_select(crocket_equal(sum, sum), crocket_like(zero, 1 / unit), zero);
    crocket_scalar margin = crocket_neg(radius_squared);
    for (int i = 0; i < 3; i++) {
        crocket_scalar along = crocket_dot_add(b.axes[i], center, offsets[i]);
        crocket_scalar beyond = crocket_mul_add(
            crocket_abs(along), scale, crocket_neg(crocket_mul(b.half_extents.at[i], scale)));
        beyond = crocket_min(crocket_max(beyond, zero), one);
        margin = crocket_mul_add(beyond, beyond, margin);
    }
    return margin;
}

static crocket_scalar radius_squared(crocket_trace *trace, model_sphere sphere) {
    return crocket_real(trace, sphere.radius / unit * (sphere.radius / unit));
}

static void output_margin(crocket_trace *trace, crocket_scalar least) {
    crocket_scalar margin = crocket_mul(least, crocket_real(trace, unit * unit));
    crocket_shaped_output(trace, "margin", (crocket_shape){0}, CROCKET_ALL(margin));
}

/* ---- For a thread: a loop over the boxes for each group of spheres ---- */

static crocket_scalar least_by_loops(crocket_trace *trace, problem given) {
    sphere_list spheres = sorted_by_body(trace, given.spheres);
    const crocket_transform *poses = poses_on_demand(trace, given.body);
    int loops = given.box_count ? (spheres.count + SPHERES_PER_LOOP - 1) / SPHERES_PER_LOOP : 0;
    crocket_scalar least = crocket_real(trace, INFINITY);
    for (int loop = 0; loop < loops; loop++) {
        box b = load_box(trace, given.boxes,
                         crocket_loop(crocket_u32(trace, given.box_count), CROCKET_ALL(least)));
        for (int s = loop * spheres.count / loops; s < (loop + 1) * spheres.count / loops; s++) {
            model_sphere sphere = spheres.at[s];
            crocket_vec3 center = place_point(poses[sphere.body], sphere.center);
            least = crocket_min(least, margin_of(center, radius_squared(trace, sphere), b));
        }
        crocket_loop_end(trace, CROCKET_ALL(least));
    }
    return least;
}

void trace_sphere_collision_looped(crocket_trace *trace, void *context) {
    (void)context;
    output_margin(trace, least_by_loops(trace, read_problem(trace)));
}

/* ---- For lanes: each takes a sphere ---- */

/* Each round leaves a field with a FAN_IN-th of the items. */
static crocket_scalar least_item(crocket_trace *trace, crocket_scalar field, int count) {
    int *indices = crocket_trace_allocate(trace, (size_t)count, sizeof *indices);
    while (count > FAN_IN) {
        int fewer = (count + FAN_IN - 1) / FAN_IN;
        crocket_domain domain = crocket_domain_new(trace, (size_t)fewer, NULL, NULL);
        crocket_scalar least = {0};
        for (int k = 0; k * fewer < count; k++) {
            for (int i = 0; i < fewer; i++)
                indices[i] = k * fewer + i < count ? k * fewer + i : count - 1;
            crocket_scalar item = field;
            crocket_take(CROCKET_ALL(item), index_field(trace, domain, indices, fewer));
            least = k ? crocket_min(least, item) : item;
        }
        field = least;
        count = fewer;
    }
    crocket_scalar least = {0};
    for (int k = 0; k < count; k++) {
        crocket_scalar item = field;
        crocket_take_item(CROCKET_ALL(item), k);
        least = k ? crocket_min(least, item) : item;
    }
    return least;
}

static crocket_scalar least_by_lanes(crocket_trace *trace, problem given) {
    crocket_array radii = crocket_array_new(trace, (size_t)given.spheres.count);
    for (size_t s = 0; s < radii.count; s++)
        radii.at[s] = radius_squared(trace, given.spheres.at[s]);
    crocket_domain lanes;
    crocket_vec3 center = sphere_center_field(trace, world_poses_in_parallel(trace, given.body),
                                              given.spheres, &lanes);

    crocket_scalar least = {0};
    for (unsigned b = 0; b < given.box_count; b++) {
        box own = load_box(trace, given.boxes, crocket_u32(trace, b));
        crocket_scalar margin = margin_of(center, crocket_field(lanes, radii), own);
        least = b ? crocket_min(least, margin) : margin;
    }
    return least_item(trace, least, given.spheres.count);
}

void trace_sphere_collision_parallel(crocket_trace *trace, void *context) {
    (void)context;
    problem given = read_problem(trace);
    bool suits = given.spheres.count && given.box_count && given.box_count <= MOST_UNROLLED_BOXES;
    output_margin(trace, suits ? least_by_lanes(trace, given) : least_by_loops(trace, given));
}
