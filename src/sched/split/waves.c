/* List scheduling between barriers. A wave is first filled with all that can run without a
 * barrier, longest path first. It is then cut short at the time that buys the most progress. */
#include "sched/split/tasks.h"

#include <math.h>
#include <stdlib.h>

/* In instructions. A value from another warp is a write, a read, and a share of the memory. */
enum { BARRIER_COST = 30, EXCHANGE_COST = 2, ANY_WARP = MAX_WARPS, NO_WARP };

typedef struct {
    double finish;
    uint32_t task;
} booking;

/* Where the tasks of one leader run, and how many of them have a place. */
typedef struct {
    uint32_t warp, tasks;
} array_home;

typedef struct {
    const task_graph *graph;
    uint32_t warps, wave;
    const uint32_t *warps_of_homes; /* if loops are shared */
    task_place *places;
    array_home *homes; /* by leader */
    booking *booked;
    uint32_t booked_count;
    double left_work, left_level; /* of the tasks that have no place */
} assigner;

/* A task that needs something made in this wave can only follow it on the same warp. */
static uint32_t allowed_warp(const assigner *a, const task *user) {
    const array_home *home = &a->homes[user->leader];
    uint32_t warp = home->tasks ? home->warp : ANY_WARP;
    warp = a->warps_of_homes && user->home ? a->warps_of_homes[user->home] : warp;
    for (uint32_t i = 0; i < user->inputs.count; i++) {
        task_place maker = a->places[user->inputs.at[i].task];
        if (!maker.wave)
            return NO_WARP;
        if (maker.wave == a->wave && warp != ANY_WARP && warp != maker.warp)
            return NO_WARP;
        warp = maker.wave == a->wave ? maker.warp : warp;
    }
    return warp;
}

static void book_task(assigner *a, uint32_t id, uint32_t allowed, double *busy_until) {
    const task *user = &a->graph->tasks.at[id];
    uint32_t values = 0, held[MAX_WARPS] = {0};
    for (uint32_t i = 0; i < user->inputs.count; i++) {
        values += user->inputs.at[i].values;
        held[a->places[user->inputs.at[i].task].warp] += user->inputs.at[i].values;
    }
    booking best = {INFINITY, id};
    for (uint32_t warp = 0; warp < a->warps; warp++) {
        double finish = busy_until[warp] + user->work + EXCHANGE_COST * (values - held[warp]);
        if ((allowed == ANY_WARP || allowed == warp) && finish < best.finish) {
            best.finish = finish;
            a->places[id] = (task_place){warp, a->wave};
        }
    }
    busy_until[a->places[id].warp] = best.finish;
    a->homes[user->leader].warp = a->places[id].warp;
    a->homes[user->leader].tasks++;
    a->booked[a->booked_count++] = best;
}

static void fill_wave(assigner *a) {
    double busy_until[MAX_WARPS] = {0};
    a->booked_count = 0;
    a->left_work = a->left_level = 0;
    for (uint32_t rank = 0, stretch = UINT32_MAX; rank < a->graph->tasks.count; rank++) {
        uint32_t id = a->graph->by_level[rank];
        if (a->places[id].wave)
            continue;
        const task *next = &a->graph->tasks.at[id];
        if (next->stretch > stretch)
            break;
        stretch = next->stretch;
        uint32_t allowed = allowed_warp(a, next);
        if (allowed != NO_WARP) {
            book_task(a, id, allowed, busy_until);
        } else {
            a->left_work += next->work;
            a->left_level = fmax(a->left_level, next->level);
        }
    }
}

static int earlier_first(const void *left, const void *right) {
    const booking *a = left, *b = right;
    return a->finish != b->finish ? (a->finish < b->finish ? -1 : 1) : a->task < b->task ? -1 : 1;
}

/* Neither bound is reached unless the other is far below it. */
static double time_left(const assigner *a) {
    double spread = a->left_work / a->warps;
    return fmax(spread, a->left_level) + fmin(spread, a->left_level) / 2;
}

/* Keeps the bookings up to the time at which what is left has fallen fastest. */
static void cut_wave(assigner *a, double *left_after) {
    qsort(a->booked, a->booked_count, sizeof *a->booked, earlier_first);
    for (uint32_t b = a->booked_count; b-- > 0;) {
        const task *unbooked = &a->graph->tasks.at[a->booked[b].task];
        left_after[b] = time_left(a);
        a->left_work += unbooked->work;
        a->left_level = fmax(a->left_level, unbooked->level);
    }
    uint32_t kept = 0;
    double best = 0;
    for (uint32_t b = 0; b < a->booked_count; b++) {
        double spent = a->booked[b].finish + (left_after[b] > 0 ? BARRIER_COST : 0);
        double pace = (time_left(a) - left_after[b]) / spent;
        if (pace >= best) {
            best = pace;
            kept = b + 1;
        }
    }
    while (a->booked_count > kept) {
        uint32_t id = a->booked[--a->booked_count].task;
        a->places[id].wave = 0;
        a->homes[a->graph->tasks.at[id].leader].tasks--;
    }
}

const task_place *assign_tasks(arena *memory, const task_graph *graph, uint32_t warps) {
    assigner a = {.graph = graph, .warps = warps};
    a.places = NEW(memory, task_place, graph->tasks.count);
    arena *scratch = arena_child(memory);
    a.homes = NEW(scratch, array_home, graph->tasks.count);
    a.warps_of_homes = graph->limbs ? warps_of_homes(scratch, graph->limbs, warps) : NULL;
    a.booked = NEW(scratch, booking, graph->tasks.count);
    double *left_after = NEW(scratch, double, graph->tasks.count);
    for (uint32_t placed = 0; placed < graph->tasks.count; placed += a.booked_count) {
        a.wave++;
        fill_wave(&a);
        cut_wave(&a, left_after);
    }
    arena_destroy(scratch);
    return a.places;
}
