/* The ways in which MJCF places a frame. The signs of the quaternions are MuJoCo's. */
#include "frontend/model/mjcf/reader.h"

static void require_direction(const mjcf_item *item, const char *attribute, double *values,
                              int count) {
    if (!normalize(values, count))
        REFUSE_FILE(item->reader, item->top.element, "its %s gives no direction", attribute);
}

static rigid from_quat(const mjcf_item *item, double *values) {
    require_direction(item, "quat", values, 4);
    return rigid_from(identity_rigid.position, values);
}

static rigid from_axisangle(const mjcf_item *item, double *values) {
    require_direction(item, "axisangle", values, 3);
    return rigid_about(values, values[3] * item->reader->compiler.radians);
}

static rigid from_xyaxes(const mjcf_item *item, double *values) {
    require_direction(item, "xyaxes", values, 3);
    require_direction(item, "xyaxes", values + 3, 3);
    point x = {{values[0], values[1], values[2]}}, y = {{values[3], values[4], values[5]}};
    y = point_along(y, -point_dot(x, y), x);
    y = point_length(y) < 1e-12 ? zero_point : y;
    require_direction(item, "xyaxes", y.at, 3);
    point z = point_cross(x, y);
    pose axes = identity_pose;
    for (int i = 0; i < 3; i++)
        memcpy(axes.rotation[i], (double[]){x.at[i], y.at[i], z.at[i]}, sizeof axes.rotation[i]);
    return rigid_of_pose(axes);
}

/* The least turn that takes z to the unit vector; about x if it points straight down. */
static rigid turn_z_to(const double z[3]) {
    double across = z[0] * z[0] + z[1] * z[1];
    if (across < 1e-14)
        return z[2] > 0 ? identity_rigid : (rigid){.quaternion = {0, 1}};
    rigid turn = {.quaternion = {z[2] > 0 ? 1 + z[2] : across / (1 - z[2]), 0 - z[1], z[0]}};
    normalize(turn.quaternion, 4);
    return turn;
}

static rigid from_zaxis(const mjcf_item *item, double *values) {
    require_direction(item, "zaxis", values, 3);
    return turn_z_to(values);
}

/* An axis in lower case turns with the frame, and one in upper case stays. */
static rigid from_euler(const mjcf_item *item, double *values) {
    const compiler_settings *compiler = &item->reader->compiler;
    rigid whole = identity_rigid;
    for (int i = 0; i < 3; i++) {
        char letter = compiler->euler_sequence[i];
        bool turns_along = letter >= 'x';
        rigid turn = rigid_about(identity_pose.rotation[letter - (turns_along ? 'x' : 'X')],
                                 values[i] * compiler->radians);
        whole = turns_along ? rigid_mul(whole, turn) : rigid_mul(turn, whole);
    }
    return whole;
}

typedef struct {
    const char *attribute;
    int count;
    rigid (*convert)(const mjcf_item *item, double *values);
} spelling;

static const spelling spellings[] = {{"quat", 4, from_quat},
                                     {"axisangle", 4, from_axisangle},
                                     {"xyaxes", 6, from_xyaxes},
                                     {"zaxis", 3, from_zaxis},
                                     {"euler", 3, from_euler}};

bool has_orientation(const xml_element *element) {
    bool has = false;
    for (size_t s = 0; s < COUNT_OF(spellings); s++)
        has |= xml_attribute(element, spellings[s].attribute) != NULL;
    return has;
}

/* The topmost layer that gives an orientation decides, however it spells that. */
rigid item_frame(const mjcf_item *item) {
    const attribute_layer *layer = &item->top;
    while (layer->below && !has_orientation(layer->element))
        layer = layer->below;
    mjcf_item own = plain_item(item->reader, layer->element);
    rigid frame = identity_rigid;
    const spelling *used = NULL;
    for (const spelling *s = spellings; s < spellings + COUNT_OF(spellings); s++) {
        double values[6];
        if (!item_numbers(&own, s->attribute, s->count, s->count, values))
            continue;
        if (used)
            REFUSE_FILE(item->reader, layer->element, "it has both %s and %s", used->attribute,
                        s->attribute);
        used = s;
        frame = s->convert(&own, values);
    }
    item_numbers(item, "pos", 3, 3, frame.position);
    return frame;
}

rigid shape_frame(const mjcf_item *item, shape_kind kind, double size[3]) {
    rigid frame = item_frame(item);
    double ends[6];
    if (!item_numbers(item, "fromto", 6, 6, ends))
        return frame;
    if (kind < SHAPE_CAPSULE || kind > SHAPE_BOX)
        REFUSE_FILE(item->reader, item->top.element,
                    "fromto is for capsules, cylinders, boxes and ellipsoids");
    if (!are_zero(frame.position, 3))
        REFUSE_FILE(item->reader, item->top.element, "it has both pos and fromto");
    point along = {{ends[0] - ends[3], ends[1] - ends[4], ends[2] - ends[5]}};
    size[1] = size[0];
    size[kind == SHAPE_BOX || kind == SHAPE_ELLIPSOID ? 2 : 1] = point_length(along) / 2;
    require_direction(item, "fromto", along.at, 3);
    frame = turn_z_to(along.at);
    for (int i = 0; i < 3; i++)
        frame.position[i] = (ends[i] + ends[3 + i]) / 2;
    return frame;
}
