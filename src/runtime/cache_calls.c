/* The public calls that fill, list and clear the cache. */
#include "runtime/request.h"

#include "tune/binaries.h"
#include "tune/tuner.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

crocket_status crocket_kernel_compile(const crocket_kernel *kernel,
                                      const crocket_run_options *options, size_t batch,
                                      const crocket_buffer *buffers, int architecture, int *count) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(kernel, "kernel");
    require_argument(count, "count");
    crocket_run_options run = read_run_options(options);
    if (architecture < 10 || architecture > 9999)
        raise_error(CROCKET_BAD_USAGE, "%d is not a compute capability such as 87", architecture);
    request asked;
    read_request(&asked, kernel, run.precision, batch ? batch : 1, buffers);
    *count = compile_ahead(work.scratch, requested_program(work.scratch, kernel, &asked),
                           requested_shape(&asked), &run, architecture);
    return job_finish();
}

static const char *existing_folder(arena *memory) {
    const char *folder = cache_folder(memory);
    if (!folder)
        raise_error(CROCKET_BAD_INPUT, NO_CACHE_FOLDER);
    return folder;
}

crocket_status crocket_cache_folder(char **folder) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(folder, "folder");
    text out = text_new(work.scratch);
    text_add(&out, existing_folder(work.scratch));
    *folder = text_hand_over(&out);
    return job_finish();
}

static crocket_cache_entry describe_file(arena *memory, const cache_file *file) {
    crocket_cache_entry entry = {.path = file->path,
                                 .bytes = file->bytes,
                                 .last_used = (int64_t)file->last_used,
                                 .is_tuning = file->kind == CACHED_RECORD};
    text contents = cache_read(memory, file->path);
    tuning_record *record = NEW(memory, tuning_record, 1);
    if (file->is_temporary)
        entry.problem = "unfinished";
    else if (entry.is_tuning)
        entry.problem = parse_record(memory, contents, file->key, record);
    else if (!parse_binary(contents, file->key).bytes)
        entry.problem = contents.chars ? "damaged" : "unreadable";
    if (entry.problem || !entry.is_tuning)
        return entry;
    entry.robot = record->robot;
    entry.algorithm = record->algorithm;
    entry.precision = record->precision;
    entry.layout = record->layout;
    entry.compiler = record->compiler;
    entry.tuning = &record->info;
    entry.winner = &record->candidates->info;
    return entry;
}

crocket_status crocket_cache_list(void (*show)(const crocket_cache_entry *entry, void *context),
                                  void *context) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    if (!show)
        raise_error(CROCKET_BAD_USAGE, "the argument `show` is null");
    cache_files files = list_cache(work.scratch, existing_folder(work.scratch));
    for (uint32_t i = 0; i < files.count; i++) {
        arena *scratch = arena_child(work.scratch);
        crocket_cache_entry entry = describe_file(scratch, &files.at[i]);
        show(&entry, context);
        arena_destroy(scratch);
    }
    return job_finish();
}

crocket_status crocket_cache_clear(void) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    cache_files files = list_cache(work.scratch, existing_folder(work.scratch));
    for (uint32_t i = 0; i < files.count; i++)
        if (unlink(files.at[i].path) != 0 && errno != ENOENT)
            raise_error(CROCKET_BAD_INPUT, "%s: cannot remove: %s", files.at[i].path,
                        strerror(errno));
    return job_finish();
}
