/* Samples of every algorithm in every tier must compile without a warning. */
#include "suites.h"

#include "helpers/compiling.h"
#include "helpers/juggler.h"
#include "helpers/limb_traces.h"

START_TEST(every_tier_compiles_cleanly) {
    trial_list trials = {0};
    if (_i == 0)
        add_algorithm_trials(&trials, parse_robot(random_urdf(2, 5, true), NULL), 13);
    else if (_i == 1)
        add_trace_trials(&trials, 11);
    else if (_i == 3)
        add_collision_trials(&trials, 10);
    else if (_i == 4)
        add_ik_trials(&trials, 5);
    else if (_i == 5)
        add_control_trials(&trials, 17);
    else if (_i == 6)
        add_shared_loop_trials(&trials, 4);
    else if (_i == 7)
        add_simulation_trial(&trials, "tier=split,threads=96,problems=2", CROCKET_F32);
    else
        add_header_trials(&trials, parse_robot(chain_urdf(3, "revolute"), NULL), "problems=2");
    for (const trial *t = trials.at; t < trials.at + trials.count; t += _i ? 2 : 1) {
        const char *log =
            compiled(arena_printf(test_memory, "%s%s", t->header ? t->header : "", t->source)).log;
        ck_assert_msg(!*log, "%s: %.1500s", t->label, log);
    }
}
END_TEST

void add_toolkit_tiers_tests(TCase *to) {
    add_or_skip(to, every_tier_compiles_cleanly, 8, lacking_nvrtc());
}
