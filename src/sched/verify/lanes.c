/* Replays a lane schedule. What a step reads is worked out afresh from its nodes. */
#include "sched/lanes/lanes.h"
#include "sched/cells.h"
#include "sched/verify/shadow.h"
#include "util/text.h"

typedef struct {
    const lane_schedule *schedule;
    const ir_graph *graph;
    shadow_memory *shadow;
    uint32_t tested_depth, loop_rounds; /* loops at other depths run once */
} replay;

typedef void shadow_access(shadow_memory *shadow, uint32_t thread, uint32_t cell, uint64_t value);

static void touch(const replay *r, shadow_access *access, uint32_t lane, uint32_t id,
                  uint32_t item) {
    const lane_slot *slot = &r->schedule->slots.at[id];
    for (uint32_t part = 0; part < cells_of_type(slot->type); part++)
        access(r->shadow, lane, slot->first + item * slot->stride + part,
               ((uint64_t)id << 32 | item) << 1 | part);
}

static void read_scalar(const replay *r, uint32_t lane, ir_value scalar) {
    lane_source from = source_of(r->graph, scalar);
    touch(r, shadow_read, lane, r->schedule->slot_of[from.node], from.item);
}

/* An index that is not known may be any; a lane's first item stands for all of its items. */
static void replay_choice(const replay *r, uint32_t lane, const ir_node *node, uint32_t item,
                          bool is_first) {
    const ir_list *list = node->op == IR_PICK ? &r->graph->lists.at[node->detail] : NULL;
    uint32_t count = list ? list->count : ir_item_count(r->graph, ir_get(r->graph, node->args[0]));
    uint32_t index = 0, end = is_first ? count : 0;
    if (is_known_index(r->graph, node->args[!list], item, &index)) {
        index = index < count ? index : count - 1;
        end = index + 1;
    }
    for (; index < end; index++)
        if (list)
            read_scalar(r, lane, list->at[index]);
        else
            touch(r, shadow_read, lane, r->schedule->slot_of[ir_number(node->args[0])], index);
}

static void replay_item(const replay *r, const lane_step *step, uint32_t lane, uint32_t item) {
    for (uint32_t i = 0; i < step->reads.count; i++)
        touch(r, shadow_read, lane, step->reads.at[i].slot, item);
    for (uint32_t i = 0; i < step->nodes.count; i++) {
        const ir_node *node = &r->graph->nodes.at[step->nodes.at[i]];
        if (node->op == IR_TAKE || is_gather(r->graph, node))
            replay_choice(r, lane, node, item, step->kind != LANE_ITEMS || item == lane);
    }
    for (uint32_t i = 0; i < step->writes.count && (step->domain || !lane); i++)
        touch(r, shadow_write, lane, step->writes.at[i].slot, item);
}

static void replay_sums(const replay *r, const lane_step *step) {
    for (uint32_t c = 0; c < step->writes.count; c++)
        for (uint32_t item = 0; item < r->graph->domains.at[step->domain].count; item++) {
            touch(r, shadow_read, c % r->schedule->lanes, step->reads.at[c].slot, item);
            touch(r, shadow_write, c % r->schedule->lanes, step->writes.at[c].slot, item);
        }
}

static void read_passed(const replay *r, const lane_step *step, uint32_t lane, uint32_t item) {
    for (uint32_t i = 0; i < step->nodes.count; i++)
        if (r->graph->nodes.at[step->nodes.at[i]].op == IR_CARRY)
            touch(r, shadow_read, lane, r->schedule->passed[step->nodes.at[i]], item);
}

static void replay_levels(arena *memory, const replay *r, const lane_step *step) {
    const ir_domain *tree = &r->graph->domains.at[step->domain];
    bool up = r->graph->regions.at[step->subject].kind == IR_SCAN_UP;
    const uint32_t *first_child, *next_sibling;
    ir_link_children(memory, tree, &first_child, &next_sibling);
    for (uint32_t place = 0; place < step->rounds * step->width; place++) {
        uint32_t lane = place % step->width, item = step->items[place];
        if (place && !lane && step->width > WARP_SIZE)
            shadow_block_barrier(r->shadow);
        else if (place && !lane)
            shadow_warp_barrier(r->shadow, 0);
        if (item == tree->count)
            continue;
        if (!up && tree->parents[item] >= 0)
            read_passed(r, step, lane, (uint32_t)tree->parents[item]);
        for (uint32_t child = first_child[item]; up && child < tree->count;
             child = next_sibling[child])
            read_passed(r, step, lane, child);
        replay_item(r, step, lane, item);
    }
}

static void replay_step(arena *memory, const replay *r, const lane_step *step) {
    uint32_t lanes = r->schedule->lanes;
    switch (step->kind) {
    case LANE_PLAIN:
        for (uint32_t lane = 0; lane < lanes; lane++)
            replay_item(r, step, lane, 0);
        break;
    case LANE_ITEMS:
        for (uint32_t item = 0; item < r->graph->domains.at[step->domain].count; item++)
            replay_item(r, step, item % lanes, item);
        break;
    case LANE_SUMS: replay_sums(r, step); break;
    case LANE_LEVELS: replay_levels(memory, r, step); break;
    case LANE_OUTPUT:
        for (uint32_t i = 0; i < r->graph->ports.at[step->subject].width; i++)
            read_scalar(r, i % lanes, step->elements[i]);
        break;
    case LANE_WARP_BARRIER:
        for (uint32_t warp = 0; warp * WARP_SIZE < lanes; warp++)
            shadow_warp_barrier(r->shadow, warp);
        break;
    default: shadow_block_barrier(r->shadow);
    }
}

/* Replays up to the close of the enclosing loop, or only finds it; and gives its position. */
static uint32_t replay_steps(arena *memory, const replay *r, uint32_t position, bool is_skipped) {
    const lane_step *steps = r->schedule->steps.at;
    for (; position < r->schedule->steps.count && steps[position].kind != LANE_CLOSE; position++) {
        if (steps[position].kind != LANE_OPEN) {
            if (!is_skipped)
                replay_step(memory, r, &steps[position]);
            continue;
        }
        bool is_tested = r->graph->regions.at[steps[position].subject].depth == r->tested_depth;
        if (is_tested && r->loop_rounds && !is_skipped)
            replay_steps(memory, r, position + 1, false);
        position =
            replay_steps(memory, r, position + 1, is_skipped || (is_tested && !r->loop_rounds));
    }
    return position;
}

/* A carried field is its lane's own, so only the order of the steps can go wrong. */
typedef enum { UNSET, ENTERING, CURRENT, ADVANCED, FINAL } carry_state;

static bool advance(carry_state *state, carry_state from, carry_state to) {
    bool is_due = *state == from;
    *state = to;
    return is_due;
}

static bool carries_in_order(const lane_schedule *schedule, const lane_step *step,
                             carry_state *states) {
    const ir_graph *graph = schedule->outline->graph;
    bool holds = true;
    for (uint32_t i = 0; i < step->nodes.count; i++) {
        uint32_t carry = carried_field(graph, step->nodes.at[i]);
        holds &= !carry || states[carry] == (carry == step->nodes.at[i] ? CURRENT : FINAL);
    }
    for (uint32_t i = 0; i < step->assignments.count; i++) {
        carry_state *state = &states[step->assignments.at[i].carry];
        holds &= step->assignments.at[i].is_first ? advance(state, UNSET, ENTERING)
                                                  : advance(state, CURRENT, ADVANCED);
    }
    if (step->kind != LANE_OPEN && step->kind != LANE_CLOSE)
        return holds;
    FOR_EACH_MEMBER (member, schedule->outline, step->subject)
        if (carried_field(graph, *member) == *member)
            holds &= step->kind == LANE_OPEN ? advance(&states[*member], ENTERING, CURRENT)
                                             : advance(&states[*member], ADVANCED, FINAL);
    return holds;
}

static const char *carried_field_fault(arena *memory, const lane_schedule *schedule) {
    carry_state *states = NEW(memory, carry_state, schedule->outline->graph->nodes.count);
    for (uint32_t s = 0; s < schedule->steps.count; s++)
        if (!carries_in_order(schedule, &schedule->steps.at[s], states))
            return arena_printf(memory, "at step %u, a carried field is not that of its round", s);
    return NULL;
}

/* A loop shows all its edges by never running and by running twice. */
const char *verify_lanes(arena *memory, const lane_schedule *schedule) {
    const ir_graph *graph = schedule->outline->graph;
    uint32_t deepest = 0;
    for (uint32_t s = 0; s < schedule->steps.count; s++)
        if (schedule->steps.at[s].kind == LANE_OPEN)
            deepest += graph->regions.at[schedule->steps.at[s].subject].depth > deepest;
    const char *fault = carried_field_fault(memory, schedule);
    for (uint32_t depth = 0; depth <= deepest; depth++)
        for (uint32_t rounds = depth ? 0 : 2; rounds <= 2 && !fault; rounds += 2) {
            replay r = {schedule, graph, shadow_new(memory, schedule->cells), .tested_depth = depth,
                        .loop_rounds = rounds};
            replay_steps(memory, &r, 0, false);
            fault = shadow_fault(r.shadow);
        }
    return fault;
}
