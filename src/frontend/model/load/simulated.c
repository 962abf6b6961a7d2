/* Gives a robot its mechanism, under the options that it was loaded with; and the public calls on
 * that. An option that the mechanism cannot follow keeps the robot from being simulated. */
#include "frontend/model/load/cell.h"

#include "frontend/model/load/jointed.h"
#include "frontend/model/mechanism_tables.h"
#include "frontend/model/rigid.h"

#include <string.h>

static bool has_file_order(const crocket_robot *robot, const robot_description *file) {
    int last = -1;
    for (uint32_t j = 0; j < file->joints.count; j++) {
        const joint_description *joint = &file->joints.at[j];
        if (joint->type == CROCKET_FIXED)
            continue;
        int own = robot->joints[robot->links[joint->child].info.body].info.v_index;
        if (own < last)
            return false;
        last = own;
    }
    return true;
}

static bool is_identity(pose x) {
    return are_zero(x.translation, 3) && x.rotation[0][0] == 1 && x.rotation[1][1] == 1 &&
           are_zero(x.rotation[0] + 1, 2) && x.rotation[1][2] == 0;
}

static const char *unusable_option(const crocket_robot *robot, const robot_description *file,
                                   const crocket_robot_options *options) {
    return options->floating_base ? "a floating base; give the body a <freejoint>"
           : !is_identity(file->links.at[file->root].in_world)
               ? "a base; place the bodies in the file"
           : options->mount_count         ? "a mount; put the body in the file"
           : options->lock_count          ? "a lock; take the joint out of the file"
           : options->limit_count         ? "a limit; narrow the range in the file"
           : !has_file_order(robot, file) ? "a joint order other than the file's"
                                          : NULL;
}

/* A tool becomes a site. The links of an MJCF start with its bodies, and all others that are not
 * a joint's own are fixed on one. */
static void add_tool_sites(const crocket_robot *robot, const robot_description *file,
                           size_t count) {
    mechanism *m = file->mechanism;
    for (size_t i = file->links.count - count; i < file->links.count; i++) {
        pose x = identity_pose;
        int link = (int)i;
        for (; link >= (int)m->bodies.count && robot->links[link].written.type == CROCKET_FIXED;
             link = robot->links[link].info.parent)
            x = pose_mul(robot->links[link].written.origin, x);
        if (link >= (int)m->bodies.count) {
            refuse_mechanism(robot,
                             "%s: tool \"%.200s\": to be simulated, it must be on a body or a site",
                             file->source, robot->links[i].info.name);
            return;
        }
        mechanism_site site = {robot->links[i].info.name, SHAPE_SPHERE, link < 0 ? 0 : link,
                               .size = {0.005, 0.005, 0.005}};
        store_rigid(rigid_of_pose(x), &site.placement, site.quaternion);
        PUSH(robot->memory, m->sites, site);
    }
}

void add_mechanism(crocket_robot *robot, const robot_description *file,
                   const crocket_robot_options *options) {
    robot->mechanism = file->mechanism ? file->mechanism : mechanism_create(robot->memory);
    memcpy(robot->mechanism->options.gravity, robot->info.gravity, sizeof robot->info.gravity);
    if (!file->mechanism) {
        make_mechanism_of_links(robot, file, options);
        return;
    }
    const char *option = unusable_option(robot, file, options);
    if (option)
        refuse_mechanism(robot, "%s: an MJCF cannot be simulated with %s", file->source, option);
    else
        add_tool_sites(robot, file, options->tool_count);
    robot->info.hash = hash_mechanism(file->memory, robot->info.hash, robot->mechanism);
}

const mechanism *robot_mechanism(const crocket_robot *robot) {
    if (robot->unfinished)
        finish_mechanism_of_links(robot);
    return robot->mechanism;
}

/* ---- The public calls ---- */

crocket_status crocket_mechanism_create(const crocket_robot *robot, crocket_mechanism **model) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(model, "model");
    *model = NULL;
    require_argument(robot, "robot");
    *model = tabulate_mechanism(job_result_arena(), robot_mechanism(robot));
    return job_finish();
}

void crocket_mechanism_destroy(crocket_mechanism *model) {
    if (model)
        arena_destroy(model->memory);
}

const crocket_mechanism_info *crocket_mechanism_describe(const crocket_mechanism *model) {
    return &model->info;
}

const crocket_item_info *crocket_mechanism_item(const crocket_mechanism *model,
                                                crocket_item_kind kind, int index) {
    bool exists = (unsigned)kind < CROCKET_ITEM_KINDS && (uint32_t)index < model->items[kind].count;
    return exists ? &model->items[kind].at[index] : NULL;
}

const crocket_mechanism_array *crocket_mechanism_array_at(const crocket_mechanism *model,
                                                          int index) {
    return (uint32_t)index < model->arrays.count ? &model->arrays.at[index] : NULL;
}

const crocket_mechanism_array *crocket_mechanism_find_array(const crocket_mechanism *model,
                                                            const char *name) {
    for (uint32_t i = 0; name && i < model->arrays.count; i++)
        if (strcmp(model->arrays.at[i].name, name) == 0)
            return &model->arrays.at[i];
    return NULL;
}
