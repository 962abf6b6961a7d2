/* Ports, arrays and picks are all memory that is read and written at an index.
 *
 * No access leaves its memory, whatever the inputs and in whichever lane. An index that may be out
 * of range is clamped, and then a read is masked to zero and a write changes nothing. */
#include "backend/cpu/jit/lowering.h"

#include <string.h>

enum { LONGEST_CHAIN = 5, CLEARED_AT_ONCE = 16 };

/* ---- The frame ---- */

static uint32_t reserve_block(lowering *l, size_t bytes, frame_block block) {
    const size_t start =
        l->blocks.count ? l->blocks.at[l->blocks.count - 1].end : sizeof(jit_frame);
    block.end = start + bytes + -bytes % l->code->vector_bytes;
    PUSH(l->memory, l->blocks, block);
    l->frame_bytes = block.end > l->frame_bytes ? block.end : l->frame_bytes;
    return (uint32_t)start;
}

void release_blocks(lowering *l, uint32_t kept) {
    for (; l->blocks.count > kept; l->blocks.count--)
        if (l->blocks.at[l->blocks.count - 1].user)
            l->blocks.at[l->blocks.count - 1].user->size = 0;
}

static unsigned pitch_of(const lowering *l, const storage *s) {
    return s->is_on_lanes ? l->code->vector_bytes : s->size;
}

static void place_in_frame(lowering *l, storage *s, crocket_type type, size_t count,
                           bool is_on_lanes, uint32_t first_slot) {
    *s = (storage){VEC_FRAME, .size = vec_size_of(type), is_on_lanes, l->active};
    s->offset = reserve_block(l, count * pitch_of(l, s), (frame_block){0, s, type, first_slot});
}

/* ---- Indices ---- */

/* The element at index x scale + first. */
typedef struct {
    vec index; /* or none */
    uint32_t scale, first;
    vec is_inside; /* a mask */
    bool varies;
} element;

static element element_below(lowering *l, uint32_t index, size_t count, bool is_proved) {
    vec_code *code = l->code;
    const ir_variable *own = variable_at(l, index);
    if (own->is_constant || !count) {
        const bool is_inside = count && own->cell.u32 < count;
        return (element){.first = is_inside ? own->cell.u32 : 0,
                         .is_inside = vec_u32(code, is_inside ? UINT32_MAX : 0)};
    }
    element e = {l->values[index], 1, .is_inside = all_lanes(l), .varies = varies(l, index)};
    if (!is_proved || e.varies) /* a proof holds only for active lanes */
        e.index = vec_int(code, VEC_IMIN, e.index, vec_u32(code, (uint32_t)count - 1));
    if (!is_proved)
        e.is_inside = vec_int(code, VEC_IEQUAL, e.index, l->values[index]);
    return e;
}

static element element_of_window(lowering *l, const ir_instruction *at) {
    vec_code *code = l->code;
    const ir_window *window = &l->listing->code->windows.at[at->detail];
    const uint32_t further_rows =
        window->reach > window->columns ? (window->reach - 1) / window->columns : 0;
    const element row =
        element_below(l, at->in[0], window->rows - further_rows, at->in_range & IR_ROW_IN_RANGE);
    const element column =
        element_below(l, at->in[1], window->reach, at->in_range & IR_COLUMN_IN_RANGE);
    element e = {row.index, window->columns, row.first * window->columns + column.first,
                 vec_and(code, row.is_inside, column.is_inside), row.varies || column.varies};
    if (column.index) {
        const vec start = row.index ? vec_int(code, VEC_IMUL, row.index, vec_u32(code, e.scale))
                                    : vec_u32(code, 0);
        e.index = vec_int(code, VEC_IADD, column.index, start);
        e.scale = 1;
    }
    return e;
}

static element element_of_port(lowering *l, const ir_instruction *at) {
    const crocket_port_info *port = &l->listing->code->ports[at->port];
    if (ir_op_of(at) == IR_LOAD_FIXED || ir_op_of(at) == IR_STORE_FIXED)
        return (element){.first = at->detail, .is_inside = all_lanes(l)};
    if (port->kind != CROCKET_TABLE)
        return element_below(l, at->in[0], port->width, at->in_range & IR_COLUMN_IN_RANGE);
    const table_extent *extent = &l->extents[at->port];
    const vec given = value_of(l, at->in[0]);
    const vec index =
        vec_int(l->code, VEC_IMIN, given, at->detail ? extent->last_row : extent->last_element);
    return (element){index, at->detail ? (uint32_t)port->width : 1, at->detail ? at->detail - 1 : 0,
                     vec_int(l->code, VEC_IEQUAL, index, given), varies(l, at->in[0])};
}

/* ---- Reading and writing ---- */

static vec_address address_of(const lowering *l, const storage *s, element e) {
    const unsigned pitch = pitch_of(l, s);
    return (vec_address){s->base, e.index, e.scale * pitch, s->offset + e.first * pitch};
}

/* For a gather or a scatter, whose size is the stride. */
static vec_address address_by_lane(lowering *l, const storage *s, element e) {
    vec_code *code = l->code;
    vec_address at = address_of(l, s, e);
    at.stride = s->is_on_lanes ? code->lane_bytes : s->size;
    const vec scale = vec_u32(code, e.scale * pitch_of(l, s) / at.stride);
    at.index = e.index ? vec_int(code, VEC_IMUL, e.index, scale) : vec_u32(code, 0);
    if (s->is_on_lanes)
        at.index = vec_int(code, VEC_IADD, at.index, vec_lane_numbers(code));
    if (at.stride == 8)
        at.index = vec_and(code, at.index, vec_bits(code, 8, UINT32_MAX));
    return at;
}

/* Four elements of a row come faster than one by a gather, and as a rule the others are read too.
 */
static vec gather(lowering *l, const storage *s, element e) {
    const uint32_t side = 16 / s->size, column = e.first % e.scale;
    if (s->is_on_lanes || s->size != l->code->lane_bytes || e.scale < side) {
        const vec_address at = address_by_lane(l, s, e);
        return vec_access(l->code, VEC_GATHER, at.stride, at, 0, 0);
    }
    const uint32_t start = column - column % side,
                   place = column - (start + side <= e.scale ? start : e.scale - side);
    e.first -= place;
    return vec_gather_in_row(l->code, s->size, address_by_lane(l, s, e), place);
}

static vec load_at(lowering *l, const storage *s, element e) {
    const vec_op op = s->is_on_lanes ? VEC_LOAD : VEC_BROADCAST;
    return e.varies ? gather(l, s, e) : vec_access(l->code, op, s->size, address_of(l, s, e), 0, 0);
}

static void store_at(lowering *l, const storage *s, element e, vec value) {
    vec_access(l->code, s->is_on_lanes ? VEC_STORE : VEC_STORE_ONE, s->size, address_of(l, s, e),
               value, 0);
}

/* As every element of an empty array is. */
static bool is_surely_outside(const lowering *l, element e) {
    uint64_t bits;
    return vec_is_constant(l->code, e.is_inside, &bits) && !bits;
}

static vec read_element(lowering *l, const storage *s, element e) {
    return is_surely_outside(l, e) ? e.is_inside : vec_and(l->code, load_at(l, s, e), e.is_inside);
}

static void write_element(lowering *l, const storage *s, element e, vec value) {
    if (is_surely_outside(l, e))
        return;
    const vec mask =
        s->owners == l->active ? e.is_inside : vec_and(l->code, e.is_inside, l->active);
    if (!e.varies && s->is_on_lanes == l->is_on_lanes) {
        store_at(l, s, e, vec_select(l->code, mask, value, load_at(l, s, e)));
        return;
    }
    const vec_address at = address_by_lane(l, s, e);
    vec_access(l->code, VEC_SCATTER, at.stride, at, value, mask);
}

/* ---- Arrays ---- */

static void clear_vectors(lowering *l, vec_address at, size_t count) {
    for (size_t i = 0; i < count; i++, at.offset += l->code->vector_bytes)
        vec_access(l->code, VEC_STORE, 4, at, vec_u32(l->code, 0), 0);
}

static void clear(lowering *l, uint32_t offset, size_t bytes) {
    vec_code *code = l->code;
    const uint32_t step = CLEARED_AT_ONCE * code->vector_bytes;
    const uint32_t rounds = bytes < 2 * (size_t)step ? 0 : (uint32_t)(bytes / step);
    if (rounds) {
        const vec round = vec_variable(code, vec_u32(code, 0));
        vec_loop(code);
        clear_vectors(l, (vec_address){VEC_FRAME, round, step, offset}, CLEARED_AT_ONCE);
        vec_assign(code, round, vec_int(code, VEC_IADD, round, vec_u32(code, 1)), 0);
        const vec is_done = vec_int(code, VEC_IEQUAL, round, vec_u32(code, rounds));
        vec_repeat(code, (vec_condition){VEC_NONE, is_done, false});
        l->unpolled += (size_t)rounds * CLEARED_AT_ONCE;
    }
    clear_vectors(l, (vec_address){VEC_FRAME, .offset = offset + rounds * step},
                  (bytes - (size_t)rounds * step) / code->vector_bytes);
}

/* Where the interpreter gives a new array the slots of an old one, the old one's call has ended,
 * and its room is free if it lies on top. */
static void make_array(lowering *l, const ir_instruction *at) {
    const ir_window *window = &l->listing->code->windows.at[at->detail];
    for (uint32_t b = l->blocks.count; b-- > 0;) {
        const frame_block *old = &l->blocks.at[b];
        if (old->first_slot < window->first_slot || old->type != ir_type_of(at))
            break;
        release_blocks(l, b);
    }
    storage *array = &l->arrays[at->detail];
    place_in_frame(l, array, ir_type_of(at), (size_t)window->rows * window->columns, l->is_on_lanes,
                   window->first_slot);
    if (!window->is_written_first)
        clear(l, array->offset, l->blocks.at[l->blocks.count - 1].end - array->offset);
}

/* ---- Picks ---- */

static vec choice_of(lowering *l, crocket_type type, uint32_t choice) {
    const vec value = value_of(l, ir_number(choice));
    return ir_is_negated(choice) ? vec_negate(l->code, type, value) : value;
}

static void tabulate_constants(lowering *l, storage *table, crocket_type type, ir_choices list) {
    const unsigned size = vec_size_of(type);
    char *bytes = NEW(l->memory, char, (size_t)list.count *size);
    for (uint32_t k = 0; k < list.count; k++) {
        ir_cell cell = variable_at(l, ir_number(list.at[k]))->cell;
        cell = ir_is_negated(list.at[k]) ? ir_negate_cell(type, cell) : cell;
        cell.u32 = type == CROCKET_BOOL ? 0U - cell.u32 : cell.u32;
        memcpy(bytes + (size_t)k * size, &cell, size);
    }
    *table = (storage){VEC_CONSTANTS, vec_add_table(l->code, bytes, (size_t)list.count * size),
                       .size = size};
}

static const storage *table_of(lowering *l, const ir_instruction *pick) {
    const ir_choices list = l->listing->code->lists.at[pick->detail];
    storage *table = &l->lists[pick->detail];
    if (table->size)
        return table;
    bool is_constant = true, is_varying = false;
    for (uint32_t k = 0; k < list.count; k++) {
        is_constant &= variable_at(l, ir_number(list.at[k]))->is_constant;
        is_varying |= varies(l, ir_number(list.at[k]));
    }
    if (is_constant) {
        tabulate_constants(l, table, ir_type_of(pick), list);
        return table;
    }
    place_in_frame(l, table, ir_type_of(pick), list.count, is_varying, 0);
    for (uint32_t k = 0; k < list.count; k++)
        store_at(l, table, (element){.first = k}, choice_of(l, ir_type_of(pick), list.at[k]));
    return table;
}

/* Variables are numbered in order, and a loop's first are its carries. */
void hoist_picks(lowering *l, jit_loop loop) {
    const uint32_t first_own = loop.test + 1 < loop.end ? loop.test[1].in[1] : loop.head->out;
    for (const ir_instruction *at = loop.head; at < loop.test; at++) {
        if (ir_op_of(at) != IR_PICK || l->lists[at->detail].size)
            continue;
        const ir_choices list = l->listing->code->lists.at[at->detail];
        bool is_invariant = list.count > LONGEST_CHAIN;
        for (uint32_t k = list.count; k-- > 0 && is_invariant;)
            is_invariant = ir_number(list.at[k]) < first_own ||
                           variable_at(l, ir_number(list.at[k]))->is_constant;
        if (is_invariant)
            table_of(l, at);
    }
}

/* An index past the end takes the last choice. */
static vec lower_pick(lowering *l, const ir_instruction *at) {
    const ir_choices list = l->listing->code->lists.at[at->detail];
    if (list.count > LONGEST_CHAIN)
        return load_at(l, table_of(l, at), element_below(l, at->in[0], list.count, false));
    vec picked = choice_of(l, ir_type_of(at), list.at[list.count - 1]);
    for (uint32_t k = 0; k + 1 < list.count; k++) {
        const vec is_own = vec_int(l->code, VEC_IEQUAL, l->values[at->in[0]], vec_u32(l->code, k));
        picked = vec_select(l->code, is_own, choice_of(l, ir_type_of(at), list.at[k]), picked);
    }
    return picked;
}

/* ---- Ports ---- */

static table_extent load_extent(lowering *l, uint32_t port) {
    vec words[sizeof(jit_extent) / 4];
    vec_address at = {VEC_FRAME,
                      .offset = offsetof(jit_frame, extents) + port * sizeof(jit_extent)};
    for (size_t i = 0; i < COUNT_OF(words); i++, at.offset += 4)
        words[i] = vec_access(l->code, VEC_BROADCAST, 4, at, 0, 0);
    return (table_extent){words[0], words[1], words[2]};
}

/* An output is read too, unless each of its elements is stored outside all loops. */
static void find_ports_read(const lowering *l, jit_port *places) {
    const ir_bytecode *code = l->listing->code;
    bool *is_stored[CROCKET_MAX_PORTS] = {0};
    size_t stored[CROCKET_MAX_PORTS] = {0};
    for (uint32_t i = 0, loop_end = 0; i < code->instructions.count; i++) {
        const ir_instruction *at = &code->instructions.at[i];
        places[at->port].is_read |= jit_is_load(at);
        if (ir_op_of(at) == IR_RUN_LOOP && i >= loop_end)
            loop_end = i + at->detail;
        if (ir_op_of(at) != IR_STORE_FIXED || i < loop_end)
            continue;
        if (!is_stored[at->port])
            is_stored[at->port] = NEW(l->memory, bool, code->ports[at->port].width);
        stored[at->port] += !is_stored[at->port][at->detail];
        is_stored[at->port][at->detail] = true;
    }
    for (uint32_t p = 0; p < code->port_count; p++)
        places[p].is_read |=
            code->ports[p].kind == CROCKET_OUTPUT && stored[p] < code->ports[p].width;
}

void place_ports(lowering *l, jit_port *places) {
    const ir_bytecode *code = l->listing->code;
    find_ports_read(l, places);
    for (uint32_t p = 0; p < code->port_count; p++) {
        const crocket_port_info *port = &code->ports[p];
        const size_t count = port->kind == CROCKET_SHARED || !port->width ? 1 : port->width;
        places[p].is_on_lanes = l->plan->ports >> p & 1;
        place_in_frame(l, &l->ports[p], ir_resolve(port->type, code->precision), count,
                       places[p].is_on_lanes, 0);
        places[p].offset = l->ports[p].offset;
        if (ir_is_shared(port))
            l->ports[p] = (storage){VEC_PORTS + p, .size = l->ports[p].size};
        if (port->kind == CROCKET_TABLE)
            l->extents[p] = load_extent(l, p);
    }
}

vec lower_access(lowering *l, const ir_instruction *at) {
    const storage *port = &l->ports[at->port];
    switch (ir_op_of(at)) {
    case IR_ARRAY: make_array(l, at); return 0;
    case IR_PICK: return lower_pick(l, at);
    case IR_LOAD_FIXED:
        if (port->is_on_lanes)
            return vec_fixed(l->code, VEC_FRAME, port->offset + at->detail * pitch_of(l, port));
        /* fall through */
    case IR_LOAD: return read_element(l, port, element_of_port(l, at));
    case IR_STORE_FIXED:
    case IR_STORE: {
        const element e = element_of_port(l, at);
        write_element(l, port, e, value_of(l, at->in[1]));
        return 0;
    }
    default: break;
    }
    const storage *array = &l->arrays[l->listing->code->windows.at[at->detail].array];
    const element e = element_of_window(l, at);
    if (jit_is_read(at))
        return read_element(l, array, e);
    write_element(l, array, e, value_of(l, at->in[2]));
    return 0;
}
