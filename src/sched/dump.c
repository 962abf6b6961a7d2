/* Prints each kind of schedule as lines of steps. */
#include "sched/dump.h"

#include "ir/dump.h"

typedef struct {
    text *out;
    const ir_graph *graph;
    const uint32_t *names; /* by node */
} printer;

static printer printer_for(text *out, const ir_outline *outline) {
    return (printer){out, outline->graph, ir_dump_names(out->memory, outline)};
}

/* One without a value, such as a store, goes by its op. */
static void print_node(const printer *p, uint32_t node) {
    if (p->names[node])
        text_printf(p->out, " %%%u", p->names[node]);
    else
        text_printf(p->out, " %s", ir_ops[p->graph->nodes.at[node].op].name);
}

static void print_step(const printer *p, const thread_step *step) {
    if (step->kind == STEP_STATEMENT)
        print_node(p, step->node);
    else
        text_add(p->out, step->kind == STEP_OPEN ? " {" : " }");
}

/* A line for each visit of a joint. */
static void dump_thread(text *out, const thread_schedule *order) {
    static const char *const passes[] = {"", " forward", " backward"};
    printer p = printer_for(out, order->outline);
    text_printf(out, "the unrolled graph in order, with at most %u values live", order->peak_live);
    for (uint32_t s = 0; s < order->steps.count; s++) {
        const thread_step *step = &order->steps.at[s];
        if (!s || step->stage != step[-1].stage || step->tag.joint != step[-1].tag.joint ||
            step->tag.pass != step[-1].tag.pass) {
            text_add(out, "\n ");
            if (step->stage)
                text_printf(out, " stage %u,", step->stage);
            if (step->tag.joint < 0)
                text_add(out, " no joint:");
            else
                text_printf(out, " joint %d%s:", step->tag.joint, passes[step->tag.pass]);
        }
        print_step(&p, step);
    }
    text_add(out, "\n");
}

/* A line for each warp between two barriers. */
static void dump_split(text *out, const split_schedule *split) {
    printer p = printer_for(out, split->outline);
    text_add(out, "the unrolled graph, shared out among warps\n");
    for (uint32_t w = 0; w < split->warps; w++) {
        text_printf(out, "  warp %u:", w);
        for (uint32_t s = 0; s < split->programs[w].count; s++) {
            const split_step *step = &split->programs[w].at[s];
            if (step->kind == SPLIT_BARRIER) {
                text_add(out, "\n    barrier;");
                continue;
            }
            print_step(&p, &step->step);
            if (step->kind == SPLIT_READ || step->kind == SPLIT_WRITE)
                text_printf(out, "%scell%u", step->kind == SPLIT_WRITE ? "->" : "<-", step->cell);
        }
        text_add(out, "\n");
    }
}

static void print_transfers(const printer *p, const lane_transfer *transfers, uint32_t count,
                            const char *arrow) {
    for (uint32_t i = 0; i < count; i++) {
        print_node(p, ir_number(transfers[i].value));
        text_printf(p->out, "%sslot%u", arrow, transfers[i].slot);
    }
}

static void dump_lanes(text *out, const lane_schedule *lanes) {
    static const char *const kinds[] = {
        [LANE_PLAIN] = "every lane:",
        [LANE_OPEN] = "loop {",
        [LANE_CLOSE] = "}",
        [LANE_ITEMS] = "a lane for each item:",
        [LANE_SUMS] = "a lane for each sum over the tree:",
        [LANE_LEVELS] = "a lane for each item, level by level:",
        [LANE_OUTPUT] = "a lane for each element of",
        [LANE_WARP_BARRIER] = "warp barrier",
        [LANE_BLOCK_BARRIER] = "block barrier",
    };
    printer p = printer_for(out, lanes->outline);
    text_printf(out, "the rolled graph on %u lanes\n", lanes->lanes);
    for (uint32_t s = 0; s < lanes->steps.count; s++) {
        const lane_step *step = &lanes->steps.at[s];
        text_printf(out, "  %s", kinds[step->kind]);
        if (step->kind == LANE_OUTPUT)
            text_printf(out, " %s", p.graph->ports.at[step->subject].name);
        print_transfers(&p, step->reads.at, step->reads.count, "<-");
        for (uint32_t i = 0; i < step->nodes.count; i++)
            print_node(&p, step->nodes.at[i]);
        print_transfers(&p, step->writes.at, step->writes.count, "->");
        text_add(out, "\n");
    }
}

static void print_storage(text *out, storage place) {
    static const char *const spaces[] = {
        [IN_LOCAL] = "each lane", [IN_SHARED] = "shared memory", [IN_SCRATCH] = "scratch"};
    text_printf(out, "(in %s)", spaces[place.space]);
}

/* A line for each run of steps that the same lanes take without a barrier. */
static void dump_team(text *out, const team_schedule *team) {
    printer p = printer_for(out, team->order->outline);
    text_printf(out, "the unrolled graph on a team of %u lanes", team->lanes);
    for (uint32_t s = 0; s < team->order->steps.count; s++) {
        const thread_step *step = &team->order->steps.at[s];
        const ir_node *node = &p.graph->nodes.at[step->node];
        bool follows_barrier = team->steps[s].follows_barrier;
        int indent = 2 * (int)p.graph->regions.at[node->region].depth + 1;
        if (follows_barrier)
            text_printf(out, "\n%*s barrier", indent + 2 * (step->kind == STEP_CLOSE), "");
        if (!s || follows_barrier || step->kind != STEP_STATEMENT ||
            step[-1].kind != STEP_STATEMENT)
            text_printf(out, "\n%*s", indent, "");
        if (step->kind == STEP_OPEN) {
            const region_team *inner = &team->regions[node->detail];
            text_printf(out, " %s on %u x %u lanes%s",
                        ir_region_names[p.graph->regions.at[node->detail].kind], inner->groups,
                        inner->lanes, inner->spans_blocks ? " of each block" : "");
        }
        print_step(&p, step);
        if (node->op == IR_ARRAY)
            print_storage(out, team->arrays[node->array]);
        if (node->op == IR_CALL)
            text_add(out, team->steps[s].joint ? "(together)" : "(one lane)");
    }
    text_add(out, "\n");
}

void dump_plan(text *out, const tier_plan *plan) {
    text_printf(out,
                "threads %u, problems %u, critical path %.0f, barriers %.0f, shared cells %u\n",
                plan->threads, plan->problems, plan->load.path, plan->load.barriers, plan->cells);
    if (plan->split)
        dump_split(out, plan->split);
    else if (plan->team)
        dump_team(out, plan->team);
    else if (plan->lanes)
        dump_lanes(out, plan->lanes);
    else
        dump_thread(out, plan->formulation->order);
}
