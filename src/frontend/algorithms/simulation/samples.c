/* Random numbers would put a robot underground, so tuning gets states near the file's keyframes. */
#include "frontend/algorithms/simulation/ports.h"
#include "util/hash.h"

#include <math.h>

enum { SAMPLE_COUNT = 64 };

static double within(double x, interval range) {
    return fmin(fmax(x, range.lower), range.upper);
}

static void sample_qpos(const mechanism *model, const double *base, uint64_t *seed, double *qpos) {
    for (int i = 0; i < model->nq; i++)
        qpos[i] = base[i];
    for (size_t j = 0; j < model->joints.count; j++) {
        const mechanism_joint *joint = &model->joints.at[j];
        double *q = &qpos[joint->first_qpos], reach = joint->kind == JOINT_HINGE ? 0.05 : 0.002;
        if (dof_count_of(joint->kind) == 1)
            *q = within(*q + random_between(seed, -reach, reach), joint->properties.range);
    }
}

typical_states states_near_keyframes(crocket_trace *trace, const mechanism *model) {
    size_t nq = (size_t)model->nq, nv = (size_t)model->nv, nu = model->actuators.count;
    double *qpos = TRACE_NEW(trace, double, SAMPLE_COUNT *nq),
           *qvel = TRACE_NEW(trace, double, SAMPLE_COUNT *nv),
           *ctrl = TRACE_NEW(trace, double, SAMPLE_COUNT *nu);
    uint64_t seed = 0;
    for (size_t s = 0; s < SAMPLE_COUNT; s++) {
        const mechanism_keyframe *key =
            model->keyframes.count ? &model->keyframes.at[s % model->keyframes.count] : NULL;
        sample_qpos(model, key ? key->qpos : model->qpos0, &seed, qpos + s * nq);
        for (size_t d = 0; d < nv; d++)
            qvel[s * nv + d] = (key ? key->qvel[d] : 0) + random_between(&seed, -0.2, 0.2);
        for (size_t a = 0; a < nu; a++)
            ctrl[s * nu + a] = within((key ? key->ctrl[a] : 0) + random_between(&seed, -0.1, 0.1),
                                      model->actuators.at[a].control);
    }
    return (typical_states){{qpos, SAMPLE_COUNT}, {qvel, SAMPLE_COUNT}, {ctrl, SAMPLE_COUNT}};
}
