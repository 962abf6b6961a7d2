/* What the handlers of kernels and of scenes share. */
#pragma once

#include "ffi.h"

#include <crocket/crocket.h>

#define EXPORTED __attribute__((visibility("default")))

/* A program names a kernel or a scene by a key that is the same in every process. */
enum { KEY_LENGTH = 32 };

static inline xla_error *failure(const xla_call *call, int code, const char *message) {
    xla_error_request request = {sizeof request, NULL, message, code};
    return call->api->create_error(&request);
}

/* The call's one attribute, or null. */
static inline const char *key_of(const xla_call *call) {
    const xla_attributes *given = &call->attributes;
    if (given->count != 1 || given->types[0] != XLA_STRING_ATTRIBUTE)
        return NULL;
    const xla_string *key = given->values[0];
    return key->length == KEY_LENGTH ? key->chars : NULL;
}

/* True if XLA only asked what kind of handler this is. Neither kind is for command buffers: a
 * kernel's first launch compiles, and a scene must be read anew. */
static inline bool has_given_metadata(const xla_call *call) {
    if (!call->extensions || call->extensions->type != XLA_METADATA_EXTENSION)
        return false;
    xla_metadata *metadata = ((xla_metadata_extension *)call->extensions)->metadata;
    metadata->version =
        (xla_version){sizeof(xla_version), NULL, XLA_MAJOR_VERSION, XLA_MINOR_VERSION};
    metadata->traits = 0;
    return true;
}

static inline xla_error *get_stream(const xla_call *call, void **stream) {
    xla_stream_request request = {sizeof request, NULL, call->context, NULL};
    xla_error *error = call->api->get_stream(&request);
    *stream = request.stream;
    return error;
}
