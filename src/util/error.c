/* Each thread's stack of jobs, and its last error message. */
#include "util/error.h"

#include "util/number.h"

#include <assert.h>
#include <string.h>

static _Thread_local job *current;
static _Thread_local crocket_status raised;
static _Thread_local char message[MAX_MESSAGE];

jmp_buf *job_begin_without_scratch(job *work) {
    work->scratch = work->result = NULL;
    work->outer = current;
    if (!current) { /* XLA's threads flush denormals, for one, which would change our bits */
        fegetmode(&work->callers_mode);
        fesetmode(FE_DFL_MODE);
    }
    current = work;
    return &work->unwind;
}

jmp_buf *job_begin(job *work) {
    jmp_buf *unwind = job_begin_without_scratch(work);
    work->scratch = arena_create();
    return unwind;
}

crocket_status attempt(void (*step)(void *context), void *context) {
    job work;
    if (setjmp(*job_begin_without_scratch(&work)))
        return job_fail();
    step(context);
    return job_finish();
}

arena *job_scratch(void) {
    if (!current->scratch)
        current->scratch = arena_create();
    return current->scratch;
}

arena *job_result_arena(void) {
    if (!current->result)
        current->result = arena_create();
    return current->result;
}

crocket_status job_finish(void) {
    arena_destroy(current->scratch);
    if (!current->outer)
        fesetmode(&current->callers_mode);
    current = current->outer;
    return CROCKET_OK;
}

crocket_status job_fail(void) {
    arena *result = current->result;
    job_finish();
    arena_destroy(result);
    return raised;
}

void raise_error(crocket_status status, const char *format, ...) {
    char fresh[MAX_MESSAGE]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    format_portably(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    memcpy(message, fresh, strlen(fresh) + 1);
    raised = status;
    assert(current);
    longjmp(current->unwind, 1);
}

void raise_unless_ok(crocket_status status) {
    if (status != CROCKET_OK)
        raise_error(status, "%s", crocket_last_error());
}

void require_argument(const void *pointer, const char *name) {
    if (!pointer)
        raise_error(CROCKET_BAD_USAGE, "the argument `%s` is null", name);
}

const char *error_message(void) {
    return message;
}

void send_warning(const warning_sink *sink, const char *format, ...) {
    if (!sink->handler)
        return;
    char warning[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    format_portably(warning, sizeof warning, format, arguments);
    va_end(arguments);
    sink->handler(warning, sink->context);
}
