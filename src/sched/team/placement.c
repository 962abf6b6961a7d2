/* Gives each array of a team a place. One that lanes pass to one another goes in shared memory,
 * where arrays whose lives do not overlap take the same cells. If they do not all fit, those with
 * the fewest accesses for their size move out. */
#include "sched/team/passes.h"

#include "ir/bounds.h"
#include "sched/cells.h"
#include "util/compare.h"

#include <stdlib.h>

/* A candidate for shared memory: an array, or the cells of a step. */
typedef struct {
    storage *place;
    storage otherwise; /* where it goes if it does not fit */
    bool can_move_out;
    bool is_exchanged; /* written by only a part of the team that owns it */
    bool is_read_in_quads;
    uint32_t region;     /* that owns it */
    uint32_t born, dies; /* steps */
    double accesses;
} tenant;

typedef struct {
    arena *scratch;
    team_schedule *schedule;
    const ir_graph *graph;
    uint32_t *opens, *closes; /* by region: steps */
    tenant *arrays;           /* by array */
    VECTOR(tenant) tenants;
} placer;

/* ---- Lives ---- */

/* What a loop uses from outside must last through all its rounds. */
static void extend_life(const placer *p, tenant *t, uint32_t region, uint32_t step) {
    for (; region != t->region; region = p->graph->regions.at[region].parent)
        step = p->closes[region];
    t->dies = step > t->dies ? step : t->dies;
}

/* Groups drift apart, so what one owns lasts from the team's first split until it has met again. */
static tenant new_tenant(const placer *p, storage *place, uint32_t region, uint32_t step) {
    tenant t = {place, *place, .region = region, .born = step, .dies = step};
    for (uint32_t r = region; r; r = p->graph->regions.at[r].parent)
        if (p->schedule->regions[r].lanes < p->schedule->lanes) {
            t.born = p->opens[r];
            t.dies = p->closes[r];
        }
    return t;
}

/* Whether neighbouring lanes take neighbouring runs of four columns, which one load can fetch. */
static bool goes_by_quads(const placer *p, ir_value column) {
    ir_affine form = ir_affine_of(p->graph, column);
    for (const ir_term *term = form.terms; term < form.terms + form.count; term++)
        if (term->factor % QUAD)
            return false;
    return form.count > 0;
}

static void note_access(placer *p, uint32_t step, const ir_node *node, const ir_access *access) {
    tenant *t = &p->arrays[ir_get(p->graph, access->version)->array];
    uint32_t lanes = p->schedule->regions[node->region].lanes;
    extend_life(p, t, node->region, step);
    t->accesses += expected_rounds(p->graph, node->region) * access->rows *
                   (access->column ? 1 : ir_array_of(p->graph, access->version)->columns);
    t->is_exchanged |=
        access->is_write && (node->op == IR_CALL || lanes < p->schedule->regions[t->region].lanes);
    t->is_read_in_quads |= !access->is_write && access->column && goes_by_quads(p, access->column);
}

/* The shared memory that a step needs while it runs. */
static uint32_t cells_of_step(const placer *p, uint32_t s) {
    const thread_step *step = &p->schedule->order->steps.at[s];
    const ir_node *node = &p->graph->nodes.at[step->node];
    uint32_t lanes = p->schedule->regions[node->region].lanes;
    if (p->schedule->steps[s].joint)
        return p->schedule->steps[s].joint->cells;
    if (step->kind != STEP_CLOSE || lanes <= WARP_SIZE ||
        !needs_election(p->schedule, node->detail) ||
        p->schedule->regions[node->detail].groups == 1)
        return 0;
    return rounded_to_quads(lanes / WARP_SIZE *
                            cells_of_winner(p->graph, &p->graph->regions.at[node->detail]));
}

static void measure_lives(placer *p) {
    const thread_schedule *order = p->schedule->order;
    for (uint32_t s = 0; s < order->steps.count; s++)
        if (order->steps.at[s].kind != STEP_STATEMENT)
            (order->steps.at[s].kind == STEP_OPEN
                 ? p->opens
                 : p->closes)[p->graph->nodes.at[order->steps.at[s].node].detail] = s;
    for (uint32_t s = 0; s < order->steps.count; s++) {
        const ir_node *node = &p->graph->nodes.at[order->steps.at[s].node];
        if (node->op == IR_ARRAY)
            p->arrays[node->array] =
                new_tenant(p, &p->schedule->arrays[node->array], node->region, s);
        ir_access access;
        FOR_EACH_ACCESS (access, p->graph, node)
            if (access.version)
                note_access(p, s, node, &access);
        storage *cells = &p->schedule->steps[s].cells;
        *cells = (storage){IN_SHARED, .size = cells_of_step(p, s)};
        if (cells->size)
            PUSH(p->scratch, p->tenants, new_tenant(p, cells, node->region, s));
    }
}

/* ---- Places ---- */

/* Lanes that take a row each should meet different banks. Loads of 16 bytes do so at an odd number
 * of quads, and single ones at an odd pitch. */
static uint32_t shared_pitch(const ir_array *array, bool is_read_in_quads) {
    if (array->rows == 1)
        return array->columns;
    if (!is_read_in_quads)
        return array->columns | 1;
    return rounded_to_quads(array->columns) | QUAD;
}

static void add_array(placer *p, uint32_t a) {
    const ir_array *array = &p->graph->arrays.at[a];
    tenant *t = &p->arrays[a];
    const region_team *team = &p->schedule->regions[t->region];
    if (team->teams > 1)
        t->place->space = t->otherwise.space = IN_LOCAL;
    bool is_copied = t->place->space == IN_LOCAL && !t->is_exchanged &&
                     array->rows * array->columns <= MOST_COPIED_ELEMENTS;
    if (team->lanes == 1 || is_copied)
        return;
    t->can_move_out = t->otherwise.space == IN_SCRATCH || !t->is_exchanged;
    uint32_t pitch = shared_pitch(array, t->is_read_in_quads);
    *t->place =
        (storage){IN_SHARED, 0, cells_of_array(array, pitch) | (team->teams > 1 ? QUAD : 0), pitch};
    PUSH(p->scratch, p->tenants, *t);
}

static int by_claim(const void *left, const void *right) {
    const tenant *a = left, *b = right;
    if (a->can_move_out != b->can_move_out)
        return a->can_move_out - b->can_move_out;
    double claims[] = {a->accesses / a->place->size, b->accesses / b->place->size};
    int order = compare_doubles(&claims[1], &claims[0]);
    return order                 ? order
           : a->born != b->born  ? (a->born < b->born ? -1 : 1)
           : a->place < b->place ? -1
                                 : 1;
}

/* Gives the first `count` tenants their cells, and returns how many those are. */
static size_t house(const placer *p, uint32_t count, size_t most_cells) {
    interval *lives = NEW(p->scratch, interval, count);
    for (uint32_t i = 0; i < count; i++) {
        const tenant *t = &p->tenants.at[i];
        size_t cells = (size_t)t->place->size * p->schedule->regions[t->region].teams;
        if (cells > most_cells) /* colouring takes time for each cell */
            return cells;
        lives[i] = (interval){(uint32_t)(cells / QUAD), t->born, t->dies, 0};
    }
    size_t quads = colour_intervals(p->scratch, lives, count);
    for (uint32_t i = 0; i < count; i++)
        p->tenants.at[i].place->first = (size_t)lives[i].first * QUAD;
    return quads * QUAD;
}

void place_storage(arena *memory, team_schedule *schedule, size_t most_cells) {
    const ir_graph *graph = schedule->order->outline->graph;
    arena *scratch = arena_child(memory);
    placer p = {scratch,
                schedule,
                graph,
                NEW(scratch, uint32_t, graph->regions.count),
                NEW(scratch, uint32_t, graph->regions.count),
                .arrays = NEW(scratch, tenant, graph->arrays.count)};
    schedule->arrays = place_for_thread(memory, graph);
    measure_lives(&p);
    for (uint32_t a = 1; a < graph->arrays.count; a++)
        if (p.arrays[a].place)
            add_array(&p, a);
        else
            schedule->arrays[a].space = IN_LOCAL; /* it is dead */
    if (p.tenants.count)
        qsort(p.tenants.at, p.tenants.count, sizeof *p.tenants.at, by_claim);

    /* Bisection finds how many fit, from those that must to all. */
    uint32_t kept = 0, too_many = p.tenants.count + 1;
    while (kept < p.tenants.count && !p.tenants.at[kept].can_move_out)
        kept++;
    for (uint32_t tried = p.tenants.count; kept + 1 < too_many; tried = (kept + too_many) / 2) {
        if (house(&p, tried, most_cells) <= most_cells)
            kept = tried;
        else
            too_many = tried;
    }
    size_t cells = house(&p, kept, MOST_SHARED_BYTES / sizeof(float));
    schedule->cells = cells < UINT32_MAX / 64 ? (uint32_t)cells : UINT32_MAX / 64;
    for (uint32_t i = kept; i < p.tenants.count; i++)
        *p.tenants.at[i].place = p.tenants.at[i].otherwise;
    arena_destroy(scratch);
}
