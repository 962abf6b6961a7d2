#include "frontend/spheres/cover.h"

cover cover_begin(arena *memory, sample_list samples, double gap) {
    enum { LEAF_SAMPLES = 32 };
    cover c = {memory, samples, NEW(memory, sample_state, samples.count), .gap = gap,
               .strays = samples.count};
    c.tree = box_tree_build(memory, samples.at, samples.count, sizeof(sample), 1, LEAF_SAMPLES);
    c.found.at = NEW(memory, uint32_t, samples.count);
    for (uint32_t i = 0; i < samples.count; i++)
        c.area += samples.at[i].area;
    c.bare_area = c.area;
    return c;
}

static void find_below(cover *c, const box_node *node, const point *center, double square) {
    if (box_squared_distance(node, center) > square)
        return;
    if (node->second_child) {
        find_below(c, node + 1, center, square);
        find_below(c, c->tree + node->second_child, center, square);
        return;
    }
    uint32_t count = c->found.count, *found = c->found.at;
    const sample *samples = c->samples.at;
    for (uint32_t i = node->first, end = i + node->count; i < end; i++)
        if (squared_distance(&samples[i].at, center) <= square)
            found[count++] = i;
    c->found.count = count;
}

void cover_find(cover *c, point center, double reach) {
    c->found.count = 0;
    find_below(c, c->tree, &center, reach * reach);
}

void cover_count(cover *c, ball b, int change) {
    cover_find(c, b.center, b.radius + c->gap);
    for (uint32_t f = 0; f < c->found.count; f++) {
        const sample *s = &c->samples.at[c->found.at[f]];
        sample_state *state = &c->states[c->found.at[f]];
        c->strays -= !state->neighbours;
        state->neighbours += change;
        c->strays += !state->neighbours;
        if (squared_distance(&s->at, &b.center) > b.radius * b.radius)
            continue;
        c->bare_area -= state->holders ? 0 : s->area;
        state->holders += change;
        c->bare_area += state->holders ? 0 : s->area;
    }
}

void cover_add(cover *c, ball b) {
    PUSH(c->memory, c->balls, b);
    cover_count(c, b, 1);
}

void cover_remove(cover *c, uint32_t index) {
    cover_count(c, c->balls.at[index], -1);
    c->balls.at[index] = c->balls.at[--c->balls.count];
}

void cover_replace_all(cover *c, ball_list balls) {
    while (c->balls.count)
        cover_remove(c, 0);
    for (uint32_t i = 0; i < balls.count; i++)
        cover_add(c, balls.at[i]);
}

double cover_area_in(cover *c, ball b, int holders) {
    cover_find(c, b.center, b.radius);
    double area = 0;
    for (uint32_t f = 0; f < c->found.count; f++)
        if (c->states[c->found.at[f]].holders == holders)
            area += c->samples.at[c->found.at[f]].area;
    return area;
}
