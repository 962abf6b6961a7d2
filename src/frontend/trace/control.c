/* Loops, branches, maps with their reductions, and scans. */
#include "frontend/trace/tracer.h"
#include "ir/independence.h"

#include <math.h>

static bool can_open(crocket_trace *trace, const char *call) {
    return trace &&
           expect(trace, !ir_is_scan(open_region_of(trace)), call, "nothing nests in a scan") &&
           expect(trace, open_region_of(trace)->depth < MOST_NESTING, call,
                  "the nesting is too deep");
}

static void add_carries(crocket_trace *trace, crocket_array values) {
    uint32_t scanned = open_region_of(trace)->domain;
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = wrap(
            trace, ir_add_field_carry(trace->graph, values.at[i].handle,
                                      scanned ? scanned : node_of(trace, values.at[i])->domain));
}

static bool set_next_values(crocket_trace *trace, crocket_array next, const char *call) {
    const ir_region *region = open_region_of(trace);
    uint32_t count = 0; /* arrays join the carries later, as the body touches them */
    while (count < region->carries.count && !ir_get(trace->graph, region->carries.at[count])->array)
        count++;
    if (!expect_width(trace, next, count, call))
        return false;
    for (size_t i = 0; i < next.count; i++) {
        const ir_node *carry = ir_get(trace->graph, region->carries.at[i]);
        if (!expect_value(trace, next.at[i], 1U << carry->type,
                          carry->domain ? carry->domain : ANY_DOMAIN, call) ||
            !expect(trace, carry->domain || !node_of(trace, next.at[i])->domain, call,
                    "a plain scalar of the state has become a field; use crocket_broadcast on it "
                    "beforehand"))
            return false;
        ir_set_next(trace->graph, region->carries.at[i], next.at[i].handle);
    }
    return true;
}

/* ---- Loops ---- */

static crocket_scalar open_loop(ir_region_kind kind, crocket_scalar count, crocket_array state,
                                const char *call) {
    crocket_trace *trace = healthy_trace();
    if (!can_open(trace, call) || !expect_value(trace, count, IR_INTEGERS, 0, call) ||
        !expect_values(trace, state, ANY_DOMAIN, call))
        return NO_SCALAR;
    ir_value index = ir_open_loop(trace->graph, kind, count.handle);
    add_carries(trace, state);
    return wrap(trace, index);
}

crocket_scalar crocket_loop(crocket_scalar count, crocket_array state) {
    return open_loop(IR_LOOP, count, state, __func__);
}

static bool expect_open(crocket_trace *trace, ir_region_kind kind, const char *call) {
    static const char *const problems[] = {
        [IR_LOOP] = "no loop is open", [IR_EACH] = "no each is open", [IR_IF] = "no if is open"};
    if (trace && open_region_of(trace)->kind != kind && trace->graph->open_region)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "%s: %s here; end the %s first", call,
                           problems[kind], region_word(open_region_of(trace)));
    return trace && expect(trace, open_region_of(trace)->kind == kind, call, problems[kind]);
}

static ir_value never(crocket_trace *trace) {
    return ir_constant(trace->graph, CROCKET_BOOL, false);
}

static void close_loop(crocket_trace *trace, ir_value stop, crocket_array state, const char *call) {
    if (!set_next_values(trace, state, call))
        return;
    const ir_value *carries = open_region_of(trace)->carries.at;
    close_region(trace, stop);
    for (size_t i = 0; i < state.count; i++)
        state.at[i] = wrap(trace, ir_result(trace->graph, carries[i]));
}

void crocket_loop_end_if(crocket_scalar stop, crocket_array state) {
    crocket_trace *trace = healthy_trace();
    if (expect_value(trace, stop, 1 << CROCKET_BOOL, 0, __func__) &&
        expect_open(trace, IR_LOOP, __func__))
        close_loop(trace, stop.handle, state, __func__);
}

void crocket_loop_end(crocket_trace *trace, crocket_array state) {
    if (expect_open(trace, IR_LOOP, __func__))
        close_loop(trace, never(trace), state, __func__);
}

/* ---- Branches ---- */

void crocket_if(crocket_scalar condition, crocket_array state) {
    if (expect_value(healthy_trace(), condition, 1 << CROCKET_BOOL, 0, __func__))
        open_loop(IR_IF, crocket_cast(condition, CROCKET_U32), state, __func__);
}

void crocket_if_end(crocket_trace *trace, crocket_array state) {
    if (expect_open(trace, IR_IF, __func__))
        close_loop(trace, never(trace), state, __func__);
}

/* A second `if`, on the opposite condition. When it runs, the first has left `state` as it was. */
void crocket_else(crocket_trace *trace, crocket_array state) {
    if (!expect_open(trace, IR_IF, __func__) ||
        !expect(trace, !open_region_of(trace)->is_else, __func__, "an if has one else at most"))
        return;
    crocket_scalar rounds = wrap(trace, open_region_of(trace)->count);
    close_loop(trace, never(trace), state, __func__);
    open_loop(IR_IF, crocket_xor(rounds, crocket_u32(trace, 1)), state, __func__);
    open_region_of(trace)->is_else = true;
}

/* ---- Each ---- */

crocket_scalar crocket_each(crocket_scalar count) {
    return open_loop(IR_EACH, count, (crocket_array){0}, __func__);
}

void crocket_each_end(crocket_trace *trace) {
    if (!expect_open(trace, IR_EACH, __func__))
        return;
    const char *conflict =
        ir_round_conflict(trace->scratch, trace->graph, trace->graph->open_region);
    if (expect(trace, !conflict, __func__, conflict))
        close_region(trace, never(trace));
}

/* An algorithm that suggests blocks can still be called from anywhere. Only the kernel's outermost
 * regions have blocks to share, so the hint is then of no effect. */
void crocket_suggest_blocks(crocket_trace *trace, unsigned most) {
    ir_region *region = open_region_of(trace);
    uint32_t top = trace->call ? trace->call->region : 0;
    if (expect(trace, region->parent == top && (ir_is_map(region) || region->kind == IR_EACH),
               __func__, "the open region is not an outermost map or each") &&
        expect(trace, most >= 1 && most <= CROCKET_MAX_BLOCKS, __func__,
               "too many blocks, or none"))
        region->most_blocks = top || trace->caller ? 0 : most;
}

void crocket_suggest_rounds(crocket_trace *trace, double rounds) {
    ir_region *region = open_region_of(trace);
    uint32_t top = trace->call ? trace->call->region : 0;
    if (expect(trace, trace->graph->open_region != top && region->count, __func__,
               "no loop, branch, map or each is open") &&
        expect(trace, rounds >= 1e-6 && rounds <= UINT32_MAX, __func__,
               "the rounds are not from 1e-6 to 2^32 - 1"))
        region->usual_rounds = (float)rounds;
}

/* ---- Maps: loops whose only carries are the winner's values ---- */

crocket_scalar crocket_map(crocket_scalar count) {
    return open_loop(IR_FIRST, count, (crocket_array){0}, __func__);
}

static bool can_reduce(crocket_trace *trace, crocket_scalar key, unsigned types,
                       crocket_array payload, const char *call) {
    return expect_value(trace, key, types, 0, call) && expect_values(trace, payload, 0, call) &&
           expect(trace, open_region_of(trace)->kind == IR_FIRST, call, "no map is open");
}

static ir_value add_candidate(ir_graph *graph, ir_value otherwise, ir_value candidate) {
    ir_value carry = ir_add_carry(graph, otherwise);
    ir_set_next(graph, carry, candidate);
    return carry;
}

static crocket_scalar close_map(crocket_trace *trace, ir_value wins, ir_value answer,
                                crocket_array payload) {
    ir_graph *graph = trace->graph;
    for (size_t i = 0; i < payload.count; i++)
        payload.at[i].handle =
            add_candidate(graph, crocket_like(payload.at[i], 0).handle, payload.at[i].handle);
    close_region(trace, wins);
    for (size_t i = 0; i < payload.count; i++)
        payload.at[i].handle = ir_result(graph, payload.at[i].handle);
    return wrap(trace, ir_result(graph, answer));
}

crocket_scalar crocket_reduce_any(crocket_scalar hit, crocket_array payload) {
    crocket_trace *trace = healthy_trace();
    if (!can_reduce(trace, hit, 1 << CROCKET_BOOL, payload, __func__))
        return NO_SCALAR;
    ir_value no = ir_constant(trace->graph, CROCKET_BOOL, false);
    ir_value yes = ir_constant(trace->graph, CROCKET_BOOL, true);
    return close_map(trace, hit.handle, add_candidate(trace->graph, no, yes), payload);
}

static crocket_scalar reduce_least(crocket_scalar key, crocket_array payload, bool wants_index,
                                   const char *call) {
    crocket_trace *trace = healthy_trace();
    if (!can_reduce(trace, key, IR_NUMBERS, payload, call))
        return NO_SCALAR;
    ir_graph *graph = trace->graph;
    ir_region *map = open_region_of(trace);
    map->kind = IR_LEAST;
    ir_value least = add_candidate(graph, crocket_like(key, INFINITY).handle, key.handle);
    ir_value answer = wants_index ? add_candidate(graph, map->count, map->index) : least;
    return close_map(trace, ir_apply(graph, IR_LESS, key.handle, least, IR_NONE), answer, payload);
}

crocket_scalar crocket_reduce_min(crocket_scalar key, crocket_array payload) {
    return reduce_least(key, payload, false, __func__);
}

crocket_scalar crocket_reduce_argmin(crocket_scalar key, crocket_array payload) {
    return reduce_least(key, payload, true, __func__);
}

/* ---- Races ---- */

static bool can_race(crocket_trace *trace, crocket_scalar has_won, crocket_scalar rank,
                     const char *call) {
    if (!expect_value(trace, has_won, 1 << CROCKET_BOOL, 0, call) ||
        !expect_value(trace, rank, IR_NUMBERS, 0, call))
        return false;
    const ir_region *regions = trace->graph->regions.at, *loop = open_region_of(trace);
    bool carries_fields = false;
    for (uint32_t c = 0; c < loop->carries.count; c++)
        carries_fields |= ir_get(trace->graph, loop->carries.at[c])->domain;
    return expect(trace, loop->kind == IR_LOOP && regions[loop->parent].kind == IR_FIRST, call,
                  "no loop is open directly in a map") &&
           expect(trace, ir_region_of(trace->graph, loop->count) != loop->parent, call,
                  "the loop's count depends on the round") &&
           expect(trace, !carries_fields, call, "a race cannot carry fields");
}

/* A carry of the map, which the loop that is open inside it can read. */
static crocket_scalar add_record(crocket_trace *trace, crocket_scalar worst) {
    ir_graph *graph = trace->graph;
    uint32_t loop = graph->open_region;
    graph->open_region = open_region_of(trace)->parent;
    open_region_of(trace)->is_race = true;
    ir_value carry = ir_add_carry(graph, worst.handle);
    graph->open_region = loop;
    return wrap(trace, carry);
}

/* The one write that leaves a map: a round that takes the lead copies its matrix over the last
 * leader's. */
static crocket_matrix keep_if_leading(crocket_trace *trace, crocket_matrix own,
                                      crocket_scalar leads, const char *call) {
    ir_value version = current_version(trace, own, false, call);
    if (!version)
        return own;
    crocket_matrix kept = carried_by_map(trace, *ir_array_of(trace->graph, version));
    crocket_if(leads, (crocket_array){0});
    crocket_scalar row = crocket_each(crocket_u32(trace, kept.rows)),
                   column = crocket_each(crocket_u32(trace, kept.columns));
    crocket_write(kept, row, column, crocket_read(own, row, column));
    crocket_each_end(trace);
    crocket_each_end(trace);
    crocket_if_end(trace, (crocket_array){0});
    if (!trace->status)
        trace->matrices.at[kept.id].region = open_region_of(trace)->parent;
    return kept;
}

/* A round stops at the step at which an earlier one won, as it could only lose from there on. */
static crocket_scalar end_race(crocket_scalar has_won, crocket_scalar rank, crocket_array state,
                               crocket_matrix *kept, const char *call) {
    crocket_trace *trace = healthy_trace();
    if (!can_race(trace, has_won, rank, call) || !set_next_values(trace, state, call))
        return NO_SCALAR;
    ir_graph *graph = trace->graph;
    ir_region *loop = open_region_of(trace);
    loop->is_race = true;
    crocket_scalar step = wrap(trace, loop->index), count = wrap(trace, loop->count),
                   worst = crocket_like(rank, INFINITY);
    crocket_scalar best_finish = add_record(trace, crocket_u32(trace, UINT32_MAX)),
                   best_rank = add_record(trace, worst);
    ir_value finishes =
        add_candidate(graph, count.handle, crocket_select(has_won, step, count).handle);
    ir_value ranks = add_candidate(graph, worst.handle, rank.handle);
    close_region(trace, crocket_or(has_won, crocket_less_equal(best_finish, step)).handle);

    for (size_t i = 0; i < state.count; i++)
        state.at[i].handle = ir_result(graph, loop->carries.at[i]);
    crocket_scalar finish = wrap(trace, ir_result(graph, finishes));
    rank = crocket_min(wrap(trace, ir_result(graph, ranks)), worst); /* in place of a NaN */
    ir_set_next(graph, best_finish.handle, finish.handle);
    ir_set_next(graph, best_rank.handle, rank.handle);
    crocket_scalar leads =
        crocket_or(crocket_less(finish, best_finish),
                   crocket_and(crocket_equal(finish, best_finish), crocket_less(rank, best_rank)));
    open_region_of(trace)->kind = IR_LEAST;
    if (kept)
        *kept = keep_if_leading(trace, *kept, leads, call);
    return trace->status ? NO_SCALAR : close_map(trace, leads.handle, best_finish.handle, state);
}

crocket_scalar crocket_race_end(crocket_scalar has_won, crocket_scalar rank, crocket_array state) {
    return end_race(has_won, rank, state, NULL, __func__);
}

crocket_scalar crocket_race_end_keeping(crocket_scalar has_won, crocket_scalar rank,
                                        crocket_array state, crocket_matrix *kept) {
    return expect(healthy_trace(), kept, __func__, "the matrix is null")
               ? end_race(has_won, rank, state, kept, __func__)
               : NO_SCALAR;
}

/* ---- Scans ---- */

static void open_scan(crocket_trace *trace, ir_region_kind kind, crocket_domain domain,
                      crocket_array first, const char *call) {
    if (!can_open(trace, call) || !expect_domain(trace, domain, call) ||
        !expect_values(trace, first, domain.id, call))
        return;
    trace->tag_outside_scan = trace->graph->tag;
    if (domain.id == IR_JOINT_DOMAIN)
        trace->graph->tag = (ir_tag){-1, kind == IR_SCAN_DOWN ? CROCKET_FORWARD : CROCKET_BACKWARD};
    ir_open_scan(trace->graph, kind, domain.id);
    add_carries(trace, first);
}

void crocket_scan_down(crocket_domain domain, crocket_array incoming) {
    open_scan(healthy_trace(), IR_SCAN_DOWN, domain, incoming, __func__);
}

void crocket_scan_up(crocket_domain domain, crocket_array incoming) {
    crocket_trace *trace = healthy_trace();
    crocket_set_zero(trace, incoming);
    open_scan(trace, IR_SCAN_UP, domain, incoming, __func__);
}

void crocket_scan_end(crocket_trace *trace, crocket_array passed_on) {
    if (!expect(trace, ir_is_scan(open_region_of(trace)), __func__, "no scan is open") ||
        !set_next_values(trace, passed_on, __func__))
        return;
    ir_close_region(trace->graph, IR_NONE);
    trace->graph->tag = trace->tag_outside_scan;
}

static void sum_over_tree(ir_region_kind kind, crocket_domain domain, crocket_array values,
                          const char *call) {
    crocket_trace *trace = healthy_trace();
    if (!expect_domain(trace, domain, call) || !expect_values(trace, values, domain.id, call))
        return;
    crocket_array sums = crocket_array_new(trace, values.count);
    sums.count = 0;
    for (size_t i = 0; i < values.count; i++)
        if (!crocket_is_zero(values.at[i]))
            sums.at[sums.count++] = crocket_like(values.at[i], 0);
    open_scan(trace, kind, domain, sums, call);
    for (size_t i = 0, next = 0; i < values.count && !trace->status; i++)
        if (!crocket_is_zero(values.at[i])) {
            values.at[i] = sums.at[next] = crocket_add(values.at[i], sums.at[next]);
            next++;
        }
    crocket_scan_end(trace, sums);
}

void crocket_sum_down(crocket_domain domain, crocket_array values) {
    sum_over_tree(IR_SCAN_DOWN, domain, values, __func__);
}

void crocket_sum_up(crocket_domain domain, crocket_array values) {
    sum_over_tree(IR_SCAN_UP, domain, values, __func__);
}

void crocket_tag(crocket_trace *trace, int joint, crocket_pass pass) {
    if (expect(trace,
               joint >= -1 && joint < trace->robot->info.joint_count &&
                   (unsigned)pass <= CROCKET_BACKWARD,
               __func__, "no such joint or pass"))
        trace->graph->tag = (ir_tag){(int16_t)joint, (uint8_t)pass};
}
