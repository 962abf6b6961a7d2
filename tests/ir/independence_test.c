/* A wrong proof would be a silent race. So the proofs about indices are compared with brute force,
 * on random eaches of this form, for several values of an input x:
 *
 *     loop p < 3 { each k < count { loop j < inner count { reads, writes and calls } } }
 *
 * Most accesses are of the form that the proof looks for, or just miss it. */
#include "suites.h"

#include "helpers/graphs.h"
#include "ir/bounds.h"
#include "ir/independence.h"
#include "util/compare.h"

#include <stdlib.h>

enum { OUTER_ROUNDS = 3, COLUMNS = 4, MOST_ACCESSES = 4, TRIALS = 4000 };
static const uint32_t inputs[] = {0, 1, 2, 5, 0x7FFFFFFF, 0x80000000, UINT32_MAX - 1, UINT32_MAX};

typedef struct {
    uint64_t seed;
    arena *memory;
    ir_graph *graph;
    ir_value x, p, k, j; /* each is none until its loop is open */
    ir_value count, inner_count;
    ir_access accesses[MOST_ACCESSES];
    int access_count;
    uint32_t now[4]; /* x, p, k and j, while it is being run */
} trial_each;

/* ---- Making one ---- */

static uint32_t below(trial_each *t, uint32_t count) {
    return (uint32_t)random_between(&t->seed, 0, count);
}

static ir_value number(const trial_each *t, uint32_t value) {
    return ir_constant(t->graph, CROCKET_U32, value);
}

static ir_value with_number(const trial_each *t, ir_op op, ir_value a, uint32_t b) {
    return ir_apply(t->graph, op, a, number(t, b), IR_NONE);
}

static ir_value times_plus(const trial_each *t, uint32_t factor, ir_value a, ir_value sum) {
    return ir_apply(t->graph, IR_MAD, number(t, factor), a, sum);
}

static ir_value leaf(trial_each *t) {
    const ir_value leaves[] = {t->x, t->p, t->p, t->k, t->j, t->j, IR_NONE, IR_NONE};
    ir_value chosen = leaves[below(t, COUNT_OF(leaves))];
    return chosen ? chosen : number(t, below(t, 4));
}

/* Every op that the bounds know, and one that they do not. */
static ir_value expression(trial_each *t, int depth) {
    if (!depth || !below(t, 3))
        return leaf(t);
    ir_graph *g = t->graph;
    ir_value a = expression(t, depth - 1), b = expression(t, depth - 1);
    uint32_t small = 1 + below(t, 3);
    static const ir_op binary[] = {IR_ADD, IR_MINIMUM, IR_MAXIMUM, IR_AND, IR_XOR, IR_MUL},
                       by_number[] = {IR_MINIMUM, IR_AND, IR_DIVIDE, IR_SHIFT_LEFT, IR_SHIFT_RIGHT};
    switch (below(t, 9)) {
    case 0: return ir_apply(g, IR_ADD, a, ir_negate_if(g, b, true), IR_NONE);
    case 1: return times_plus(t, -small, with_number(t, IR_DIVIDE, a, small), a); /* a remainder */
    case 2: return ir_apply(g, IR_CHOOSE, a, b, with_number(t, IR_LESS, leaf(t), small));
    case 3: return ir_cast(g, ir_apply(g, IR_LESS, a, b, IR_NONE), CROCKET_U32);
    case 4:
        return ir_pick(
            g, (ir_value[]){number(t, small), number(t, 1), below(t, 4) ? number(t, 2) : b}, 3, a);
    case 5:
    case 6: return ir_apply(g, binary[below(t, COUNT_OF(binary))], a, b, IR_NONE);
    default: return with_number(t, by_number[below(t, COUNT_OF(by_number))], a, small);
    }
}

static ir_value random_count(trial_each *t, uint32_t most) {
    uint32_t limit = 1 + below(t, most);
    return below(t, 2) ? number(t, limit) : with_number(t, IR_MINIMUM, expression(t, 2), limit);
}

/* base + step k + period j + something small. All accesses of an each start from the same. */
typedef struct {
    ir_value base;
    uint32_t step, period;
} pattern;

static pattern random_pattern(trial_each *t, ir_value base) {
    static const uint32_t steps[] = {0, 1, 1, 1, 2, 3, 4, 6, -1U, -2U, -4U, 1U << 24, 1U << 31},
                          periods[] = {0, 0, 0, 0, 1, 1, 2, 4, 5, 12, -8U, 1U << 24};
    pattern made = {base, .step = steps[below(t, COUNT_OF(steps))]};
    made.period = periods[below(t, COUNT_OF(periods))];
    return made;
}

static ir_value coordinate(trial_each *t, pattern usual) {
    if (!below(t, 6))
        return times_plus(t, below(t, 2), usual.base, expression(t, 2));
    if (!below(t, 8))
        usual = random_pattern(t, below(t, 2) ? usual.base : leaf(t));
    ir_value small = below(t, 3) ? number(t, below(t, 2) ? 0 : below(t, 4) - 1) : expression(t, 2);
    ir_value sum = ir_apply(t->graph, IR_ADD, usual.base, small, IR_NONE);
    return times_plus(t, usual.step, t->k, times_plus(t, usual.period, t->j, sum));
}

/* Of a function with one port, of so many rows. Only its ports matter to the proof. */
static ir_value call_on_rows(trial_each *t, ir_value version, const ir_access *access) {
    ir_graph *callee = ir_graph_new(t->memory, 0, NULL, NULL);
    PUSH(t->memory, callee->ports,
         (crocket_port_info){"rows", access->is_write ? CROCKET_OUTPUT : CROCKET_INPUT,
                             .width = (size_t)access->rows * COLUMNS});
    ir_function function = {"f", .body = ir_outline_of(t->memory, callee)};
    ir_value call =
        ir_call(t->graph, ir_add_function(t->graph, function), &(ir_binding){version, access->row});
    return access->is_write ? ir_return(t->graph, call, 0) : version;
}

static ir_value add_access(trial_each *t, ir_value version, const pattern patterns[2],
                           bool is_write) {
    ir_access *access = &t->accesses[t->access_count++];
    *access =
        (ir_access){version, .is_write = is_write, .row = coordinate(t, patterns[0]), .rows = 1};
    if (!below(t, 6)) {
        access->rows = 1 + below(t, 3);
        return call_on_rows(t, version, access);
    }
    access->column = coordinate(t, patterns[1]);
    /* These do not fold, even where a constant is out of range. */
    ir_node node = {
        .op = is_write ? IR_WRITE : IR_READ,
        .args = {version, access->row, access->column, ir_constant(t->graph, CROCKET_REAL, 0)},
        .array = is_write ? ir_get(t->graph, version)->array : 0};
    ir_value made = ir_append(t->graph, node);
    return is_write ? made : version;
}

/* Leaves the each open, as the tracer does when it asks. */
static trial_each random_each(arena *memory, uint64_t seed) {
    trial_each t = {seed, memory, .graph = ir_graph_new(memory, 0, NULL, NULL)};
    ir_graph *g = t.graph;
    PUSH(memory, g->ports, (crocket_port_info){"x", CROCKET_INPUT, CROCKET_U32, .width = 1});
    t.x = ir_load(g, 0, number(&t, 0), 0);
    t.p = ir_open_loop(g, IR_LOOP, number(&t, OUTER_ROUNDS));
    ir_value version = ir_new_array(g, (ir_array){CROCKET_REAL, 8, .columns = COLUMNS});
    pattern patterns[2];
    for (int axis = 0; axis < 2; axis++)
        patterns[axis] = random_pattern(&t, expression(&t, 2));
    /* 257 steps of 2^24 wrap around, and 256 do not. */
    t.count = patterns[0].step == 1U << 24 && !below(&t, 4) ? number(&t, 255 + below(&t, 3))
                                                            : random_count(&t, 5);
    t.k = ir_open_loop(g, IR_EACH, t.count);
    ir_value carry = ir_add_carry(g, version);
    t.inner_count = random_count(&t, 3);
    t.j = ir_open_loop(g, IR_LOOP, t.inner_count);
    version = carry = ir_add_carry(g, carry);
    for (uint32_t a = 0, count = 1 + below(&t, MOST_ACCESSES); a < count; a++)
        version = add_access(&t, version, patterns, a == 0 || !below(&t, 3));
    ir_set_next(g, carry, version);
    ir_close_region(g, ir_constant(g, CROCKET_BOOL, false));
    return t;
}

/* ---- Running one ---- */

static uint32_t evaluate(const trial_each *t, ir_value value) {
    const ir_node *node = ir_get(t->graph, value);
    if (ir_is_constant(t->graph, value))
        return ir_constant_cell(t->graph, value, CROCKET_F64).u32;
    ir_cell in[3] = {{0}}, out;
    for (unsigned i = 0; i < ir_ops[node->op].arity; i++)
        in[i].u32 = evaluate(t, node->args[i]);
    if (node->op == IR_LOAD || node->op == IR_INDEX) {
        out.u32 = t->now[t->graph->regions.at[node->region].depth];
    } else if (node->op == IR_PICK) {
        const ir_list *list = &t->graph->lists.at[node->detail];
        out.u32 = evaluate(t, list->at[in[0].u32 < list->count ? in[0].u32 : list->count - 1]);
    } else {
        out = ir_evaluate(node->op, ir_get(t->graph, node->args[0])->type, node->type, in);
    }
    return ir_is_negated(value) ? ir_negate_cell(node->type, out).u32 : out.u32;
}

/* Evaluates an index, and checks what the bounds say of it. */
static uint32_t checked(const trial_each *t, ir_value value, ir_range range) {
    uint32_t actual = evaluate(t, value);
    ir_affine form = ir_affine_of(t->graph, value);
    uint32_t by_form = (uint32_t)form.constant;
    for (uint32_t i = 0; i < form.count; i++)
        by_form += (uint32_t)form.terms[i].factor * evaluate(t, ir_value_of(form.terms[i].node));
    if (by_form != actual || actual < range.least || actual > range.most)
        ck_abort_msg("an index is %u, by its form %u, and by its range from %lld to %lld", actual,
                     by_form, (long long)range.least, (long long)range.most);
    return actual;
}

typedef struct {
    uint32_t row, round, column;
    bool is_whole_row, is_write;
} touch;

typedef VECTOR(touch) touch_list;

static void add_touches(const trial_each *t, const ir_range (*ranges)[2], touch_list *touches) {
    for (int a = 0; a < t->access_count; a++) {
        const ir_access *access = &t->accesses[a];
        uint32_t row = checked(t, access->row, ranges[a][0]),
                 column = access->column ? checked(t, access->column, ranges[a][1]) : 0;
        for (uint32_t r = 0; r < access->rows; r++)
            PUSH(t->memory, *touches,
                 (touch){row + r, t->now[2], column, !access->column, access->is_write});
    }
}

static int by_row(const void *left, const void *right) {
    return compare_in_turn(left, right, 1);
}

static bool two_rounds_meet(touch_list touches) {
    if (touches.count)
        qsort(touches.at, touches.count, sizeof *touches.at, by_row);
    for (uint32_t a = 0; a < touches.count; a++)
        for (uint32_t b = a + 1; b < touches.count && touches.at[b].row == touches.at[a].row; b++) {
            touch one = touches.at[a], other = touches.at[b];
            if (one.round != other.round && (one.is_write || other.is_write) &&
                (one.is_whole_row || other.is_whole_row || one.column == other.column))
                return true;
        }
    return false;
}

/* It counts elements out of range too, since the proof does not rely on the array's size. */
static bool has_a_race(trial_each *t) {
    ir_range ranges[MOST_ACCESSES][2], rounds = ir_range_of(t->graph, t->count);
    for (int a = 0; a < t->access_count; a++)
        for (int axis = 0; axis <= (t->accesses[a].column != IR_NONE); axis++)
            ranges[a][axis] =
                ir_range_of(t->graph, axis ? t->accesses[a].column : t->accesses[a].row);
    bool races = false;
    touch_list touches = {0};
    for (size_t i = 0; i < COUNT_OF(inputs) * OUTER_ROUNDS; i++) {
        t->now[0] = inputs[i / OUTER_ROUNDS];
        t->now[1] = (uint32_t)(i % OUTER_ROUNDS);
        touches.count = 0;
        for (t->now[2] = 0; t->now[2] < checked(t, t->count, rounds); t->now[2]++)
            for (t->now[3] = 0; t->now[3] < evaluate(t, t->inner_count); t->now[3]++)
                add_touches(t, (const ir_range(*)[2])ranges, &touches);
        races |= two_rounds_meet(touches);
    }
    return races;
}

START_TEST(what_is_proved_is_true) {
    FAIL_ON_RAISE;
    int proved = 0, racing = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        arena *memory = arena_child(test_memory);
        trial_each t = random_each(memory, hash_word(1, seed));
        bool races = has_a_race(&t),
             is_proved = !ir_round_conflict(memory, t.graph, t.graph->open_region);
        if (races && is_proved)
            ck_abort_msg("seed %d has a race, but was proved free of them", (int)seed);
        proved += is_proved && ir_range_of(t.graph, t.count).most > 1;
        racing += races;
        arena_destroy(memory);
    }
    ck_assert_int_gt(proved, TRIALS / 8);
    ck_assert_int_gt(racing, TRIALS / 8);
    job_finish();
}
END_TEST

/* Two rows of one round, as a call's input and output are. */
START_TEST(accesses_that_are_proved_apart_never_meet) {
    FAIL_ON_RAISE;
    int proved = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        arena *memory = arena_child(test_memory);
        trial_each t = random_each(memory, hash_word(2, seed));
        ir_access a = t.accesses[0], b = t.accesses[t.access_count - 1];
        a.column = b.column = IR_NONE;
        bool is_proved = ir_are_apart(t.graph, &a, &b);
        proved += is_proved;
        for (int sample = 0; is_proved && sample < 100; sample++) {
            t.now[0] = inputs[below(&t, COUNT_OF(inputs))];
            t.now[1] = below(&t, OUTER_ROUNDS);
            uint32_t rounds = evaluate(&t, t.count);
            t.now[2] = below(&t, rounds);
            uint32_t inner_rounds = evaluate(&t, t.inner_count);
            t.now[3] = below(&t, inner_rounds);
            uint32_t gap = evaluate(&t, b.row) - evaluate(&t, a.row);
            if (rounds && inner_rounds && (gap < a.rows || -gap < b.rows))
                ck_abort_msg("the rows of seed %d meet, but were proved apart", (int)seed);
        }
        arena_destroy(memory);
    }
    ck_assert_int_gt(proved, TRIALS / 20);
    job_finish();
}
END_TEST

/* Once 3 (up + down) can be 2^32 - 1, round 1 of one store meets round 0 of the other. Chance would
 * not find that. */
START_TEST(a_wrap_between_two_stores_is_seen) {
    const ir_outline *outline = read_dump(arena_printf(
        test_memory,
        "input x: u32[2]\n output y: u32[8]\n each 2 {\n %%k: u32 = index\n %%x: u32 = load x %%k\n"
        "%%up: u32 = minimum %%x 700000000\n %%down: u32 = minimum %%x %d\n"
        "%%a: u32 = mad 3 %%up %%k\n %%b: u32 = mad 3 -%%down %%k\n store y %%a %%k\n store y %%b "
        "%%k\n }",
        _i ? 731655765 : 731655764));
    ck_assert_int_eq(ir_round_conflict(test_memory, outline->graph, 1) != NULL, _i);
}
END_TEST

void add_independence_tests(TCase *to) {
    tcase_add_test(to, what_is_proved_is_true);
    tcase_add_test(to, accesses_that_are_proved_apart_never_meet);
    tcase_add_loop_test(to, a_wrap_between_two_stores_is_seen, 0, 2);
}
