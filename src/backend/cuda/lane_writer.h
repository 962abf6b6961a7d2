/* What the files that emit lane schedules share. */
#pragma once

#include "backend/cuda/statements.h"
#include "backend/cuda/tables.h"
#include "sched/lanes/lanes.h"

typedef struct {
    statement_writer statements;
    arena *scratch;
    const lane_schedule *schedule;
    table_set tables;
} lane_writer;

/* ---- lane_items.c: the work on one item, which the code calls `item` ---- */

void open_block(lane_writer *w, const char *head);
void close_block(lane_writer *w);
const ir_domain *domain_of(const lane_writer *w, const lane_step *step);

/* Opens a block that deals `count` items to the lanes, one in each `round`. */
void open_rounds(lane_writer *w, size_t count, uint32_t rounds, uint32_t unrolled);

/* The registers in which a step leaves fields for later ones. */
void declare_keeps(lane_writer *w, const lane_step *step, uint32_t rounds);

/* The reads and the nodes of a step, a scan's carries aside; then all that it leaves. */
void write_item_inputs(lane_writer *w, const lane_step *step);
void write_item_nodes(lane_writer *w, const lane_step *step, uint32_t begin, uint32_t end);
void write_item_results(lane_writer *w, const lane_step *step);

/* An expression for a slot's value at an index. */
void write_slot_read(lane_writer *w, uint32_t slot, const char *index);

/* Scalars that wait in shared memory, as numbers: the cell, doubled and with the sign in the low
 * bit if any is negated. */
typedef struct {
    crocket_type type;
    const uint32_t *codes;
    bool has_signs;
} gathering;

gathering gathering_of(const lane_writer *w, const ir_value *scalars, size_t count);
void write_gathered(lane_writer *w, gathering from, const char *code);

/* ---- lane_scans.c ---- */

void write_sums(lane_writer *w, const lane_step *step);
void write_levels(lane_writer *w, const lane_step *step);

/* A lane's level and relatives in a scan that is not packed, to be read at the body's start. */
void write_early_places(lane_writer *w, const lane_step *step);
