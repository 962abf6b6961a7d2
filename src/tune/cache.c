/* The cache's folder: the names of its files, their locks, and the limit on their size. */
#include "tune/cache.h"

#include "backend/driver/nvrtc_api.h"
#include "util/clock.h"
#include "util/compare.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/number.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    USUAL_MEGABYTES = 512,
    LARGEST_ENTRY = 256 << 20,
    ABANDONED_SECONDS = 600,
    KEY_LENGTH = sizeof(digest) - 1,
};

static const char *const endings[] = {[CACHED_BINARY] = ".cubin", [CACHED_RECORD] = ".json"};

digest digest_of(const uint64_t hashes[2]) {
    digest result;
    snprintf(result.hex, sizeof result.hex, "%016" PRIx64 "%016" PRIx64, hashes[0], hashes[1]);
    return result;
}

digest digest_bytes(const char *context, const void *bytes, size_t count) {
    return digest_of((uint64_t[]){hash_bytes(hash_string(0, context), bytes, count),
                                  hash_bytes(hash_string(1, context), bytes, count)});
}

static const char *variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

const char *cache_folder(arena *memory) {
    const char *own = variable("CROCKET_CACHE_DIR"), *shared = variable("XDG_CACHE_HOME");
    if (own)
        return arena_string(memory, own);
    if (shared && *shared == '/') /* the XDG specification has relative paths ignored */
        return arena_printf(memory, "%s/crocket", shared);
    const char *home = variable("HOME");
    struct passwd user, *found = NULL;
    char strings[4096];
    if (!home && getpwuid_r(geteuid(), &user, strings, sizeof strings, &found) == 0 && found)
        home = user.pw_dir;
    return home ? arena_printf(memory, "%s/.cache/crocket", home) : NULL;
}

cache cache_open(arena *memory, warning_sink warnings) {
    return (cache){memory, cache_folder(memory), false, "driver", .warnings = warnings};
}

void cache_choose_compiler(cache *store, int architecture) {
    const nvrtc_api *nvrtc = find_nvrtc(architecture);
    store->has_compiler = nvrtc;
    if (nvrtc)
        store->compiler =
            arena_printf(store->memory, "nvrtc%d.%d", nvrtc->version / 100, nvrtc->version % 100);
}

/* ---- Listing ---- */

/* KEY-COMPILER.ENDING, exactly: the folder may hold other people's files too. */
static bool parse_name(const char *name, cache_file *file) {
    file->is_temporary = is_temporary_name(name);
    if (file->is_temporary)
        return true;
    int kind = place_of_name(endings, COUNT_OF(endings), strrchr(name, '.'));
    if (kind < 0 || strspn(name, "0123456789abcdef") != KEY_LENGTH ||
        fnmatch("-@(driver|nvrtc+([0-9]).+([0-9])).+([a-z])", name + KEY_LENGTH, FNM_EXTMATCH) != 0)
        return false;
    file->kind = (entry_kind)kind;
    memcpy(file->key.hex, name, KEY_LENGTH);
    return true;
}

static void close_folder(void *folder) {
    closedir(folder);
}

static int compare_newest_first(const void *left, const void *right) {
    return compare_doubles(&((const cache_file *)right)->last_used,
                           &((const cache_file *)left)->last_used);
}

/* Those whose names start so. Gives 0, or why the folder cannot be read. */
static int scan(arena *memory, const char *folder, const char *start, cache_files *files) {
    DIR *stream = folder ? opendir(folder) : NULL;
    if (!stream)
        return !folder || errno == ENOENT ? 0 : errno;
    arena *open_folder = arena_child(memory);
    arena_defer(open_folder, close_folder, stream);
    for (struct dirent *item; (item = readdir(stream));) {
        cache_file file = {0};
        struct stat status;
        if (strncmp(item->d_name, start, strlen(start)) != 0 || !parse_name(item->d_name, &file) ||
            fstatat(dirfd(stream), item->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode))
            continue;
        file.path = arena_printf(memory, "%s/%s", folder, item->d_name);
        file.bytes = (size_t)status.st_size;
        file.last_used = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
        PUSH(memory, *files, file);
    }
    arena_destroy(open_folder);
    if (files->count)
        qsort(files->at, files->count, sizeof *files->at, compare_newest_first);
    return 0;
}

cache_files list_cache(arena *memory, const char *folder) {
    cache_files files = {0};
    int cause = scan(memory, folder, "", &files);
    if (cause)
        raise_error(CROCKET_BAD_INPUT, "%s: cannot read: %s", folder, strerror(cause));
    return files;
}

/* ---- Entries ---- */

static const char *path_of(const cache *store, entry_kind kind, digest key) {
    return arena_printf(store->memory, "%s/%s-%s%s", store->folder, key.hex, store->compiler,
                        endings[kind]);
}

const char *cache_find(const cache *store, entry_kind kind, digest key) {
    if (store->folder && store->has_compiler) {
        const char *path = path_of(store, kind, key);
        struct stat status;
        return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? path : NULL;
    }
    cache_files files = {0};
    scan(store->memory, store->folder, key.hex, &files);
    for (uint32_t i = 0; i < files.count; i++)
        if (files.at[i].kind == kind)
            return files.at[i].path;
    return NULL;
}

typedef struct {
    arena *memory;
    const char *folder, *path;
    text contents;
} transfer;

static void read_entry(void *context) {
    transfer *t = context;
    t->contents = read_file(t->memory, t->path, LARGEST_ENTRY);
}

text cache_read(arena *memory, const char *path) {
    transfer t = {memory, .path = path};
    attempt(read_entry, &t);
    return t.contents;
}

void cache_touch(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

static void write_entry(void *context) {
    const transfer *t = context;
    if (!t->folder)
        raise_error(CROCKET_BAD_INPUT, NO_CACHE_FOLDER);
    int cause = make_folder(t->memory, t->folder);
    if (cause)
        raise_error(CROCKET_BAD_INPUT, "%s: cannot make the folder: %s", t->folder,
                    strerror(cause));
    struct stat old;
    if (lstat(t->path, &old) == 0 && S_ISLNK(old.st_mode)) /* what it leads to is not ours */
        unlink(t->path);
    write_file_atomically(t->memory, t->path, t->contents.chars, t->contents.length);
}

void cache_write(cache *store, entry_kind kind, digest key, text contents) {
    transfer t = {store->memory, store->folder, store->folder ? path_of(store, kind, key) : NULL,
                  contents};
    bool is_written = attempt(write_entry, &t) == CROCKET_OK;
    if (!is_written && store->must_write)
        raise_error(CROCKET_BAD_INPUT, "%s", error_message());
    if (!is_written && !store->has_warned)
        send_warning(&store->warnings, "the cache cannot keep this work: %s", error_message());
    store->has_warned |= !is_written;
    store->has_written |= is_written;
}

/* ---- Upkeep ---- */

static size_t byte_limit(const cache *store) {
    const char *given = variable("CROCKET_CACHE_MEGABYTES");
    size_t megabytes = USUAL_MEGABYTES;
    if (given && !parse_count(given, 0, UINT32_MAX, &megabytes))
        send_warning(&store->warnings, "CROCKET_CACHE_MEGABYTES is not a whole number: \"%.200s\"",
                     given);
    return megabytes << 20;
}

/* Records are small and take longest to make again, so they get their room first. */
void cache_trim(cache *store) {
    if (!store->has_written)
        return;
    cache_files files = {0};
    scan(store->memory, store->folder, "", &files);
    size_t limit = byte_limit(store), kept = 0;
    for (int kind = CACHED_RECORD; kind >= CACHED_BINARY; kind--)
        for (uint32_t i = 0; i < files.count; i++) {
            const cache_file *file = &files.at[i];
            if ((int)file->kind != kind)
                continue;
            if (file->is_temporary ? (double)time(NULL) - file->last_used > ABANDONED_SECONDS
                                   : (kept += file->bytes) > limit)
                unlink(file->path);
        }
}

void stop_if_interrupted(const cache *store) {
    if (store->is_interrupted && store->is_interrupted(store->warnings.context))
        raise_error(CROCKET_INTERRUPTED, "interrupted");
}

/* Closing alone would leave the lock to any child that was forked meanwhile. */
static void unlock(void *file) {
    fcntl(*(int *)file, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
}

/* Each lock is a byte of one file. The system releases it when its holder dies. */
void cache_lock(arena *memory, const cache *store, uint64_t which, double seconds) {
    if (!store->folder || make_folder(memory, store->folder) != 0)
        return;
    const char *path = arena_printf(memory, "%s/.crocket-lock", store->folder);
    int *file = NEW(memory, int, 1);
    *file = close_later(memory, open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
    if (*file < 0)
        return;
    arena_defer(memory, unlock, file);
    struct flock range = {.l_type = F_WRLCK, .l_start = (off_t)(which % INT32_MAX), .l_len = 1};
    double deadline = clock_seconds() + seconds;
    while (fcntl(*file, F_OFD_SETLK, &range) != 0 && (errno == EAGAIN || errno == EACCES)) {
        if (clock_seconds() > deadline) {
            send_warning(&store->warnings,
                         "%s: another process has held a lock for %.0f s; going on without it",
                         path, seconds);
            return;
        }
        stop_if_interrupted(store);
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
}
