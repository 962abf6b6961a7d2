/* From tasks with places to the warps' programs: barriers, exchanges and their cells. */
#include "sched/split/split.h"

#include "sched/cells.h"

#include <math.h>
#include <string.h>

/* A warp with no more inputs than this asks for all at its start, and so waits for memory once. */
enum { MOST_EARLY_LOADS = 32 };

typedef struct {
    arena *memory, *scratch;
    const ir_graph *graph;
    const task_graph *tasks;
    const task_place *places;
    split_schedule *schedule;
    uint32_t *sequence; /* the tasks by wave, then by level */
    uint32_t *epochs;   /* by task */
    uint32_t last_epoch;
    VECTOR(interval) intervals;
    uint32_t *interval_of; /* by node: 1 + its interval, if another warp needs it */
    uint32_t *held_until;  /* by node: 1 + the last epoch in which this warp may use its copy */

    warp_program *program;
} splitter;

static void visit_range(splitter *s, uint32_t id, step_range range, value_visitor *on_use,
                        value_visitor *on_definition) {
    for (uint32_t p = range.begin; p < range.end; p++) {
        const thread_step *step = &s->tasks->order->steps.at[p];
        if (on_use)
            visit_uses(s->schedule->outline, step, on_use, s, id);
        if (on_definition)
            visit_definitions(s->schedule->outline, step, on_definition, s, id);
    }
}

static void visit_task_uses(splitter *s, uint32_t id, value_visitor *on_use) {
    for (uint32_t r = 0; r < s->tasks->tasks.at[id].ranges.count; r++)
        visit_range(s, id, s->tasks->tasks.at[id].ranges.at[r], on_use, NULL);
}

static bool needs_barrier(const splitter *s, uint32_t id) {
    const task *user = &s->tasks->tasks.at[id];
    for (uint32_t i = 0; i < user->inputs.count; i++) {
        uint32_t maker = user->inputs.at[i].task;
        if (s->places[maker].warp != s->places[id].warp && s->epochs[maker] == s->last_epoch)
            return true;
    }
    return false;
}

/* A wave starts with a barrier only if it needs what another warp made since the last one. */
static void find_epochs(splitter *s) {
    for (uint32_t wave = 1, count = 0; count < s->tasks->tasks.count; wave++) {
        uint32_t first = count;
        bool is_needed = false;
        for (uint32_t rank = 0; rank < s->tasks->tasks.count; rank++) {
            uint32_t id = s->tasks->by_level[rank];
            if (s->places[id].wave == wave)
                is_needed |= needs_barrier(s, s->sequence[count++] = id);
        }
        s->last_epoch += is_needed;
        while (first < count)
            s->epochs[s->sequence[first++]] = s->last_epoch;
    }
}

static bool is_foreign(const splitter *s, ir_value value, uint32_t user) {
    uint32_t maker = s->tasks->makers[ir_number(value)];
    return maker && s->places[maker - 1].warp != s->places[user].warp;
}

static void note_exchange(void *context, ir_value value, uint32_t user) {
    splitter *s = context;
    uint32_t node = ir_number(value);
    if (!is_foreign(s, value, user))
        return;
    if (!s->interval_of[node])
        s->interval_of[node] =
            1 + PUSH(s->scratch, s->intervals,
                     (interval){.size = cells_of_type(s->graph->nodes.at[node].type),
                                .born = s->epochs[s->tasks->makers[node] - 1]});
    s->intervals.at[s->interval_of[node] - 1].dies = s->epochs[user];
}

static void add_step(splitter *s, split_step_kind kind, uint32_t node) {
    uint32_t cell = s->interval_of[node] ? s->intervals.at[s->interval_of[node] - 1].first : 0;
    PUSH(s->memory, *s->program, (split_step){kind, {.node = node, .tag.joint = -1}, cell});
}

static void load_input(void *context, ir_value value, uint32_t user) {
    (void)user;
    splitter *s = context;
    if (!value || ir_is_constant(s->graph, value) || !is_common_value(s->graph, value) ||
        s->held_until[ir_number(value)])
        return;
    s->held_until[ir_number(value)] = UINT32_MAX;
    add_step(s, SPLIT_RUN, ir_number(value));
}

/* A copy is dropped at the next barrier: reading it again is cheaper than holding its register. */
static void fetch_operand(void *context, ir_value value, uint32_t user) {
    splitter *s = context;
    load_input(s, value, user);
    if (!is_foreign(s, value, user) || s->held_until[ir_number(value)] > s->epochs[user])
        return;
    s->held_until[ir_number(value)] = s->epochs[user] + 1;
    add_step(s, SPLIT_READ, ir_number(value));
}

static void share_result(void *context, ir_value value, uint32_t maker) {
    (void)maker;
    splitter *s = context;
    if (s->interval_of[ir_number(value)])
        add_step(s, SPLIT_WRITE, ir_number(value));
}

static void forget_values(splitter *s) {
    memset(s->held_until, 0, s->graph->nodes.count * sizeof *s->held_until);
    s->program->count = 0;
}

static void write_program(splitter *s, uint32_t warp) {
    s->program = &s->schedule->programs[warp];
    forget_values(s);
    for (uint32_t t = 0; t < s->tasks->tasks.count; t++)
        if (s->places[s->sequence[t]].warp == warp)
            visit_task_uses(s, s->sequence[t], load_input);
    if (s->program->count > MOST_EARLY_LOADS)
        forget_values(s);

    for (uint32_t t = 0, epoch = 0; t < s->tasks->tasks.count; t++) {
        uint32_t id = s->sequence[t];
        for (; epoch < s->epochs[id]; epoch++)
            add_step(s, SPLIT_BARRIER, 0);
        const task *own = &s->tasks->tasks.at[id];
        for (uint32_t r = 0; s->places[id].warp == warp && r < own->ranges.count; r++) {
            step_range range = own->ranges.at[r];
            visit_range(s, id, range, fetch_operand, NULL);
            for (uint32_t p = range.begin; p < range.end; p++)
                PUSH(s->memory, *s->program,
                     (split_step){SPLIT_RUN, s->tasks->order->steps.at[p], 0});
            visit_range(s, id, range, NULL, share_result);
        }
    }
}

static void measure(const splitter *s) {
    workload *load = &s->schedule->load;
    double *longest = NEW(s->scratch, double, s->last_epoch + 1);
    for (uint32_t warp = 0; warp < s->schedule->warps; warp++) {
        const warp_program *program = &s->schedule->programs[warp];
        double length = 0;
        for (uint32_t i = 0, epoch = 0; i < program->count; i++) {
            split_step_kind kind = program->at[i].kind;
            const ir_node *node = &s->graph->nodes.at[program->at[i].step.node];
            double rounds = kind == SPLIT_RUN ? expected_rounds(s->graph, node->region) : 1;
            double work = kind == SPLIT_RUN ? step_work(s->tasks->order, &program->at[i].step) : 1;
            bool is_access = kind == SPLIT_RUN ? touches_memory(node) : kind != SPLIT_BARRIER;
            load->code += kind == SPLIT_RUN ? instruction_count(node) : 1;
            load->seldom += kind == SPLIT_RUN ? seldom_instructions(s->graph, node) : 0;
            load->issued += rounds * work / WARP_SIZE;
            load->accesses += rounds * is_access / WARP_SIZE;
            epoch += kind == SPLIT_BARRIER;
            length = kind == SPLIT_BARRIER ? 0 : length + rounds * work;
            longest[epoch] = fmax(longest[epoch], length);
        }
    }
    load->barriers = s->last_epoch;
    for (uint32_t epoch = 0; epoch <= s->last_epoch; epoch++)
        load->path += longest[epoch];
}

split_schedule *schedule_split(arena *memory, const task_graph *tasks, uint32_t warps) {
    split_schedule *schedule = NEW(memory, split_schedule, 1);
    *schedule = (split_schedule){.outline = tasks->order->outline, .warps = warps};
    schedule->programs = NEW(memory, warp_program, warps);
    splitter s = {memory, arena_child(memory), schedule->outline->graph, tasks,
                  .schedule = schedule};
    s.places = assign_tasks(s.scratch, tasks, warps);
    s.sequence = NEW(s.scratch, uint32_t, tasks->tasks.count);
    s.epochs = NEW(s.scratch, uint32_t, tasks->tasks.count);
    s.interval_of = NEW(s.scratch, uint32_t, s.graph->nodes.count);
    s.held_until = NEW(s.scratch, uint32_t, s.graph->nodes.count);

    find_epochs(&s);
    for (uint32_t t = 0; t < tasks->tasks.count; t++)
        visit_task_uses(&s, s.sequence[t], note_exchange);
    schedule->cells = colour_intervals(s.scratch, s.intervals.at, s.intervals.count);
    for (uint32_t warp = 0; warp < warps; warp++)
        write_program(&s, warp);
    measure(&s);
    arena_destroy(s.scratch);
    return schedule;
}
