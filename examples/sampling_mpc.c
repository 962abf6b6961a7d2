/* Sampling MPC that brings the Panda's hand to a goal, around a post. One kernel rolls a plan out
 * and sums its collision and goal costs; each cycle runs it on many plans, and follows the best for
 * one step. It uses a GPU if there is one.
 *
 *     cc sampling_mpc.c $(pkg-config --cflags --libs crocket) -lm -o sampling_mpc
 *     ./sampling_mpc panda_spheres.urdf */
#include <crocket/trace.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { JOINTS = 7, KNOTS = 2, STEPS_PER_KNOT = 12, SAMPLES = 48, MOST_CYCLES = 400 };

typedef struct {
    crocket_scalar q[JOINTS], qd[JOINTS];
} traced_state;

/* The joints are driven toward a velocity, on top of the torques that hold the arm up. */
static traced_state trace_step(crocket_trace *trace, traced_state now,
                               const crocket_scalar *velocity) {
    crocket_array rest = crocket_zeros(trace, JOINTS);
    const crocket_argument still[] = {{"q", CROCKET_ALL(now.q)}, {"qd", rest}, {"qdd", rest}, {0}};
    crocket_array tau =
        crocket_result(trace, crocket_call(trace, "rnea", NULL, still), "tau", JOINTS);
    for (int j = 0; j < JOINTS; j++)
        tau.at[j] = crocket_mul_add(crocket_real(trace, 10), crocket_sub(velocity[j], now.qd[j]),
                                    tau.at[j]);

    const crocket_setting once[] = {{"steps", "1"}, {"dt", "0.03"}, {"armature", "0.3"}, {0}};
    const crocket_argument driven[] = {
        {"q", CROCKET_ALL(now.q)}, {"qd", CROCKET_ALL(now.qd)}, {"tau", tau}, {0}};
    crocket_results next = crocket_call(trace, "rollout", once, driven);
    memcpy(now.q, crocket_result(trace, next, "q_traj", JOINTS).at, sizeof now.q);
    memcpy(now.qd, crocket_result(trace, next, "qd_traj", JOINTS).at, sizeof now.qd);
    return now;
}

typedef struct {
    crocket_scalar miss, clearance; /* from the goal, and from the scene */
} traced_distances;

/* The first call makes `scene` and `scenes` inputs of the kernel. */
static traced_distances trace_distances(crocket_trace *trace, traced_state now,
                                        crocket_array goal) {
    const crocket_argument place[] = {{"q", CROCKET_ALL(now.q)}, {0}};
    const crocket_setting scene_only[] = {{"no-self-collision", ""}, {"primitives-only", ""}, {0}};
    crocket_results near = crocket_call(trace, "collision_distance", scene_only, place);
    crocket_results hand = crocket_call(
        trace, "frame_poses", (crocket_setting[]){{"frame", "panda_hand_tcp"}, {0}}, place);
    crocket_vec3 apart;
    for (int i = 0; i < 3; i++)
        apart.at[i] = crocket_sub(crocket_result(trace, hand, "poses", 12).at[i], goal.at[i]);
    return (traced_distances){crocket_sqrt(crocket_dot(apart, apart)),
                              crocket_result(trace, near, "env_distance", 1).at[0]};
}

static crocket_scalar add_penalty(crocket_scalar excess, crocket_scalar cost) {
    return crocket_mul_add(crocket_like(cost, 100), crocket_max(excess, crocket_like(cost, 0)),
                           cost);
}

static void trace_plan_cost(crocket_trace *trace, void *context) {
    (void)context;
    crocket_rely_on(trace, CROCKET_LIMITS);
    struct {
        traced_state state;
        crocket_scalar cost;
    } now = {.cost = crocket_real(trace, 0)};
    memcpy(&now.state, crocket_input(trace, "state", CROCKET_ALL(now.state).count).at,
           sizeof now.state);
    crocket_array goal = crocket_input(trace, "goal", 3);
    crocket_port plan = crocket_declare(trace, "plan", CROCKET_INPUT, CROCKET_REAL,
                                        (crocket_shape){2, {KNOTS, JOINTS}, false});
    crocket_scalar velocity[JOINTS];
    for (uint32_t j = 0; j < JOINTS; j++)
        velocity[j] = crocket_load(plan, crocket_u32(trace, j));
    traced_state next = trace_step(trace, now.state, velocity);
    traced_distances of_next = trace_distances(trace, next, goal);

    crocket_scalar knot = crocket_loop(crocket_u32(trace, KNOTS), CROCKET_ALL(now));
    for (uint32_t j = 0; j < JOINTS; j++)
        velocity[j] = crocket_load(
            plan, crocket_mul_add(knot, crocket_u32(trace, JOINTS), crocket_u32(trace, j)));
    crocket_loop(crocket_u32(trace, STEPS_PER_KNOT), CROCKET_ALL(now));
    now.state = trace_step(trace, now.state, velocity);
    traced_distances distances = trace_distances(trace, now.state, goal);
    now.cost = add_penalty(crocket_sub(crocket_real(trace, 0.03), distances.clearance),
                           crocket_add(now.cost, distances.miss));
    for (int j = 0; j < JOINTS; j++) {
        const crocket_joint_info *joint = crocket_robot_coordinate(crocket_trace_robot(trace), j);
        now.cost = add_penalty(
            crocket_sub(now.state.q[j], crocket_real(trace, joint->upper - 0.05)), now.cost);
        now.cost = add_penalty(
            crocket_sub(crocket_real(trace, joint->lower + 0.05), now.state.q[j]), now.cost);
    }
    crocket_loop_end(trace, CROCKET_ALL(now));
    crocket_loop_end(trace, CROCKET_ALL(now));

    crocket_output(trace, "cost", CROCKET_ALL(now.cost));
    crocket_output(trace, "next", CROCKET_ALL(next));
    crocket_output(trace, "distances", CROCKET_ALL(of_next));
}

/* From -1 to 1. */
static float noise(void) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (float)state * 0x1p-31F - 1;
}

/* The first plan is the last cycle's best, and each later one strays further from it. */
static void sample_plans(float plans[SAMPLES][KNOTS * JOINTS], int best) {
    memmove(plans[0], plans[best], sizeof plans[0]);
    for (int s = 1; s < SAMPLES; s++)
        for (int i = 0; i < KNOTS * JOINTS; i++)
            plans[s][i] =
                fminf(fmaxf(plans[0][i] + powf((float)s / SAMPLES, 2) * noise(), -1.5F), 1.5F);
}

static bool control(const crocket_kernel *kernel, float *scene_table, uint32_t scene_rows) {
    float state[2 * JOINTS] = {-0.9F, 0.1F, 0, -2.1F, 0, 2.2F, 0.8F},
                    goal[3] = {0.35F, 0.42F, 0.2F}, least_clearance = INFINITY;
    float plans[SAMPLES][KNOTS * JOINTS] = {0}, costs[SAMPLES], next[SAMPLES][2 * JOINTS],
                                 distances[SAMPLES][2];
    uint32_t scene = 0;
    crocket_buffer ports[] = {crocket_for_all(state),
                              crocket_for_all(goal),
                              crocket_in_rows(plans, sizeof plans[0] / sizeof(float)),
                              crocket_for_all(&scene),
                              {scene_table, CROCKET_SCENE_WIDTH, 1, &scene_rows},
                              crocket_in_rows(costs, 1),
                              crocket_in_rows(next, sizeof next[0] / sizeof(float)),
                              crocket_in_rows(distances, 2)};
    for (int cycle = 0, best = 0; cycle < MOST_CYCLES; cycle++) {
        sample_plans(plans, best);
        if (crocket_kernel_run(kernel, NULL, SAMPLES, ports) != CROCKET_OK) {
            fprintf(stderr, "%s\n", crocket_last_error());
            return false;
        }
        for (int s = best = 0; s < SAMPLES; s++)
            best = costs[s] < costs[best] ? s : best;
        memcpy(state, next[best], sizeof state);
        least_clearance = fminf(least_clearance, distances[best][1]);
        if (cycle % 10 == 0)
            printf("cycle %3d: %.3f m from the goal, %.3f m from the post\n", cycle,
                   distances[best][0], distances[best][1]);
        if (distances[best][0] < 0.01F) {
            printf("reached the goal in %d cycles, never nearer the post than %.3f m\n", cycle + 1,
                   least_clearance);
            return least_clearance > 0;
        }
    }
    puts("gave up");
    return false;
}

int main(int argc, char **argv) {
    enum { SCENE_ROWS = 3 }; /* a head, a scene and an obstacle */
    const crocket_obstacle post = {CROCKET_CAPSULE, .position = {0.55, 0, 0}, .radius = 0.06,
                                   .half_extents = {0, 0, 0.4}};
    crocket_robot_options options = {.size = sizeof options,
                                     .locks = &(crocket_lock){"panda_finger_joint1", 0.04},
                                     .lock_count = 1};
    float table[SCENE_ROWS][CROCKET_SCENE_WIDTH];
    crocket_robot *robot = NULL;
    crocket_kernel *kernel = NULL;
    crocket_scenes *scenes = NULL;
    bool failed =
        crocket_robot_load(argc > 1 ? argv[1] : "robots/panda_spheres.urdf", &options, &robot) ||
        crocket_kernel_trace(robot, "plan_cost", trace_plan_cost, NULL, NULL, &kernel) ||
        crocket_scenes_create(1, 1, &scenes) || crocket_scenes_set(scenes, 0, &post, 1) ||
        crocket_scenes_write(scenes, CROCKET_F32, table);
    if (failed)
        fprintf(stderr, "%s\n", crocket_last_error());
    failed = failed || !control(kernel, table[0], SCENE_ROWS);
    crocket_scenes_destroy(scenes);
    crocket_kernel_destroy(kernel);
    crocket_robot_destroy(robot);
    return failed;
}
