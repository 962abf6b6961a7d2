/* Graphs of the IR as tests see them: as text, verified, and run. */
#pragma once

#include "helpers.h"
#include "ir/outline.h"

/* ---- dump_reader.c ---- */

/* Builds the graph that a dump shows, through the IR's own calls, so it folds and hoists on the
 * way. Beyond the dump's notation:
 *
 * - A line that starts with ";" is a comment.
 * - "joints -1 0 0" gives each joint's parent. A field of that many items is over the joints, and
 * any other over a chain.
 * - A value's name is any word that starts with "%".
 *
 * Spatial ops and tags cannot be read. */
const ir_outline *read_dump(const char *dump);

/* ---- graphs.c ---- */

const char *dump_of_graph(const ir_outline *outline);

/* Fails the test, which names `stage`, unless ir_verify accepts the graph. Gives the graph. */
const ir_outline *verified(const char *stage, const ir_outline *outline);

/* Runs a graph that has the ports of the problems' kernel in the interpreter. */
problems run_graph(const ir_outline *outline, problems set, crocket_type precision);

/* Replaces each of the graph's own calls by ir_inline, as a pass. */
const ir_outline *inline_calls(arena *memory, const ir_outline *outline);
