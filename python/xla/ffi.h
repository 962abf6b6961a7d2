/* The part of XLA's foreign function interface that the handler uses, so that building needs no
 * jaxlib. Its structs only ever grow at the end. A test compares these with jaxlib's header. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { XLA_MAJOR_VERSION = 0, XLA_MINOR_VERSION = 1 }; /* the oldest that has all of this */
enum { XLA_METADATA_EXTENSION = 1, XLA_STRING_ATTRIBUTE = 4, XLA_F64 = 12 };
enum { XLA_NOT_FOUND = 5, XLA_INTERNAL = 13 };

typedef struct xla_error xla_error;

typedef struct xla_extension {
    size_t size;
    int type;
    struct xla_extension *next;
} xla_extension;

typedef struct {
    size_t size;
    xla_extension *extensions;
    int major, minor;
} xla_version;

typedef struct {
    size_t size;
    xla_version version;
    uint32_t traits;
} xla_metadata;

typedef struct {
    xla_extension base;
    xla_metadata *metadata;
} xla_metadata_extension;

typedef struct {
    size_t size;
    xla_extension *extensions;
    const char *message;
    int code;
} xla_error_request;

typedef struct {
    size_t size;
    xla_extension *extensions;
    void *context;
    void *stream;
} xla_stream_request;

typedef struct {
    size_t size;
    xla_extension *extensions;
    xla_version version;
    const void *internal;
    xla_error *(*create_error)(xla_error_request *request);
    void (*unused[3])(void);
    xla_error *(*get_stream)(xla_stream_request *request);
} xla_api;

typedef struct {
    size_t size;
    xla_extension *extensions;
    int dtype;
    void *data;
    int64_t rank;
    const int64_t *dimensions;
} xla_buffer;

typedef struct {
    size_t size;
    xla_extension *extensions;
    int64_t count;
    const int *types;
    const xla_buffer *const *at;
} xla_buffers;

typedef struct {
    const char *chars;
    size_t length;
} xla_string;

typedef struct {
    size_t size;
    xla_extension *extensions;
    int64_t count;
    const int *types;
    const xla_string *const *names;
    const void *const *values;
} xla_attributes;

typedef struct {
    size_t size;
    xla_extension *extensions;
    const xla_api *api;
    void *context;
    int stage;
    xla_buffers operands, results;
    xla_attributes attributes;
} xla_call;
