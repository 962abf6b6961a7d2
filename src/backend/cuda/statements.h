/* Sequential steps as C++ statements: the part of a body that every tier shares. */
#pragma once

#include "backend/cuda/expression.h"
#include "sched/step.h"
#include "sched/storage.h"

/* The array from which picks from one list read. It lasts until its block of the code closes. */
typedef struct {
    uint32_t variable, scope;
    int depth;
} list_array;

typedef struct {
    expression_writer base;
    const ir_outline *outline;
    const char *name;      /* of the body; the functions that it calls are named after it */
    const storage *places; /* by array */
    bool has_stages;       /* so its local arrays are members of `saved` */
    const uint32_t *slots; /* of a thread schedule with stages, or null */
    uint32_t *variables, variable_count; /* by node, numbered as they appear */
    list_array *lists;                   /* by list */
    bool *has_table;                     /* by list: whether it is written before the body */
    uint32_t scope;                      /* counts, from 1, the times that all lists were lost */
    bool hoists_lists; /* whether all that a loop reads from outside is there when it opens */
    const char *guard; /* a bool without which no step may touch memory or enter a loop; or null */
    bool keeps_code_short; /* so that the warps of a block find theirs in the instruction cache */
    int depth;
    ir_tag tag;
} statement_writer;

statement_writer statement_writer_new(arena *scratch, text *out, const ir_outline *outline);

/* Before the body `name`: each long list of constants, so that it is written only once. */
void write_long_tables(statement_writer *w, const char *name);

void start_line(const statement_writer *w, const char *chars);
void write_line(const statement_writer *w, const char *format, ...) PRINTF_LIKE(2);
void write_then(const statement_writer *w, ir_value value, const char *chars);

/* The left side of a definition. From here on the value goes by this new variable. */
void write_definition(statement_writer *w, ir_value value, const char *qualifier);
void write_step(statement_writer *w, const thread_step *step);

/* The parts of a loop: what comes before its head; the end of a round, which gives the number of
 * the variable that holds the condition; and the closing brace. */
void write_loop_entry(statement_writer *w, uint32_t region);
uint32_t write_next_carries(statement_writer *w, const ir_region *loop, ir_value condition);
void write_loop_exit(statement_writer *w);

/* "if (CONDITION) {", or the head of a loop over all of a region's rounds, after its entry. */
void write_loop_head(statement_writer *w, uint32_t region);

/* ---- arrays.c ---- */

/* Declares an array and zeroes it, unless that is needless. `shared` is its address in shared
 * memory, if it is there. `sharing` is ", LANE, LANES" for a team's one copy, and otherwise "". */
void write_new_array(statement_writer *w, uint32_t array, const char *shared, const char *sharing);

/* The expression of a read, and the statement of a write, without the semicolon. */
void write_array_access(const statement_writer *w, const ir_node *node);

/* The arguments of a call from its first port on, to the end of the line. */
void write_call_arguments(const statement_writer *w, const ir_node *call);

/* The name under which so many lanes together run a function. */
const char *callee_name(arena *memory, const char *caller, uint32_t function, uint32_t lanes);

/* ---- Heads, and cells of shared memory ---- */

/* The template line, then `start`, then a policy for each port and any scratch, up to the opening
 * brace. */
void write_body_head(text *out, const ir_graph *graph, const char *start);

/* The head of `name<T>(smem, thread, policy, ...)`, where `thread` is the index in the block. */
void write_cooperative_head(text *out, const ir_graph *graph, const char *name);

/* An expression and a statement for `smem[cell]`. A value's second cell lies `next` further on. */
void write_cell_read(const statement_writer *w, crocket_type type, const char *cell, uint32_t next);
void write_cell_store(const statement_writer *w, ir_value value, const char *cell, uint32_t next);
