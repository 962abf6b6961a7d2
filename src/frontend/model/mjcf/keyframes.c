/* Reads <keyframe>. */
#include "frontend/model/mjcf/reader.h"

/* `otherwise`, with its first numbers replaced by those that the key gives. The sizes of a model
 * that cannot be simulated may lack what was refused, so its keys may be longer. */
static double *key_vector(const mjcf_item *key, const char *attribute, const double *otherwise,
                          int width, size_t group) {
    mjcf_reader *r = key->reader;
    size_t count, room = (size_t)width;
    const double *given = item_list(key, attribute, &count);
    if (count > room && !r->m->refusal)
        REFUSE_FILE(r, key->top.element, "%s has %zu numbers, but the model has %d", attribute,
                    count, width);
    if (count % group)
        REFUSE_FILE(r, key->top.element, "%s takes %zu numbers for each mocap body", attribute,
                    group);
    double *values = NEW(r->lasting, double, room);
    for (size_t i = 0; i < room; i++)
        values[i] = i < count ? given[i] : otherwise ? otherwise[i] : 0;
    return values;
}

static void make_unit(double quaternion[4]) {
    double squares = 0;
    for (int i = 0; i < 4; i++)
        squares += quaternion[i] * quaternion[i];
    if (fabs(squares - 1) > 1e-15 && !normalize(quaternion, 4))
        quaternion[0] = 1;
}

static mechanism_keyframe read_key(const mjcf_item *key, const double *positions,
                                   const double *quaternions) {
    const mechanism *m = key->reader->m;
    double *qpos = key_vector(key, "qpos", m->qpos0, m->nq, 1);
    double *turns = key_vector(key, "mquat", quaternions, 4 * m->mocap_count, 4);
    for (const mechanism_joint *j = m->joints.at; j < m->joints.at + m->joints.count; j++)
        if (dof_count_of(j->kind) > 1)
            make_unit(qpos + j->first_qpos + qpos_count_of(j->kind) - 4);
    for (size_t i = 0; i < (size_t)m->mocap_count; i++)
        make_unit(turns + 4 * i);
    return (mechanism_keyframe){declare_item(key, KEY_NAMES),
                                qpos,
                                key_vector(key, "qvel", NULL, m->nv, 1),
                                key_vector(key, "act", NULL, m->activation_count, 1),
                                key_vector(key, "ctrl", NULL, (int)m->actuators.count, 1),
                                key_vector(key, "mpos", positions, 3 * m->mocap_count, 3),
                                turns};
}

void read_keyframes(mjcf_reader *r) {
    mechanism *m = r->m;
    double *positions = NEW(r->memory, double, 3 * (size_t)m->mocap_count);
    double *quaternions = NEW(r->memory, double, 4 * (size_t)m->mocap_count);
    for (const mechanism_body *body = m->bodies.at; body < m->bodies.at + m->bodies.count; body++)
        if (body->mocap >= 0) {
            memcpy(positions + 3 * (size_t)body->mocap, body->placement.translation,
                   sizeof(double[3]));
            memcpy(quaternions + 4 * (size_t)body->mocap, body->quaternion, sizeof(double[4]));
        }
    FOR_EACH_ENTRY(element, r, "keyframe") {
        mjcf_item key = plain_item(r, element);
        mechanism_keyframe frame = read_key(&key, positions, quaternions);
        PUSH(r->lasting, m->keyframes, frame);
    }
}
