#include "frontend/model/mjcf/picture.h"

#include "util/library.h"

#include <dlfcn.h>
#include <png.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define PNG_FUNCTIONS(X) \
    X(png_create_read_struct) X(png_create_info_struct) X(png_destroy_read_struct) \
    X(png_set_read_fn) X(png_get_io_ptr) X(png_read_info) X(png_get_image_height) \
    X(png_get_image_width) X(png_set_expand) X(png_set_strip_16) X(png_set_interlace_handling) \
    X(png_read_update_info) X(png_get_rowbytes) X(png_get_channels) X(png_read_image)
/* clang-format on */

static struct {
#define DECLARE(name) __typeof__(name) *(name);
    PNG_FUNCTIONS(DECLARE)
#undef DECLARE
} lib;

static char problem[MAX_MESSAGE];

static const char *bind_libpng(void) {
    static const char *const names[] = {"libcrocket-png.so", "libpng16.so.16", NULL};
    void *library = open_library("CROCKET_PNG", names);
    if (!library)
        return dlerror();
#define BIND(name)                                                                                 \
    if (!(*(void **)&lib.name = dlsym(library, #name)))                                            \
        return "it lacks " #name;
    PNG_FUNCTIONS(BIND)
#undef BIND
    return NULL;
}

static void load_libpng(void) {
    const char *cause = bind_libpng();
    if (cause)
        snprintf(
            problem, sizeof problem,
            "a PNG needs libpng 1.6 (%s); install it (libpng-dev on Debian and Ubuntu), or set "
            "CROCKET_PNG to the library's path",
            cause);
}

typedef struct {
    png_struct *png;
    png_info *info;
    text rest;
} decoder;

/* libpng expects its errors to unwind it. */
static void on_error(png_struct *png, const char *message) {
    (void)png;
    raise_error(CROCKET_BAD_INPUT, "its PNG cannot be read: %s", message);
}

static void on_warning(png_struct *png, const char *message) {
    (void)png, (void)message;
}

static void give_bytes(png_struct *png, png_byte *bytes, size_t count) {
    text *rest = lib.png_get_io_ptr(png);
    if (count > rest->length)
        on_error(png, "it is cut short");
    memcpy(bytes, rest->chars, count);
    rest->chars += count;
    rest->length -= count;
}

static void close_decoder(void *context) {
    decoder *d = context;
    lib.png_destroy_read_struct(&d->png, &d->info, NULL);
}

static decoder *open_decoder(arena *memory, text file) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_libpng);
    if (*problem)
        raise_error(CROCKET_UNSUPPORTED, "%s", problem);
    decoder *d = NEW(memory, decoder, 1);
    arena_defer(memory, close_decoder, d);
    d->rest = file;
    d->png = lib.png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    d->info = lib.png_create_info_struct(d->png);
    if (!d->info)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    lib.png_set_read_fn(d->png, &d->rest, give_bytes);
    lib.png_read_info(d->png, d->info);
    return d;
}

bool is_png(text file) {
    return file.length >= 8 && memcmp(file.chars, "\x89PNG\r\n\x1A\n", 8) == 0;
}

picture_channel read_first_channel(arena *memory, text file, size_t most_pixels) {
    const decoder *d = open_decoder(memory, file);
    picture_channel out = {lib.png_get_image_height(d->png, d->info),
                           .columns = lib.png_get_image_width(d->png, d->info)};
    if (out.rows * out.columns > most_pixels)
        return out;
    lib.png_set_expand(d->png);
    lib.png_set_strip_16(d->png);
    lib.png_set_interlace_handling(d->png);
    lib.png_read_update_info(d->png, d->info);
    size_t width = lib.png_get_rowbytes(d->png, d->info),
           channels = lib.png_get_channels(d->png, d->info);
    png_byte *pixels = NEW(memory, png_byte, out.rows * width),
             **rows = NEW(memory, png_byte *, out.rows);
    for (size_t row = 0; row < out.rows; row++)
        rows[row] = pixels + row * width;
    lib.png_read_image(d->png, rows);
    for (size_t i = 0; i < out.rows * out.columns; i++)
        pixels[i] = pixels[i * channels];
    out.values = pixels;
    return out;
}
