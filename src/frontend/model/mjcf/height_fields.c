/* Reads an <hfield>: from its own numbers, from a PNG, or from MuJoCo's binary format. */
#include "frontend/model/mjcf/reader.h"

#include <png.h>

enum { MAX_HEIGHTS = 1 << 24 }; /* of all fields together */

typedef struct {
    const mjcf_item *item;
    mechanism_height_field *field;
    double *heights;
} elevation;

static void make_room(elevation *e, double rows, double columns) {
    const mjcf_reader *r = e->item->reader;
    double total = rows * columns;
    for (uint32_t i = 0; i < r->m->height_fields.count; i++)
        total += r->m->height_fields.at[i].rows * r->m->height_fields.at[i].columns;
    if (rows < 2 || columns < 2)
        raise_error(CROCKET_BAD_INPUT, "it needs at least two rows and two columns");
    if (total > MAX_HEIGHTS)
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

/* ---- PNG ---- */

typedef struct {
    png_struct *png;
    png_info *info;
    text rest;
} picture;

static void on_png_error(png_struct *png, const char *message) {
    (void)png;
    raise_error(CROCKET_BAD_INPUT, "its PNG cannot be read: %s", message);
}

static void on_png_warning(png_struct *png, const char *message) {
    (void)png, (void)message;
}

static void give_bytes(png_struct *png, png_byte *bytes, size_t count) {
    text *rest = png_get_io_ptr(png);
    if (count > rest->length)
        png_error(png, "it is cut short");
    memcpy(bytes, rest->chars, count);
    rest->chars += count;
    rest->length -= count;
}

static void close_picture(void *context) {
    picture *p = context;
    png_destroy_read_struct(&p->png, &p->info, NULL);
}

/* As in MuJoCo, a height is the top 8 bits of the first channel, with no regard to gamma. */
static void read_png(elevation *e, arena *memory, text file) {
    picture *p = NEW(memory, picture, 1);
    arena_defer(memory, close_picture, p);
    p->rest = file;
    p->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_png_error, on_png_warning);
    p->info = png_create_info_struct(p->png);
    if (!p->info)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    png_set_read_fn(p->png, &p->rest, give_bytes);
    png_read_info(p->png, p->info);
    make_room(e, png_get_image_height(p->png, p->info), png_get_image_width(p->png, p->info));
    png_set_expand(p->png);
    png_set_strip_16(p->png);
    png_set_interlace_handling(p->png);
    png_read_update_info(p->png, p->info);
    size_t width = png_get_rowbytes(p->png, p->info), channels = png_get_channels(p->png, p->info);
    png_byte **rows = NEW(memory, png_byte *, e->field->rows);
    for (int row = 0; row < e->field->rows; row++)
        rows[row] = NEW(memory, png_byte, width);
    png_read_image(p->png, rows);
    for (int row = 0; row < e->field->rows; row++)
        for (int column = 0; column < e->field->columns; column++)
            row_from_top(e, row)[column] = rows[row][channels * (size_t)column];
}

/* ---- The element ---- */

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
        if (file.length >= 8 && png_sig_cmp((const png_byte *)file.chars, 0, 8) == 0)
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
    if (status == CROCKET_BAD_INPUT)
        REFUSE_SIMULATION(r, element, "%s", error_message());
    else
        raise_unless_ok(status);
    PUSH(r->lasting, r->m->height_fields, field);
}
