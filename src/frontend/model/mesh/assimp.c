/* Loads the assimp library at run time, and has it import a file from memory. */
#include "frontend/model/mesh/assimp.h"

#include "util/file.h"
#include "util/library.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/version.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASSIMP_FUNCTIONS(X)                                                                        \
    X(aiGetVersionMajor)                                                                           \
    X(aiGetCompileFlags)                                                                           \
    X(aiGetErrorString)                                                                            \
    X(aiCreatePropertyStore)                                                                       \
    X(aiReleasePropertyStore)                                                                      \
    X(aiSetImportPropertyInteger)                                                                  \
    X(aiImportFileExWithProperties)                                                                \
    X(aiReleaseImport)

static struct {
#define DECLARE(name) __typeof__(name) *(name);
    ASSIMP_FUNCTIONS(DECLARE)
#undef DECLARE
} assimp;

static char problem[MAX_MESSAGE];

/* The fields that crocket reads are in the same places in versions 5 and 6. */
static const char *bind_assimp(void) {
    static const char *const names[] = {"libcrocket-assimp.so", "libassimp.so.6", "libassimp.so.5",
                                        NULL};
    void *library = open_library("CROCKET_ASSIMP", names);
    if (!library)
        return dlerror();
#define BIND(name)                                                                                 \
    if (!(*(void **)&assimp.name = dlsym(library, #name)))                                         \
        return "it lacks " #name;
    ASSIMP_FUNCTIONS(BIND)
#undef BIND
    /* Some distributions' builds report version 0. */
    unsigned major = assimp.aiGetVersionMajor();
    if (major && major != 5 && major != 6)
        return "it is another version";
    return assimp.aiGetCompileFlags() & ASSIMP_CFLAGS_DOUBLE_SUPPORT ? "it is built with doubles"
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

/* ---- The files that assimp sees ---- */

typedef struct {
    struct aiFile calls;
    text bytes;
    size_t position;
} open_file;

typedef struct {
    struct aiFileIO calls;
    arena *memory;
    mesh_reader *reader;
    const char *path;
    text bytes;
    const char *wanted; /* the path that is being opened */
    open_file *opened;
} file_system;

static size_t read_items(struct aiFile *handle, char *out, size_t size, size_t count) {
    open_file *file = (open_file *)handle;
    size_t left = size ? (file->bytes.length - file->position) / size : 0;
    count = count < left ? count : left;
    if (count)
        memcpy(out, file->bytes.chars + file->position, size * count);
    file->position += size * count;
    return count;
}

static size_t tell(struct aiFile *handle) {
    return ((open_file *)handle)->position;
}

static size_t size_of(struct aiFile *handle) {
    return ((open_file *)handle)->bytes.length;
}

static enum aiReturn seek(struct aiFile *handle, size_t offset, enum aiOrigin origin) {
    offset += origin == aiOrigin_CUR ? tell(handle) : origin == aiOrigin_END ? size_of(handle) : 0;
    if (offset > size_of(handle))
        return aiReturn_FAILURE;
    ((open_file *)handle)->position = offset;
    return aiReturn_SUCCESS;
}

static void open_wanted(void *context) {
    file_system *files = context;
    text bytes = files->bytes;
    if (strcmp(files->wanted, files->path) != 0) {
        if (!is_regular_file(files->wanted))
            return;
        PUSH(files->reader->memory, files->reader->inputs,
             arena_string(files->reader->memory, files->wanted));
        /* Materials do not matter, and a faulty one would fail the mesh. */
        if (has_extension(files->wanted, "mtl"))
            return;
        bytes = read_file(files->memory, files->wanted, CROCKET_MAX_MESH_BYTES);
    }
    files->opened = NEW(files->memory, open_file, 1);
    *files->opened = (open_file){
        {.ReadProc = read_items, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek},
        .bytes = bytes};
}

/* An error must not unwind through assimp, which reports the missing file itself. */
static struct aiFile *open_path(struct aiFileIO *handle, const char *path, const char *mode) {
    (void)mode;
    file_system *files = (file_system *)handle;
    files->wanted = path;
    files->opened = NULL;
    return attempt(open_wanted, files) == CROCKET_OK && files->opened ? &files->opened->calls
                                                                      : NULL;
}

static void close_file(struct aiFileIO *handle, struct aiFile *file) {
    (void)handle, (void)file; /* it ends with the arena */
}

/* ---- Importing ---- */

static void release_properties(void *properties) {
    assimp.aiReleasePropertyStore(properties);
}

static void release_scene(void *scene) {
    assimp.aiReleaseImport(scene);
}

const struct aiScene *import_scene(arena *memory, mesh_reader *reader, const char *path,
                                   text bytes) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* assimp's last error is global */
    if (assimp_problem())
        raise_error(CROCKET_UNSUPPORTED, "%s", assimp_problem());
    struct aiPropertyStore *properties = assimp.aiCreatePropertyStore();
    arena_defer(memory, release_properties, properties);
    assimp.aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, 1);
    /* A file without triangles would otherwise get some that show its nodes. */
    assimp.aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);

    file_system files = {{open_path, close_file, NULL}, memory, reader, path, .bytes = bytes};
    char cause[MAX_MESSAGE];
    pthread_mutex_lock(&lock);
    const struct aiScene *scene = assimp.aiImportFileExWithProperties(
        path, aiProcess_ValidateDataStructure | aiProcess_Triangulate, &files.calls, properties);
    snprintf(cause, sizeof cause, "%s", scene ? "" : assimp.aiGetErrorString());
    pthread_mutex_unlock(&lock);
    if (!scene)
        raise_error(CROCKET_BAD_INPUT, "%s: cannot read the mesh: %s", path, cause);
    arena_defer(memory, release_scene, (void *)scene);
    return scene;
}
