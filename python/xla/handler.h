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

/* True if XLA only asked what kind of handler this is. Neither kind is for command buffers: a
 * kernel's first launch compiles, and a scene must be read anew. */
static inline bool has_given_metadata(const XLA_FFI_CallFrame *call) {
    if (!call->extension_start || call->extension_start->type != XLA_FFI_Extension_Metadata)
        return false;
    XLA_FFI_Metadata *metadata = ((XLA_FFI_Metadata_Extension *)call->extension_start)->metadata;
    metadata->api_version =
        (XLA_FFI_Api_Version){sizeof(XLA_FFI_Api_Version), .major_version = XLA_FFI_API_MAJOR,
                              .minor_version = CLAIMED_MINOR_VERSION};
    metadata->traits = 0;
    return true;
}

static inline XLA_FFI_Error *get_stream(const XLA_FFI_CallFrame *call, void **stream) {
    XLA_FFI_Stream_Get_Args request = {sizeof request, .ctx = call->ctx};
    XLA_FFI_Error *error = call->api->XLA_FFI_Stream_Get(&request);
    *stream = request.stream;
    return error;
}
