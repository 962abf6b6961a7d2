/* Reads the points of a .npy or PLY file. assimp reads no .npy, and takes a PLY file without faces
 * for a damaged mesh. */
#include "frontend/world/asset_build.h"

#include "util/encoding.h"
#include "util/file.h"
#include "util/number.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char kind; /* f, i or u, as in NumPy */
    size_t size;
} number_type;

typedef struct {
    asset_job *task;
    arena *memory;
    const char *at, *end; /* what is left of the file */
    bool is_text, is_big_endian;
    size_t line; /* of a text, counted from 1 */
    float *points;
    size_t count;
} cloud_reader;

static _Noreturn void refuse(const cloud_reader *r, const char *cause) {
    raise_error(CROCKET_BAD_INPUT, "%s: %s", r->task->name, cause);
}

static void require_bytes(const cloud_reader *r, double bytes) {
    if (bytes > (double)(r->end - r->at))
        refuse(r, "the file is cut short: it is smaller than its head says");
}

/* Each takes at least `bytes` of the file. */
static void allocate_points(cloud_reader *r, double count, size_t bytes) {
    if (count == 0)
        refuse(r, "it has no points");
    if (count > CROCKET_MAX_ASSET_POINTS)
        refuse(r, arena_printf(r->memory, "it has %.0f points, and the limit is %d", count,
                               CROCKET_MAX_ASSET_POINTS));
    require_bytes(r, count * (double)bytes);
    r->count = (size_t)count;
    r->points = NEW(r->memory, float, 3 * r->count);
}

static double read_binary(cloud_reader *r, number_type type) {
    require_bytes(r, (double)type.size);
    uint64_t bits = 0, sign = 1ULL << (8 * type.size - 1);
    for (size_t i = 0; i < type.size; i++)
        bits = bits << 8 | (uint8_t)r->at[r->is_big_endian ? i : type.size - 1 - i];
    r->at += type.size;
    if (type.kind != 'f')
        return (double)bits - (type.kind == 'i' && bits & sign ? 2 * (double)sign : 0);
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    return type.size == 8 ? wide.value : narrow.value;
}

/* A finite number stays finite, so that it is refused and not skipped. */
static float narrowed(double x) {
    return (float)(isfinite(x) ? clamped(x, -FLT_MAX, FLT_MAX) : x);
}

/* ---- .npy, whose head is a Python dict ---- */

static const char npy_magic[] = "\x93NUMPY";

static const char *npy_value(const cloud_reader *r, const char *head, const char *key) {
    const char *found = strstr(head, key);
    if (!found)
        refuse(r, arena_printf(r->memory, "its head is damaged: it has no '%s'", key));
    found += strlen(key);
    return found + strspn(found, "'\": ");
}

static number_type npy_type(cloud_reader *r, const char *value) {
    r->is_big_endian = *value == '>';
    if (!*value || !strchr("<>=", *value) || value[1] != 'f' ||
        (value[2] != '4' && value[2] != '8'))
        refuse(r, arena_printf(r->memory,
                               "a cloud must be an array of float32 or float64, and this has %.*s",
                               *value == '[' ? 6 : (int)strcspn(value, "'\""),
                               *value == '[' ? "fields" : value));
    return (number_type){'f', (size_t)(value[2] - '0')};
}

static double npy_point_count(const cloud_reader *r, const char *shape) {
    double count = 1, last = 1;
    const char *at = shape + (*shape == '(');
    for (char *end; *at >= '0' && *at <= '9'; at = end + strspn(end, "L, ")) {
        count = lesser(count * last, DBL_MAX);
        last = (double)strtoull(at, &end, 10);
    }
    if (*at != ')' || last != 3)
        refuse(r,
               arena_printf(r->memory, "a cloud must have the shape (..., 3), and this has %.*s)",
                            (int)strcspn(shape, ")\n"), shape));
    return count;
}

static void read_npy(cloud_reader *r) {
    r->at += strlen(npy_magic);
    double version = read_binary(r, (number_type){'u', 1});
    read_binary(r, (number_type){'u', 1});
    if (version < 1 || version > 3)
        refuse(r, "its version of the .npy format is not 1, 2 or 3");
    double length = read_binary(r, (number_type){'u', version == 1 ? 2 : 4});
    require_bytes(r, length);
    const char *head = arena_substring(r->memory, r->at, (size_t)length);
    r->at += (size_t)length;

    number_type type = npy_type(r, npy_value(r, head, "descr"));
    bool is_by_axis = *npy_value(r, head, "fortran_order") == 'T';
    allocate_points(r, npy_point_count(r, npy_value(r, head, "shape")), 3 * type.size);
    for (size_t i = 0; i < 3 * r->count; i++)
        r->points[is_by_axis ? i % r->count * 3 + i / r->count : i] =
            narrowed(read_binary(r, type));
    if (r->at != r->end)
        refuse(r, "it is larger than its head says; a file must hold one array");
}

/* ---- PLY ---- */

typedef struct {
    number_type type, count_type; /* the latter has the size 0 unless it is a list */
    int axis;                     /* -1 if it is no coordinate of a vertex */
} ply_property;

typedef struct {
    const char *name;
    size_t count;
    VECTOR(ply_property) properties;
} ply_element;

typedef VECTOR(ply_element) ply_head;

static const char spaces[] = " \t";

/* False at the file's end. */
static bool skip_blank_lines(cloud_reader *r) {
    for (; r->at < r->end && *r->at && strchr(" \t\r\n\x1A", *r->at); r->at++)
        r->line += *r->at == '\n' || (*r->at == '\r' && r->at[1] != '\n');
    return r->at < r->end;
}

/* Gives its length, which is 0 at the line's end. */
static size_t next_word(cloud_reader *r, const char **word) {
    *word = r->at + strspn(r->at, spaces);
    r->at = *word + strcspn(*word, " \t\r\n");
    return (size_t)(r->at - *word);
}

static const char *copy_word(cloud_reader *r) {
    const char *word;
    size_t length = next_word(r, &word);
    return arena_substring(r->memory, word, length);
}

static _Noreturn void refuse_line(const cloud_reader *r, const char *cause) {
    raise_error(CROCKET_BAD_INPUT, "%s:%zu: %s", r->task->name, r->line, cause);
}

static number_type ply_type(const cloud_reader *r, const char *name) {
    static const struct {
        const char *names[2];
        number_type type;
    } types[] = {{{"char", "int8"}, {'i', 1}},     {{"uchar", "uint8"}, {'u', 1}},
                 {{"short", "int16"}, {'i', 2}},   {{"ushort", "uint16"}, {'u', 2}},
                 {{"int", "int32"}, {'i', 4}},     {{"uint", "uint32"}, {'u', 4}},
                 {{"long", "int64"}, {'i', 8}},    {{"ulong", "uint64"}, {'u', 8}},
                 {{"float", "float32"}, {'f', 4}}, {{"double", "float64"}, {'f', 8}}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (place_of_name(types[i].names, 2, name) >= 0)
            return types[i].type;
    refuse_line(r, arena_printf(r->memory, "\"%.40s\" is no type of PLY", name));
}

static void read_property(cloud_reader *r, ply_element *element) {
    static const char *const axes[] = {"x", "y", "z", "X", "Y", "Z"};
    ply_property property = {.axis = -1};
    const char *type = copy_word(r);
    if (strcmp(type, "list") == 0) {
        property.count_type = ply_type(r, copy_word(r));
        type = copy_word(r);
    }
    property.type = ply_type(r, type);
    if (strcmp(element->name, "vertex") == 0 && !property.count_type.size)
        property.axis = place_of_name(axes, COUNT_OF(axes), copy_word(r)) % 3;
    PUSH(r->memory, element->properties, property);
}

static void read_format(cloud_reader *r) {
    static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    int format = place_of_name(formats, COUNT_OF(formats), copy_word(r));
    if (format < 0)
        refuse_line(r, "the format must be ascii, binary_little_endian or binary_big_endian");
    r->is_text = format == 0;
    r->is_big_endian = format == 2;
}

static ply_head read_ply_head(cloud_reader *r) {
    enum { MOST_LINES = 10000 };
    ply_head head = {0};
    bool has_crlf = strncmp(r->at + strcspn(r->at, "\r\n"), "\r\n", 2) == 0;
    for (r->is_text = true; skip_blank_lines(r) && *r->at && r->line < MOST_LINES;
         r->at += strcspn(r->at, "\r\n")) {
        const char *keyword = copy_word(r);
        if (strcmp(keyword, "format") == 0) {
            read_format(r);
        } else if (strcmp(keyword, "element") == 0) {
            ply_element element = {.name = copy_word(r)};
            if (!parse_count(copy_word(r), 0, UINT32_MAX, &element.count))
                refuse_line(r, "an element needs a name and a count");
            PUSH(r->memory, head, element);
        } else if (strcmp(keyword, "property") == 0 && head.count) {
            read_property(r, &head.at[head.count - 1]);
        } else if (strcmp(keyword, "end_header") == 0) {
            size_t ending = r->is_text ? 0 : strspn(r->at, spaces) + 1 + has_crlf;
            require_bytes(r, (double)ending);
            r->at += ending;
            return head;
        }
    }
    refuse(r, "the file is cut short or damaged: its head does not end");
}

/* Programs spell these as nan, -nan(ind), 1.#QNAN, inf, Infinity and 1.#INF. */
static bool is_no_return(const char *word) {
    word += *word == '-' || *word == '+';
    return strncasecmp(word, "nan", 3) == 0 || strncasecmp(word, "inf", 3) == 0 ||
           strncmp(word, "1.#", 3) == 0;
}

static double read_ply_number(cloud_reader *r, number_type type) {
    if (!r->is_text)
        return read_binary(r, type);
    const char *word;
    size_t length = next_word(r, &word);
    double value;
    if (!length)
        refuse_line(r, skip_blank_lines(&(cloud_reader){.at = r->at, .end = r->end})
                           ? "the line has fewer numbers than the head says"
                           : "the file is cut short: it is smaller than its head says");
    if (is_no_return(word))
        return NAN;
    if (!parse_decimal(word, length, &value))
        refuse_line(r, arena_printf(r->memory, "\"%.*s\" is not a number",
                                    length < 40 ? (int)length : 40, word));
    return clamped(value, -DBL_MAX, DBL_MAX);
}

static void read_ply_item(cloud_reader *r, const ply_element *element, size_t item) {
    if (r->is_text)
        skip_blank_lines(r);
    for (uint32_t p = 0; p < element->properties.count; p++) {
        const ply_property *property = &element->properties.at[p];
        double count = property->count_type.size ? read_ply_number(r, property->count_type) : 1;
        if (!(count >= 0))
            refuse(r, "the file is damaged: the length of a list is not a count");
        require_bytes(r, count);
        for (size_t i = 0; i < (size_t)count; i++) {
            double value = read_ply_number(r, property->type);
            if (property->axis >= 0)
                r->points[3 * item + property->axis] = narrowed(value);
        }
    }
    const char *word;
    if (r->is_text && next_word(r, &word))
        refuse_line(r, "the line has more numbers than the head says");
}

static void begin_vertices(cloud_reader *r, const ply_element *element) {
    unsigned axes = 0;
    for (uint32_t p = 0; p < element->properties.count; p++)
        axes |= element->properties.at[p].axis < 0 ? 0 : 1U << element->properties.at[p].axis;
    if (axes != 7)
        refuse(r, "its vertices need the properties x, y and z");
    if (r->points)
        refuse(r, "it has two elements named vertex");
    allocate_points(r, (double)element->count, 3);
}

static void read_ply(cloud_reader *r) {
    ply_head head = read_ply_head(r);
    for (uint32_t e = 0; e < head.count; e++) {
        const ply_element *element = &head.at[e];
        if (strcmp(element->name, "vertex") == 0)
            begin_vertices(r, element);
        for (size_t item = 0; element->properties.count && item < element->count; item++) {
            check_interrupt_at(r->task, item);
            read_ply_item(r, element, item);
        }
        if (strcmp(element->name, "face") == 0 && element->count)
            send_warning(&r->task->warnings,
                         "%s: as a cloud, it has only its vertices, and not its %zu faces",
                         r->task->name, element->count);
    }
    if (!r->points)
        refuse(r, "it has no points");
    if (skip_blank_lines(r))
        refuse(r, "it is larger than its head says");
}

float *read_cloud(asset_job *task, arena *memory, size_t *count) {
    text bytes = read_file(memory, task->name, CROCKET_MAX_ASSET_BYTES);
    if (bytes.length && strchr("\xEF\xFE\xFF", *bytes.chars) &&
        *bytes.chars) /* a byte order mark */
        bytes = decode_to_utf8(memory, bytes.chars, bytes.length, NULL, task->name);
    cloud_reader r = {task, memory, bytes.chars, bytes.chars + bytes.length, .line = 1};
    if (!skip_blank_lines(&r))
        refuse(&r, "the file is empty");
    if (strncmp(r.at, npy_magic, strlen(npy_magic)) == 0)
        read_npy(&r);
    else if (strncasecmp(r.at, "ply", 3) == 0)
        read_ply(&r);
    else
        refuse(&r, "a cloud must be a .npy or PLY file, and this is neither");
    *count = r.count;
    return r.points;
}
