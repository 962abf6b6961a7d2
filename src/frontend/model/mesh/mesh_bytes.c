/* assimp refuses some files that exporters and editors really save, and reads the first part of
 * some that were cut short. This mends the former and refuses the latter. */
#include "frontend/model/mesh/mesh_file.h"

#include "util/encoding.h"

#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n\f\v";

bool has_extension(const char *path, const char *extensions) {
    const char *dot = strrchr(path, '.');
    for (const char *word = extensions; dot && *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (strlen(dot + 1) == length && strncasecmp(dot + 1, word, length) == 0)
            return true;
        word += length;
    }
    return false;
}

static _Noreturn void cut_short(const char *path, const char *sign) {
    raise_error(CROCKET_BAD_INPUT, "%s: the file is cut short: %s", path, sign);
}

static bool starts_with(const char *chars, const char *word) {
    return strncasecmp(chars, word, strlen(word)) == 0;
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static size_t count_words(const char *line) {
    size_t count = 0;
    for (line += strspn(line, " \t"); *line && *line != '\n'; line += strspn(line, " \t")) {
        line += strcspn(line, " \t\n");
        count++;
    }
    return count;
}

/* In UTF-8, with each line trimmed and ended by a line feed, and with no blank ones. */
static text plain_lines(arena *memory, const char *path, const char *bytes, size_t length) {
    text decoded = decode_to_utf8(memory, bytes, length, NULL, path), out = text_new(memory);
    for (const char *line = decoded.chars; *(line += strspn(line, blanks));) {
        size_t whole = strcspn(line, "\r\n"), kept = whole;
        while (kept && strchr(blanks, line[kept - 1]))
            kept--;
        text_append(&out, line, kept);
        text_add(&out, "\n");
        line += whole;
    }
    return out;
}

/* ---- STL ---- */

enum { STL_TITLE = 80, STL_HEAD = 84, STL_RECORD = 50 };

static size_t declared_triangles(text bytes) {
    uint32_t count = 0;
    if (bytes.length >= STL_HEAD)
        memcpy(&count, bytes.chars + STL_TITLE, sizeof count);
    return count;
}

/* Four characters of text make a count that no file within the limit can hold. */
static bool is_binary_stl(text bytes) {
    return bytes.length >= STL_HEAD &&
           declared_triangles(bytes) <= (bytes.length - STL_HEAD) / STL_RECORD;
}

/* A normal of length 1 or 0, and then corners of a likely size that span an area. */
static bool looks_like_triangle(const char *record) {
    float numbers[4][3];
    memcpy(numbers, record, sizeof numbers);
    triangle t;
    point normal = {{numbers[0][0], numbers[0][1], numbers[0][2]}};
    for (int c = 0; c < 3; c++)
        t.corners[c] = (point){{numbers[c + 1][0], numbers[c + 1][1], numbers[c + 1][2]}};
    double length = point_length(normal), area = point_length(triangle_normal(&t));
    return (length == 0 || fabs(length - 1) < 0.01) && area > 0 && area < 1e12;
}

/* What follows the triangles is dropped, unless it is more of them that the count left out. */
static tidy_file binary_stl(text bytes) {
    size_t count = declared_triangles(bytes);
    for (size_t i = count; STL_HEAD + (i + 1) * STL_RECORD <= bytes.length; i++)
        count = looks_like_triangle(bytes.chars + STL_HEAD + i * STL_RECORD) ? i + 1 : count;
    memset(bytes.chars, 0, STL_TITLE);
    memcpy(bytes.chars + STL_TITLE, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
    bytes.length = STL_HEAD + count * STL_RECORD;
    return (tidy_file){bytes, .is_empty = !count, .least_triangles = count};
}

/* One solid in lower case and without a name, whatever the file has. */
static tidy_file text_stl(arena *memory, const char *path, text lines) {
    text out = text_new(memory);
    size_t vertices = 0;
    bool is_open = false;
    text_add(&out, "solid\n");
    for (const char *line = lines.chars; *line; line = next_line(line)) {
        if (starts_with(line, "solid") || starts_with(line, "endsolid") ||
            starts_with(line, "end solid"))
            is_open = starts_with(line, "solid");
        else if (starts_with(line, "vertex")) {
            if (count_words(line) != 4 && *next_line(line))
                raise_error(CROCKET_BAD_INPUT, "%s: a vertex does not have three numbers", path);
            text_add(&out, vertices % 3 ? "vertex" : "facet normal 0 0 0\nouter loop\nvertex");
            text_append(&out, line + strlen("vertex"),
                        (size_t)(next_line(line) - line) - strlen("vertex"));
            text_add(&out, ++vertices % 3 ? "" : "endloop\nendfacet\n");
            is_open = true;
        }
    }
    if (is_open || vertices % 3)
        cut_short(path, is_open ? "it does not end with endsolid" : "a facet lacks a vertex");
    if (!vertices && strcasestr(lines.chars, "vertex"))
        raise_error(CROCKET_BAD_INPUT, "%s: each vertex must be on a line of its own", path);
    text_add(&out, "endsolid\n");
    return (tidy_file){out, .is_empty = !vertices, .least_triangles = vertices / 3};
}

static bool has_control_bytes(text bytes) {
    for (size_t i = 0; i < bytes.length; i++)
        if (bytes.chars[i] > 0 && bytes.chars[i] < '\t')
            return true;
    return false;
}

/* SolidWorks writes only the title for a part with no bodies. */
static tidy_file tidy_stl(arena *memory, const char *path, text bytes) {
    bool is_title = bytes.length == STL_TITLE && !memmem(bytes.chars, STL_TITLE, "facet", 5);
    if (!bytes.length || is_title)
        return (tidy_file){.is_empty = true};
    bool is_utf16 = starts_with(bytes.chars, "\xFF\xFE") || starts_with(bytes.chars, "\xFE\xFF");
    if (!is_utf16 && is_binary_stl(bytes))
        return binary_stl(bytes);
    if (!is_utf16 && has_control_bytes(bytes))
        cut_short(path, arena_printf(memory, "it is too small for its %zu triangles",
                                     declared_triangles(bytes)));
    text lines =
        plain_lines(memory, path, bytes.chars, is_utf16 ? bytes.length : strlen(bytes.chars));
    if (!starts_with(lines.chars, "solid"))
        raise_error(CROCKET_BAD_INPUT, "%s: cannot read the mesh: it is not STL, or is cut short",
                    path);
    return text_stl(memory, path, lines);
}

/* ---- OBJ, which does not say how long it is ---- */

/* Corners are written alike, as in 1/2/3, so the last must have a slash if the first has. */
static bool is_unfinished_face(const char *line) {
    const char *last_corner = strrchr(line, ' ');
    return count_words(line) < 4 || (last_corner && strchr(line, '/') && !strchr(last_corner, '/'));
}

static tidy_file tidy_obj(arena *memory, const char *path, text bytes) {
    tidy_file file = {.bytes = plain_lines(memory, path, bytes.chars, bytes.length)};
    long vertices = 0, highest = 0;
    const char *last = "";
    for (const char *line = file.bytes.chars; *line; line = next_line(line)) {
        last = line;
        bool has_tag = line[1] == ' ' || line[1] == '\t' || line[1] == '\n';
        vertices += has_tag && *line == 'v';
        for (const char *word = line + 1; has_tag && strchr("flp", *line) && *word != '\n';) {
            word += strspn(word, " \t");
            long index = strtol(word, NULL, 10);
            index = index < 0 ? vertices + 1 + index : index;
            highest = index > highest ? index : highest;
            word += strcspn(word, " \t\n");
        }
    }
    if (starts_with(last, "f") && is_unfinished_face(last))
        cut_short(path, "its last face is unfinished");
    if (*last == 'v' && highest)
        cut_short(path, "it ends with vertices that no face follows");
    file.has_spare_vertices = highest < vertices;
    return file;
}

/* ---- PLY and OFF, whose heads count what follows ---- */

static size_t count_lines(const char *chars) {
    size_t count = 0;
    for (; *chars; chars = next_line(chars))
        count += *chars != '#';
    return count;
}

static void require_lines(const char *path, const char *body, size_t wanted) {
    if (count_lines(body) < wanted)
        cut_short(path, "it has fewer lines than its head counts");
    const char *last = body;
    for (size_t i = 1; i < wanted; last = next_line(last))
        i += *last != '#';
    char *end;
    unsigned long corners = strtoul(last, &end, 10);
    if (strchr(blanks, *end) && count_words(last) <= corners)
        cut_short(path, "its last face lacks a corner");
}

static size_t ply_type_size(const char *name) {
    static const char *const types[] = {"char ",  "uchar ",  "int8 ",  "uint8 ",
                                        "short ", "ushort ", "int16 ", "uint16 "};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (starts_with(name, types[i]))
            return 1 + i / 4;
    return starts_with(name, "double") || starts_with(name, "float64") ? 8 : 4;
}

static const char *next_word(const char *word) {
    word += strcspn(word, " \t\n");
    return word + strspn(word, " \t");
}

/* Where an item of a binary PLY ends, given its properties. It may be past the file's end. */
static size_t skip_ply_item(const char *properties, text body, size_t at, bool is_big_endian) {
    for (const char *line = properties; *line && !starts_with(line, "element");
         line = next_line(line)) {
        if (!starts_with(line, "property"))
            continue;
        const char *type = next_word(line);
        size_t count = 1;
        if (starts_with(type, "list")) {
            size_t size = ply_type_size(type = next_word(type));
            count = 0;
            for (size_t i = 0; i < size && at + size <= body.length; i++)
                count = count << 8 | (uint8_t)body.chars[at + (is_big_endian ? i : size - 1 - i)];
            count = count < body.length ? count : body.length;
            at += size;
            type = next_word(type);
        }
        at += count * ply_type_size(type);
    }
    return at;
}

static size_t item_count(const char *line) {
    return starts_with(line, "element") ? strtoul(next_word(next_word(line)), NULL, 10) : 0;
}

/* assimp skips a first byte that looks like the end of a line, so each item gets another in front.
 */
static text binary_ply(arena *memory, const char *path, const char *head, text body) {
    bool is_big_endian = strstr(head, "format binary_big");
    text out = text_new(memory), items = text_new(memory);
    size_t start = 0;
    for (const char *line = head; *line; line = next_line(line)) {
        text_append(&out, line, (size_t)(next_line(line) - line));
        text_add(&out, starts_with(line, "element") ? "property uchar padding\n" : "");
        for (size_t i = item_count(line); i > 0; i--) {
            size_t end = skip_ply_item(next_line(line), body, start, is_big_endian);
            if (end > body.length || end == start)
                cut_short(path, "it is smaller than its head says");
            text_add(&items, "x");
            text_append(&items, body.chars + start, end - start);
            start = end;
        }
    }
    text_append(&out, items.chars, items.length);
    return out;
}

static text tidy_ply(arena *memory, const char *path, text bytes) {
    const char *mark = strstr(bytes.chars, "end_header");
    const char *binary = strstr(bytes.chars, "format binary");
    bool is_binary = mark && binary && binary < mark;
    size_t text_length = is_binary ? (size_t)(next_line(mark) - bytes.chars) : bytes.length;
    text lines = plain_lines(memory, path, bytes.chars, text_length);
    if (!(mark = strstr(lines.chars, "end_header")))
        cut_short(path, "its head does not end");
    if (is_binary)
        return binary_ply(
            memory, path, lines.chars,
            (text){.chars = bytes.chars + text_length, .length = bytes.length - text_length});
    size_t items = 0;
    for (const char *line = lines.chars; line < mark; line = next_line(line))
        items += item_count(line) < lines.length ? item_count(line) : lines.length;
    require_lines(path, next_line(mark), items);
    return lines;
}

static text tidy_off(arena *memory, const char *path, text bytes) {
    text lines = plain_lines(memory, path, bytes.chars, bytes.length);
    const char *counts = lines.chars;
    while (*counts && (*counts < '0' || *counts > '9'))
        counts = *counts == '#' || count_words(counts) == 1 ? next_line(counts) : next_word(counts);
    require_lines(path, next_line(counts),
                  strtoul(counts, NULL, 10) + strtoul(next_word(counts), NULL, 10));
    return lines;
}

/* ---- COLLADA ---- */

/* assimp refuses a file in which two cameras or lights have one name. It skips unknown tags. */
static void hide_tag(text bytes, const char *tag) {
    for (char *at = bytes.chars; (at = strstr(at, tag)); at += strlen(tag))
        if (at > bytes.chars && strchr("</", at[-1]) && strchr(" \t\r\n/>", at[strlen(tag)]))
            *at = '_';
}

tidy_file tidy_mesh_file(arena *memory, const char *path, text bytes) {
    if (has_extension(path, "stl stla stlb"))
        return tidy_stl(memory, path, bytes);
    if (!bytes.length)
        raise_error(CROCKET_BAD_INPUT, "%s: the file is empty", path);
    if (has_extension(path, "obj"))
        return tidy_obj(memory, path, bytes);
    if (has_extension(path, "ply"))
        bytes = tidy_ply(memory, path, bytes);
    if (has_extension(path, "off"))
        bytes = tidy_off(memory, path, bytes);
    if (has_extension(path, "dae")) {
        hide_tag(bytes, "instance_camera");
        hide_tag(bytes, "instance_light");
    }
    if (has_extension(path, "gltf"))
        bytes = decode_to_utf8(memory, bytes.chars, bytes.length, NULL, path);
    return (tidy_file){.bytes = bytes};
}
