/* Reads a Scene as XLA's handler does on a GPU, through a mock of the driver that counts bytes. */
#include "../xla/scenes.c"      /* NOLINT(bugprone-suspicious-include) */
#include "../xla/scenes_cuda.c" /* NOLINT(bugprone-suspicious-include) */

#include <assert.h>

enum { ROWS = 10 * BLOCK_ROWS + 7, ROW_BYTES = 80, BLOCK_BYTES = BLOCK_ROWS * ROW_BYTES };

static size_t uploaded;
static int depth, allocations;
static bool is_full, is_broken;
static char wanted[ROWS][ROW_BYTES], result[ROWS][ROW_BYTES];

static int mock_context_of(void *stream, void **context) {
    *context = stream ? &depth : NULL; /* one GPU */
    return 0;
}

static int mock_push(void *context) {
    depth++;
    return !context;
}

static int mock_pop(void **context) {
    depth--;
    return !context;
}

static int mock_copy(void *to, const void *from, size_t bytes, void *stream) {
    memcpy(to, from, bytes);
    return !depth || !stream;
}

static int mock_upload(void *to, const void *from, size_t bytes, void *stream) {
    uploaded += bytes;
    return is_broken || mock_copy(to, from, bytes, stream);
}

static int mock_allocate(char **made, size_t bytes) {
    allocations += !is_full;
    return is_full || !(*made = malloc(bytes));
}

static int mock_release(void *memory) {
    allocations -= depth;
    free(memory);
    return 0;
}

static void change(published *own, size_t first, size_t count) {
    static char value;
    memset(wanted[first], ++value, count * ROW_BYTES);
    crocket_xla_update_scene(own, &(run_of_rows){first, count, wanted[first]}, 1);
}

static size_t uploaded_by_a_read(published *own, char *stream) {
    uploaded = 0;
    memset(result, 0, sizeof result);
    assert(has_queued_copy(result, own, stream) && depth == 0);
    assert(memcmp(result, wanted, sizeof wanted) == 0);
    return uploaded;
}

/* The second stage is on the stream that XLA records, and may not touch the host's memory. */
static size_t uploaded_by_two_stages(published *own, char *streams) {
    uploaded = 0;
    memset(result, 0, sizeof result);
    assert(has_queued_upload(own, streams));
    size_t by_first = uploaded;
    assert(has_queued_copy_of_upload(result, own, streams + 1) && uploaded == by_first);
    assert(memcmp(result, wanted, sizeof wanted) == 0 && depth == 0);
    return uploaded;
}

int main(void) {
    char key[KEY_LENGTH] = {0}, streams[3];
    has_driver(); /* so that it looks no more */
    driver = (__typeof__(driver)){mock_context_of, mock_push,     mock_pop,    mock_upload,
                                  mock_copy,       mock_allocate, mock_release};
    published *own = crocket_xla_add_scene(key, ROWS, ROW_BYTES, true);
    change(own, 0, ROWS);
    assert(uploaded_by_a_read(own, streams) == sizeof wanted);
    assert(uploaded_by_a_read(own, streams) == 0);
    change(own, 2, 1);
    change(own, 3 * BLOCK_ROWS - 1, 2);
    change(own, ROWS - 1, 1);
    assert(uploaded_by_a_read(own, streams) == 3 * BLOCK_BYTES + 7 * ROW_BYTES);
    assert(uploaded_by_a_read(own, streams + 1) == sizeof wanted);

    change(own, BLOCK_ROWS, BLOCK_ROWS);
    is_broken = true;
    assert(!has_queued_copy(result, own, streams) && depth == 0);
    is_broken = false;
    assert(uploaded_by_a_read(own, streams) == BLOCK_BYTES);
    is_full = true;
    assert(uploaded_by_a_read(own, streams + 2) == sizeof wanted);
    is_full = false;
    crocket_xla_remove_scene(own);

    own = crocket_xla_add_scene(key, ROWS, ROW_BYTES, false);
    change(own, 0, ROWS);
    assert(!has_queued_copy_of_upload(result, own, streams + 1));
    assert(uploaded_by_two_stages(own, streams) == sizeof wanted);
    assert(uploaded_by_two_stages(own, streams) == 0);
    change(own, 2, 1);
    is_broken = true;
    assert(!has_queued_upload(own, streams) && depth == 0);
    is_broken = false;
    assert(uploaded_by_two_stages(own, streams) == sizeof wanted && allocations == 1);
    crocket_xla_remove_scene(own);
    assert(allocations == 0);
    return 0;
}
