/* Replays a team's steps, each loop twice, and keeps a log of the accesses to memory that lanes
 * share. Unlike the pass that places the barriers, it compares every access with every earlier one.
 */
#include "sched/team/team.h"

#include "ir/bounds.h"
#include "ir/independence.h"
#include "sched/verify/versions.h"
#include "util/text.h"

typedef struct {
    const storage *place; /* null for a port */
    uint32_t owner;       /* the region that made it */
    uint32_t region, step;
    bool is_write, is_by_first_lane; /* of that region's team */
    bool is_exact;                   /* so `where` holds */
    ir_access where;
    bool is_among_blocks;   /* in a region that blocks share */
    uint32_t barrier_lanes; /* of the widest barrier that its lanes have surely passed since */
} entry;

typedef struct {
    arena *memory;
    const team_schedule *schedule;
    const ir_graph *graph;
    VECTOR(entry) log;
    uint32_t *opened, *round_began; /* by region: places in the log */
    uint32_t *owners;               /* by array */
    bool *is_spoilt;                /* by array: something else has written to its cells */
    const char *fault;
} replay;

static void fail(replay *r, uint32_t step, const char *problem) {
    if (!r->fault)
        r->fault = arena_printf(r->memory, "step %u %s", step, problem);
}

static const region_team *team_of(const replay *r, uint32_t region) {
    return &r->schedule->regions[region];
}

static uint32_t parent_of(const replay *r, uint32_t region) {
    return r->graph->regions.at[region].parent;
}

static size_t end_of(const replay *r, const storage *place, uint32_t owner) {
    return place->first + (size_t)place->size * team_of(r, owner)->teams;
}

static bool overlaps(const replay *r, const entry *e, const storage *place, uint32_t owner) {
    return e->place && place && e->place->space == place->space && place->space != IN_LOCAL &&
           e->place->first < end_of(r, place, owner) &&
           place->first < end_of(r, e->place, e->owner);
}

static bool is_by_first_lane_of(const replay *r, const entry *e, uint32_t region) {
    for (uint32_t inner = e->region; inner != region; inner = parent_of(r, inner))
        if (team_of(r, inner)->groups > 1)
            return false;
    return e->is_by_first_lane || team_of(r, e->region)->lanes == 1;
}

/* For an earlier access `a`, at `place` in the log. */
static bool races(const replay *r, uint32_t place, const entry *b) {
    const entry *a = &r->log.at[place];
    bool is_same = a->place == b->place && (a->place || a->where.port == b->where.port);
    if ((!a->is_write && !b->is_write) || (!is_same && !overlaps(r, a, b->place, b->owner)))
        return false;
    uint32_t common = b->region;
    while (place < r->opened[common])
        common = parent_of(r, common);
    bool in_one_round = place >= r->round_began[common];
    if (!in_one_round && !ir_is_within(r->graph, a->owner, common)) {
        if (is_same && r->graph->regions.at[common].kind == IR_EACH)
            return false; /* see check_region */
        if (team_of(r, common)->groups > 1)
            return true; /* nothing orders the rounds of different groups */
    }
    if (is_same && !a->place && b->is_among_blocks && !a->is_among_blocks)
        return true; /* no barrier reaches another block */
    if (a->barrier_lanes >= team_of(r, common)->lanes ||
        (is_by_first_lane_of(r, a, common) && is_by_first_lane_of(r, b, common)))
        return false;
    return !is_same || !in_one_round || !a->is_exact || !b->is_exact ||
           !ir_are_apart(r->graph, &a->where, &b->where);
}

static void check_place(replay *r, const entry *e) {
    const region_team *owner = team_of(r, e->owner);
    if (e->place->space == IN_LOCAL && e->is_write && owner->lanes > 1 &&
        (team_of(r, e->region)->lanes < owner->lanes || !e->where.column))
        fail(r, e->step, "writes only some lanes' copies of an array");
    if (e->place->space == IN_SCRATCH && (owner->teams > 1 || r->schedule->most_blocks > 1))
        fail(r, e->step, "uses one scratch for several teams");
    if (e->place->space == IN_SHARED && end_of(r, e->place, e->owner) > r->schedule->cells)
        fail(r, e->step, "passes the end of shared memory");
}

/* Accesses from `since` on in the log are of the same step, which orders them itself. */
static void note(replay *r, entry e, uint32_t since) {
    e.barrier_lanes = 1;
    for (uint32_t region = e.region; region; region = parent_of(r, region))
        e.is_among_blocks |= team_of(r, region)->spans_blocks;
    if (e.place)
        check_place(r, &e);
    if (e.place && e.place->space == IN_LOCAL)
        return;
    for (uint32_t place = 0; place < since && !r->fault; place++)
        if (races(r, place, &e))
            fail(r, e.step, arena_printf(r->memory, "races with step %u", r->log.at[place].step));
    for (uint32_t a = 1; e.is_write && a < r->graph->arrays.count; a++)
        r->is_spoilt[a] |= e.place != &r->schedule->arrays[a] &&
                           overlaps(r, &e, &r->schedule->arrays[a], r->owners[a]);
    PUSH(r->memory, r->log, e);
}

/* It covers the accesses that were made since the team last split. */
static void pass_barrier(replay *r, uint32_t region, uint32_t step) {
    uint32_t lanes = team_of(r, region)->lanes;
    if (!can_synchronize(lanes, r->schedule->lanes))
        fail(r, step, "waits in a group that has no barrier");
    while (region && team_of(r, parent_of(r, region))->lanes == lanes)
        region = parent_of(r, region);
    for (entry *e = r->log.at + r->opened[region]; e < r->log.at + r->log.count; e++)
        e->barrier_lanes = lanes > e->barrier_lanes ? lanes : e->barrier_lanes;
}

static void note_whole(replay *r, const storage *place, uint32_t region, uint32_t step,
                       bool is_write) {
    if (place->size && place->space != IN_LOCAL)
        note(r, (entry){place, region, region, step, .is_write = is_write}, r->log.count);
}

static bool callee_uses_scratch(const replay *r, const ir_node *call, const joint_call *joint) {
    if (joint)
        return joint->team && joint->team->uses_scratch;
    return scratch_layout_of(ir_callee(r->graph, call)).has_arrays;
}

static void replay_statement(replay *r, uint32_t s, const ir_node *node) {
    const team_step *step = &r->schedule->steps[s];
    if (node->op == IR_ARRAY) {
        r->owners[node->array] = node->region;
        r->is_spoilt[node->array] = false;
        if (!r->graph->arrays.at[node->array].is_written_first)
            note_whole(r, &r->schedule->arrays[node->array], node->region, s, true);
    }
    uint32_t since = r->log.count;
    note_whole(r, &step->cells, node->region, s, true);
    if (node->op == IR_CALL && !step->scratch.size && callee_uses_scratch(r, node, step->joint))
        fail(r, s, "does not count the scratch of its callee");
    note_whole(r, &step->scratch, node->region, s, true);
    ir_access access;
    FOR_EACH_ACCESS (access, r->graph, node) {
        uint32_t array = ir_get(r->graph, access.version)->array;
        if (r->is_spoilt[array])
            fail(r, s, "uses an array whose cells were given to another");
        note(r,
             (entry){array ? &r->schedule->arrays[array] : NULL, r->owners[array], node->region, s,
                     access.is_write, node->op != IR_READ && !step->joint, true, .where = access},
             since);
    }
}

static uint32_t replay_body(replay *r, uint32_t s, bool repeats_loops);

/* Gives the step that closes it. Nested loops are repeated in the first round only. */
static uint32_t replay_region(replay *r, uint32_t open, const ir_node *end, bool repeats) {
    const ir_region *region = &r->graph->regions.at[end->detail];
    uint32_t before = r->opened[end->detail] = r->log.count, close = open;
    /* Its barriers do nothing for earlier accesses if it may run no round. */
    bool may_be_skipped =
        team_of(r, end->detail)->spans_blocks || !ir_range_of(r->graph, region->count).least;
    arena *saved = arena_child(r->memory);
    uint32_t restored = may_be_skipped ? before : 0;
    const entry *if_skipped = arena_copy(saved, r->log.at, restored, sizeof *r->log.at);
    for (int round = 0; round < (repeats && region->kind != IR_IF ? 2 : 1); round++) {
        r->round_began[end->detail] = r->log.count;
        close = replay_body(r, open + 1, repeats && !round);
        if (r->schedule->steps[close].follows_barrier)
            pass_barrier(r, end->detail, close);
    }
    for (uint32_t place = 0; place < restored; place++)
        r->log.at[place] = if_skipped[place];
    arena_destroy(saved);

    const team_step *closing = &r->schedule->steps[close];
    if (closing->elects_after_barrier)
        pass_barrier(r, end->region, close);
    if (closing->cells.size) {
        note_whole(r, &closing->cells, end->region, close, true);
        pass_barrier(r, end->region, close);
        note_whole(r, &closing->cells, end->region, close, false);
    }
    return close;
}

static uint32_t replay_body(replay *r, uint32_t s, bool repeats_loops) {
    const thread_schedule *order = r->schedule->order;
    for (; s < order->steps.count && order->steps.at[s].kind != STEP_CLOSE; s++) {
        const ir_node *node = &r->graph->nodes.at[order->steps.at[s].node];
        if (r->schedule->steps[s].follows_barrier)
            pass_barrier(r, node->region, s);
        if (node->op == IR_END)
            s = replay_region(r, s, node, repeats_loops);
        else
            replay_statement(r, s, node);
    }
    return s;
}

/* Only independent rounds may go to different groups. */
static void check_region(replay *r, uint32_t s, uint32_t id) {
    const ir_region *region = &r->graph->regions.at[id];
    const region_team *team = team_of(r, id), *outer = team_of(r, region->parent);
    if (team->lanes * team->groups > outer->lanes || team->teams != outer->teams * team->groups)
        fail(r, s, "deals to lanes that its team does not have");
    if (is_dealt(team) && !ir_is_map(region) && region->kind != IR_EACH)
        fail(r, s, "deals the rounds of a loop");
    if (is_dealt(team) && ir_is_map(region) && !can_synchronize(outer->lanes, r->schedule->lanes))
        fail(r, s, "elects in a group that has no barrier");
    if (region->kind == IR_EACH && team->lanes * team->groups > 1 &&
        ir_round_conflict(r->memory, r->graph, id))
        fail(r, s, "opens an each whose rounds may conflict");
}

static void check_step(replay *r, uint32_t s, uint32_t *versions) {
    const thread_step *step = &r->schedule->order->steps.at[s];
    const ir_node *node = &r->graph->nodes.at[step->node];
    if (replay_versions(r->schedule->order->outline, step, versions))
        fail(r, s, "finds another version of an array than it means");
    if (step->kind == STEP_OPEN)
        check_region(r, s, node->detail);
    if (node->op == IR_RESULT) {
        uint32_t loop = ir_get(r->graph, node->args[0])->detail;
        if (!is_dealt(team_of(r, loop)) &&
            team_of(r, loop)->lanes < team_of(r, node->region)->lanes)
            fail(r, s, "takes a value that only some lanes have");
    }
    const joint_call *joint = r->schedule->steps[s].joint;
    for (uint32_t earlier = 0; joint && earlier < s; earlier++)
        if (r->schedule->steps[earlier].joint == joint)
            return;
    const char *fault = !joint         ? NULL
                        : joint->lanes ? verify_lanes(r->memory, joint->lanes)
                                       : verify_team(r->memory, joint->team);
    if (fault)
        fail(r, s, arena_printf(r->memory, "calls a function in which %s", fault));
}

const char *verify_team(arena *memory, const team_schedule *schedule) {
    const ir_graph *graph = schedule->order->outline->graph;
    replay r = {memory,
                schedule,
                graph,
                .opened = NEW(memory, uint32_t, graph->regions.count),
                .round_began = NEW(memory, uint32_t, graph->regions.count),
                .owners = NEW(memory, uint32_t, graph->arrays.count),
                .is_spoilt = NEW(memory, bool, graph->arrays.count)};
    uint32_t *versions = NEW(memory, uint32_t, graph->arrays.count);
    for (uint32_t s = 0; s < schedule->order->steps.count && !r.fault; s++)
        check_step(&r, s, versions);
    replay_body(&r, 0, true);
    return r.fault;
}
