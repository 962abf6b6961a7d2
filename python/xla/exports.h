/* What Python calls in the library of XLA's handlers, or hands to XLA. */
#pragma once

#include <crocket/crocket.h>

#pragma GCC visibility push(default)

/* A program names a kernel or a scene by a key of this length that is the same in every process. */
enum { KEY_LENGTH = 32 };

/* Lets programs run the kernel, with the callbacks of these options. False if memory ran out. */
bool crocket_xla_register(const char *key, const crocket_kernel *kernel,
                          const crocket_run_options *callbacks);

/* No program that is running may use the kernel. */
void crocket_xla_unregister(const char *key, const crocket_kernel *kernel);

/* The copy of a Scene's table that programs read. */
typedef struct published published;

typedef struct {
    size_t first, count;
    const void *rows;
} run_of_rows;

/* Its first update must write every row. Null if memory ran out. */
published *crocket_xla_add_scene(const char *key, size_t rows, size_t row_bytes, bool has_assets);

/* Writes `count` runs of rows anew, as one change. */
void crocket_xla_update_scene(published *own, const run_of_rows *runs, size_t count);

/* Writes one row that stands for the table as it is now, on the CPU. False if memory ran out. */
bool crocket_xla_refer_to_scene(published *own, void *row);
void crocket_xla_remove_scene(published *own);

/* The handlers. Python only passes their addresses on, and so needs none of XLA's types. */
struct XLA_FFI_CallFrame;
struct XLA_FFI_Error *crocket_xla_on_cpu(const struct XLA_FFI_CallFrame *call);
struct XLA_FFI_Error *crocket_xla_on_cuda(const struct XLA_FFI_CallFrame *call);
struct XLA_FFI_Error *crocket_xla_scene_on_cpu(const struct XLA_FFI_CallFrame *call);
struct XLA_FFI_Error *crocket_xla_scene_on_cuda(const struct XLA_FFI_CallFrame *call);
struct XLA_FFI_Error *crocket_xla_plain_scene_on_cuda(const struct XLA_FFI_CallFrame *call);

#pragma GCC visibility pop
