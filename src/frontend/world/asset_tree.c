/* Builds an asset's tree by median splits. Every node but the last is full, so the items end up in
 * the order of their nodes, and the place of each subtree is known before it is built. */
#include "frontend/world/asset_build.h"

#include "util/cores.h"

#include <string.h>

/* The items of a subtree that one thread builds alone. */
enum { TASK_ITEMS = 1 << 14 };

typedef struct {
    vertex center;
    uint32_t id;
} item;

typedef struct {
    uint32_t first, count;
} item_range;

typedef struct {
    asset_job *task;
    const asset_shape *shape;
    item *items;
    uint32_t per_node;
    float *nodes;
    const item_range *ranges; /* that are being split */
    item_range *halves;       /* two for each of those; empty once a subtree is done */
} builder;

static void swap_items(item *a, item *b) {
    item held = *a;
    *a = *b;
    *b = held;
}

/* Moves to the front those below the key, without a branch to mispredict. */
static uint32_t partition(item *items, uint32_t count, int axis, float key) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_below = items[i].center.at[axis] < key;
        swap_items(&items[i], &items[below]);
        below += is_below;
    }
    return below;
}

/* Quickselect: the `wanted` least along the axis come first. */
static void select_least(item *items, uint32_t count, uint32_t wanted, int axis) {
    for (uint64_t seed = count; wanted && wanted < count;) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        float key = items[(seed >> 32) * count >> 32].center.at[axis];
        uint32_t below = partition(items, count, axis, key);
        if (!below) { /* the key is the least, and its equals may be many */
            below = partition(items, count, axis, nextafterf(key, INFINITY));
            if (wanted <= below)
                return;
        }
        if (wanted <= below) {
            count = below;
            continue;
        }
        items += below;
        count -= below;
        wanted -= below;
    }
}

static void widen(float *low, float *high, const float *least, const float *most) {
    for (int i = 0; i < 3; i++) {
        low[i] = least[i] < low[i] ? least[i] : low[i];
        high[i] = most[i] > high[i] ? most[i] : high[i];
    }
}

/* Moves to the front the `wanted` that are nearest to the centre. */
static void select_nearest(item *items, uint32_t count, uint32_t wanted, point center) {
    double squares[NODE_POINTS + 1];
    for (uint32_t i = 0; i < count; i++) {
        point p = point_of(items[i].center);
        double square = squared_distance(&p, &center);
        if (i >= wanted && square >= squares[wanted - 1])
            continue;
        uint32_t place = i < wanted ? i : wanted - 1;
        swap_items(&items[i], &items[place]);
        for (; place && square < squares[place - 1]; place--) {
            swap_items(&items[place], &items[place - 1]);
            squares[place] = squares[place - 1];
        }
        squares[place] = square;
    }
}

static float *node_row(const builder *b, uint32_t node) {
    return b->nodes + (size_t)node * SCENE_WIDTH;
}

/* Chooses the items of the range's first node, and those of its two children. */
static void split(const builder *b, item_range range, item_range halves[2]) {
    uint32_t per_node = b->per_node, nodes = (range.count + per_node - 1) / per_node;
    uint32_t node = range.first / per_node;
    node_row(b, node)[NODE_SKIP] = (float)(node + nodes);
    halves[0] = halves[1] = (item_range){0};
    if (nodes == 1)
        return;
    item *items = b->items + range.first;
    vertex low = items->center, high = low;
    for (uint32_t i = 1; i < range.count; i++)
        widen(low.at, high.at, items[i].center.at, items[i].center.at);
    point size = point_minus(point_of(high), point_of(low));
    select_nearest(items, range.count, per_node, point_along(point_of(low), 0.5, size));

    uint32_t rest = range.count - per_node, lesser_half = (nodes - 1) / 2 * per_node;
    select_least(items + per_node, rest, lesser_half, main_axis(size));
    halves[0] = (item_range){range.first + per_node, lesser_half};
    halves[1] = (item_range){range.first + per_node + lesser_half, rest - lesser_half};
}

static void split_fully(const builder *b, item_range range) {
    if (!range.count)
        return;
    item_range halves[2];
    split(b, range, halves);
    split_fully(b, halves[0]);
    split_fully(b, halves[1]);
}

static void split_task(void *context, void *workspace, size_t index) {
    (void)workspace;
    builder *b = context;
    if (should_stop(&b->task->poller))
        return;
    if (b->ranges[index].count <= TASK_ITEMS)
        split_fully(b, b->ranges[index]);
    else
        split(b, b->ranges[index], &b->halves[2 * index]);
}

static void no_workspace(void *context, void *workspace) {
    (void)context, (void)workspace;
}

/* Level by level, with the ranges of a level shared among the cores. */
static void split_all(builder *b, arena *scratch, uint32_t item_count) {
    b->halves = NEW(scratch, item_range, 1);
    b->halves->count = item_count;
    for (size_t count = 1; item_count; count *= 2) {
        b->ranges = b->halves;
        b->halves = NEW(scratch, item_range, 2 * count);
        share_interruptibly(scratch, &(task_list){count, 1, no_workspace, split_task, b},
                            usable_cores(), &b->task->poller);
        check_interrupt(b->task);
        item_count = 0;
        for (size_t i = 0; i < 2 * count; i++)
            item_count += b->halves[i].count;
    }
}

/* Gives how many corners or points the row now has. */
static int write_contents(const builder *b, uint32_t node, float *row) {
    const asset_shape *shape = b->shape;
    if (!shape->facets) {
        for (uint32_t p = 0; p < NODE_POINTS; p++) {
            uint32_t place = node * NODE_POINTS + p, last = shape->vertex_count - 1;
            memcpy(&row[NODE_CORNERS + 3 * p], &b->items[place < last ? place : last].center,
                   sizeof(vertex));
        }
        return NODE_POINTS;
    }
    const facet *f = &shape->facets[b->items[node].id];
    for (int c = 0; c < 3; c++)
        memcpy(&row[NODE_CORNERS + 3 * c], &shape->vertices[f->corners[f->winding < 0 ? 2 - c : c]],
               sizeof(vertex));
    row[NODE_WINDING] = fabsf((float)f->winding);
    return 3;
}

/* Its children are written already. */
static void write_node(const builder *b, uint32_t node) {
    float *row = node_row(b, node), *low = &row[NODE_LOW], *high = &row[NODE_HIGH];
    int corners = write_contents(b, node, row);
    memcpy(low, &row[NODE_CORNERS], sizeof(vertex));
    memcpy(high, &row[NODE_CORNERS], sizeof(vertex));
    for (int c = 1; c < corners; c++)
        widen(low, high, &row[NODE_CORNERS + 3 * c], &row[NODE_CORNERS + 3 * c]);
    for (uint32_t child = node + 1; child < (uint32_t)row[NODE_SKIP];) {
        const float *below = node_row(b, child);
        widen(low, high, &below[NODE_LOW], &below[NODE_HIGH]);
        child = (uint32_t)below[NODE_SKIP];
    }
}

static vertex center_of(const asset_shape *shape, uint32_t id) {
    if (!shape->facets)
        return shape->vertices[id];
    const uint32_t *corners = shape->facets[id].corners;
    vertex low = shape->vertices[corners[0]], high = low;
    for (int c = 1; c < 3; c++)
        widen(low.at, high.at, shape->vertices[corners[c]].at, shape->vertices[corners[c]].at);
    for (int i = 0; i < 3; i++)
        low.at[i] = (low.at[i] + high.at[i]) / 2;
    return low;
}

size_t tree_node_count(const asset_shape *shape) {
    return shape->facets ? shape->facet_count
                         : (shape->vertex_count + NODE_POINTS - 1) / NODE_POINTS;
}

void write_tree(asset_job *task, const asset_shape *shape, float *nodes) {
    arena *scratch = arena_child(task->scratch);
    uint32_t count = shape->facets ? shape->facet_count : shape->vertex_count;
    builder b = {task, shape, NEW(scratch, item, count), shape->facets ? 1 : NODE_POINTS,
                 .nodes = nodes};
    for (uint32_t id = 0; id < count; id++)
        b.items[id] = (item){center_of(shape, id), id};
    split_all(&b, scratch, count);
    for (size_t node = tree_node_count(shape); node-- > 0;) {
        check_interrupt_at(task, node);
        write_node(&b, (uint32_t)node);
    }
    arena_destroy(scratch);
}
