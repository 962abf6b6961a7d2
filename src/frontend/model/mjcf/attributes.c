/* Reads attributes as numbers, keywords and ranges, through the layers of their defaults. */
#include "frontend/model/mjcf/reader.h"

#include "util/number.h"

#include <strings.h>

static const char spaces[] = " \t\r\n";

static const attribute_layer *layer_with(const attribute_layer *layer, const char *attribute) {
    while (layer && !xml_attribute(layer->element, attribute))
        layer = layer->below;
    return layer;
}

const char *item_text(const mjcf_item *item, const char *attribute) {
    const attribute_layer *layer = layer_with(&item->top, attribute);
    return layer ? xml_attribute(layer->element, attribute) : NULL;
}

void require_attribute(const mjcf_item *item, const char *attribute) {
    if (!item_text(item, attribute))
        REFUSE_FILE(item->reader, item->top.element, "it needs the attribute %s", attribute);
}

static size_t count_words(const char *chars) {
    size_t count = 0;
    for (; *(chars += strspn(chars, spaces)); chars += strcspn(chars, spaces))
        count++;
    return count;
}

static bool parse_number(const char *chars, size_t length, double *value) {
    size_t sign = *chars == '-' || *chars == '+';
    *value = *chars == '-' ? -INFINITY : INFINITY;
    return (length == sign + 3 && strncasecmp(chars + sign, "inf", 3) == 0) ||
           parse_decimal(chars, length, value);
}

/* Only a range can be vast, which means that it has no limit. */
static void parse_all(const mjcf_reader *r, const xml_element *element, const char *attribute,
                      double *values) {
    const char *chars = xml_attribute(element, attribute);
    for (size_t length; *(chars += strspn(chars, spaces)); chars += length, values++) {
        length = strcspn(chars, spaces);
        int shown = length < 50 ? (int)length : 50;
        if (!parse_number(chars, length, values))
            REFUSE_FILE(r, element, "\"%.*s\" in %s is not a number", shown, chars, attribute);
        if (fabs(*values) <= MODEL_MAX_MAGNITUDE)
            continue;
        if (!is_listed("range ctrlrange forcerange actrange actuatorfrcrange", attribute))
            REFUSE_FILE(r, element, "%.*s in %s passes the limit of 1e12", shown, chars, attribute);
        *values = copysign(INFINITY, *values);
    }
}

/* A layer that gives fewer numbers than one below it keeps the rest. */
static int layered_numbers(const mjcf_reader *r, const attribute_layer *layer,
                           const char *attribute, int least, int most, double *values) {
    layer = layer_with(layer, attribute);
    if (!layer)
        return 0;
    int below = layered_numbers(r, layer->below, attribute, least, most, values);
    size_t count = count_words(xml_attribute(layer->element, attribute));
    if (count > (size_t)most || (count && count < (size_t)least))
        REFUSE_FILE(r, layer->element, "%s has %zu numbers, and takes %s%d", attribute, count,
                    least == most ? "" : "at most ", most);
    parse_all(r, layer->element, attribute, values);
    return count ? (int)count : below;
}

int item_numbers(const mjcf_item *item, const char *attribute, int least, int most,
                 double *values) {
    return layered_numbers(item->reader, &item->top, attribute, least, most, values);
}

const double *item_list(const mjcf_item *item, const char *attribute, size_t *count) {
    const char *chars = xml_attribute(item->top.element, attribute);
    *count = chars ? count_words(chars) : 0;
    double *values = NEW(item->reader->memory, double, *count);
    if (chars)
        parse_all(item->reader, item->top.element, attribute, values);
    return values;
}

double item_number(const mjcf_item *item, const char *attribute, double otherwise) {
    item_numbers(item, attribute, 1, 1, &otherwise);
    return otherwise;
}

double item_magnitude(const mjcf_item *item, const char *attribute, double otherwise) {
    double value = item_number(item, attribute, otherwise);
    if (value < 0)
        REFUSE_FILE(item->reader, item->top.element, "%s cannot be negative", attribute);
    return value;
}

int item_integer(const mjcf_item *item, const char *attribute, int otherwise) {
    double value = item_number(item, attribute, otherwise);
    if (value != floor(value) || value < INT32_MIN || value > INT32_MAX)
        REFUSE_FILE(item->reader, item->top.element, "%s must be an integer of 32 bits", attribute);
    return (int)value;
}

int item_keyword(const mjcf_item *item, const char *attribute, const char *keywords,
                 int otherwise) {
    const attribute_layer *layer = layer_with(&item->top, attribute);
    if (!layer)
        return otherwise;
    const char *word = xml_attribute(layer->element, attribute), *at = keywords;
    for (int place = 0; *at; place++) {
        size_t length = strcspn(at, " ");
        if (length == strlen(word) && strncmp(at, word, length) == 0)
            return place;
        at += length + (at[length] == ' ');
    }
    REFUSE_FILE(item->reader, layer->element, "%s=\"%.100s\" is none of: %s", attribute, word,
                keywords);
}

bool item_flag(const mjcf_item *item, const char *attribute, bool otherwise) {
    return item_keyword(item, attribute, "false true", otherwise);
}

interval item_range(const mjcf_item *item, const char *range, const char *limited) {
    enum { NO, YES, AUTO };
    double ends[2] = {0};
    item_numbers(item, range, 2, 2, ends);
    int stated = item_keyword(item, limited, "false true auto", AUTO);
    if (stated == AUTO && !item->reader->compiler.infers_limits && !are_zero(ends, 2))
        REFUSE_FILE(item->reader, item->top.element, "autolimits is off, so %s needs %s", range,
                    limited);
    if (stated == YES && !(ends[0] < ends[1]))
        REFUSE_FILE(item->reader, item->top.element, "%s is true, but %s is empty", limited, range);
    return stated != NO && ends[0] < ends[1] ? (interval){ends[0], ends[1]} : no_limit;
}

softness item_softness(const mjcf_item *item, const char *suffix) {
    arena *memory = item->reader->memory;
    softness soft = default_softness;
    item_numbers(item, arena_printf(memory, "solref%s", suffix), 1, 2, soft.solref);
    item_numbers(item, arena_printf(memory, "solimp%s", suffix), 1, 5, soft.solimp);
    return soft;
}

double item_linear_term(const mjcf_item *item, const char *attribute, unsigned aspects) {
    double terms[3] = {0};
    item_numbers(item, attribute, 1, 3, terms);
    if (!are_zero(terms + 1, 2)) {
        mjcf_reader *r = item->reader;
        refuse_dependents(
            r, aspects,
            message_at(r, item->top.element, "polynomial %s is not supported", attribute));
    }
    return terms[0];
}

const char *first_nonzero(const mjcf_item *item, const char *attributes) {
    char *rest = arena_string(item->reader->memory, attributes);
    for (const char *attribute; (attribute = strsep(&rest, " "));) {
        double values[6] = {0};
        item_numbers(item, attribute, 1, COUNT_OF(values), values);
        if (!are_zero(values, COUNT_OF(values)))
            return attribute;
    }
    return NULL;
}

void refuse_to_simulate_nonzero(const mjcf_item *item, const char *attributes) {
    const char *attribute = first_nonzero(item, attributes);
    if (attribute)
        REFUSE_SIMULATION(item->reader, item->top.element, "%s=\"%.100s\" is not supported",
                          attribute, item_text(item, attribute));
}
