/* Loops, branches, maps and races. A body is recorded once, and runs a traced number of times. */
#ifndef CROCKET_TRACE_LOOPS_H
#define CROCKET_TRACE_LOOPS_H

#include "trace_scalars.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Loops ---- */

/* Opens a loop, whose body runs `count` times, and gives the number of the round. Both are u32.
 * `state` holds the values from before the loop, and is replaced by those that a round starts with.
 * A field in it is carried item by item. */
crocket_scalar crocket_loop(crocket_scalar count, crocket_array state);

/* Ends the open loop. `state` holds the values that a round ends with, in the number and the types
 * given to crocket_loop, and is replaced by those after the last round. No other value leaves. */
void crocket_loop_end(crocket_trace *trace, crocket_array state);

/* The same, but a round in which the bool `stop` is true is the last. */
void crocket_loop_end_if(crocket_scalar stop, crocket_array state);

/* ---- Branches ---- */

/* Runs the steps up to crocket_else or crocket_if_end only if the bool `condition` holds. A value
 * leaves a branch only through `state`, which may hold fields as a loop's does. Give the same
 * variables to each call of one branch. Afterwards they hold what the branch that ran left in them,
 * or else their values from before. */
void crocket_if(crocket_scalar condition, crocket_array state);

/* Ends the open branch, and opens one that runs only if that did not. It starts with `state` as it
 * was before crocket_if. */
void crocket_else(crocket_trace *trace, crocket_array state);

/* Ends the open branch, and takes `state` out of it. */
void crocket_if_end(crocket_trace *trace, crocket_array state);

/* ---- Maps ---- */

/* Opens a map: a loop of `count` independent rounds, which store nothing. It gives the number of
 * the round. One of the reductions below ends it and chooses a round. The lowest round wins a tie,
 * and a NaN never wins. The reduction replaces `payload`, any plain scalars, by their values in the
 * winning round, or by zeros if none wins. */
crocket_scalar crocket_map(crocket_scalar count);

/* The first round in which the bool `hit` is true wins. Gives whether there is one. */
crocket_scalar crocket_reduce_any(crocket_scalar hit, crocket_array payload);

/* The round with the least number `key` wins. Gives that key, or infinity if none wins. */
crocket_scalar crocket_reduce_min(crocket_scalar key, crocket_array payload);

/* The round with the least number `key` wins. Gives that round, or the map's count if none wins. */
crocket_scalar crocket_reduce_argmin(crocket_scalar key, crocket_array payload);

/* Ends a loop and the map directly around it, whose rounds race through the loop's steps. All stop
 * at the first step at which the bool `has_won` is true in one. Among those that have won, or all
 * if none does, the round with the least number `rank` at its last step is chosen, and the lowest
 * on a tie. `state` is the loop's, all plain scalars, and becomes that round's. Gives the step, or
 * the loop's count if none wins. That count must be the same for all rounds. */
crocket_scalar crocket_race_end(crocket_scalar has_won, crocket_scalar rank, crocket_array state);

/* ---- Hints ---- */

/* Tells the cost model that the open loop, map or each runs so many `rounds` on average, or that
 * the open branch is taken so often. That may be a fraction, from 1e-6 up. Otherwise it takes a
 * count that it cannot know for 16. No result changes. */
void crocket_suggest_rounds(crocket_trace *trace, double rounds);

enum { CROCKET_MAX_BLOCKS = 1024 };

/* Lets up to `most` blocks of a GPU, from 1 to CROCKET_MAX_BLOCKS, share the rounds of the open map
 * or each, which must be an outermost one. That changes no result, but the kernel then needs
 * scratch. It has no effect in a function, or in a part that is called inside a region. */
void crocket_suggest_blocks(crocket_trace *trace, unsigned most);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
