/* Inverse dynamics as a linear function of links' inertias (Atkeson, An and Hollerbach 1986). A
 * link of mass m, first moment h and inertia I, both about its frame's origin, needs the force
 *     f = m a + dw x h + w x (w x h),    n = h x a + I dw + w x I w,
 * and each axis S above it bears S . (n, f). All is in the link's frame, and a is classical. */
#include "frontend/algorithms/dynamics/dynamics.h"
#include "frontend/algorithms/dynamics/item_sums.h"

/* The code grows with the pairs of a link and an axis above it. */
enum { MOST_PAIRS = 8192, MOST_ELEMENTS = 1 << 20 };

/* The order of `inertias`. */
typedef struct {
    crocket_scalar mass;
    crocket_vec3 first_moment;
    crocket_scalar rotational[6]; /* xx xy xz yy yz zz */
} coefficients;

typedef struct {
    crocket_transform pose;
    crocket_vec3 w, dw, a;
} link_motion;

static coefficients coefficients_of(link_motion link, crocket_motion s) {
    coefficients c = {.mass = crocket_dot(s.linear, link.a)};
    c.first_moment = crocket_cross_add(s.linear, link.dw, crocket_cross(link.a, s.angular));
    c.first_moment = crocket_cross_add(crocket_cross(s.linear, link.w), link.w, c.first_moment);

    /* S . (I dw + w x I w) is the sum of I's entries times those of S dw' + (S x w) w'. */
    crocket_mat3 outer;
    for (int i = 0; i < 3; i++)
        outer.column[i] = crocket_vec3_scale(s.angular, link.dw.at[i]);
    outer = crocket_outer_add(crocket_cross(s.angular, link.w), link.w, outer);
    for (int i = 0, place = 0; i < 3; i++)
        for (int j = i; j < 3; j++)
            c.rotational[place++] = i == j
                                        ? outer.column[i].at[i]
                                        : crocket_add(outer.column[i].at[j], outer.column[j].at[i]);
    return c;
}

/* Of the chosen links, those that move; and their pairs with the axes above them. */
typedef struct {
    int count, pair_count;
    int *places, *bodies;   /* by moving link: its place among the chosen, and its body */
    int *pair_links, *axes; /* by pair: the number of the moving link, and the axis */
} moving_links;

static moving_links find_moving_links(crocket_trace *trace, frame_list chosen) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    moving_links m = {0};
    m.places = crocket_trace_allocate(trace, (size_t)chosen.count, sizeof(int));
    m.bodies = crocket_trace_allocate(trace, (size_t)chosen.count, sizeof(int));
    m.pair_links = crocket_trace_allocate(trace, MOST_PAIRS, sizeof(int));
    m.axes = crocket_trace_allocate(trace, MOST_PAIRS, sizeof(int));
    for (int place = 0; place < chosen.count; place++) {
        int body = crocket_robot_link(robot, chosen.links[place])->body;
        for (int axis = body; axis >= 0; axis = crocket_robot_joint(robot, axis)->parent) {
            if (m.pair_count == MOST_PAIRS) {
                crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                                   "the regressor has a limit of %d pairs of a link and a joint "
                                   "above it; name fewer links with \"frame\"",
                                   MOST_PAIRS);
                return m;
            }
            m.pair_links[m.pair_count] = m.count;
            m.axes[m.pair_count++] = axis;
        }
        m.places[m.count] = place;
        m.bodies[m.count] = body;
        m.count += body >= 0;
    }
    return m;
}

/* Fields over the moving links, from fields over the joints. */
static link_motion motions_of_links(crocket_trace *trace, frame_list chosen, moving_links m,
                                    crocket_transform poses, placed_motion motions) {
    crocket_domain domain = crocket_domain_new(trace, (size_t)m.count, NULL, m.bodies);
    crocket_transform placement,
        *placements = crocket_trace_allocate(trace, (size_t)m.count, sizeof *placements);
    for (int i = 0; i < m.count; i++)
        placements[i] = crocket_link_placement(trace, chosen.links[m.places[i]]);
    crocket_fields(domain, crocket_array_view(placements, (size_t)m.count * sizeof placement),
                   CROCKET_ALL(placement));
    crocket_scalar bodies = index_field(trace, domain, m.bodies, m.count);
    crocket_take(CROCKET_ALL(poses), bodies);
    crocket_take(CROCKET_ALL(motions), bodies);

    crocket_transform pose = crocket_transform_mul(poses, placement);
    crocket_motion v = crocket_motion_transform_inverse_mul(pose, motions.v),
                   a = crocket_motion_transform_inverse_mul(pose, motions.a);
    return (link_motion){pose, v.angular, a.angular,
                         crocket_cross_add(v.angular, v.linear, a.linear)};
}

/* Fields over the pairs. */
static coefficients coefficients_of_pairs(const moving_robot *robot, crocket_array qdd,
                                          frame_list chosen, moving_links m) {
    crocket_trace *trace = robot->model->trace;
    crocket_transform poses = centred_poses(trace, robot->body, poses_for(robot->model));
    crocket_motion axis = crocket_motion_transform_mul(poses, robot->body.axis);
    crocket_scalar rates = crocket_joint_rates(trace, robot->qd),
                   accelerations = crocket_joint_accelerations(trace, robot->qd, qdd);
    placed_motion motions = with_gravity(trace, sum_motions(trace, axis, rates, accelerations));
    link_motion link = motions_of_links(trace, chosen, m, poses, motions);

    int *bodies = crocket_trace_allocate(trace, (size_t)m.pair_count, sizeof *bodies);
    for (int p = 0; p < m.pair_count; p++)
        bodies[p] = m.bodies[m.pair_links[p]];
    crocket_domain pairs = crocket_domain_new(trace, (size_t)m.pair_count, NULL, bodies);
    crocket_take(CROCKET_ALL(link), index_field(trace, pairs, m.pair_links, m.pair_count));
    crocket_take(CROCKET_ALL(axis), index_field(trace, pairs, m.axes, m.pair_count));
    return coefficients_of(link, crocket_motion_transform_inverse_mul(link.pose, axis));
}

static void output_regressor(const moving_robot *robot, crocket_array qdd, frame_list chosen) {
    crocket_trace *trace = robot->model->trace;
    size_t width = INERTIA_WIDTH * (size_t)chosen.count;
    if (qdd.count * width > MOST_ELEMENTS)
        crocket_trace_fail(
            trace, CROCKET_UNSUPPORTED,
            "the regressor has a limit of %d elements; name fewer links with \"frame\"",
            MOST_ELEMENTS);
    moving_links m = find_moving_links(trace, chosen);
    if (crocket_trace_failed(trace))
        return;
    item_sums *sums = new_item_sums(trace, qdd.count * width);
    coefficients c = m.count ? coefficients_of_pairs(robot, qdd, chosen, m) : (coefficients){0};
    for (int p = 0; p < m.pair_count; p++) {
        const crocket_joint_info *joint =
            crocket_robot_joint(crocket_trace_robot(trace), m.axes[p]);
        size_t first =
            (size_t)joint->v_index * width + INERTIA_WIDTH * (size_t)m.places[m.pair_links[p]];
        for (size_t k = 0; k < INERTIA_WIDTH; k++)
            add_item(sums, first + k, joint->multiplier, CROCKET_ALL(c).at[k], p);
    }
    crocket_shaped_output(trace, "regressor",
                          (crocket_shape){.rank = 2, .extent = {qdd.count, width}},
                          summed_items(sums));
}

/* What the robot would need if the chosen links had no inertia. */
static crocket_array efforts_of_rest(moving_robot robot, crocket_array qdd, frame_list chosen) {
    dynamics_model model = *robot.model;
    model.given_links = chosen;
    model.given_inertias =
        (crocket_inertia *)crocket_zeros(model.trace, INERTIA_WIDTH * (size_t)chosen.count).at;
    crocket_inertia of_world;
    robot.body.inertia = true_inertias(&model, &of_world);
    return inverse_dynamics(&robot, qdd);
}

void trace_rnea_regressor(crocket_trace *trace, void *method) {
    crocket_array qdd;
    moving_robot robot = read_moving_robot(trace, method, "qdd", &qdd, NULL);
    frame_list chosen = chosen_frames(trace);
    refuse_repeated_links(trace, chosen, "frame");
    output_regressor(&robot, qdd, chosen);
    if (!crocket_trace_failed(trace))
        crocket_output(trace, "tau_rest", efforts_of_rest(robot, qdd, chosen));
}
