/* Inverse kinematics in one launch: its settings, its list of solutions, and its outputs. */
#include "frontend/algorithms/ik/solve.h"

#include <math.h>

enum { MOST_SEEDS = 4096, MOST_ITERATIONS = 1 << 16, MOST_SOLUTIONS = 16 };

static ik_goal read_tasks(crocket_trace *trace) {
    frame_list frames = frames_up_to(trace, MOST_SOLVED_FRAMES, chosen_frames(trace));
    bool has_mass = crocket_trace_switch(trace, "com");
    chain_scope scope = crocket_trace_switch(trace, "posture") ? FOR_POSTURE
                        : has_mass                             ? FOR_MASS
                                                               : FOR_FRAMES;
    ik_goal goal = read_targets(chain_with(trace, frames, read_bases(trace, frames), scope));
    if (has_mass)
        goal.mass = (mass_task){true, .target = read_mass_target(&goal.chain)};
    return goal;
}

/* Links such that the joints above them include all of the chain's. */
static frame_list moving_links(const ik_chain *chain) {
    const crocket_robot *robot = crocket_trace_robot(chain->trace);
    int count = crocket_robot_describe(robot)->joint_count;
    frame_list links = {0, crocket_trace_allocate(chain->trace, (size_t)count, sizeof(int))};
    for (int j = 0; j < count; j++)
        if (chain->places[j] >= 0)
            links.links[links.count++] = crocket_robot_joint(robot, j)->link;
    return links.count ? links : chain->frames;
}

static const collision_model *read_collisions(ik_goal *goal) {
    static const char *const dependent[] = {
        "no-self-collision", "touch", "attach", "attached", "held", "holder", "margin", NULL};
    crocket_trace *trace = goal->chain.trace;
    bool has_scene = is_given(trace, "scene") || crocket_trace_switch(trace, "collision-free");
    if (!has_scene && is_given(trace, "posed"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "ik_solve: \"posed\" goes with \"scene\" or \"collision-free\"");
    if (!has_scene && !is_given(trace, "srdf")) {
        const char *stray = first_given(trace, dependent);
        if (stray)
            crocket_trace_fail(
                trace, CROCKET_BAD_USAGE,
                "ik_solve: \"%s\" goes with \"scene\", \"srdf\" or \"collision-free\"", stray);
        return NULL;
    }
    collision_model *model = crocket_trace_allocate(trace, 1, sizeof *model);
    *model = read_collision_model(trace, has_scene ? read_scene(trace) : no_scene(trace),
                                  moving_links(&goal->chain));
    read_margins(model);
    goal->is_valid = crocket_and(goal->is_valid, model->is_valid);
    return model;
}

static void refuse_combinations(const ik_problem *problem) {
    crocket_trace *trace = problem->space.trace;
    if (problem->descends && problem->goal.chain.bases)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "ik_solve: the \"seeding\" descent cannot go with \"relative-to\"");
    if (problem->solutions > 1 && problem->space.posture.count)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "ik_solve: several \"solutions\" cannot go with \"posture\", which "
                           "would draw them together");
}

static ik_problem read_problem(crocket_trace *trace) {
    ik_problem problem = {.goal = read_tasks(trace),
                          .refines = crocket_trace_switch(trace, "refine"),
                          .descends = chooses_other(trace, "seeding", "random", "descent")};
    ik_goal *goal = &problem.goal;
    problem.origins = read_origins(trace);
    if (problem.origins.count) {
        centre_chain(&goal->chain, neutral_configuration(trace));
        goal->is_valid = crocket_and(goal->is_valid, are_valid_poses(trace, problem.origins));
    }
    problem.collisions = read_collisions(goal);
    problem.space = read_space(goal);
    read_mass_task(goal, problem.space.start);
    read_weights_and_tolerances(goal);
    problem.solutions = crocket_trace_count(trace, "solutions", 1, MOST_SOLUTIONS, 1);
    problem.distinct = read_real(trace, "distinct", "distinct", 0.1);
    goal->is_valid =
        crocket_and(goal->is_valid, crocket_less_equal(crocket_real(trace, 0), problem.distinct));
    problem.seeds =
        crocket_trace_count(trace, "seeds", 1, MOST_SEEDS, problem.collisions ? 64 : 32);
    problem.iterations = read_count(trace, "iterations", "iterations", MOST_ITERATIONS,
                                    problem.collisions ? 512 : 256);
    problem.random_seed = read_count(trace, "random-seed", "random_seed", UINT32_MAX, 0);
    read_ranges(&problem.space, goal);
    problem.posture = read_posture(goal, &problem.space);
    refuse_combinations(&problem);
    problem.iterations = unless(crocket_not(crocket_and(goal->is_valid, problem.space.has_room)),
                                problem.iterations);
    return problem;
}

/* ---- Several solutions ---- */

/* A loop carries the list as one array: its entries in order of distance, and then the iterations
 * used. An entry is q, a status, and a distance from the favourite that is infinite unless solved.
 */
enum { STATUS, DISTANCE, AFTER_Q };

static ik_answer *answers_in(const ik_problem *problem, crocket_array list) {
    size_t n = problem->goal.chain.count;
    ik_answer *answers =
        crocket_trace_allocate(problem->space.trace, problem->solutions, sizeof *answers);
    for (size_t k = 0; k < problem->solutions; k++) {
        crocket_scalar *entry = list.at + k * (n + AFTER_Q);
        answers[k] = (ik_answer){{entry, n}, entry[n + STATUS], list.at[list.count - 1]};
    }
    return answers;
}

static crocket_array entry_of(const ik_problem *problem, ik_answer answer) {
    crocket_scalar after_q[AFTER_Q] = {[STATUS] = answer.status};
    after_q[DISTANCE] = crocket_select(
        has_status(answer, CROCKET_IK_SOLVED),
        squared_distance(&problem->space, answer.q, problem->space.favourite, CROCKET_REAL, false),
        crocket_real(problem->space.trace, INFINITY));
    return joined(problem->space.trace, answer.q, CROCKET_ALL(after_q));
}

/* One race after another, each sorted into the list. The first that fails fills all that is left.
 */
static ik_answer *search_repeatedly(const ik_problem *problem) {
    crocket_trace *trace = problem->space.trace;
    size_t n = problem->goal.chain.count, width = n + AFTER_Q;
    crocket_array entry =
        entry_of(problem, (ik_answer){problem->space.favourite,
                                      .status = crocket_u32(trace, CROCKET_IK_NOT_REACHED)});
    crocket_array list = crocket_array_new(trace, problem->solutions * width + 1);
    for (size_t i = 0; i + 1 < list.count; i++)
        list.at[i] = entry.at[i % width];
    crocket_scalar *iterations_used = &list.at[list.count - 1];
    *iterations_used = crocket_u32(trace, 0);

    crocket_loop(crocket_u32(trace, problem->solutions), list);
    ik_answer found = search(problem, answers_in(problem, list), problem->solutions - 1);
    crocket_scalar is_solved = has_status(found, CROCKET_IK_SOLVED);
    entry = entry_of(problem, found);
    /* The entry takes the first slot that is no nearer, and carries what it displaces onward. */
    for (crocket_scalar *slot = list.at; slot < iterations_used; slot += width) {
        crocket_scalar enters = crocket_less_equal(entry.at[n + DISTANCE], slot[n + DISTANCE]);
        for (size_t i = 0; i < width; i++) {
            crocket_scalar displaced =
                crocket_select(crocket_and(enters, is_solved), slot[i], entry.at[i]);
            slot[i] = crocket_select(enters, entry.at[i], slot[i]);
            entry.at[i] = displaced;
        }
    }
    *iterations_used = crocket_add(*iterations_used, found.iterations_used);
    crocket_loop_end_if(crocket_not(is_solved), list);
    return answers_in(problem, list);
}

/* ---- Outputs ---- */

static crocket_port declare_output(const ik_problem *problem, const char *name, crocket_type type,
                                   crocket_shape shape) {
    if (is_given(problem->space.trace, "solutions"))
        shape = (crocket_shape){.rank = shape.rank + 1,
                                .extent = {problem->solutions, shape.extent[0]}};
    return crocket_declare(problem->space.trace, name, CROCKET_OUTPUT, type, shape);
}

/* Of the tasks beside the frames. */
static void output_further_errors(const ik_problem *problem, const answer_values *values) {
    crocket_trace *trace = problem->space.trace;
    crocket_shape single = {0};
    if (values->mass_error.count) {
        crocket_port port = declare_output(problem, "com_err", CROCKET_REAL, single);
        for (uint32_t k = 0; k < problem->solutions; k++)
            crocket_store(port, crocket_u32(trace, k), values[k].mass_error.at[0]);
    }
    if (values->posture_error.count)
        crocket_store(declare_output(problem, "posture_err", CROCKET_REAL, single),
                      crocket_u32(trace, 0), values->posture_error.at[0]);
}

static void output_answers(const ik_problem *problem, const ik_answer *answers) {
    const ik_goal *goal = &problem->goal;
    crocket_trace *trace = goal->chain.trace;
    uint32_t n_q = (uint32_t)problem->space.start.count,
             frames = (uint32_t)goal->chain.frames.count;
    crocket_shape single = {0}, of_errors = per_frame(&goal->chain, single);
    crocket_port q =
        declare_output(problem, "q", CROCKET_REAL, (crocket_shape){.rank = 1, .extent = {n_q}});
    crocket_port status = declare_output(problem, "status", CROCKET_U32, single);
    crocket_port position = declare_output(problem, "pos_err", CROCKET_REAL, of_errors);
    crocket_port orientation = declare_output(problem, "ori_err", CROCKET_REAL, of_errors);
    const answer_values *values = values_of_answers(problem, answers);
    for (uint32_t k = 0; k < problem->solutions; k++) {
        for (uint32_t c = 0; c < n_q; c++)
            crocket_store(q, crocket_u32(trace, k * n_q + c), values[k].q.at[c]);
        crocket_store(status, crocket_u32(trace, k),
                      crocket_select(goal->is_valid, answers[k].status,
                                     crocket_u32(trace, CROCKET_IK_INVALID)));
        for (uint32_t f = 0; f < frames; f++) {
            crocket_scalar place = crocket_u32(trace, k * frames + f);
            crocket_store(position, place, values[k].position_errors.at[f]);
            crocket_store(orientation, place, values[k].orientation_errors.at[f]);
        }
    }
    output_further_errors(problem, values);
    if (crocket_trace_switch(trace, "iterations-used"))
        crocket_store(
            crocket_declare(trace, "iterations_used", CROCKET_OUTPUT, CROCKET_U32, single),
            crocket_u32(trace, 0), answers->iterations_used);
}

void trace_ik_solve(crocket_trace *trace, void *context) {
    (void)context;
    ik_problem problem = read_problem(trace);
    if (crocket_trace_failed(trace))
        return;
    if (problem.solutions > 1) {
        output_answers(&problem, search_repeatedly(&problem));
        return;
    }
    ik_answer answer = search(&problem, NULL, 0);
    if (problem.posture.q.count)
        answer = settled(&problem, answer);
    output_answers(&problem, &answer);
}
