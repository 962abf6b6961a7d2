/* Arenas, as rings of blocks from malloc. */
#include "util/arena.h"

#include "util/error.h"

#include <stdlib.h>
#include <string.h>

/* Each allocation is a block of its own, so it can grow in place and sanitizers see its bounds. */
typedef struct block {
    _Alignas(max_align_t) struct block *older;
    struct block *newer;
} block;

typedef struct cleanup {
    void (*release)(void *);
    void *resource;
    struct cleanup *older;
} cleanup;

struct arena {
    block ring;
    cleanup *cleanups;
    cleanup *in_parent;
};

static _Noreturn void out_of_memory(void) {
    raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
}

arena *arena_create(void) {
    arena *memory = calloc(1, sizeof *memory);
    if (memory)
        memory->ring.older = memory->ring.newer = &memory->ring;
    return memory;
}

void arena_destroy(arena *memory) {
    if (!memory)
        return;
    if (memory->in_parent)
        memory->in_parent->release = NULL;
    for (cleanup *step = memory->cleanups; step; step = step->older)
        if (step->release)
            step->release(step->resource);
    for (block *next = memory->ring.older; next != &memory->ring;) {
        block *done = next;
        next = next->older;
        free(done);
    }
    free(memory);
}

static void destroy_child(void *child) {
    arena_destroy(child);
}

arena *arena_child(arena *parent) {
    arena *child = arena_create();
    if (!child)
        out_of_memory();
    arena_defer(parent, destroy_child, child);
    child->in_parent = parent->cleanups;
    return child;
}

static void destroy_pointee(void *memory) {
    arena_destroy(*(arena **)memory);
}

arena **arena_create_pending(arena *scope) {
    arena **pending = NEW(scope, arena *, 1);
    arena_defer(scope, destroy_pointee, pending);
    *pending = arena_create();
    return pending;
}

static void *adopt(arena *memory, block *fresh) {
    *fresh = (block){.older = memory->ring.older, .newer = &memory->ring};
    fresh->older->newer = fresh->newer->older = fresh;
    return fresh + 1;
}

void arena_defer(arena *memory, void (*release)(void *), void *resource) {
    block *fresh = memory ? malloc(sizeof(block) + sizeof(cleanup)) : NULL;
    if (!fresh) {
        release(resource);
        out_of_memory();
    }
    cleanup *step = adopt(memory, fresh);
    *step = (cleanup){release, resource, memory->cleanups};
    memory->cleanups = step;
}

static size_t block_bytes(size_t count, size_t size) {
    if (size && count > (PTRDIFF_MAX - sizeof(block)) / size)
        out_of_memory();
    return sizeof(block) + count * size;
}

void *arena_zeroed(arena *memory, size_t count, size_t size) {
    block *fresh = memory ? calloc(1, block_bytes(count, size)) : NULL;
    if (!fresh)
        out_of_memory();
    return adopt(memory, fresh);
}

void *arena_resize(arena *memory, void *old, size_t count, size_t size) {
    if (!old)
        return arena_zeroed(memory, count, size);
    block *moved = realloc((block *)old - 1, block_bytes(count, size));
    if (!moved)
        out_of_memory();
    moved->older->newer = moved->newer->older = moved;
    return moved + 1;
}

void *arena_grow(arena *memory, void *items, uint32_t count, uint32_t *capacity, size_t size) {
    if (count < *capacity)
        return items;
    if (count > UINT32_MAX / 2)
        out_of_memory();
    *capacity = count ? 2 * count : 8;
    return arena_resize(memory, items, *capacity, size);
}

void *arena_copy(arena *memory, const void *items, size_t count, size_t size) {
    void *copy = arena_zeroed(memory, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_substring(arena *memory, const char *text, size_t length) {
    return memcpy(NEW(memory, char, length + 1), text, length);
}

char *arena_string(arena *memory, const char *text) {
    return arena_substring(memory, text, strlen(text));
}
