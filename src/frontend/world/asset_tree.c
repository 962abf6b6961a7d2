/* Builds an asset's tree by median splits. The count of items alone gives the tree its shape, so
 * each node's range of them is known before they are sorted. */
#include "frontend/world/asset_build.h"

#include "util/cores.h"

#include <string.h>

/* A thread takes nodes with some thousands of leaves at a time. */
enum { TASK_LEAVES = 1 << 13 };

typedef struct {
    vertex center;
    uint32_t id; /* from the shape's count of items on, it is a repeat */
} item;

typedef struct {
    uint32_t first, count;
} item_range;

typedef struct {
    asset_job *task;
    const asset_shape *shape;
    uint32_t node_count, leaf_items, item_corners;
    item *items;
    vertex *corners;    /* of the items, once those are sorted */
    item_range *ranges; /* by node, and then by leaf */
    float *rows;
} builder;

static uint32_t count_items(const asset_shape *shape) {
    return shape->facets ? shape->facet_count : shape->vertex_count;
}

static const item_range *children_of(const builder *b, uint32_t node) {
    return &b->ranges[NODE_CHILDREN * node + 1];
}

static void lay_out(builder *b, arena *scratch) {
    uint32_t end = NODE_CHILDREN * b->node_count + 1;
    item_range *ranges = b->ranges = NEW(scratch, item_range, end);
    for (uint32_t n = end - 1; n > 0; n--) {
        ranges[n].count += n < b->node_count ? 0 : b->leaf_items;
        ranges[(n - 1) / NODE_CHILDREN].count += ranges[n].count;
    }
    for (uint32_t n = 1; n < end; n++)
        ranges[n].first = (n - 1) % NODE_CHILDREN ? ranges[n - 1].first + ranges[n - 1].count
                                                  : ranges[n / NODE_CHILDREN].first;
}

/* ---- Sorting ---- */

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

static void widen(vertex *low, vertex *high, vertex v) {
    for (int i = 0; i < 3; i++) {
        low->at[i] = v.at[i] < low->at[i] ? v.at[i] : low->at[i];
        high->at[i] = v.at[i] > high->at[i] ? v.at[i] : high->at[i];
    }
}

/* Cuts the items across their longest side, until they are in these ranges. */
static void split(item *all, const item_range *ranges, int parts) {
    if (parts == 1)
        return;
    item *items = all + ranges->first;
    uint32_t count = ranges[parts - 1].first + ranges[parts - 1].count - ranges->first;
    vertex low = items->center, high = low;
    for (uint32_t i = 1; i < count; i++)
        widen(&low, &high, items[i].center);
    select_least(items, count, ranges[parts / 2].first - ranges->first,
                 main_axis(point_minus(point_of(high), point_of(low))));
    split(all, ranges, parts / 2);
    split(all, ranges + parts / 2, parts / 2);
}

static void split_node(const builder *b, uint32_t node) {
    split(b->items, children_of(b, node), NODE_CHILDREN);
}

/* ---- Rows ---- */

static void get_corners(const asset_shape *shape, uint32_t id, vertex *corners) {
    id %= count_items(shape);
    if (!shape->facets) {
        *corners = shape->vertices[id];
        return;
    }
    const facet *f = &shape->facets[id];
    for (int c = 0; c < 3; c++)
        corners[c] = shape->vertices[f->corners[f->winding < 0 ? 2 - c : c]];
}

static vertex center_of(const builder *b, uint32_t id) {
    vertex corners[3];
    get_corners(b->shape, id, corners);
    vertex low = corners[0], high = low;
    for (uint32_t c = 1; c < b->item_corners; c++)
        widen(&low, &high, corners[c]);
    for (int i = 0; i < 3; i++)
        low.at[i] = (low.at[i] + high.at[i]) / 2;
    return low;
}

static void write_leaf(const builder *b, uint32_t leaf) {
    item_range range = b->ranges[b->node_count + leaf];
    const item *items = b->items + range.first;
    vertex *corners = b->corners + (size_t)range.first * b->item_corners;
    for (size_t i = 0; i < range.count; i++)
        get_corners(b->shape, items[i].id, corners + i * b->item_corners);
    float *row = b->rows + ((size_t)NODE_ROWS * b->node_count + leaf) * SCENE_WIDTH;
    memcpy(row + LEAF_CORNERS, corners, sizeof *corners * range.count * b->item_corners);
    if (items->id < b->shape->facet_count)
        row[LEAF_WINDING] = fabsf((float)b->shape->facets[items->id].winding);
}

static void write_node(const builder *b, uint32_t node) {
    float *box = b->rows + (size_t)node * NODE_ROWS * SCENE_WIDTH;
    const item_range *children = children_of(b, node);
    for (size_t c = 0; c < NODE_CHILDREN; c++)
        write_box(b->corners + (size_t)children[c].first * b->item_corners,
                  (size_t)children[c].count * b->item_corners, box + c * BOX_WIDTH);
}

/* ---- Level by level, with the nodes of a level shared among the cores ---- */

typedef struct {
    const builder *b;
    void (*visit)(const builder *b, uint32_t node);
    size_t first, end, per_task;
} level;

static void visit_some(void *context, void *workspace, size_t task) {
    (void)workspace;
    const level *l = context;
    if (should_stop(&l->b->task->poller))
        return;
    size_t first = l->first + task * l->per_task;
    for (size_t node = first; node < first + l->per_task && node < l->end; node++)
        l->visit(l->b, (uint32_t)node);
}

static void no_workspace(void *context, void *workspace) {
    (void)context, (void)workspace;
}

static void visit_nodes(const builder *b, arena *scratch,
                        void (*visit)(const builder *b, uint32_t node)) {
    for (size_t first = 0, end = 1; first < b->node_count;
         first = end, end = NODE_CHILDREN * end + 1) {
        level l = {b, visit, first, end < b->node_count ? end : b->node_count,
                   1 + TASK_LEAVES * (end - first) / (NODE_CHILDREN * (size_t)b->node_count + 1)};
        size_t tasks = (l.end - first + l.per_task - 1) / l.per_task;
        share_interruptibly(scratch, &(task_list){tasks, 1, no_workspace, visit_some, &l},
                            usable_cores(), &b->task->poller);
        check_interrupt(b->task);
    }
}

size_t tree_node_count(const asset_shape *shape) {
    size_t leaves =
        shape->facets ? shape->facet_count : (shape->vertex_count + LEAF_POINTS - 1) / LEAF_POINTS;
    return leaves > 1 ? (leaves + 1) / (NODE_CHILDREN - 1) : 1;
}

void write_tree(asset_job *task, const asset_shape *shape, float *rows) {
    arena *scratch = arena_child(task->scratch);
    builder b = {task,
                 shape,
                 (uint32_t)tree_node_count(shape),
                 shape->facets ? 1 : LEAF_POINTS,
                 shape->facets ? 3 : 1,
                 .rows = rows};
    lay_out(&b, scratch);
    uint32_t count = b.ranges->count;
    b.items = NEW(scratch, item, count);
    for (uint32_t id = 0; id < count; id++)
        b.items[id] = (item){center_of(&b, id), id};
    visit_nodes(&b, scratch, split_node);

    b.corners = NEW(scratch, vertex, (size_t)count * b.item_corners);
    for (uint32_t leaf = 0; leaf < count / b.leaf_items; leaf++) {
        check_interrupt_at(task, leaf);
        write_leaf(&b, leaf);
    }
    visit_nodes(&b, scratch, write_node);
    arena_destroy(scratch);
}
