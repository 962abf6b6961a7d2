/* The folder of compiled kernels and tuning records; docs/tuning.md describes its files. Trouble
 * with it never fails a launch: a read finds nothing, and a write warns. */
#pragma once

#include "util/text.h"

typedef struct {
    char hex[33];
} digest;

/* Two hashes of the same data, from the seeds 0 and 1. */
digest digest_of(const uint64_t hashes[2]);
digest digest_bytes(const char *context, const void *bytes, size_t count);

typedef enum { CACHED_BINARY, CACHED_RECORD } entry_kind;

typedef struct {
    arena *memory;
    const char *folder; /* null if the environment names none */
    /* Entries are this compiler's. Without one, any compiler's are read. */
    bool has_compiler;
    const char *compiler;
    warning_sink warnings;
    bool (*is_interrupted)(void *context); /* or null; it gets the context of the warnings */
    bool must_write;                       /* so that a failed write raises */
    bool has_written, has_warned;
} cache;

const char *cache_folder(arena *memory);
#define NO_CACHE_FOLDER "there is no home folder; set CROCKET_CACHE_DIR"

cache cache_open(arena *memory, warning_sink warnings);

/* Keeps to the entries of the NVRTC that compiles for this architecture, if there is one. */
void cache_choose_compiler(cache *store, int architecture);

/* If anything was written, removes the entries used longest ago until the rest fit the limit. */
void cache_trim(cache *store);

/* The path of the entry, or null if there is none. */
const char *cache_find(const cache *store, entry_kind kind, digest key);

/* The chars are null if the file cannot be read. */
text cache_read(arena *memory, const char *path);
void cache_touch(const char *path); /* counts as a use */
void cache_write(cache *store, entry_kind kind, digest key, text contents);

/* Waits until no other thread or process holds this lock, and holds it until `memory` ends. After
 * `seconds`, or if the cache has no locks, it goes on without. */
void cache_lock(arena *memory, const cache *store, uint64_t which, double seconds);

typedef struct {
    const char *path;
    digest key;
    entry_kind kind;
    bool is_temporary; /* being written, or left by a writer that was killed */
    size_t bytes;
    double last_used;
} cache_file;

typedef VECTOR(cache_file) cache_files;

/* Our files alone, the most recently used first. Raises if the folder is there but unreadable. */
cache_files list_cache(arena *memory, const char *folder);

/* For loops that wait. Raises CROCKET_INTERRUPTED if the caller has asked to stop. */
void stop_if_interrupted(const cache *store);
