/* crocket table: writes a scene file as the table that kernels read. */
#include "cli/given_scenes.h"

#include "util/file.h"

#include <stdio.h>
#include <string.h>

static bool is_npy(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, ".npy") == 0;
}

/* Version 1.0 of NumPy's format: a mark, a length, and a dictionary padded to 64 bytes. */
static text npy_header(arena *memory, size_t rows, size_t real_bytes) {
    enum { BYTES = 128, PREFIX = 10 };
    const char *fields =
        arena_printf(memory, "{'descr': '%cf%zu', 'fortran_order': False, 'shape': (%zu, %d), }",
                     __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>', real_bytes, rows,
                     CROCKET_SCENE_WIDTH);
    text header = text_new(memory);
    text_append(&header, (const char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, BYTES - PREFIX, 0},
                PREFIX);
    text_printf(&header, "%-*s\n", BYTES - PREFIX - 1, fields);
    return header;
}

static void print_asset(const crocket_asset_span *span) {
    const crocket_asset_info *info = crocket_asset_describe(span->asset);
    printf("rows %zu to %zu: ", span->first_row, span->first_row + span->row_count - 1);
    if (info->geometry == CROCKET_MESH)
        printf("a mesh of %zu triangles, of which %zu bound a solid", info->face_count,
               info->solid_face_count);
    else if (info->geometry == CROCKET_POINTS)
        printf("a cloud of %zu points", info->vertex_count);
    else
        printf("a grid for cameras");
    if (info->voxel > 0)
        printf(", in voxels of %g m", info->voxel);
    printf("%s%s\n", info->file ? ", from " : "", info->file ? info->file : "");
}

static void run_table(const arguments *given) {
    const char *output = option_value(given, "output");
    if (!output)
        raise_error(CROCKET_BAD_USAGE, "-o FILE is missing");
    bool is_double = option_choice(given, "dtype", (const char *[]){"f32", "f64", NULL}),
         is_piped = strcmp(output, "-") == 0;
    size_t capacity = option_count(given, "capacity", 0, CROCKET_MAX_SCENE_ROWS, 0);
    const char *file = is_piped ? NULL : output;
    const crocket_scenes *scenes = load_scenes(given->memory, given->operands[0], capacity);
    refuse_to_replace_scenes(file, given->operands[0], scenes);

    size_t rows = crocket_scenes_rows(scenes), real_bytes = is_double ? 8 : 4;
    text header =
        is_npy(output) ? npy_header(given->memory, rows, real_bytes) : text_new(given->memory);
    size_t length = header.length + rows * CROCKET_SCENE_WIDTH * real_bytes;
    char *bytes = memcpy(NEW(given->memory, char, length), header.chars, header.length);
    raise_unless_ok(
        crocket_scenes_write(scenes, is_double ? CROCKET_F64 : CROCKET_F32, bytes + header.length));
    if (is_piped) {
        fwrite(bytes, 1, length, stdout);
        return;
    }
    bool is_stdout = is_same_file(output, "/dev/stdout");
    write_file_atomically(given->memory, output, bytes, length);
    if (is_stdout)
        return;
    printf("%zu rows of %d %s\n", rows, CROCKET_SCENE_WIDTH, is_double ? "doubles" : "floats");
    const crocket_asset_span *span;
    for (uint64_t last = 0; (span = crocket_scenes_asset_after(scenes, last)); last = span->serial)
        print_asset(span);
}

const command table_command = {
    .name = "crocket table",
    .usage = "SCENE.json -o FILE [options]",
    .summary = "Write a scene file, with its meshes and clouds, as the table that kernels read.",
    .details = "A program that has only a generated header reads the file, and passes it on:\n\n"
               "  crocket table cell.json --capacity 16 -o cell.table\n",
    .operand_names = {"SCENE.json"},
    .options =
        (const option[]){
            {"output", "FILE", "NumPy's format if it ends in .npy, and otherwise bare numbers",
             false},
            {"dtype", "TYPE", "f32 (default) or f64", false},
            {"capacity", "N", "the least room for obstacles in each scene", false},
            {0},
        },
    .needs_no_robot = true,
    .run = run_table,
};
