/* Reads an <hfield>: from its own numbers, from a PNG, or from MuJoCo's binary format. */
#include "frontend/model/mjcf/reader.h"

#include "frontend/model/mjcf/picture.h"

enum { MAX_HEIGHTS = 1 << 24 }; /* of all fields together */

typedef struct {
    const mjcf_item *item;
    mechanism_height_field *field;
    double *heights;
} elevation;

static void make_room(elevation *e, double rows, double columns) {
    mjcf_reader *r = e->item->reader;
    if (rows < 2 || columns < 2)
        raise_error(CROCKET_BAD_INPUT, "it needs at least two rows and two columns");
    r->height_count += rows * columns;
    if (r->height_count > MAX_HEIGHTS)
        raise_error(CROCKET_BAD_INPUT, "the model passes the limit of %d heights", MAX_HEIGHTS);
    e->heights = NEW(r->lasting, double, (size_t)(rows * columns));
    e->field->rows = (int)rows;
    e->field->columns = (int)columns;
}

/* A picture and the file's own numbers start with the greatest y. */
static double *row_from_top(const elevation *e, int row) {
    return e->heights + (size_t)(e->field->rows - 1 - row) * (size_t)e->field->columns;
}

static void read_written(elevation *e) {
    make_room(e, item_integer(e->item, "nrow", 0), item_integer(e->item, "ncol", 0));
    size_t count, columns = (size_t)e->field->columns;
    const double *values = item_list(e->item, "elevation", &count);
    if (count && count != columns * (size_t)e->field->rows)
        raise_error(CROCKET_BAD_INPUT, "elevation has %zu numbers, not nrow times ncol", count);
    for (size_t i = 0; i < count; i++)
        row_from_top(e, (int)(i / columns))[i % columns] = (float)values[i];
}

/* Two 32-bit integers, the rows and the columns, and then a float for each height. */
static void read_binary(elevation *e, text file) {
    int32_t shape[2] = {0};
    memcpy(shape, file.chars, file.length < sizeof shape ? 0 : sizeof shape);
    if (4.0 * shape[0] * shape[1] + sizeof shape != (double)file.length)
        raise_error(CROCKET_BAD_INPUT,
                    "its file is no PNG, and has the wrong size for a binary one");
    make_room(e, shape[0], shape[1]);
    for (int i = 0; i < shape[0] * shape[1]; i++) {
        float height;
        memcpy(&height, file.chars + sizeof shape + sizeof height * (size_t)i, sizeof height);
        if (!(fabsf(height) <= MODEL_MAX_MAGNITUDE))
            raise_error(CROCKET_BAD_INPUT, "its file has the height %g", height);
        e->heights[i] = height;
    }
}

static void read_png(elevation *e, arena *memory, text file) {
    double room = fmax(MAX_HEIGHTS - e->item->reader->height_count, 0);
    picture_channel picture = read_first_channel(memory, file, (size_t)room);
    make_room(e, (double)picture.rows, (double)picture.columns);
    for (size_t i = 0; i < picture.rows * picture.columns; i++)
        row_from_top(e, (int)(i / picture.columns))[i % picture.columns] = picture.values[i];
}

/* In single precision, which is what MuJoCo keeps. */
static void scale_to_unit_range(double *heights, int count) {
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i < count; i++) {
        least = lesser(least, heights[i]);
        most = greater(most, heights[i]);
    }
    float span = (float)(most - least);
    for (int i = 0; i < count; i++)
        heights[i] = span > 1e-14 ? (float)(heights[i] - least) / span : 0;
}

static void read_elevation(void *context) {
    elevation *e = context;
    const mjcf_reader *r = e->item->reader;
    if (item_text(e->item, "file")) {
        const char *path = path_in(r, e->item->top.element, "file");
        if (first_nonzero(e->item, "nrow ncol") || item_text(e->item, "elevation"))
            raise_error(CROCKET_BAD_INPUT, "with a file it takes no nrow, ncol or elevation");
        if (!has_model_file(r->files, path))
            raise_error(CROCKET_BAD_INPUT, "there is no file %s", path);
        arena *scratch = arena_child(r->memory);
        text file = read_model_file(r->files, path, 8 * (size_t)MAX_HEIGHTS);
        if (is_png(file))
            read_png(e, scratch, file);
        else
            read_binary(e, file);
        arena_destroy(scratch);
    } else {
        read_written(e);
    }
    scale_to_unit_range(e->heights, e->field->rows * e->field->columns);
    e->field->heights = e->heights;
}

void read_height_field(mjcf_reader *r, const xml_element *element) {
    mjcf_item item = plain_item(r, element);
    mechanism_height_field field = {
        .name = declare_as(r, HEIGHT_FIELD_NAMES, element, asset_name(r, element))};
    item_numbers(&item, "size", 4, 4, field.size);
    for (int i = 0; i < 4; i++)
        if (field.size[i] <= 0)
            REFUSE_FILE(r, element, "its size must be four positive numbers");
    crocket_status status = attempt(read_elevation, &(elevation){&item, .field = &field});
    if (status == CROCKET_BAD_INPUT || status == CROCKET_UNSUPPORTED)
        REFUSE_SIMULATION(r, element, "%s", error_message());
    else
        raise_unless_ok(status);
    if (!field.heights)
        field.rows = field.columns = 0;
    PUSH(r->lasting, r->m->height_fields, field);
}
