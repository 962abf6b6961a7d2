/* Compiling several sources at once. NVRTC does most of its work under one lock, so each source
 * goes to a process of the program crocket-compile, which can also be stopped when time is up.
 * Without that program they are compiled here, one at a time. */
#pragma once

#include "backend/driver/nvrtc.h"
#include "util/text.h"

/* crocket-compile answers on this descriptor. Once it has NVRTC it says that it is ready. Then come
 * the second mark, the cubin's length, a newline and the cubin; or the third and a message. */
enum { ANSWER_DESCRIPTOR = 3 };
#define READY_MARK "ready\n"
#define COMPILED_MARK "compiled "
#define FAILED_MARK "failed "

typedef struct compilers compilers;

/* Whatever still runs when the arena ends is stopped. Raises if no NVRTC serves. */
compilers *compilers_open(arena *memory, int architecture, const char *flags);

void compilers_stop(compilers *pool);

bool compilers_are_parallel(const compilers *pool);
bool compilers_have_room(const compilers *pool);
void compilers_start(compilers *pool, uint32_t id, text source);

typedef struct {
    uint32_t id;
    cubin binary;
    const char *failure; /* or null */
} compiled_source;

/* False if none finishes in that time. */
bool compilers_wait(compilers *pool, double seconds, compiled_source *result);
