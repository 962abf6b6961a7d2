/* No page is ever writable and executable at once. */
#include "backend/cpu/jit/jit.h"

#include <string.h>
#include <sys/mman.h>

typedef struct {
    void *start;
    size_t bytes;
} mapping;

static void unmap(void *context) {
    const mapping *own = context;
    if (own->start != MAP_FAILED)
        munmap(own->start, own->bytes);
}

const uint8_t *jit_map_text(arena *memory, const uint8_t *bytes, size_t count) {
    mapping *own = NEW(memory, mapping, 1);
    *own = (mapping){mmap(NULL, count, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
                     count};
    arena_defer(memory, unmap, own);
    if (own->start == MAP_FAILED)
        return NULL;
    char *text = memcpy(own->start, bytes, count);
    if (mprotect(text, count, PROT_READ | PROT_EXEC) != 0)
        return NULL;
    __builtin___clear_cache(text, text + count);
    return own->start;
}
