/* Looks a file up among those given, and then on the disk, and keeps what was read. */
#include "frontend/model/model_files.h"

#include "util/file.h"

#include <string.h>

static const crocket_file *find_in_table(const file_table *table, const char *path) {
    for (hash_probe probe = hash_find(&table->index, hash_string(0, path)); hash_next(&probe);)
        if (strcmp(table->list.at[probe.id].path, path) == 0)
            return &table->list.at[probe.id];
    return NULL;
}

static void add_to_table(arena *memory, file_table *table, crocket_file file) {
    hash_insert(memory, &table->index, hash_string(0, file.path), table->list.count);
    PUSH(memory, table->list, file);
}

model_files *open_model_files(arena *memory, const crocket_file *given, size_t count) {
    model_files *files = NEW(memory, model_files, 1);
    files->memory = memory;
    for (size_t i = 0; i < count; i++) {
        require_argument(given, "files");
        require_argument(given[i].path, "files[].path");
        require_argument(given[i].bytes, "files[].bytes");
        if (is_given_file(files, given[i].path))
            raise_error(CROCKET_BAD_USAGE, "the file %.800s is given twice", given[i].path);
        add_to_table(memory, &files->given, given[i]);
    }
    return files;
}

bool is_given_file(const model_files *files, const char *path) {
    return find_in_table(&files->given, path);
}

bool has_model_file(const model_files *files, const char *path) {
    return is_given_file(files, path) || is_regular_file(path);
}

text read_model_file(model_files *files, const char *path, size_t max_bytes) {
    const crocket_file *known = find_in_table(&files->read, path);
    if (known)
        return (text){.chars = (char *)known->bytes, .length = known->length};
    const crocket_file *given = find_in_table(&files->given, path);
    if (given && given->length > max_bytes)
        raise_error(CROCKET_BAD_INPUT, "%s is larger than the limit of %zu MB", path,
                    max_bytes >> 20);
    text contents = given ? text_new(files->memory) : read_file(files->memory, path, max_bytes);
    if (given)
        text_append(&contents, given->bytes, given->length);
    add_to_table(
        files->memory, &files->read,
        (crocket_file){arena_string(files->memory, path), contents.chars, contents.length});
    return contents;
}
