/* Builds a tree of bounding boxes by halving the items along the longest axis. */
#include "frontend/model/mesh/box_tree.h"

#include "util/hash.h"

#include <string.h>

typedef struct {
    double key;
    uint32_t item;
} entry;

typedef struct {
    arena *memory;
    const char *items;
    size_t size;
    int corners;
    uint32_t leaf_items;
    entry *order;
    VECTOR(box_node) nodes;
} builder;

static const point *corners_of(const builder *b, uint32_t place) {
    return (const point *)(b->items + b->order[place].item * b->size);
}

static bool precedes(entry a, entry b) {
    return a.key < b.key || (a.key == b.key && a.item < b.item);
}

/* Quickselect: the lesser half comes first. */
static void split_in_half(entry *order, int64_t count) {
    uint64_t seed = (uint64_t)count;
    for (int64_t low = 0, high = count - 1; low < high;) {
        entry pivot = order[(int64_t)random_between(&seed, (double)low, (double)high)];
        int64_t i = low, j = high;
        while (i <= j) {
            while (precedes(order[i], pivot))
                i++;
            while (precedes(pivot, order[j]))
                j--;
            if (i <= j) {
                entry held = order[i];
                order[i++] = order[j];
                order[j--] = held;
            }
        }
        if (j < count / 2)
            low = i;
        if (count / 2 < i)
            high = j;
    }
}

static point corner_sum(const builder *b, uint32_t place) {
    const point *corners = corners_of(b, place);
    point sum = corners[0];
    for (int c = 1; c < b->corners; c++)
        sum = point_along(sum, 1, corners[c]);
    return sum;
}

static uint32_t add_node(builder *b, uint32_t first, uint32_t count) {
    box_node node = {empty_box.low, empty_box.high, first, count, 0}, middles = empty_box;
    for (uint32_t i = first; i < first + count; i++) {
        for (int c = 0; c < b->corners; c++)
            box_include(&node, corners_of(b, i)[c], 0);
        box_include(&middles, corner_sum(b, i), 0);
    }
    uint32_t id = PUSH(b->memory, b->nodes, node);
    if (count <= b->leaf_items)
        return id;

    int axis = main_axis(box_half(&middles));
    for (uint32_t i = first; i < first + count; i++)
        b->order[i].key = corner_sum(b, i).at[axis];
    split_in_half(b->order + first, count);
    add_node(b, first, count / 2);
    uint32_t second = add_node(b, first + count / 2, count - count / 2);
    b->nodes.at[id].second_child = second;
    return id;
}

const box_node *box_tree_build(arena *memory, void *items, uint32_t count, size_t size, int corners,
                               uint32_t leaf_items) {
    arena *scratch = arena_child(memory);
    builder b = {memory,     arena_copy(scratch, items, count, size), size, corners,
                 leaf_items, .order = NEW(scratch, entry, count)};
    for (uint32_t i = 0; i < count; i++)
        b.order[i].item = i;
    add_node(&b, 0, count);
    for (uint32_t i = 0; i < count; i++)
        memcpy((char *)items + i * size, corners_of(&b, i), size);
    arena_destroy(scratch);
    return b.nodes.at;
}
