#include "ir/independence.h"

#include "ir/bounds.h"
#include "util/text.h"

#include <stdlib.h>

/* Indices wrap here, so two that differ by less than this are equal only if they differ by 0. */
static const int64_t wrap_around = 1LL << 32;

enum { ROW_AXIS, COLUMN_AXIS, AXIS_COUNT };

typedef struct {
    const ir_graph *graph;
    uint32_t index; /* the node of the round, k */
    uint32_t depth; /* nodes in regions less deep have one value for all rounds */
    int64_t most_rounds;
} rounds;

/* An access along one axis: whole = fixed + varying, and it covers `extent` places from there. */
typedef struct {
    bool is_known;
    ir_affine whole, fixed, varying;
    int64_t extent;
} coordinate;

typedef struct {
    uint32_t target; /* an array; or a port, counted on from the arrays */
    bool is_write;
    coordinate along[AXIS_COUNT];
} footprint;

typedef VECTOR(footprint) footprint_list;

static coordinate coordinate_of(const rounds *r, ir_value index, uint32_t extent) {
    if (!index)
        return (coordinate){0};
    coordinate c = {true, ir_affine_of(r->graph, index), .extent = extent};
    c.varying.constant = c.whole.constant;
    for (const ir_term *term = c.whole.terms; term < c.whole.terms + c.whole.count; term++) {
        uint32_t depth =
            r->graph->regions.at[ir_region_of(r->graph, ir_value_of(term->node))].depth;
        ir_affine *part = depth < r->depth ? &c.fixed : &c.varying;
        part->terms[part->count++] = *term;
    }
    return c;
}

static footprint footprint_of(const rounds *r, const ir_access *access) {
    const ir_graph *graph = r->graph;
    return (footprint){
        access->version ? ir_get(graph, access->version)->array
                        : graph->arrays.count + access->port,
        access->is_write,
        {coordinate_of(r, access->row, access->rows), coordinate_of(r, access->column, 1)}};
}

/* ---- Apart, whatever their rounds ---- */

/* Narrows the range of a - b. Only b's fixed part is related to a: the rest is of another round. */
static void narrow_difference(const ir_graph *graph, const coordinate *a, const coordinate *b,
                              ir_range *difference) {
    ir_affine form = a->whole;
    if (!ir_affine_add(&form, -1, &b->fixed))
        return;
    ir_range own = ir_range_of_form(graph, &form), other = ir_range_of_form(graph, &b->varying);
    int64_t least = own.least - other.most - (b->extent - 1),
            most = own.most - other.least + (a->extent - 1);
    difference->least = least > difference->least ? least : difference->least;
    difference->most = most < difference->most ? most : difference->most;
}

static bool are_apart_along(const ir_graph *graph, const coordinate *a, const coordinate *b) {
    if (!a->is_known || !b->is_known)
        return false;
    ir_range d = {-wrap_around, wrap_around};
    narrow_difference(graph, a, b, &d);
    d = (ir_range){-d.most, -d.least};
    narrow_difference(graph, b, a, &d);
    return (d.least > 0 && d.most < wrap_around) || (d.most < 0 && d.least > -wrap_around);
}

static bool are_apart(const ir_graph *graph, const footprint *a, const footprint *b) {
    return are_apart_along(graph, &a->along[ROW_AXIS], &b->along[ROW_AXIS]) ||
           are_apart_along(graph, &a->along[COLUMN_AXIS], &b->along[COLUMN_AXIS]);
}

bool ir_are_apart(const ir_graph *graph, const ir_access *a, const ir_access *b) {
    const rounds one = {graph, .depth = UINT32_MAX};
    footprint first = footprint_of(&one, a), second = footprint_of(&one, b);
    return are_apart(graph, &first, &second);
}

/* ---- Slices ---- */

/* Round k has base + step k + an offset. With a period, it has those plus any multiple of that, as
 * a row of a column-major output does. */
typedef struct {
    const ir_affine *base; /* null while the slice is empty */
    int64_t step, period;
    ir_range offsets, multiples;
} slice;

static ir_range hull(ir_range a, ir_range b) {
    return (ir_range){a.least < b.least ? a.least : b.least, a.most > b.most ? a.most : b.most};
}

static bool are_equal(ir_affine a, const ir_affine *b) {
    return ir_affine_add(&a, -1, b) && !a.count && !a.constant;
}

static slice slice_of(const rounds *r, const coordinate *c, int64_t period) {
    slice own = {&c->fixed, .period = period};
    ir_affine offset = {.constant = c->varying.constant}, multiple = {0};
    for (const ir_term *term = c->varying.terms; term < c->varying.terms + c->varying.count;
         term++) {
        ir_affine *part = period && term->factor % period == 0 ? &multiple : &offset;
        if (term->node == r->index)
            own.step = term->factor;
        else
            part->terms[part->count++] = *term;
    }
    own.offsets = ir_range_of_form(r->graph, &offset);
    own.offsets.most += c->extent - 1;
    own.multiples = ir_range_of_form(r->graph, &multiple);
    return own;
}

/* Widens the slice to hold an access, if the slices of all rounds then still lie apart. */
static bool widen(const rounds *r, slice *s, const coordinate *c) {
    slice wider = slice_of(r, c, s->period);
    if (!c->is_known || (s->base && (wider.step != s->step || !are_equal(*s->base, wider.base))))
        return false;
    if (s->base) {
        wider.offsets = hull(wider.offsets, s->offsets);
        wider.multiples = hull(wider.multiples, s->multiples);
    }
    int64_t span = wider.offsets.most - wider.offsets.least,
            reach = llabs(wider.step) * (r->most_rounds - 1) + span;
    if (span >= llabs(wider.step) || (s->period && reach >= s->period) ||
        reach + wider.multiples.most - wider.multiples.least >= wrap_around)
        return false;
    *s = wider;
    return true;
}

/* ---- The proof, for the accesses of one target ---- */

typedef struct {
    const footprint *begin, *end;
} group;

static bool misses_all_writes(const ir_graph *graph, const footprint *read, group all) {
    for (const footprint *write = all.begin; write < all.end; write++)
        if (write->is_write && !are_apart(graph, read, write))
            return false;
    return true;
}

typedef enum { WRITES_CLASH, READ_CLASHES, INDEPENDENT } verdict;

static verdict judge_along(const rounds *r, group all, int axis, int64_t period) {
    slice own = {.period = period};
    for (const footprint *f = all.begin; f < all.end; f++)
        if (f->is_write && !widen(r, &own, &f->along[axis]))
            return WRITES_CLASH;
    for (const footprint *f = all.begin; own.base && f < all.end; f++)
        if (!f->is_write && !widen(r, &own, &f->along[axis]) &&
            !misses_all_writes(r->graph, f, all))
            return READ_CLASHES;
    return INDEPENDENT;
}

/* The periods worth trying are the factors in the first access. */
static verdict judge(const rounds *r, group all) {
    verdict best = WRITES_CLASH;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const ir_affine *first = &all.begin->along[axis].varying;
        for (uint32_t t = 0; t <= first->count && best != INDEPENDENT; t++) {
            verdict found = judge_along(r, all, axis, t ? llabs(first->terms[t - 1].factor) : 0);
            best = found > best ? found : best;
        }
    }
    return best;
}

static int by_target_and_writes_first(const void *left, const void *right) {
    const footprint *a = left, *b = right;
    return a->target != b->target ? (a->target < b->target ? -1 : 1) : b->is_write - a->is_write;
}

/* All but those of the arrays that a round makes for itself. */
static footprint_list list_footprints(arena *memory, const rounds *r, uint32_t region) {
    const ir_graph *graph = r->graph;
    ir_value end = graph->regions.at[region].end;
    bool *is_own = NEW(memory, bool, graph->arrays.count + graph->ports.count);
    footprint_list list = {0};
    for (uint32_t n = r->index; n < (end ? ir_number(end) : graph->nodes.count); n++) {
        const ir_node *node = &graph->nodes.at[n];
        if (!ir_is_within(graph, node->region, region))
            continue;
        is_own[node->array] |= node->op == IR_ARRAY;
        ir_access access;
        FOR_EACH_ACCESS (access, graph, node) {
            footprint found = footprint_of(r, &access);
            if (!is_own[found.target])
                PUSH(memory, list, found);
        }
    }
    if (list.count)
        qsort(list.at, list.count, sizeof *list.at, by_target_and_writes_first);
    return list;
}

static const char *describe(arena *memory, const ir_graph *graph, uint32_t target, verdict found) {
    if (target >= graph->arrays.count)
        return arena_printf(memory,
                            "two rounds may store to one element of \"%s\"; let round k store at "
                            "base + c k + (0 to c - 1), and bound the count with crocket_min",
                            graph->ports.at[target - graph->arrays.count].name);
    const ir_array *array = &graph->arrays.at[target];
    return arena_printf(
        memory,
        found == WRITES_CLASH
            ? "two rounds may write one element of the %u x %u matrix; let round k "
              "write rows or columns base + c k + (0 to c - 1), and bound the count "
              "with crocket_min"
            : "a round may read an element of the %u x %u matrix that another "
              "writes; write to a second matrix, or use a loop",
        array->rows, array->columns);
}

const char *ir_round_conflict(arena *memory, const ir_graph *graph, uint32_t region) {
    const ir_region *each = &graph->regions.at[region];
    const rounds r = {graph, ir_number(each->index), each->depth, ir_most_rounds(graph, each)};
    if (r.most_rounds <= 1)
        return NULL;
    arena *scratch = arena_child(memory);
    footprint_list list = list_footprints(scratch, &r, region);
    const char *conflict = NULL;
    for (group all = {list.at, list.at}; !conflict && all.begin != list.at + list.count;
         all.begin = all.end) {
        while (all.end < list.at + list.count && all.end->target == all.begin->target)
            all.end++;
        verdict found = judge(&r, all);
        if (found != INDEPENDENT)
            conflict = describe(memory, graph, all.begin->target, found);
    }
    arena_destroy(scratch);
    return conflict;
}
