/* The scenes of --scene, and a kernel that suits them. */
#include "cli/given_scenes.h"

#include "cli/setting_kinds.h"
#include "util/file.h"

static void destroy_scenes(void *scenes) {
    crocket_scenes_destroy(scenes);
}

crocket_scenes *load_scenes(arena *memory, const char *path, size_t capacity) {
    crocket_scenes *scenes;
    raise_unless_ok(path ? crocket_scenes_load(path, capacity, &scenes)
                         : crocket_scenes_create(1, capacity, &scenes));
    arena_defer(memory, destroy_scenes, scenes);
    for (size_t i = 0; crocket_scenes_warning(scenes, i); i++)
        print_warning(crocket_scenes_warning(scenes, i), NULL);
    return scenes;
}

void refuse_to_replace_scenes(const char *output, const char *path, const crocket_scenes *scenes) {
    refuse_to_replace_input(output, path, "the scene file");
    const crocket_asset_span *span;
    for (uint64_t last = 0; (span = crocket_scenes_asset_after(scenes, last)); last = span->serial)
        refuse_to_replace_input(output, crocket_asset_describe(span->asset)->file,
                                "the file of an obstacle");
}

void *scene_table(arena *memory, const crocket_scenes *scenes, crocket_type precision) {
    size_t count = (size_t)crocket_scenes_rows(scenes) * CROCKET_SCENE_WIDTH;
    void *table =
        arena_zeroed(memory, count, precision == CROCKET_F64 ? sizeof(double) : sizeof(float));
    raise_unless_ok(crocket_scenes_write(scenes, precision, table));
    return table;
}

/* Null if the algorithm has none. */
static const char *switch_to_add(const char *algorithm) {
    const crocket_setting_info *info;
    for (int i = 0; (info = crocket_known_setting(i)); i++)
        if (crocket_setting_describe(info->key)->excludes_assets &&
            crocket_algorithm_takes(algorithm, (crocket_setting){info->key, ""}))
            return info->key;
    return NULL;
}

static setting_list settings_for(const arguments *given, const crocket_scenes *scenes,
                                 const char *path) {
    const char *key = switch_to_add(given->operands[1]);
    bool has_assets = crocket_scenes_asset_rows(scenes) > 0,
         is_asked = option_value(given, "with-assets") != NULL;
    if (!key && is_asked)
        print_warning(
            arena_printf(given->memory, "--with-assets has no effect on %s", given->operands[1]),
            NULL);
    bool is_given = key && listed_value(given->settings, key);
    if (is_given && is_asked)
        raise_error(CROCKET_BAD_USAGE, "--with-assets and --%s contradict each other", key);
    if (is_given && has_assets)
        raise_error(CROCKET_BAD_USAGE, "%s has meshes, clouds or grids, which --%s leaves out",
                    path, key);
    if (!key || is_given || is_asked || has_assets)
        return given->settings;
    setting_list settings = {0};
    for (uint32_t i = 0; i < given->settings.count; i++)
        PUSH(given->memory, settings, given->settings.at[i]);
    PUSH(given->memory, settings, (crocket_setting){key, ""});
    return settings;
}

kernel_in_scenes create_kernel_in_scenes(const arguments *given) {
    const crocket_robot *robot = load_robot(given);
    const char *path = value_of_kind(given->settings, CROCKET_VALUE_SCENE_FILE);
    kernel_in_scenes made = {robot, .scene_memory = arena_child(given->memory),
                             .has_file = path != NULL};
    made.scenes = load_scenes(made.scene_memory, path, 0);
    setting_list settings = settings_for(given, made.scenes, path);
    made.kernel = create_kernel(given, robot, given->operands[1], settings);
    made.is_narrowed = settings.count > given->settings.count &&
                       crocket_kernel_find_role(made.kernel, CROCKET_ROLE_SCENE_TABLE) >= 0;
    return made;
}
