/* Why a problem is not solved. */
#pragma once

#include "frontend/algorithms/planning/planning.h"

/* Stands for any cause for which check_piece rejects a configuration, until blame finds which. */
#define NOT_FREE CROCKET_CAUSE_HITS_SCENE

typedef struct {
    crocket_scalar cause, where; /* a crocket_plan_cause and a crocket_plan_place */
    crocket_scalar may_rest;     /* as in the piece that was rejected */
} failure_kind;

/* A loop carries one array, so `is` and `q` are views of `all`. */
typedef struct {
    crocket_array all;
    failure_kind *is;
    crocket_array q; /* the configuration that is at fault, or the last that was not */
} failure;

failure failure_in(crocket_array all, size_t n); /* the views of one that starts an array */
failure failure_at(crocket_trace *trace, crocket_plan_cause cause, crocket_plan_place where,
                   crocket_array q);

/* An end that is not free, even though held objects may rest there. */
failure rejected_end(crocket_trace *trace, crocket_plan_place where, crocket_array q);

/* Invalid input, or a start past a limit, or else no failure. */
failure check_start(const planner *p, crocket_scalar is_valid, crocket_array start);

crocket_scalar has_cause(failure f, crocket_plan_cause cause);
crocket_scalar has_failed(failure f);

/* The first failure counts: `f` becomes `other` if the condition holds and it is none yet. */
void fail_if(crocket_scalar condition, failure f, failure other);

/* The output `status`, and the outputs `cause`, `where` and `pair`. */
void output_plan_status(crocket_trace *trace, failure f);
void output_blame(const planner *p, failure f);
