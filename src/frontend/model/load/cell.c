/* Adds the base's pose, the mounts and the tools to a robot's description. */
#include "frontend/model/load/cell.h"

#include "frontend/model/link_pairs.h"
#include "frontend/model/mjcf/mjcf.h"
#include "frontend/model/urdf/urdf.h"
#include "util/file.h"

#include <math.h>
#include <string.h>

/* The nearest rotation, by Newton's iteration X (3 - X'X) / 2. A matrix of floats passes. */
static pose rotation_from(const robot_description *file, source_location where,
                          const double columns[9]) {
    pose x = identity_pose;
    for (int i = 0; i < 9; i++)
        x.rotation[i % 3][i / 3] = columns[i];
    double determinant = 0, error = 0;
    for (int round = 0; round < 3; round++) {
        pose correction = pose_mul(pose_inverse(x), x);
        for (int i = 0; i < 9; i++) {
            double *entry = &correction.rotation[i % 3][i / 3], unit = i % 3 == i / 3;
            error = fmax(error, fabs(*entry - unit));
            *entry = (3 * unit - *entry) / 2;
        }
        x = pose_mul(x, correction);
    }
    double(*r)[3] = x.rotation;
    for (int i = 0; i < 3; i++)
        determinant += r[0][i] * (r[1][(i + 1) % 3] * r[2][(i + 2) % 3] -
                                  r[1][(i + 2) % 3] * r[2][(i + 1) % 3]);
    if (!(error < 2e-3 && determinant > 0))
        refuse_at(file, where, "its matrix is no rotation: it scales, shears or mirrors");
    return x;
}

static pose pose_of(const robot_description *file, source_location where,
                    const crocket_placement *given) {
    const struct {
        const double *at;
        int count;
    } parts[] = {
        {given->position, 3}, {given->rpy, 3}, {given->quaternion, 4}, {given->rotation, 9}};
    int rotations = 0;
    for (size_t p = 0; p < COUNT_OF(parts); p++) {
        rotations += p > 0 && !are_zero(parts[p].at, parts[p].count);
        for (int i = 0; i < parts[p].count; i++)
            if (!(fabs(parts[p].at[i]) <= MODEL_MAX_MAGNITUDE))
                refuse_at(file, where, "its pose cannot hold %g", parts[p].at[i]);
    }
    if (rotations > 1)
        refuse_at(file, where, "its pose has more than one of rpy, a quaternion and a matrix");
    const double *q = given->quaternion;
    double xyzw[] = {q[1], q[2], q[3], q[0]};
    pose x = normalize(xyzw, 4)             ? pose_from_quaternion(xyzw)
             : are_zero(given->rotation, 9) ? pose_from_rpy(given->rpy)
                                            : rotation_from(file, where, given->rotation);
    memcpy(x.translation, given->position, sizeof x.translation);
    return pose_snapped(x);
}

/* A root link that waits to be fixed, once every frame that it may name is there. */
typedef struct {
    source_location id;
    int link;
    const char *on;
    pose placement;
} attachment;

text contents_of(arena *memory, const char *path, const char *bytes, size_t length) {
    if (!bytes)
        return read_file(memory, path, CROCKET_MAX_FILE_BYTES);
    if (length > CROCKET_MAX_FILE_BYTES)
        raise_error(CROCKET_BAD_INPUT, "%s is larger than the limit of %d MB", path,
                    CROCKET_MAX_FILE_BYTES >> 20);
    return (text){.chars = (char *)bytes, .length = length};
}

robot_description *read_description(arena *memory, model_files *files, const char *source,
                                    const char *bytes, size_t length,
                                    const warning_sink *warnings) {
    text contents = bytes ? contents_of(memory, source, bytes, length)
                          : read_model_file(files, source, CROCKET_MAX_FILE_BYTES);
    robot_description *file =
        is_mjcf(memory, contents, source)
            ? mjcf_read(memory, files, contents, source, warnings)
            : urdf_read(memory, contents.chars, contents.length, source, warnings);
    file->files = files;
    return file;
}

static bool is_frame(const robot_description *file, const char *name) {
    return description_find_link(file, name) >= 0 || description_find_joint(file, name) >= 0;
}

const char *unused_name(const robot_description *file, const char *name) {
    while (is_frame(file, name))
        name = arena_printf(file->memory, "%s_", name);
    return name;
}

static const char *prefixed(const robot_description *file, const crocket_mount *mount,
                            const char *name) {
    return arena_printf(file->memory, "%s%s", mount->prefix ? mount->prefix : "", name);
}

static void refuse_clash(const robot_description *file, source_location id, int twin) {
    if (twin >= 0)
        refuse_at(file, id, "the robot has a %s of this name already; give the mount a prefix",
                  id.kind);
}

static void add_links_of(robot_description *file, const robot_description *own,
                         const crocket_mount *mount, int part) {
    int first = (int)file->links.count;
    bool has_visual = false;
    for (uint32_t l = 0; l < own->links.count; l++) {
        link_description link = own->links.at[l];
        link.id.name = prefixed(file, mount, link.id.name);
        link.part = part;
        link.parent_joint += link.parent_joint < 0 ? 0 : (int)file->joints.count;
        for (uint32_t c = 0; c < link.child_joints.count; c++)
            link.child_joints.at[c] += (int)file->joints.count;
        has_visual |= link.has_visual;
        refuse_clash(file, link.id, description_find_link(file, link.id.name));
        description_add_link(file, link);
    }
    for (uint32_t c = 0; c < own->colliders.count; c++) {
        PUSH(file->memory, file->colliders, own->colliders.at[c]);
        file->colliders.at[file->colliders.count - 1].link += first;
    }
    if (has_visual && !own->colliders.count)
        add_defect(file, (model_defect){CROCKET_SHAPES, first + own->root, .joint = -1},
                   (source_location){.source = own->source},
                   "it has <visual> elements but no <collision>, so nothing could hit it");
}

/* Gives the number of the part's root link. */
static int add_part(robot_description *file, const robot_description *own,
                    const crocket_mount *mount, int part) {
    int first_link = (int)file->links.count, first_joint = (int)file->joints.count;
    PUSH(file->memory, file->mounts, own);
    file->shape_remark = file->shape_remark ? file->shape_remark : own->shape_remark;
    add_links_of(file, own, mount, part);
    for (uint32_t j = 0; j < own->joints.count; j++) {
        joint_description joint = own->joints.at[j];
        joint.id.name = prefixed(file, mount, joint.id.name);
        joint.parent += first_link;
        joint.child += first_link;
        joint.leader += joint.leader < 0 ? 0 : first_joint;
        joint.child_name = file->links.at[joint.child].id.name;
        refuse_clash(file, joint.id, description_find_joint(file, joint.id.name));
        description_add_joint(file, joint);
    }
    for (uint32_t d = 0; d < own->defects.count; d++) {
        model_defect defect = own->defects.at[d];
        defect.link += defect.link < 0 ? 0 : first_link;
        defect.joint += defect.joint < 0 ? 0 : first_joint;
        PUSH(file->memory, file->defects, defect);
    }
    return first_link + own->root;
}

static attachment add_mount(robot_description *file, const crocket_mount *mount, int part) {
    if (!mount->urdf)
        require_argument(mount->path, "mounts[].path");
    const char *source =
        mount->path ? mount->path : arena_printf(file->memory, "URDF of mount %d", part);
    int root = add_part(file,
                        read_description(file->memory, file->files, source, mount->urdf,
                                         mount->urdf_length, file->warnings),
                        mount, part);
    source_location id = {"mount", .name = source};
    return (attachment){id, root, mount->on, pose_of(file, id, &mount->placement)};
}

static attachment add_tool(robot_description *file, const crocket_tool *tool) {
    require_argument(tool->name, "tools[].name");
    source_location id = {"tool", .name = tool->name};
    if (!*tool->name)
        refuse_at(file, id, "it has no name");
    if (is_frame(file, tool->name))
        refuse_at(file, id, "the robot has a frame of this name already");
    description_add_link(file, (link_description){id, .parent_joint = -1});
    return (attachment){id, (int)file->links.count - 1, tool->on,
                        pose_of(file, id, &tool->placement)};
}

/* Even if a link has that name, as many a root does: the base's pose would move it. */
static bool is_world(const char *frame) {
    return !frame || strcmp(frame, "world") == 0;
}

static int frame_for(const robot_description *file, const attachment *item) {
    int link = description_find_link(file, item->on),
        joint = description_find_joint(file, item->on);
    if (link < 0 && joint < 0)
        refuse_at(file, item->id, "the robot has no link or joint \"%.200s\" to fix it on",
                  item->on);
    return link >= 0 ? link : file->joints.at[joint].child;
}

static void attach(robot_description *file, const attachment *item) {
    link_description *link = &file->links.at[item->link];
    if (is_world(item->on)) {
        link->in_world = item->placement;
        return;
    }
    joint_description joint = {
        {"joint", .name = unused_name(file, arena_printf(file->memory, "%s_mount", link->id.name))},
        CROCKET_FIXED,
        .child_name = link->id.name,
        .parent = frame_for(file, item),
        .child = item->link,
        .origin = item->placement,
        .axis = {1, 0, 0},
        .leader = -1,
        .multiplier = 1};
    link->parent_joint = (int)file->joints.count;
    PUSH(file->memory, file->links.at[joint.parent].child_joints, link->parent_joint);
    description_add_joint(file, joint);
}

static void refuse_loops(const robot_description *file) {
    int count = (int)file->links.count, *parents = NEW(file->memory, int, count);
    for (int l = 0; l < count; l++) {
        int joint = file->links.at[l].parent_joint;
        parents[l] = joint < 0 ? -1 : file->joints.at[joint].parent;
    }
    int looped = find_cycle(file->memory, parents, count);
    if (looped >= 0)
        refuse_at(file, file->links.at[looped].id,
                  "it is mounted on itself, or on something that it carries");
}

/* Its world would float too, which cannot be what is meant. */
static void refuse_second_floating_base(const robot_description *file) {
    for (uint32_t j = 0; file->mechanism && j < file->joints.count; j++)
        if (file->joints.at[j].type == CROCKET_FLOATING)
            refuse_at(file, file->joints.at[j].id,
                      "it floats already, so the model takes no floating base");
}

void assemble_cell(robot_description *file, const crocket_robot_options *options) {
    if (options->floating_base)
        refuse_second_floating_base(file);
    if (options->base)
        file->links.at[file->root].in_world =
            pose_of(file, (source_location){"base", .name = file->links.at[file->root].id.name},
                    options->base);
    if (options->mount_count)
        require_argument(options->mounts, "mounts");
    if (options->tool_count)
        require_argument(options->tools, "tools");
    VECTOR(attachment) attachments = {0};
    for (size_t i = 0; i < options->mount_count; i++)
        PUSH(file->memory, attachments, add_mount(file, &options->mounts[i], (int)i + 1));
    for (size_t i = 0; i < options->tool_count; i++)
        PUSH(file->memory, attachments, add_tool(file, &options->tools[i]));
    for (uint32_t i = 0; i < attachments.count; i++)
        attach(file, &attachments.at[i]);
    refuse_loops(file);
}

void add_part_srdfs(crocket_robot *robot, const robot_description *file,
                    const crocket_robot_options *options) {
    for (int part = 1; part < robot->part_count; part++) {
        const crocket_mount *mount = &options->mounts[part - 1];
        if (!mount->srdf && !mount->srdf_path)
            continue;
        const char *name = mount->srdf_path ? arena_string(robot->memory, mount->srdf_path)
                                            : arena_printf(robot->memory, "SRDF of mount %d", part);
        srdf_source source = {name,
                              contents_of(file->memory, name, mount->srdf, mount->srdf_length),
                              part, mount->prefix};
        srdf_entries read = read_srdf(file->memory, robot, source, file->warnings);
        read.at = arena_copy(robot->memory, read.at, read.count, sizeof *read.at);
        robot->parts[part] = (model_part){name, read};
    }
}
