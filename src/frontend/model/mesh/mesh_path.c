/* Finds the file that a mesh name means: a path, file:// or package://. */
#include "frontend/model/mesh/mesh_file.h"

#include "util/file.h"

#include <stdlib.h>
#include <string.h>

static const char *after_prefix(const char *chars, const char *prefix) {
    return strncmp(chars, prefix, strlen(prefix)) == 0 ? chars + strlen(prefix) : NULL;
}

/* Whether the folder has the package's name, or a package.xml that gives it. */
static bool is_package(arena *memory, const char *folder, const char *package) {
    char *real = realpath(folder, NULL);
    bool is_named = real && strcmp(strrchr(real, '/') + 1, package) == 0;
    free(real);
    const char *manifest = arena_printf(memory, "%s/package.xml", folder);
    return is_named || (is_regular_file(manifest) &&
                        strstr(read_file(memory, manifest, CROCKET_MAX_FILE_BYTES).chars,
                               arena_printf(memory, "<name>%s</name>", package)));
}

/* `name` is PACKAGE/PATH. The folder may hold the package or be it. */
static const char *find_in(arena *memory, const char *folder, const char *name) {
    const char *path = arena_printf(memory, "%s/%s", folder, name);
    if (is_regular_file(path))
        return path;
    size_t length = strcspn(name, "/");
    path = arena_printf(memory, "%s%s", folder, name + length);
    return is_regular_file(path) &&
                   is_package(memory, folder, arena_substring(memory, name, length))
               ? path
               : NULL;
}

static const char *find_in_variable(arena *memory, const char *variable, const char *suffix,
                                    const char *name) {
    const char *found = NULL;
    for (const char *list = secure_getenv(variable); list && *list && !found;) {
        int length = (int)strcspn(list, ":");
        if (length)
            found = find_in(memory, arena_printf(memory, "%.*s%s", length, list, suffix), name);
        list += length + (list[length] == ':');
    }
    return found;
}

static const char *find_above(arena *memory, const char *start, const char *name) {
    char *folder = realpath(start, NULL);
    if (!folder)
        return NULL;
    arena_defer(memory, free, folder);
    const char *found = find_in(memory, folder, name);
    for (char *slash; !found && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        found = find_in(memory, folder, name);
    }
    return found;
}

static const char *find_in_package(arena *memory, const mesh_search *search, const char *name) {
    const char *found = NULL;
    for (size_t i = 0; i < search->package_path_count && !found; i++)
        found = find_in(memory, search->package_paths[i], name);
    if (!found)
        found = find_in_variable(memory, "ROS_PACKAGE_PATH", "", name);
    if (!found)
        found = find_in_variable(memory, "AMENT_PREFIX_PATH", "/share", name);
    if (!found)
        found = find_above(memory, folder_of(memory, search->urdf_path), name);
    if (!found)
        raise_error(
            CROCKET_BAD_INPUT,
            "cannot find package://%s in ROS_PACKAGE_PATH, AMENT_PREFIX_PATH or the folders "
            "above the URDF; name the folder that holds the package %s",
            name, search->takes_no_paths ? "in ROS_PACKAGE_PATH" : "with --package-path");
    return found;
}

const char *find_mesh(arena *memory, const mesh_search *search, const char *name) {
    const char *in_package = after_prefix(name, "package://"),
               *path = after_prefix(name, "file://");
    if (in_package) /* real files have a third slash */
        return find_in_package(memory, search, in_package + strspn(in_package, "/"));
    if (!path && strstr(name, "://"))
        raise_error(CROCKET_BAD_INPUT,
                    "%s: a mesh must be a path, or start with package:// or file://", name);
    path = path ? path : name;
    if (*path != '/')
        path = arena_printf(memory, "%s%s", folder_of(memory, search->urdf_path), path);
    if (!is_regular_file(path))
        raise_error(CROCKET_BAD_INPUT, "%s: there is no such mesh file", path);
    return path;
}

const char *manifest_of(arena *memory, const char *name, const char *path) {
    const char *in_package = after_prefix(name, "package://");
    const char *within = in_package ? strchr(in_package + strspn(in_package, "/"), '/') : NULL;
    if (!within)
        return NULL;
    const char *manifest =
        arena_printf(memory, "%.*s/package.xml", (int)(strlen(path) - strlen(within)), path);
    return is_regular_file(manifest) ? manifest : NULL;
}
