/* The thread tier's order already keeps cheap values beside their only consumer, in one visit to a
 * joint. A visit is cut further only where its parts could run at different times: what needs only
 * inputs can run early, and what the next visit does not need can run late.
 *
 * An array lies in the memory of one thread. So whatever touches it stays on one warp, and keeps
 * the thread tier's order. */
#include "sched/split/tasks.h"

#include "sched/storage.h"
#include "util/compare.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_VISIT = 192, NEVER = INT32_MAX };

/* All called functions keep their large arrays in one area, which stands in as the unused array 0.
 */
enum { CALLEES_SCRATCH = 0 };

/* Along any dependence within a visit these never decrease, so sorting by them keeps the order. */
typedef struct {
    uint32_t visit;
    uint32_t ports;     /* a set: the inputs that it depends on */
    uint32_t is_fed;    /* by another visit */
    uint32_t needed_by; /* the first other visit that depends on it */
} unit_kind;

typedef struct {
    step_range range;
    unit_kind kind;
    uint32_t first_source, source_count;
    bool is_free_store; /* so it may go wherever its value is */
    uint32_t task, stretch;
} unit;

typedef struct {
    uint32_t unit, node; /* the node is 0 where only the order matters */
    bool shares_array;
} source;

typedef struct {
    arena *memory, *scratch;
    const ir_graph *graph;
    task_graph *out;
    VECTOR(unit) units;
    VECTOR(source) sources;
    uint32_t *unit_of;    /* by node: 1 + the unit that defines it */
    uint32_t *last_users; /* by array: 1 + the last unit that touched it */
} task_finder;

bool is_common_value(const ir_graph *graph, ir_value value) {
    const ir_node *node = ir_get(graph, value);
    uint32_t element;
    return node->op == IR_CONSTANT ||
           (node->op == IR_LOAD && !node->region && ir_is_fixed_access(graph, node, &element));
}

static void note_definition(void *context, ir_value value, uint32_t position) {
    ((task_finder *)context)->unit_of[ir_number(value)] = position + 1;
}

static void add_source(task_finder *f, unit *user, source from) {
    const unit_kind *kind = &f->units.at[from.unit].kind;
    user->kind.ports |= kind->ports;
    user->kind.is_fed |= kind->is_fed || kind->visit != user->kind.visit;
    user->source_count++;
    PUSH(f->scratch, f->sources, from);
}

static void note_use(void *context, ir_value value, uint32_t position) {
    task_finder *f = context;
    const ir_node *node = ir_get(f->graph, value);
    uint32_t maker = f->unit_of[ir_number(value)];
    if (node->op == IR_LOAD)
        f->units.at[position].kind.ports |= 1U << node->detail % 32;
    if (maker && maker != position + 1)
        add_source(f, &f->units.at[position], (source){maker - 1, ir_number(value), false});
}

static void follow_last_user(task_finder *f, uint32_t array, uint32_t user) {
    uint32_t *last = &f->last_users[array];
    if (*last && *last != user + 1)
        add_source(f, &f->units.at[user], (source){*last - 1, .shares_array = true});
    *last = user + 1;
}

static void note_version(void *context, ir_value version, uint32_t position) {
    task_finder *f = context;
    follow_last_user(f, ir_get(f->graph, version)->array, position);
}

static bool uses_callees_scratch(const ir_graph *graph, const ir_node *node) {
    return node->op == IR_CALL && scratch_cells(ir_callee(graph, node));
}

/* A new array starts one too, or else unrelated arrays would share a task, and so a warp. */
static bool starts_visit(const task_finder *f, uint32_t visit_begin, step_range next) {
    const thread_step *steps = f->out->order->steps.at;
    const limb_map *limbs = f->out->limbs;
    if (limbs && (limbs->homes[steps[next.begin].node] != limbs->homes[steps[visit_begin].node] ||
                  (f->out->boundaries.count &&
                   f->out->boundaries.at[f->out->boundaries.count - 1] >= visit_begin)))
        return true;
    ir_tag tag = steps[next.begin].tag, last = steps[visit_begin].tag;
    return tag.joint != last.joint || tag.pass != last.pass ||
           next.end - visit_begin > LONGEST_VISIT ||
           f->graph->nodes.at[steps[next.begin].node].op == IR_ARRAY;
}

static void find_units(task_finder *f) {
    const thread_schedule *order = f->out->order;
    const thread_step *steps = order->steps.at;
    const bool *is_ordered = ir_dependences_of(f->scratch, order->outline)->is_ordered;
    uint32_t visit = 0, visit_begin = 0, last_effect = NEVER;
    for (uint32_t begin = 0, end; begin < order->steps.count; begin = end) {
        if (is_boundary(f->out->limbs, f->graph, &steps[begin])) {
            PUSH(f->memory, f->out->boundaries, begin);
            end = begin + 1;
            continue;
        }
        end = end_of_unit(steps, begin);
        if (is_common_value(f->graph, ir_value_of(steps[begin].node)))
            continue;
        if (starts_visit(f, visit_begin, (step_range){begin, end})) {
            visit++;
            visit_begin = begin;
        }
        unit fresh = {{begin, end},
                      {visit, .needed_by = NEVER},
                      .first_source = f->sources.count,
                      .stretch = f->out->boundaries.count};
        uint32_t id = PUSH(f->scratch, f->units, fresh);
        for (uint32_t p = begin; p < end; p++) {
            visit_definitions(order->outline, &steps[p], note_definition, f, id);
            visit_uses(order->outline, &steps[p], note_use, f, id);
            visit_versions(order->outline, &steps[p], note_version, f, id);
            if (uses_callees_scratch(f->graph, &f->graph->nodes.at[steps[p].node]))
                follow_last_user(f, CALLEES_SCRATCH, id);
        }
        uint32_t n = steps[begin].node;
        f->units.at[id].is_free_store = is_store(&f->graph->nodes.at[n]) && !is_ordered[n];
        if (is_ordered[n] && last_effect < id)
            add_source(f, &f->units.at[id], (source){.unit = last_effect});
        last_effect = is_ordered[n] ? id : last_effect;
    }
}

static void find_needs(task_finder *f) {
    for (uint32_t u = f->units.count; u-- > 0;) {
        const unit *user = &f->units.at[u];
        for (uint32_t s = 0; s < user->source_count && !user->is_free_store; s++) {
            unit_kind *kind = &f->units.at[f->sources.at[user->first_source + s].unit].kind;
            uint32_t need =
                kind->visit == user->kind.visit ? user->kind.needed_by : user->kind.visit;
            kind->needed_by = need < kind->needed_by ? need : kind->needed_by;
        }
    }
    for (uint32_t u = 0; u < f->units.count; u++) {
        unit *store = &f->units.at[u];
        if (store->is_free_store && store->source_count &&
            f->units.at[f->sources.at[store->first_source].unit].stretch == store->stretch)
            store->kind = f->units.at[f->sources.at[store->first_source].unit].kind;
    }
}

static int compare_kinds(const unit_kind *a, const unit_kind *b) {
    const uint32_t left[] = {a->visit, a->ports, a->is_fed, a->needed_by};
    const uint32_t right[] = {b->visit, b->ports, b->is_fed, b->needed_by};
    return compare_in_turn(left, right, COUNT_OF(left));
}

typedef struct {
    unit *of;
} unit_entry;

static int compare_units(const void *left, const void *right) {
    const unit *a = ((const unit_entry *)left)->of, *b = ((const unit_entry *)right)->of;
    int order = compare_kinds(&a->kind, &b->kind);
    return order ? order : a < b ? -1 : 1;
}

static void add_input(task_finder *f, task *user, uint32_t maker, bool is_new_value) {
    uint32_t i = 0;
    while (i < user->inputs.count && user->inputs.at[i].task != maker)
        i++;
    if (i == user->inputs.count)
        PUSH(f->memory, user->inputs, (task_input){maker, 0});
    user->inputs.at[i].values += is_new_value;
}

static uint32_t leader_of(task *tasks, uint32_t id) {
    while (tasks[id].leader != id)
        id = tasks[id].leader = tasks[tasks[id].leader].leader;
    return id;
}

static void join_leaders(task *tasks, uint32_t a, uint32_t b) {
    a = leader_of(tasks, a);
    b = leader_of(tasks, b);
    tasks[a].leader = tasks[b].leader = a < b ? a : b;
}

static double work_of(const task_finder *f, step_range range) {
    const thread_schedule *order = f->out->order;
    uint32_t around = f->graph->nodes.at[order->steps.at[range.begin].node].region;
    double work = 0;
    for (const thread_step *step = order->steps.at + range.begin;
         step < order->steps.at + range.end; step++)
        work += step_work(order, step) *
                expected_rounds(f->graph, f->graph->nodes.at[step->node].region);
    return work / expected_rounds(f->graph, around);
}

static task new_task(const task_graph *out, const unit *first) {
    uint32_t node = out->order->steps.at[first->range.begin].node;
    return (task){.work = 1,
                  .leader = out->tasks.count,
                  .stretch = first->stretch,
                  .home = out->limbs ? out->limbs->homes[node] : NO_HOME};
}

static void gather_tasks(task_finder *f) {
    task_graph *out = f->out;
    unit_entry *sorted = NEW(f->scratch, unit_entry, f->units.count);
    for (uint32_t u = 0; u < f->units.count; u++)
        sorted[u].of = &f->units.at[u];
    qsort(sorted, f->units.count, sizeof *sorted, compare_units);

    uint32_t *last_user = NEW(f->scratch, uint32_t, f->graph->nodes.count);
    for (uint32_t u = 0; u < f->units.count; u++) {
        unit *member = sorted[u].of;
        if (!u || compare_kinds(&member->kind, &sorted[u - 1].of->kind))
            PUSH(f->memory, out->tasks, new_task(out, member));
        task *current = &out->tasks.at[member->task = out->tasks.count - 1];
        PUSH(f->memory, current->ranges, member->range);
        current->work += work_of(f, member->range);
        for (uint32_t s = 0; s < member->source_count; s++) {
            source from = f->sources.at[member->first_source + s];
            if (f->units.at[from.unit].task != member->task)
                add_input(f, current, f->units.at[from.unit].task,
                          from.node && last_user[from.node] != out->tasks.count);
            last_user[from.node] = out->tasks.count;
            if (from.shares_array)
                join_leaders(out->tasks.at, member->task, f->units.at[from.unit].task);
        }
    }
    for (uint32_t t = 0; t < out->tasks.count; t++)
        out->tasks.at[t].leader = leader_of(out->tasks.at, t);
    out->makers = NEW(f->memory, uint32_t, f->graph->nodes.count);
    for (uint32_t n = 1; f->units.count && n < f->graph->nodes.count; n++)
        out->makers[n] = f->unit_of[n] ? 1 + f->units.at[f->unit_of[n] - 1].task : 0;
}

typedef struct {
    double level;
    uint32_t task, stretch;
} ranked_task;

static int higher_first(const void *left, const void *right) {
    const ranked_task *a = left, *b = right;
    if (a->stretch != b->stretch)
        return a->stretch < b->stretch ? -1 : 1;
    return a->level != b->level ? (a->level > b->level ? -1 : 1) : a->task < b->task ? -1 : 1;
}

static void rank_tasks(task_finder *f) {
    task_graph *out = f->out;
    ranked_task *ranks = NEW(f->scratch, ranked_task, out->tasks.count);
    for (uint32_t t = out->tasks.count; t-- > 0;) {
        task *user = &out->tasks.at[t];
        ranks[t] = (ranked_task){user->level += user->work, t, user->stretch};
        for (uint32_t i = 0; i < user->inputs.count; i++) {
            task *maker = &out->tasks.at[user->inputs.at[i].task];
            if (maker->stretch == user->stretch)
                maker->level = fmax(maker->level, user->level);
        }
    }
    qsort(ranks, out->tasks.count, sizeof *ranks, higher_first);
    out->by_level = NEW(f->memory, uint32_t, out->tasks.count);
    for (uint32_t t = 0; t < out->tasks.count; t++)
        out->by_level[t] = ranks[t].task;
}

const task_graph *find_tasks(arena *memory, const thread_schedule *order) {
    task_finder f = {.memory = memory, .graph = order->outline->graph};
    f.scratch = arena_child(memory);
    f.unit_of = NEW(f.scratch, uint32_t, f.graph->nodes.count);
    f.last_users = NEW(f.scratch, uint32_t, f.graph->arrays.count);
    f.out = NEW(memory, task_graph, 1);
    f.out->order = order;
    f.out->limbs = map_limbs(memory, order);
    find_units(&f);
    find_needs(&f);
    gather_tasks(&f);
    rank_tasks(&f);
    arena_destroy(f.scratch);
    return f.out;
}
