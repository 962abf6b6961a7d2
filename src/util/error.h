/* An error unwinds to the job that the public entry point began, which releases the job's arenas:
 *
 *     job work;
 *     if (setjmp(*job_begin(&work)))
 *         return job_fail();
 *     ...
 *     return job_finish();
 */
#pragma once

#include "util/arena.h"

#include <crocket/crocket.h>
#include <fenv.h>
#include <setjmp.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum { MAX_MESSAGE = 2048 };

typedef struct job {
    jmp_buf unwind;
    arena *scratch; /* ends with the job */
    arena *result;
    struct job *outer;
    femode_t callers_mode; /* of floating point; only the outermost job keeps it */
} job;

jmp_buf *job_begin(job *work);
jmp_buf *job_begin_without_scratch(job *work); /* allocates nothing */
crocket_status job_finish(void);
crocket_status job_fail(void);

/* Runs a step whose failure the caller survives; error_message() then says why it failed. */
crocket_status attempt(void (*step)(void *context), void *context);

/* The current job's scratch arena, which is made now if the job began without. */
arena *job_scratch(void);

/* An arena that outlives the current job if that finishes. A job has at most one. */
arena *job_result_arena(void);

_Noreturn void raise_error(crocket_status status, const char *format, ...) PRINTF_LIKE(2);

/* Passes on the failure of a public call, with that call's message. */
void raise_unless_ok(crocket_status status);

void require_argument(const void *pointer, const char *name);
const char *error_message(void);

typedef struct {
    crocket_warning_handler *handler;
    void *context;
} warning_sink;

void send_warning(const warning_sink *sink, const char *format, ...) PRINTF_LIKE(2);
