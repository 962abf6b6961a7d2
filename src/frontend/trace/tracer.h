/* The state behind <crocket/trace.h>. This layer checks its callers, so that the IR need not. */
#pragma once

#include "frontend/model/model.h"
#include "ir/outline.h"
#include "util/text.h"

#include <crocket/function.h>

/* Of regions in one graph, and of parts and functions in one another. */
enum { MOST_NESTING = 64, MOST_CALL_DEPTH = 32 };

/* One of the functions that a trace records in turn. */
typedef struct {
    const char *name;
    crocket_trace_function *function;
    void *context;
    bool is_for_lanes; /* which formulations the algorithms that it calls take */
} trace_part;

/* A port of a called algorithm that is no port of the kernel: an argument or a result. */
typedef struct {
    crocket_port_info info;
    /* As many as its width. An output's are none until they are stored; null if it went to rows. */
    ir_value *values;
    uint32_t call; /* counted from 1 */
} bound_port;

typedef struct part_call {
    uint32_t number, region;
    const crocket_argument *arguments;
    const struct part_call *outer;
} part_call;

typedef struct {
    const trace_part *part; /* the last that declared it */
    bool *stored;           /* by element */
    bool is_ragged;         /* stored in a loop or at a traced index, so `stored` says nothing */
} port_record;

/* The state behind a crocket_matrix. */
typedef struct {
    ir_value version; /* the latest */
    uint32_t region;  /* in which it was made */
} matrix_record;

/* Where the robot's parts lie, once some origins are traced values. */
typedef struct {
    crocket_transform *joints, *links; /* the placements, as in model.h */
    bool *is_moved;                    /* by link: whether its placement differs from the model's */
} traced_placements;

struct crocket_trace {
    uint32_t serial; /* in every handle, so that one from another trace is recognised */
    arena *scratch;
    ir_graph *graph;
    const crocket_robot *robot;
    crocket_settings settings;        /* of the part that is being recorded */
    crocket_settings kernel_settings; /* none in a function */
    crocket_status status;
    char message[MAX_MESSAGE];
    const trace_part *part;
    VECTOR(port_record) ports;
    ir_tag tag_outside_scan;
    uint32_t pair_domain, pair_count;       /* 0 until first used */
    int *descendants, *ancestors;           /* by pair */
    const struct link_pairs *checked_links; /* null until first used */
    const traced_placements *placements;    /* null if they are the model's */
    crocket_scalar unknown_inertia;         /* see reliance.c */
    unsigned relied_on;                     /* a set of crocket_aspect */
    const part_call *call;                  /* or null */
    uint32_t call_count;
    VECTOR(bound_port) bound_ports;
    VECTOR(matrix_record) matrices; /* by array */
    VECTOR(const ir_function *) functions;
    const crocket_trace *caller; /* whose function this trace records, or null */
    uint32_t depth;              /* the parts and functions around what is being recorded */
    crocket_trace *outer;        /* the thread's trace before this one */
};

/* Records the parts into one graph, where they share their inputs of one name and all equal work.
 * Raises the error that stuck, if any. */
const ir_outline *trace_record(arena *memory, const crocket_robot *robot, const trace_part *parts,
                               size_t count, crocket_settings settings);

/* The same for the body of a function of `caller`. */
const ir_outline *trace_record_within(arena *memory, const crocket_trace *caller,
                                      const trace_part *part, crocket_settings settings);

/* Runs a step that may raise, unless the trace has failed. An error fails the trace, since it must
 * not unwind through the user's trace function. Gives whether the trace is still healthy. */
bool survives(crocket_trace *trace, void (*step)(void *context), void *context);

/* This thread's trace, or null if there is none or it has failed. */
crocket_trace *healthy_trace(void);

/* What every call gives once the trace has failed. */
#define NO_SCALAR ((crocket_scalar){0})

static inline crocket_scalar wrap(const crocket_trace *trace, ir_value value) {
    return (crocket_scalar){trace->serial, value};
}

static inline const ir_node *node_of(const crocket_trace *trace, crocket_scalar x) {
    return ir_get(trace->graph, x.handle);
}

static inline ir_region *open_region_of(const crocket_trace *trace) {
    return &trace->graph->regions.at[trace->graph->open_region];
}

/* The checks take the result of healthy_trace, fail it if need be, and say whether to go on.
 * `call` names the public function. */
bool expect(crocket_trace *trace, bool holds, const char *call, const char *problem);
bool expect_own(crocket_trace *trace, uint32_t serial, const char *call);

/* `types` is a set from ops.h. A value may be a field over `domain`, or over any with ANY_DOMAIN.
 */
enum { ANY_DOMAIN = 1 << 16 };
bool expect_value(crocket_trace *trace, crocket_scalar x, unsigned types, uint32_t domain,
                  const char *call);
bool expect_values(crocket_trace *trace, crocket_array values, uint32_t domain, const char *call);
bool expect_width(crocket_trace *trace, crocket_array values, size_t width, const char *call);
bool expect_domain(crocket_trace *trace, crocket_domain domain, const char *call);

/* "loop", "map" and so on, as messages call it. */
const char *region_word(const ir_region *region);

/* Fails the trace unless `region` is the open one: all that `owner` has opened in it have ended. */
void expect_ended(crocket_trace *trace, uint32_t region, const char *owner);

/* For a port that `callee` lacks. `kind` is "input", say, and `names` lists those that it has. */
void list_name(text *names, const char *name);
void refuse_port_name(crocket_trace *trace, const char *call, const char *callee, const char *kind,
                      const char *name, const text *names);

/* ---- bodies.c ---- */

crocket_transform constant_transform(crocket_trace *trace, pose x);

/* ---- matrices.c ---- */

/* The version to use here, carried into the open loops; none if the trace fails. After a write,
 * set_version takes the new one. */
ir_value current_version(crocket_trace *trace, crocket_matrix matrix, bool is_for_writing,
                         const char *call);
void set_version(crocket_trace *trace, ir_value version);

/* A new matrix outside the open map, to which that map may write as if it were its own. */
crocket_matrix carried_by_map(crocket_trace *trace, ir_array shape);

/* Ends the open region as ir_close_region does, and takes its arrays' versions out with it. */
void close_region(crocket_trace *trace, ir_value condition);

/* ---- parts.c and functions.c ---- */

/* Traces the part in place, with settings of its own. */
crocket_results call_part(crocket_trace *trace, trace_part part, crocket_settings settings,
                          const crocket_argument *arguments);

/* Traces the part as a function. */
crocket_function record_function(crocket_trace *trace, trace_part part, crocket_settings settings);

/* Raises if the tree of functions below the graph, which `name` names, is too large to compile. */
void limit_callees(const char *name, const ir_graph *graph);

/* Null if the trace fails. */
const ir_function *function_of_handle(crocket_trace *trace, crocket_function handle,
                                      const char *call);

/* ---- reliance.c ---- */

/* Fails the trace with a defect, unless that is null. */
void refuse_defect(crocket_trace *trace, const char *defect);

/* Before and after the functions run. */
void prepare_unknown_inertia(crocket_trace *trace);
void refuse_unknown_inertia(crocket_trace *trace);

/* ---- bound_ports.c: their handles count on from CROCKET_MAX_PORTS ---- */

/* The values that a caller gives an input, or a failed trace if they do not fit it. */
ir_value *checked_argument(crocket_trace *trace, const crocket_port_info *port,
                           crocket_array given);

/* False if the port is not one of those. */
bool bind_port(crocket_trace *trace, crocket_port_info port, crocket_port *handle);
bound_port *bound_port_of(crocket_trace *trace, crocket_port handle); /* or null */
crocket_scalar load_bound(crocket_trace *trace, const bound_port *port, crocket_scalar index);
void store_bound(crocket_trace *trace, const bound_port *port, crocket_scalar index,
                 crocket_scalar value);

/* ---- ports.c and signature.c ---- */

/* For an input of a function that its call leaves open. It may be a bound port. */
crocket_port input_for_callee(crocket_trace *trace, const char *callee, crocket_port_info port);

void check_outputs_are_set(crocket_trace *trace);

/* The graph with its inputs first. An output whose name another port has too takes its part's name
 * as a prefix. */
const ir_outline *arrange_ports(arena *memory, crocket_trace *trace);
