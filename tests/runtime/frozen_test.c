/* Results that no change to the compiler may move. tests/stored/results.txt has a line for each
 * case: a digest of the bits of 16 problems in float, and then the first problem's outputs in
 * double. After a change that is meant to move a result, `CROCKET_REFREEZE=1 CK_RUN_CASE=frozen
 * make test` writes the file anew. */
#include "suites.h"

#include "util/file.h"
#include "util/number.h"

#include <inttypes.h>
#include <stdlib.h>

#define RESULTS "tests/stored/results.txt"
#define TOOL "frame=panda_hand_tcp"
#define SRDF "srdf=robots/panda.srdf"

typedef enum { ARM, DOG, HUMANOID } robot_kind;

static const struct {
    robot_kind robot;
    const char *algorithm, *settings;
} cases[] = {
    {ARM, "frame_poses", TOOL},
    {ARM, "frame_jacobian", TOOL},
    {ARM, "frame_motion", TOOL},
    {ARM, "rnea", "formulation=body"},
    {ARM, "crba", "formulation=body"},
    {ARM, "aba", "formulation=factorized,force-frame=panda_hand_tcp,armature=input"},
    {ARM, "rnea_derivatives", "formulation=world"},
    {ARM, "minv", "formulation=world"},
    {ARM, "aba_derivatives", "formulation=body"},
    {ARM, "step_derivatives", "formulation=world"},
    {ARM, "rollout", "formulation=factorized,steps=5,dt=0.001"},
    {ARM, "center_of_mass", "formulation=world"},
    {ARM, "sphere_centers", "formulation=world"},
    {ARM, "sphere_collision", "formulation=looped,boxes=3"},
    {ARM, "collision_distance", SRDF ",gradient=yes,closest=yes"},
    {ARM, "collision_check", SRDF},
    {ARM, "collision_edges", SRDF ",fraction=yes"},
    {ARM, "collision_edges", SRDF ",samples=8"},
    {ARM, "ik_pose_cost", TOOL},
    {ARM, "ik_lm_step", TOOL},
    {ARM, "ik_ls_step", TOOL},
    {ARM, "ik_ls_system", TOOL},
    {ARM, "ik_ls_solve", TOOL},
    {ARM, "ik_solve", TOOL},
    {DOG, "rnea", "formulation=parallel"},
    {DOG, "aba", "formulation=limbs"},
    {DOG, "centroidal_matrix", "formulation=parallel"},
    {DOG, "integrate", ""},
    {DOG, "difference", ""},
    {DOG, "rollout", "formulation=articulated,steps=3,dt=0.001,contact=yes"},
    {HUMANOID, "rnea", "formulation=parallel"},
    {HUMANOID, "aba", "formulation=parallel"},
    {ARM, "rnea", "derivative=forward"},
    {ARM, "frame_jacobian", TOOL ",derivative=reverse"},
    {ARM, "rollout", "steps=5,dt=0.001,derivative=reverse"},
    {ARM, "collision_distance", SRDF ",derivative=reverse"},
    {DOG, "aba", "derivative=reverse"},
    {DOG, "rollout", "steps=3,dt=0.001,contact=yes,derivative=forward"},
    {HUMANOID, "rnea", "derivative=reverse"},
};

static problems problems_of(size_t c) {
    enum { BATCH = 16, SEED = 1 };
    const crocket_robot *robot =
        cases[c].robot == DOG   ? load_floating("robots/quadruped_spheres.urdf")
        : cases[c].robot == ARM ? load_robot("robots/panda_spheres.urdf", NULL)
                                : load_robot("robots/humanoid.urdf", NULL);
    const crocket_kernel *kernel =
        make_kernel(robot, cases[c].algorithm, *cases[c].settings ? cases[c].settings : NULL);
    if (crocket_kernel_find_port(kernel, "scenes") < 0)
        return random_problems(kernel, BATCH, SEED);
    return problems_in(kernel, random_scenes((size_t[]){7, 3}, 2, 1.2), BATCH, SEED);
}

typedef struct {
    uint64_t digest;
    VECTOR(double) first;
} results;

/* A derivative may add its terms in another order, so only its values are frozen. */
static results results_of(size_t c) {
    problems set = problems_of(c), narrow = solved(set, CROCKET_CPU, CROCKET_F32),
             wide = on_cpu(set);
    bool has_digest = !strstr(cases[c].settings, "derivative");
    results found = {0};
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(set.kernel, p)); p++)
        for (size_t i = 0; port->kind == CROCKET_OUTPUT && i < set.batch * port->width; i++) {
            if (has_digest) /* adding 0 clears the sign of a zero */
                found.digest =
                    hash_string(found.digest, spell_double(narrow.values[p][i] + 0.0).text);
            if (i < port->width)
                PUSH(test_memory, found.first, wide.values[p][i]);
        }
    return found;
}

static const char *label_of(size_t c) {
    return arena_printf(test_memory, "\n%d %s:%s = ", cases[c].robot, cases[c].algorithm,
                        cases[c].settings);
}

START_TEST(results_are_as_they_were) {
    char *line = strstr(file_contents(RESULTS), label_of(_i));
    ck_assert_msg(line, "no stored result for%s", label_of(_i));
    results found = results_of(_i);
    uint64_t digest = strtoull(line + strlen(label_of(_i)), &line, 16);
    for (uint32_t i = 0; i < found.first.count; i++) {
        double stored = strtod(line, &line);
        if (found.first.at[i] != stored) /* an infinity passes here */
            expect_within(arena_printf(test_memory, "%s output %u", label_of(_i), i),
                          &found.first.at[i], &stored, 1, 1e-11);
    }
    ck_assert_int_eq(*line, '\n');
    ck_assert_msg(found.digest == digest, "%s has other bits in float", label_of(_i));
}
END_TEST

START_TEST(write_results) {
    FAIL_ON_RAISE;
    text out = text_new(test_memory);
    text_add(&out, "# Written by frozen_test.c");
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        results found = results_of(c);
        text_printf(&out, "%s%" PRIx64, label_of(c), found.digest);
        for (uint32_t i = 0; i < found.first.count; i++)
            text_printf(&out, " %.13g", found.first.at[i]);
    }
    text_add(&out, "\n");
    write_file_atomically(test_memory, RESULTS, out.chars, out.length);
}
END_TEST

void add_frozen_tests(TCase *to) {
    if (getenv("CROCKET_REFREEZE"))
        tcase_add_test(to, write_results);
    tcase_add_loop_test(to, results_are_as_they_were, 0, COUNT_OF(cases));
}
