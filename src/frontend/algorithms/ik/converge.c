/* Damped steps from one seed, without restarts, for solvers that choose their own seeds. */
#include "frontend/algorithms/ik/solve.h"

crocket_scalar converge(const ik_goal *goal, const ik_space *space, crocket_array q,
                        convergence how) {
    crocket_trace *trace = space->trace;
    crocket_scalar no = crocket_constant(trace, CROCKET_BOOL, false);
    crocket_array state = joined(trace, q, CROCKET_ALL(no)), now = {state.at, q.count};
    crocket_scalar *is_reached = &state.at[q.count],
                   step = crocket_loop(crocket_add(how.steps, crocket_u32(trace, 1)), state);

    misfit at = misfit_at(goal, now, CROCKET_REAL, false);
    crocket_scalar is_pulled = crocket_less(step, crocket_u32(trace, how.pulled_steps)),
                   pull = how.pulled_steps ? unless(crocket_not(is_pulled), how.pull)
                                           : crocket_real(trace, 0);
    crocket_scalar stays =
        crocket_or(crocket_and(crocket_and(*is_reached, at.is_reached), crocket_not(is_pulled)),
                   crocket_equal(step, how.steps));
    replace_if(crocket_not(stays), now,
               step_within(space, at, now, crocket_mul(at.cost, crocket_real(trace, USUAL_DAMPING)),
                           pull, CROCKET_REAL));
    *is_reached = at.is_reached;
    crocket_loop_end_if(stays, state);

    assign(q, now);
    return *is_reached;
}
