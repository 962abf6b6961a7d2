#include "maze.h"

#include "cells.h"

const crocket_robot *puck(void) {
    return parse_robot(
        "<robot name='puck'><link name='floor'/><link name='bridge'/><link name='puck'><collision>"
        "<geometry><sphere radius='.05'/></geometry></collision></link>"
        "<joint name='x' type='prismatic'><parent link='floor'/><child link='bridge'/>"
        "<axis xyz='1 0 0'/><limit lower='-1' upper='1' velocity='5'/></joint>"
        "<joint name='y' type='prismatic'><parent link='bridge'/><child link='puck'/>"
        "<axis xyz='0 1 0'/><limit lower='0' upper='4' velocity='5'/></joint></robot>",
        NULL);
}

problems in_maze(const crocket_kernel *kernel, size_t batch) {
    static const double middles[] = {-0.4, 0.4, -0.4, 0};
    crocket_obstacle walls[COUNT_OF(middles)];
    for (size_t i = 0; i < COUNT_OF(walls); i++)
        walls[i] = (crocket_obstacle){CROCKET_BOX, .position = {middles[i], 0.5 + (double)i, 0},
                                      .half_extents = {1.1, 0, 1}};
    problems set = problems_in(kernel, scene_of(walls, COUNT_OF(walls)), batch, 0);
    for (size_t i = 0; i < batch; i++)
        give(set, "q_from", i, (double[]){(double)(i % 32) / -64, 0});
    give_all(set, "q_to", (double[]){0, 3});
    return set;
}

void add_planning_trial(trial_list *trials, const char *algorithm, const char *variant,
                        crocket_type precision, size_t batch) {
    const crocket_kernel *kernel = make_kernel(
        puck(), algorithm,
        arena_printf(test_memory, "primitives-only=yes,searches=3,nodes=512,%s", variant));
    uint32_t place = trials->count;
    add_limited_trial(trials, kernel, precision, batch);
    ck_assert_msg(trials->count > place, "%s has no %s", algorithm, variant);
    trials->at[place].set = in_maze(kernel, batch);
}
