/* A Scene's table as programs read it, and its copies, which take only the rows that changed. */
#pragma once

#include "handler.h"

/* Changes are noted by blocks of so many rows. */
enum { BLOCK_ROWS = 256 };

typedef struct table_copy {
    struct table_copy *next;
    uint64_t version; /* of the table when this was written; 0 for never */
    char *data;
    void *stream, *context; /* on a GPU: all its work is queued on that stream */
    int readers;            /* on the host */
} table_copy;

struct published {
    struct published *older;
    char key[KEY_LENGTH];
    uint32_t number; /* that no other has had */
    bool has_assets;
    size_t row_bytes, bytes;
    uint64_t version, *changed_at; /* the second is by block */
    table_copy *on_host, *on_gpus;
    _Alignas(double) char table[];
};

/* ---- scenes.c ---- */

/* Sends the bytes that are newer than the copy. False if `send` fails. */
bool catch_up(const published *from, table_copy *copy,
              bool (*send)(const table_copy *copy, size_t offset, const void *data, size_t bytes));

/* Whether this operand, in host memory, stands for a version of a Scene's table. */
bool is_reference(const XLA_FFI_Buffer *table);

/* Sets `*table` to that version, which stays until it is returned. Null if it is gone. */
table_copy *borrow_table(const void *row, void **table);
void return_table(table_copy *copy);

/* ---- scenes_cuda.c ---- */

/* Each is false if CUDA failed. The first queues a copy of a table with assets to `to`. */
bool has_queued_copy(void *to, published *from, void *stream);

/* For any other table, the same in two steps, of which the second can be captured. It may be on
 * another stream of the same GPU. */
bool has_queued_upload(published *from, void *stream);
bool has_queued_copy_of_upload(void *to, const published *from, void *stream);

void free_gpu_copies(published *own);
