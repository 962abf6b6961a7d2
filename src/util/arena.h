/* Memory that is released all at once. A failed allocation raises CROCKET_OUT_OF_MEMORY. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct arena arena;

/* Null when out of memory; allocating from a null arena raises. */
arena *arena_create(void);
void arena_destroy(arena *memory);

/* An arena that ends with its parent, unless it is destroyed first. */
arena *arena_child(arena *parent);

/* A new arena that is destroyed when `scope` ends, unless the result has been pointed elsewhere by
 * then. */
arena **arena_create_pending(arena *scope);

/* Runs release(resource) when the arena ends, last registered first. */
void arena_defer(arena *memory, void (*release)(void *), void *resource);

void *arena_zeroed(arena *memory, size_t count, size_t size);
void *arena_resize(arena *memory, void *old, size_t count, size_t size);
void *arena_copy(arena *memory, const void *items, size_t count, size_t size);
char *arena_string(arena *memory, const char *text);
char *arena_substring(arena *memory, const char *text, size_t length);

#define NEW(memory, type, count) ((type *)arena_zeroed(memory, count, sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof(__typeof__(*(array))))

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *at;                                                                                  \
        uint32_t count, capacity;                                                                  \
    }

/* The item must not itself push to the vector. */
#define PUSH(memory, vector, ...)                                                                  \
    ((vector).at = arena_grow(memory, (vector).at, (vector).count, &(vector).capacity,             \
                              sizeof(__typeof__(*(vector).at))),                                   \
     (vector).at[(vector).count] = (__VA_ARGS__), (vector).count++)

void *arena_grow(arena *memory, void *items, uint32_t count, uint32_t *capacity, size_t size);
