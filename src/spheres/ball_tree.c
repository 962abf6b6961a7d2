/* Builds the trees of balls, and walks two of them together. */
#include "spheres/ball_tree.h"

static void add_item(ball_tree *t, ball b) {
    box_node box = empty_box;
    box_include(&box, b.center, b.radius);
    t->items[t->count] = (struct boxed_ball){box.low, box.high, b, t->count};
    t->count++;
}

const ball_tree *build_ball_trees(arena *memory, const fitted_robot *f) {
    enum { LEAF_BALLS = 4 };
    ball_tree *trees = NEW(memory, ball_tree, f->robot->info.link_count);
    for (int l = 0; l < f->robot->info.link_count; l++) {
        const fitted_link *link = &f->links[l];
        ball_tree *t = &trees[l];
        t->items = NEW(memory, struct boxed_ball, link->balls.count + (uint32_t)link->kept);
        for (uint32_t i = 0; i < link->balls.count; i++)
            add_item(t, link->balls.at[i]);
        for (uint32_t i = 0; i < link->solid.shapes.count; i++)
            if (is_sphere(&link->solid.shapes.at[i]))
                add_item(t, ball_of(&link->solid.shapes.at[i]));
        t->tree = box_tree_build(memory, t->items, t->count, sizeof *t->items, 2, LEAF_BALLS);
    }
    return trees;
}

/* ---- Spheres against spheres ---- */

typedef struct {
    const ball_tree *trees[2];
    const near_miss *miss;
    double margin;
    arena *memory;
    overlap_list *out; /* null to stop at the first */
} ball_search;

/* `moved` is one of the second link's, in the first's frame. True to stop. */
static bool search_first(const ball_search *s, const box_node *node, const ball *moved,
                         uint32_t number) {
    double reach = moved->radius + s->margin;
    if (box_squared_distance(node, &moved->center) > reach * reach)
        return false;
    if (node->second_child)
        return search_first(s, node + 1, moved, number) ||
               search_first(s, s->trees[0]->tree + node->second_child, moved, number);
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        const struct boxed_ball *own = &s->trees[0]->items[i];
        double contact = reach + own->ball.radius;
        if (squared_distance(&moved->center, &own->ball.center) >= contact * contact)
            continue;
        if (!s->out)
            return true;
        point way = point_unit(point_minus(moved->center, own->ball.center));
        point back = point_rotated_back(&s->miss->second_in_first, point_scaled(-1, way));
        const int *links = s->miss->pair->links;
        PUSH(s->memory, *s->out,
             (overlap){{links[0], links[1]}, {own->number, number}, {way, back}});
    }
    return false;
}

static bool search_second(const ball_search *s, const box_node *node) {
    const pose *x = &s->miss->second_in_first;
    point middle = point_moved(x, box_center(node));
    double reach = point_length(box_half(node)) + s->margin;
    if (box_squared_distance(s->trees[0]->tree, &middle) > reach * reach)
        return false;
    if (node->second_child)
        return search_second(s, node + 1) ||
               search_second(s, s->trees[1]->tree + node->second_child);
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        const struct boxed_ball *item = &s->trees[1]->items[i];
        ball moved = {point_moved(x, item->ball.center), item->ball.radius};
        if (search_first(s, s->trees[0]->tree, &moved, item->number))
            return true;
    }
    return false;
}

static ball_search search_of(const ball_tree *trees, const near_miss *miss, double margin) {
    return (ball_search){
        {&trees[miss->pair->links[0]], &trees[miss->pair->links[1]]}, miss, .margin = margin};
}

bool balls_meet(const ball_tree *trees, const near_miss *miss, double margin) {
    ball_search s = search_of(trees, miss, margin);
    return search_second(&s, s.trees[1]->tree);
}

void find_overlaps(arena *memory, const ball_tree *trees, const near_miss *miss,
                   overlap_list *out) {
    ball_search s = search_of(trees, miss, 0);
    s.memory = memory;
    s.out = out;
    search_second(&s, s.trees[1]->tree);
}
