/* What the handlers of kernels and of scenes share. */
#pragma once

#include "exports.h"

#include <xla/ffi/api/c_api.h>

/* XLA refuses a handler that claims a newer version of this interface than its own. So we claim the
 * version of the oldest supported JAX, whichever header built us, and use nothing newer. */
enum { CLAIMED_MINOR_VERSION = 1 };

static inline XLA_FFI_Error *failure(const XLA_FFI_CallFrame *call, XLA_FFI_Error_Code code,
                                     const char *message) {
    XLA_FFI_Error_Create_Args request = {sizeof request, .message = message, .errc = code};
    return call->api->XLA_FFI_Error_Create(&request);
}

/* The call's one attribute, or null. */
static inline const char *key_of(const XLA_FFI_CallFrame *call) {
    if (call->attrs.size != 1 || call->attrs.types[0] != XLA_FFI_AttrType_STRING)
        return NULL;
    const XLA_FFI_ByteSpan *key = call->attrs.attrs[0];
    return key->len == KEY_LENGTH ? key->ptr : NULL;
}

/* A handler that XLA may capture in a command buffer is called in two stages. Before each run of a
 * program, it gets ready. Then, or only when XLA records, it queues work that depends on nothing
 * but its buffers. */
typedef enum { NOT_CAPTURABLE, CAPTURABLE } capturability;

static inline bool is_getting_ready(const XLA_FFI_CallFrame *call) {
    return call->stage == XLA_FFI_ExecutionStage_INITIALIZE;
}

/* True if XLA only asked what kind of handler this is. */
static inline bool has_given_metadata(const XLA_FFI_CallFrame *call, capturability kind) {
    if (!call->extension_start || call->extension_start->type != XLA_FFI_Extension_Metadata)
        return false;
    XLA_FFI_Metadata *metadata = ((XLA_FFI_Metadata_Extension *)call->extension_start)->metadata;
    metadata->api_version =
        (XLA_FFI_Api_Version){sizeof(XLA_FFI_Api_Version), .major_version = XLA_FFI_API_MAJOR,
                              .minor_version = CLAIMED_MINOR_VERSION};
    metadata->traits = kind == CAPTURABLE ? XLA_FFI_HANDLER_TRAITS_COMMAND_BUFFER_COMPATIBLE : 0;
    return true;
}

static inline XLA_FFI_Error *get_stream(const XLA_FFI_CallFrame *call, void **stream) {
    XLA_FFI_Stream_Get_Args request = {sizeof request, .ctx = call->ctx};
    XLA_FFI_Error *error = call->api->XLA_FFI_Stream_Get(&request);
    *stream = request.stream;
    return error;
}
