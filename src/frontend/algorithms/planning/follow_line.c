/* Frames go straight to their targets, as far as the joints can follow and the robot is free. */
#include "frontend/algorithms/planning/lines.h"

enum { USUAL_ROWS = 64 };

/* Each frame turns evenly about one axis, the short way. */
static crocket_motion *moves_to_targets(const ik_goal *goal, crocket_array start,
                                        crocket_scalar stays) {
    const ik_chain *chain = &goal->chain;
    const frame_error *errors =
        frame_errors(chain, goal->targets, on_chain(chain, start), CROCKET_REAL);
    crocket_motion *moves =
        crocket_trace_allocate(chain->trace, (size_t)chain->frames.count, sizeof *moves);
    for (int f = 0; f < chain->frames.count; f++) {
        moves[f] = (crocket_motion){crocket_vec3_neg(crocket_quaternion_log(errors[f].rotation)),
                                    crocket_vec3_neg(errors[f].position)};
        if (crocket_trace_switch(chain->trace, "position-only"))
            moves[f].angular = crocket_vec3_constant(chain->trace, 0, 0, 0);
        replace_if(stays, CROCKET_ALL(moves[f]), crocket_zeros(chain->trace, 6));
    }
    return moves;
}

/* The rows after the waypoints that are proved repeat the end. */
static void output_path(const line_follower *follower, crocket_matrix rows, drawn_line drawn) {
    crocket_trace *trace = follower->p->trace;
    uint32_t n = (uint32_t)follower->p->n;
    crocket_port port = crocket_declare(trace, "path", CROCKET_OUTPUT, CROCKET_REAL,
                                        (crocket_shape){.rank = 2, .extent = {follower->rows, n}});
    crocket_scalar row = crocket_each(crocket_u32(trace, follower->rows));
    crocket_array q = read_row(trace, rows, row, n);
    replace_if(crocket_less_equal(drawn.count, row), q, drawn.end);
    for (uint32_t c = 0; c < n; c++)
        crocket_store(port, crocket_mul_add(row, crocket_u32(trace, n), crocket_u32(trace, c)),
                      q.at[c]);
    crocket_each_end(trace);
}

void trace_follow_line(crocket_trace *trace, void *context) {
    (void)context;
    limit_derivatives(trace, 0,
                      "follow_line has no derivative, since its waypoints change in steps");
    crocket_array start = crocket_configuration_input(trace, "q_from");
    ik_goal goal = read_goal(trace);
    planner p = read_planner(trace, goal.chain.frames, false);
    read_rest_tolerance(&p);
    read_weights_and_tolerances(&goal);
    line_follower follower = read_line_follower(&p, goal, USUAL_ROWS);
    follower.is_whole_motion = true;
    if (crocket_trace_failed(trace))
        return;

    failure f = check_start(&p, crocket_and(goal.is_valid, follower.is_valid), start);
    end_state state = examine_end(&p, start);
    fail_if(crocket_not(state.is_free), f, rejected_end(trace, CROCKET_PLACE_START, start));

    crocket_scalar never_starts = has_failed(f);
    crocket_matrix rows = new_line_rows(&follower, 1);
    drawn_line drawn =
        draw_line(&follower, (line_request){start, moves_to_targets(&goal, start, never_starts),
                                            state.is_resting, rows, crocket_u32(trace, 0)});
    drawn.stop.is->where = crocket_u32(trace, CROCKET_PLACE_PATH);
    fail_if(has_failed(drawn.stop), f, drawn.stop);

    output_path(&follower, rows, drawn);
    crocket_scalar fraction = unless(never_starts, drawn.fraction);
    crocket_shaped_output(trace, "fraction", (crocket_shape){0}, CROCKET_ALL(fraction));
    output_plan_status(trace, f);
    output_blame(&p, f);
}
