#include "backend/cpu/jit/varying.h"

jit_loop jit_loop_at(const ir_listing *listing, const ir_instruction *head) {
    const ir_instruction *end = head + head->detail, *test = end - 1;
    while (ir_op_of(test) == IR_ADVANCE)
        test--;
    const uint32_t number = listing->variables.at[head->out].loop;
    return (jit_loop){head, test, end, &listing->loops.at[number], number};
}

jit_variance jit_variance_new(arena *memory, const ir_listing *listing) {
    return (jit_variance){listing, .variables = NEW(memory, bool, listing->variables.count),
                          .windows = NEW(memory, bool, listing->code->windows.count)};
}

/* A least map never stops early, and all lanes of a race stop at once. */
bool jit_diverges(const jit_variance *v, jit_loop loop) {
    const bool stops_by_lane = loop.head->kind != IR_LEAST && loop.head != v->race;
    return v->variables[loop.head->in[0]] || (stops_by_lane && v->variables[loop.test->in[0]]);
}

static bool gives_varying(const jit_variance *v, const ir_instruction *at) {
    const ir_bytecode *code = v->listing->code;
    bool varies = v->variables[at->in[0]] | v->variables[at->in[1]] | v->variables[at->in[2]];
    if (jit_is_load(at))
        varies |= v->ports >> at->port & 1;
    else if (jit_is_read(at))
        varies |= v->windows[code->windows.at[at->detail].array];
    else if (ir_op_of(at) == IR_PICK)
        for (uint32_t k = 0; k < code->lists.at[at->detail].count && !varies; k++)
            varies = v->variables[ir_number(code->lists.at[at->detail].at[k])];
    return varies;
}

/* Gives whether a carry has begun to vary, so that another pass is due. */
static bool propagate(jit_variance *v, const ir_instruction *begin, const ir_instruction *end) {
    bool has_changed = false;
    for (const ir_instruction *at = begin; at < end; at++) {
        if (ir_op_of(at) == IR_ARRAY)
            v->windows[at->detail] = true;
        if (ir_op_of(at) != IR_RUN_LOOP) {
            v->variables[at->out] |= at->out && gives_varying(v, at);
            continue;
        }
        const jit_loop loop = jit_loop_at(v->listing, at);
        has_changed |= propagate(v, at + 1, loop.test);
        const bool is_masked =
            jit_diverges(v, loop) || (jit_is_map(loop) && v->variables[loop.test->in[0]]);
        FOR_EACH_ADVANCE(advance, loop) {
            const bool varies = is_masked || v->variables[advance->in[0]];
            has_changed |= varies && !v->variables[advance->in[1]];
            v->variables[advance->in[1]] |= varies;
        }
        at = loop.end;
    }
    return has_changed;
}

void jit_vary_by_problem(jit_variance *v, uint64_t ports) {
    const ir_bytecode *code = v->listing->code;
    v->ports = ports;
    while (propagate(v, code->instructions.at, code->instructions.at + code->instructions.count))
        continue;
}

static const ir_instruction *race_in(const jit_variance *v, jit_loop map) {
    for (const ir_instruction *at = map.head + 1; map.facts->is_race && at < map.test; at++) {
        if (ir_op_of(at) != IR_RUN_LOOP)
            continue;
        const jit_loop loop = jit_loop_at(v->listing, at);
        if (loop.facts->is_race && !jit_is_map(loop))
            return at;
        at = loop.end;
    }
    return NULL;
}

void jit_vary_by_round(jit_variance *v, jit_loop loop) {
    v->race = race_in(v, loop);
    v->variables[loop.head->out] = true;
    while (propagate(v, loop.head + 1, loop.test))
        continue;
}

void jit_stop_varying(jit_variance *v, jit_loop loop) {
    v->race = NULL;
    for (const ir_instruction *at = loop.head; at < loop.test; at++) {
        v->variables[at->out] = false;
        if (ir_op_of(at) == IR_ARRAY)
            v->windows[at->detail] = false;
    }
}
