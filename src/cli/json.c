/* Reads a file of inputs, and prints reports as JSON. */
#include "cli/json.h"

#include "cli/input_keys.h"
#include "util/encoding.h"
#include "util/file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Python writes NaN and Infinity, which JSON lacks. Inside a string the change does no harm: no
 * port has such a name. */
static text with_json_numbers(arena *memory, const char *chars) {
    static const char *const spellings[][2] = {{"NaN", "null"}, {"Infinity", "1e999"}};
    text out = text_new(memory);
    for (size_t length; *chars; chars += length) {
        length = 1 + strcspn(chars + 1, "NI");
        size_t replaced = 0;
        for (size_t i = 0; i < COUNT_OF(spellings); i++)
            if (strncmp(chars, spellings[i][0], strlen(spellings[i][0])) == 0) {
                text_add(&out, spellings[i][1]);
                replaced = strlen(spellings[i][0]);
            }
        length = replaced ? replaced : length;
        text_append(&out, chars, replaced ? 0 : length);
    }
    return out;
}

static const cJSON *parse_file(arena *memory, const char *path) {
    text bytes = read_file(memory, path, MAX_JSON_BYTES);
    text chars = with_json_numbers(
        memory, decode_to_utf8(memory, bytes.chars, bytes.length, NULL, path).chars);
    const cJSON *root = parse_json(memory, chars, path);
    if (!cJSON_IsObject(root))
        raise_error(CROCKET_BAD_INPUT, "%s: expected an object such as {\"q\": [[...], ...]}",
                    path);
    return root;
}

typedef VECTOR(double) number_list;

typedef struct {
    arena *memory;
    const char *path, *algorithm;
    const crocket_port_info *port;
    size_t row;
    number_list numbers;
} port_reader;

static double read_number(const port_reader *r, const cJSON *item, size_t element) {
    if (!cJSON_IsNumber(item) && !cJSON_IsNull(item))
        raise_error(CROCKET_BAD_INPUT, "%s: %s[%zu][%zu] is not a number", r->path, r->port->name,
                    r->row, element);
    double value = cJSON_IsNull(item) ? NAN : item->valuedouble;
    if (r->port->type != CROCKET_U32)
        return value;
    if (!(value >= INT32_MIN && value <= UINT32_MAX && value == floor(value)))
        raise_error(CROCKET_BAD_INPUT, "%s: %s[%zu][%zu] is not a 32-bit integer", r->path,
                    r->port->name, r->row, element);
    return value < 0 ? value + 0x1p32 : value;
}

static const char *hint_on_width(const port_reader *r) {
    const crocket_port_rule *rule;
    for (int i = 0; (rule = crocket_algorithm_rule(r->algorithm, i)); i++) {
        if (strcmp(rule->port, r->port->name) != 0)
            continue;
        if (rule->kind == CROCKET_RULE_FORM)
            return arena_printf(r->memory, "; --%s chooses the form", rule->setting);
        if (rule->kind == CROCKET_RULE_PER_STEP)
            return arena_printf(r->memory, "; --%s takes one for each step", rule->setting);
    }
    return "";
}

/* A row is a flat list, or is nested as the port's axes are, if the last of those runs fastest. */
static void read_numbers(port_reader *r, const cJSON *list, int axis, size_t *width) {
    const crocket_port_info *port = r->port;
    for (const cJSON *item = list->child; item; item = item->next)
        if (cJSON_IsArray(item) && axis + 1 < port->rank && port->strides[port->rank - 1] == 1 &&
            (size_t)cJSON_GetArraySize(item) == port->shape[axis + 1])
            read_numbers(r, item, axis + 1, width);
        else
            PUSH(r->memory, r->numbers, read_number(r, item, (*width)++));
}

/* For a port with three axes, a row that holds only the last two serves every place of the first.
 */
static void read_row(port_reader *r, const cJSON *row) {
    const crocket_port_info *port = r->port;
    if (!cJSON_IsArray(row))
        raise_error(CROCKET_BAD_INPUT, "%s: %s[%zu] is not a row of numbers", r->path, port->name,
                    r->row);
    size_t width = 0;
    read_numbers(r, row, 0, &width);
    if (width != port->width && !(port->rank == 3 && width == port->strides[0]))
        raise_error(CROCKET_BAD_INPUT, "%s: %s[%zu] has %zu numbers, but this robot needs %zu%s",
                    r->path, port->name, r->row, width, port->width, hint_on_width(r));
    for (size_t i = width; i < port->width; i++)
        PUSH(r->memory, r->numbers, r->numbers.at[r->numbers.count - width]);
    r->row++;
}

/* A plain list of numbers is one row. */
static crocket_samples read_rows(arena *memory, const cJSON *rows, const crocket_port_info *port,
                                 const char *path, const char *algorithm) {
    port_reader r = {memory, path, algorithm, port, .numbers.at = NEW(memory, double, 0)};
    if (!cJSON_IsArray(rows) || (rows->child && !cJSON_IsArray(rows->child)))
        read_row(&r, rows);
    else
        for (const cJSON *row = rows->child; row; row = row->next)
            read_row(&r, row);
    return (crocket_samples){r.numbers.at, r.row};
}

static void check_keys(arena *memory, const cJSON *root, const char *path, const char *algorithm,
                       const crocket_kernel *kernel) {
    for (const cJSON *member = root->child; member; member = member->next) {
        const char *key = member_named(root, member->string, path)->string;
        int p = crocket_kernel_find_port(kernel, key);
        if (p >= 0 && crocket_kernel_port(kernel, p)->role == CROCKET_ROLE_SCENE_TABLE)
            raise_error(CROCKET_BAD_INPUT, "%s: \"%s\" belongs in the file that --scene names",
                        path, key);
        if (p < 0 || crocket_kernel_port(kernel, p)->kind == CROCKET_OUTPUT)
            judge_other_key(memory, path, key, algorithm, kernel);
    }
}

input_file read_inputs(arena *memory, const char *path, const char *algorithm,
                       const crocket_kernel *kernel) {
    int port_count = crocket_kernel_describe(kernel)->port_count;
    input_file file = {NEW(memory, crocket_samples, port_count), NEW(memory, bool, port_count), 1};
    arena *scratch = arena_child(memory);
    const cJSON *root = parse_file(scratch, path);
    check_keys(scratch, root, path, algorithm, kernel);
    const char *batch_name = NULL;
    for (int p = 0; p < port_count; p++) {
        const crocket_port_info *port = crocket_kernel_port(kernel, p);
        const cJSON *rows = member_named(root, port->name, path);
        if (!rows || port->kind == CROCKET_OUTPUT)
            continue;
        file.present[p] = true;
        file.samples[p] = read_rows(memory, rows, port, path, algorithm);
        size_t count = file.samples[p].count;
        if (count == 1 || port->kind == CROCKET_TABLE)
            continue;
        if (port->kind == CROCKET_SHARED)
            raise_error(CROCKET_BAD_INPUT, "%s: %s has %zu rows, but all problems share one", path,
                        port->name, count);
        if (batch_name && count != file.batch)
            raise_error(CROCKET_BAD_INPUT,
                        "%s: %s has %zu rows but %s has %zu; give as many, or one", path,
                        port->name, count, batch_name, file.batch);
        batch_name = port->name;
        file.batch = count;
    }
    arena_destroy(scratch);
    return file;
}

cJSON *json_object(arena *memory) {
    return own_json(memory, cJSON_CreateObject());
}

void print_json(arena *memory, const cJSON *value) {
    char *chars = cJSON_Print(value);
    if (!chars)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    arena_defer(memory, cJSON_free, chars);
    puts(chars);
}

void add_candidate(cJSON *object, const crocket_candidate *candidate) {
    cJSON_AddStringToObject(object, "tier", crocket_tier_name(candidate->tier));
    cJSON_AddStringToObject(object, "formulation", candidate->formulation);
    cJSON_AddStringToObject(object, "staging", candidate->staging);
    cJSON_AddNumberToObject(object, "threads", candidate->threads);
    cJSON_AddNumberToObject(object, "problems", candidate->problems);
    cJSON_AddNumberToObject(object, "budget", candidate->budget);
    cJSON_AddNumberToObject(object, "max_registers", candidate->max_registers);
    cJSON_AddNumberToObject(object, "block_problems", candidate->block_problems);
    cJSON_AddNumberToObject(object, "shared_bytes", candidate->shared_bytes);
    cJSON_AddNumberToObject(object, "registers", candidate->registers);
    cJSON_AddNumberToObject(object, "local_bytes", candidate->local_bytes);
}
