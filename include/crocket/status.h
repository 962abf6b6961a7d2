/* Errors, warnings, and text that the library hands over. */
#ifndef CROCKET_STATUS_H
#define CROCKET_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* What a call that can fail returns. After a failure, crocket_last_error() gives the message. */
typedef enum crocket_status {
    CROCKET_OK,            /* the call did what it says */
    CROCKET_BAD_INPUT,     /* a file, or a name that the robot does not have */
    CROCKET_BAD_USAGE,     /* an argument or a setting that no robot could make right */
    CROCKET_UNSUPPORTED,   /* this algorithm cannot serve this robot */
    CROCKET_NO_CUDA,       /* the driver, a GPU or NVRTC is missing */
    CROCKET_CUDA_FAILED,   /* CUDA reported an error, or a kernel gave a wrong answer */
    CROCKET_OUT_OF_MEMORY, /* on the host */
    CROCKET_INTERRUPTED,   /* the caller's `is_interrupted` asked to stop */
} crocket_status;

/* Why the call that this thread has just made failed. A later call that can fail may change it. */
const char *crocket_last_error(void);

/* The version of the library that is linked, as in "0.1.0". */
const char *crocket_version(void);

/* Receives one warning. `message` has no line end, and lasts only until the handler returns.
 * `context` is the `warn_context` of the options that named the handler. */
typedef void crocket_warning_handler(const char *message, void *context);

/* Releases `text` that the library handed over, such as a generated header. It may be null. */
void crocket_free(char *text);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
