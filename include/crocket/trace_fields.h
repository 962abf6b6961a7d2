/* Fields and scans. A field is a scalar with one value for each item of a domain, such as the
 * joints. Arithmetic works on fields item by item, and a plain scalar counts as the same at every
 * item. The warp and block tiers give the items to lanes. */
#ifndef CROCKET_TRACE_FIELDS_H
#define CROCKET_TRACE_FIELDS_H

#include "trace_scalars.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A handle to a set of items that form a forest. Its members are private. */
typedef struct crocket_domain {
    uint32_t trace, id;
} crocket_domain;

/* The moving joints, as a tree, in the order of crocket_robot_joint. */
crocket_domain crocket_joints(crocket_trace *trace);

/* Each joint with itself and then with each ancestor in turn. One joint's pairs form a chain. */
crocket_domain crocket_ancestor_pairs(crocket_trace *trace);

/* A domain of `count` items of your own. `parents` gives each item's parent, which comes before it,
 * or -1. `joints` gives the joint that each belongs to, or -1. Each has `count` entries, or is null
 * for all -1. */
crocket_domain crocket_domain_new(crocket_trace *trace, size_t count, const int *parents,
                                  const int *joints);

/* ---- From plain scalars to fields, and back ---- */

/* A field over `domain` from `values`: one plain scalar for each item, all of one type. If they are
 * all the same, the result is that plain scalar. */
crocket_scalar crocket_field(crocket_domain domain, crocket_array values);

/* Sets each of `fields` to a field over `domain`. `records` holds fields.count plain scalars for
 * the first item, then those for the second, and so on. */
void crocket_fields(crocket_domain domain, crocket_array records, crocket_array fields);

/* Replaces each plain scalar in `values` by a field over `domain` with that value at every item.
 * Use it on the state of a loop or a branch that is to carry fields. */
void crocket_broadcast(crocket_domain domain, crocket_array values);

/* Replaces each field in `values` by its value at `item`, counted from 0. */
void crocket_take_item(crocket_array values, int item);

/* Replaces each field in `values` by its value at the traced u32 `index`; past the end, the last.
 * If the index is a field, so are the results, over its domain. */
void crocket_take(crocket_array values, crocket_scalar index);

/* Replaces each field over the joints in `values` by one over the ancestor pairs, which has the
 * value at each pair's descendant. */
void crocket_take_descendant(crocket_array values);

/* Likewise, with the value at each pair's ancestor. */
void crocket_take_ancestor(crocket_array values);

/* ---- Scans ----
 * The steps up to crocket_scan_end run once for each item, and all their values are fields
 * afterwards. A scan holds only arithmetic and loads. */

/* Opens a scan from the roots of `domain` to its leaves. `incoming` holds what the roots start
 * from, and is replaced by what each item's parent passed on. */
void crocket_scan_down(crocket_domain domain, crocket_array incoming);

/* Opens a scan from the leaves of `domain` to its roots. `incoming` need not be set, and is
 * replaced by reals: the sums of what each item's children passed on, added first to last. */
void crocket_scan_up(crocket_domain domain, crocket_array incoming);

/* Ends the open scan. `passed_on` has a value for each of `incoming`, of the same type. */
void crocket_scan_end(crocket_trace *trace, crocket_array passed_on);

/* Replaces each field in `values` by its sum over an item of `domain` and that item's ancestors.
 * Lanes run this and crocket_sum_up far faster than other scans. */
void crocket_sum_down(crocket_domain domain, crocket_array values);

/* Replaces each field in `values` by its sum over an item of `domain` and that item's subtree. */
void crocket_sum_up(crocket_domain domain, crocket_array values);

/* When a thread that walks the robot's tree should compute a value. */
typedef enum crocket_pass {
    CROCKET_ON_DEMAND, /* when first needed */
    CROCKET_FORWARD,   /* on the way down to the joint */
    CROCKET_BACKWARD,  /* on the way back from it */
} crocket_pass;

/* Tells the scheduler that the following steps belong to `joint`, or to none for -1, and to `pass`.
 * It changes no result. Scans over the joints tag their steps themselves. */
void crocket_tag(crocket_trace *trace, int joint, crocket_pass pass);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
