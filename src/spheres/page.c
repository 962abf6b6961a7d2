/* page.html, with the robot as JSON in place of its marker. */
#include "spheres/fitted.h"

#include <string.h>

static const unsigned char page[] = {
#include "spheres/page.html.bytes"
    0};

/* Without a "<", no name can end the <script> that holds it. */
static void add_string(text *out, const char *chars) {
    text_add(out, "\"");
    for (; *chars; chars++)
        if ((unsigned char)*chars < ' ' || strchr("\"\\<>&", *chars))
            text_printf(out, "\\u%04x", (unsigned)*chars);
        else
            text_append(out, chars, 1);
    text_add(out, "\"");
}

static void separate(text *out) {
    if (out->chars[out->length - 1] != '[')
        text_add(out, ",");
}

static void add_point(text *out, const double *at) {
    separate(out);
    text_printf(out, "%.5g,%.5g,%.5g", at[0], at[1], at[2]);
}

/* The rotation's rows, and then the translation. */
static void add_pose(text *out, pose x) {
    text_add(out, "\"pose\":[");
    for (int i = 0; i < 3; i++)
        add_point(out, x.rotation[i]);
    add_point(out, x.translation);
    text_add(out, "]");
}

static void add_shape(text *out, const shape *s) {
    static const char *const kinds[] = {[CROCKET_SPHERE] = "sphere",
                                        [CROCKET_BOX] = "box",
                                        [CROCKET_CAPSULE] = "capsule",
                                        [CROCKET_CYLINDER] = "cylinder",
                                        [CROCKET_MESH] = "mesh"};
    separate(out);
    text_printf(out, "{\"kind\":\"%s\",\"radius\":%.5g,", kinds[s->info->geometry],
                s->info->radius);
    add_pose(out, s->info->geometry == CROCKET_MESH ? identity_pose : s->placement);
    text_add(out, ",\"half\":[");
    add_point(out, s->info->half_extents);
    text_add(out, "],\"corners\":[");
    for (uint32_t t = 0; s->info->geometry == CROCKET_MESH && t < s->mesh.triangles.count; t++)
        for (int c = 0; c < 3; c++)
            add_point(out, s->mesh.triangles.at[t].corners[c].at);
    text_add(out, "]}");
}

static void add_link(text *out, const char *name, pose placement, const fitted_link *link) {
    separate(out);
    text_add(out, "\n{\"name\":");
    add_string(out, name);
    text_printf(out, ",\"kept\":%d,\"bulge\":%.5g,", link->kept, largest_bulge(link));
    add_pose(out, placement);
    text_add(out, ",\"shapes\":[");
    for (uint32_t i = 0; i < link->solid.shapes.count; i++)
        add_shape(out, &link->solid.shapes.at[i]);
    text_add(out, "],\"spheres\":[");
    for (uint32_t i = 0; i < link->balls.count; i++) {
        add_point(out, link->balls.at[i].center.at);
        text_printf(out, ",%.5g", link->balls.at[i].radius);
    }
    text_add(out, "]}");
}

/* With each coordinate as near to zero as its limits allow. */
static const pose *resting_links(arena *memory, const crocket_robot *robot) {
    double q[CROCKET_MAX_COORDINATES];
    for (int c = 0; c < robot->info.coordinate_count; c++) {
        const crocket_joint_info *joint = crocket_robot_coordinate(robot, c);
        q[c] = clamped(0, joint->lower, joint->upper);
        q[c] = fabs(q[c]) <= MODEL_MAX_MAGNITUDE ? q[c] : 0;
    }
    pose *links = NEW(memory, pose, robot->info.link_count);
    place_links(robot, q, links);
    return links;
}

text write_page(arena *memory, const fitted_robot *f) {
    const crocket_robot *robot = f->robot;
    static const char marker[] = "@ROBOT@";
    const char *start = (const char *)page, *place = strstr(start, marker);
    const pose *placements = resting_links(memory, robot);
    text out = text_new(memory);
    text_append(&out, start, (size_t)(place - start));
    text_add(&out, "{\"name\":");
    add_string(&out, robot->info.name);
    text_add(&out, ",\"links\":[");
    for (int l = 0; l < robot->info.link_count; l++)
        if (f->links[l].solid.shapes.count)
            add_link(&out, robot->links[l].info.name, placements[l], &f->links[l]);
    text_add(&out, "]}");
    text_add(&out, place + strlen(marker));
    return out;
}
