/* Mesh files, read by assimp, which is loaded when the first one is needed. */
#include "frontend/spheres/mesh_file.h"

#include "frontend/spheres/assimp_api.h"
#include "util/file.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
#define DECLARE(name, result, ...) result (*(name))(__VA_ARGS__);
    ASSIMP_FUNCTIONS(DECLARE)
#undef DECLARE
} assimp;

static char problem[MAX_MESSAGE];

static const char *bind_assimp(void) {
    const char *chosen = secure_getenv("CROCKET_ASSIMP");
    bool is_chosen = chosen && *chosen;
    void *library = dlopen(is_chosen ? chosen : "libassimp.so.6", RTLD_NOW);
    if (!library && !is_chosen)
        library = dlopen("libassimp.so.5", RTLD_NOW);
    if (!library)
        return dlerror();
#define BIND(name, ...)                                                                            \
    if (!(*(void **)&assimp.name = dlsym(library, #name)))                                         \
        return "it lacks " #name;
    ASSIMP_FUNCTIONS(BIND)
#undef BIND
    /* Some distributions' builds report version 0. */
    unsigned major = assimp.aiGetVersionMajor();
    if (major && major != 5 && major != 6)
        return "it is another version";
    return assimp.aiGetCompileFlags() & ASSIMP_BUILT_WITH_DOUBLES ? "it is built with doubles"
                                                                  : NULL;
}

static void load_assimp(void) {
    const char *cause = bind_assimp();
    if (cause)
        snprintf(problem, sizeof problem,
                 "meshes need assimp 5 or 6 (%s); install it (libassimp-dev on Debian and Ubuntu), "
                 "or set CROCKET_ASSIMP to the library's path",
                 cause);
}

const char *assimp_problem(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_assimp);
    return *problem ? problem : NULL;
}

static const char *format_of(const char *path) {
    static const char *const formats[] = {"stl", "obj", "dae"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(formats); i++)
        if (strcasecmp(dot + 1, formats[i]) == 0)
            return formats[i];
    raise_error(CROCKET_BAD_INPUT, "%s: a mesh must be an .stl, .obj or .dae file", path);
}

static const assimp_scene *read_scene(arena *memory, const char *path) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* assimp's last error is global */
    const char *format = format_of(path);
    if (assimp_problem())
        raise_error(CROCKET_UNSUPPORTED, "%s", assimp_problem());
    text bytes = read_file(memory, path, CROCKET_MAX_MESH_BYTES);
    if (!bytes.length)
        raise_error(CROCKET_BAD_INPUT, "%s: the file is empty", path);

    void *properties = assimp.aiCreatePropertyStore();
    arena_defer(memory, assimp.aiReleasePropertyStore, properties);
    /* ROS applies a DAE file's unit, but not its up axis. */
    assimp.aiSetImportPropertyInteger(properties, "IMPORT_COLLADA_IGNORE_UP_DIRECTION", 1);
    /* A file without triangles would otherwise get some that show its nodes. */
    assimp.aiSetImportPropertyInteger(properties, "IMPORT_NO_SKELETON_MESHES", 1);

    char cause[MAX_MESSAGE];
    pthread_mutex_lock(&lock);
    assimp_scene *scene = assimp.aiImportFileFromMemoryWithProperties(
        bytes.chars, (unsigned)bytes.length,
        ASSIMP_VALIDATE | ASSIMP_TRIANGULATE | ASSIMP_PRE_TRANSFORM_VERTICES, format, properties);
    snprintf(cause, sizeof cause, "%s", scene ? "" : assimp.aiGetErrorString());
    pthread_mutex_unlock(&lock);
    if (!scene)
        raise_error(CROCKET_BAD_INPUT, "%s: cannot read the mesh: %s", path, cause);
    arena_defer(memory, assimp.aiReleaseImport, scene);
    return scene;
}

triangle_list import_mesh(arena *memory, const char *path, size_t room) {
    arena *scratch = arena_child(memory);
    const assimp_scene *scene = read_scene(scratch, path);
    triangle_list triangles = {0};
    for (unsigned m = 0; m < scene->mesh_count; m++) {
        const assimp_mesh *part = scene->meshes[m];
        for (const assimp_face *face = part->faces; face < part->faces + part->face_count; face++) {
            if (face->index_count != 3)
                continue;
            if (triangles.count == room)
                raise_error(CROCKET_BAD_INPUT, "%s: the robot passes the limit of %d triangles",
                            path, CROCKET_MAX_TRIANGLES);
            triangle t;
            for (int i = 0; i < 9; i++)
                t.corners[i / 3].at[i % 3] = part->vertices[face->indices[i / 3]][i % 3];
            PUSH(memory, triangles, t);
        }
    }
    if (!triangles.count)
        raise_error(CROCKET_BAD_INPUT, "%s: the mesh has no triangles", path);
    arena_destroy(scratch);
    return triangles;
}
