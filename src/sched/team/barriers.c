/* A team needs a barrier between two accesses to one place, unless both are reads or one lane makes
 * both. This works up the tree of regions. A stretch of steps is summed up by its head, the
 * accesses before its first barrier, and its tail, those after its last. A barrier goes between two
 * stretches if the tail of one conflicts with the head of the next, and at the end of a loop's
 * round if its tail conflicts with its own head. */
#include "sched/team/passes.h"

#include "ir/bounds.h"
#include "ir/independence.h"

/* Past this many of one kind in a set, accesses merge into one that may be anywhere. */
enum { MOST_EXACT = 6 };

typedef struct {
    const void *target;   /* the storage of an array or of a step's cells; or a port */
    const storage *place; /* null for a port */
    uint32_t owner;       /* the region in which the target was made */
    bool is_write, is_by_first_lane;
    bool is_exact; /* so `where` holds */
    ir_access where;
} use;

typedef VECTOR(use) use_set;

typedef struct {
    use_set head, tail, all;
    bool has_barrier; /* on every way through */
} stretch;

typedef struct {
    arena *scratch;
    team_schedule *schedule;
    const ir_graph *graph;
    uint32_t *owners; /* by array: a region */
    uint32_t step;
} walker;

/* ---- Sets of accesses ---- */

static void add_use(const walker *w, use_set *set, use fresh) {
    uint32_t alike = 0, kept = 0;
    for (const use *u = set->at; u < set->at + set->count; u++)
        if (u->target == fresh.target && u->is_write == fresh.is_write)
            alike += u->is_exact ? 1 : MOST_EXACT;
    for (uint32_t i = 0; i < set->count; i++) {
        const use *u = &set->at[i];
        if (alike < MOST_EXACT || u->target != fresh.target || u->is_write != fresh.is_write) {
            set->at[kept++] = *u;
        } else {
            fresh.is_exact = false;
            fresh.is_by_first_lane &= u->is_by_first_lane;
        }
    }
    set->count = kept;
    PUSH(w->scratch, *set, fresh);
}

static void add_uses(const walker *w, use_set *set, use_set more) {
    for (uint32_t i = 0; i < more.count; i++)
        add_use(w, set, more.at[i]);
}

static bool share_cells(const walker *w, const use *a, const use *b) {
    if (!a->place || !b->place || a->place->space != b->place->space)
        return false;
    const region_team *regions = w->schedule->regions;
    return a->place->first < b->place->first + (size_t)b->place->size * regions[b->owner].teams &&
           b->place->first < a->place->first + (size_t)a->place->size * regions[a->owner].teams;
}

/* Indices can be compared only within one round: in the next, the same nodes have other values. */
static bool conflict(const walker *w, const use *a, const use *b, bool in_one_round) {
    if ((!a->is_write && !b->is_write) || (a->is_by_first_lane && b->is_by_first_lane))
        return false;
    if (a->target != b->target)
        return share_cells(w, a, b);
    return !in_one_round || !a->is_exact || !b->is_exact ||
           !ir_are_apart(w->graph, &a->where, &b->where);
}

/* With a region `only_within`, just the targets that are made in it count. */
static bool any_conflict(const walker *w, use_set earlier, use_set later, bool in_one_round,
                         uint32_t only_within) {
    for (const use *a = earlier.at; a < earlier.at + earlier.count; a++)
        for (uint32_t i = 0; i < later.count && ir_is_within(w->graph, a->owner, only_within); i++)
            if (conflict(w, a, &later.at[i], in_one_round))
                return true;
    return false;
}

/* ---- Stretches ---- */

static void add_barrier(const walker *w, stretch *s, uint32_t step) {
    w->schedule->steps[step].follows_barrier = true;
    s->tail.count = 0;
    s->has_barrier = true;
}

/* `next` begins at `step`. */
static void append(const walker *w, stretch *s, const stretch *next, uint32_t step) {
    if (any_conflict(w, s->tail, next->head, true, 0))
        add_barrier(w, s, step);
    if (!s->has_barrier)
        add_uses(w, &s->head, next->head);
    if (next->has_barrier)
        s->tail.count = 0;
    add_uses(w, &s->tail, next->tail);
    add_uses(w, &s->all, next->all);
    s->has_barrier |= next->has_barrier;
}

static stretch without_barrier(use_set uses) {
    return (stretch){uses, uses, uses, false};
}

static void add_whole(const walker *w, use_set *set, const storage *place, uint32_t owner,
                      bool is_write) {
    if (place->size && place->space != IN_LOCAL)
        add_use(w, set, (use){place, place, owner, .is_write = is_write});
}

/* The first lane makes a team's writes, and runs a function that is not a joint call. */
static stretch statement_of(walker *w, const ir_node *node) {
    const team_step *step = &w->schedule->steps[w->step];
    use_set uses = {0};
    if (node->op == IR_ARRAY) {
        w->owners[node->array] = node->region;
        if (!w->graph->arrays.at[node->array].is_written_first)
            add_whole(w, &uses, &w->schedule->arrays[node->array], node->region, true);
    }
    add_whole(w, &uses, &step->cells, node->region, true);
    add_whole(w, &uses, &step->scratch, node->region, true);
    ir_access access;
    FOR_EACH_ACCESS (access, w->graph, node) {
        uint32_t array = ir_get(w->graph, access.version)->array;
        const storage *place = array ? &w->schedule->arrays[array] : NULL;
        const void *target = array ? (const void *)place : &w->graph->ports.at[access.port];
        if (!array || place->space != IN_LOCAL)
            add_use(w, &uses,
                    (use){target, place, w->owners[array], access.is_write,
                          node->op != IR_READ && !step->joint, true, access});
    }
    return without_barrier(uses);
}

static stretch body_of(walker *w, uint32_t lanes);

/* To the team outside, a region of narrower groups is one statement. Their barriers do not count.
 */
static stretch seen_from_outside(const region_team *team, use_set uses) {
    for (uint32_t i = 0; i < uses.count; i++)
        uses.at[i].is_by_first_lane =
            team->groups == 1 && (team->lanes == 1 || uses.at[i].is_by_first_lane);
    return without_barrier(uses);
}

static stretch region_at(walker *w, const ir_node *end) {
    const ir_region *region = &w->graph->regions.at[end->detail];
    const region_team *team = &w->schedule->regions[end->detail];
    w->step++;
    stretch body = body_of(w, team->lanes);

    /* The rounds of an each are proved apart, but for the arrays that each round makes anew. */
    if (team->lanes > 1 && region->kind != IR_IF &&
        any_conflict(w, body.tail, body.head, false, region->kind == IR_EACH ? end->detail : 0))
        add_barrier(w, &body, w->step);
    if (team->lanes < w->schedule->regions[end->region].lanes)
        return seen_from_outside(team, body.all);
    body.has_barrier &= !team->spans_blocks && ir_range_of(w->graph, region->count).least > 0;
    return body;
}

/* Each warp posts its winner, all wait, and all read them. */
static stretch election_at(const walker *w, const ir_node *end) {
    stretch election = {.has_barrier = true};
    const storage *cells = &w->schedule->steps[w->step].cells;
    add_whole(w, &election.head, cells, end->region, true);
    add_whole(w, &election.tail, cells, end->region, false);
    election.all = election.head;
    return election;
}

/* Goes up to the step that closes the region. */
static stretch body_of(walker *w, uint32_t lanes) {
    const thread_schedule *order = w->schedule->order;
    stretch body = {0};
    for (; w->step < order->steps.count && order->steps.at[w->step].kind != STEP_CLOSE; w->step++) {
        uint32_t first = w->step;
        const ir_node *node = &w->graph->nodes.at[order->steps.at[first].node];
        stretch next = node->op == IR_END ? region_at(w, node) : statement_of(w, node);
        if (lanes == 1)
            add_uses(w, &body.all, next.all);
        else
            append(w, &body, &next, first);
        if (node->op == IR_END && w->schedule->steps[w->step].cells.size) {
            next = election_at(w, node);
            w->schedule->steps[w->step].elects_after_barrier =
                any_conflict(w, body.tail, next.head, true, 0);
            body.has_barrier |= w->schedule->steps[w->step].elects_after_barrier;
            body.tail.count = 0;
            append(w, &body, &next, w->step);
        }
    }
    return body;
}

void place_barriers(arena *scratch, team_schedule *schedule) {
    const ir_graph *graph = schedule->order->outline->graph;
    walker w = {scratch, schedule, graph, NEW(scratch, uint32_t, graph->arrays.count), 0};
    body_of(&w, schedule->lanes);
}
