/* Reads numbers and origins from attributes, and reports defects. */
#include "frontend/model/urdf/element.h"

#include "util/number.h"

#include <math.h>
#include <string.h>

source_location at_line_of(const reading_context *in, const xml_element *element) {
    source_location where = in->id;
    where.line = element->line;
    return where;
}

void report_defect(reading_context *in, const xml_element *element, unsigned aspects,
                   const char *format, ...) {
    enum { MOST_ALIKE = 8 };
    if (!aspects || (++in->defect_count > MOST_ALIKE && !(aspects & ~in->affected)))
        return;
    in->affected |= aspects;
    char cause[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    format_portably(cause, sizeof cause, format, arguments);
    va_end(arguments);
    add_defect(in->file, (model_defect){aspects, in->link, .joint = in->joint},
               at_line_of(in, element), cause);
}

/* The bytes of the space that starts here: ASCII, no-break, or one of Unicode's typographic ones.
 */
static size_t space_length(const char *chars) {
    const unsigned char *c = (const unsigned char *)chars;
    if (c[0] == 0xC2 && c[1] == 0xA0)
        return 2;
    if (c[0] == 0xE2 && c[1] == 0x80 && ((c[2] >= 0x80 && c[2] <= 0x8B) || c[2] == 0xAF))
        return 3;
    if (c[0] == 0xE3 && c[1] == 0x80 && c[2] == 0x80)
        return 3;
    return *c && strchr(" \t\r\n", *c);
}

static bool parse_infinity(const char *word, size_t length, double *value) {
    size_t sign = *word == '-' || *word == '+';
    *value = *word == '-' ? -INFINITY : INFINITY;
    return (length == sign + 3 || length == sign + 8) &&
           strncasecmp(word + sign, "infinity", length - sign) == 0;
}

const char *parse_numbers(const char *chars, int count, bool unbounded, double *values) {
    if (strstr(chars, "${") || strstr(chars, "$("))
        return "holds an unexpanded expression; run xacro on the file first";
    if (strchr(chars, ','))
        return "holds a comma; write a point for decimals and spaces between numbers";
    int found = 0;
    for (size_t length; *chars; chars += length) {
        length = space_length(chars);
        if (length)
            continue;
        while (chars[length] && !space_length(chars + length))
            length++;
        double value;
        if (!parse_decimal(chars, length, &value) &&
            !(unbounded && parse_infinity(chars, length, &value)))
            return "holds something that is not a finite number";
        if (!unbounded && fabs(value) > MODEL_MAX_MAGNITUDE)
            return "holds a number beyond 1e12";
        if (found++ < count)
            values[found - 1] = value;
    }
    return found == count ? NULL
           : count == 1   ? "must hold one number"
           : count == 3   ? "must hold three numbers"
                          : "must hold four numbers";
}

bool read_numbers(const reading_context *in, const xml_element *element, const char *attribute,
                  int count, double *values) {
    const char *chars = element ? xml_attribute(element, attribute) : NULL;
    if (!chars)
        return false;
    const char *problem = parse_numbers(chars, count, strcmp(element->name, "limit") == 0, values);
    if (problem)
        refuse_at(in->file, at_line_of(in, element), "<%s %s=\"%.100s\"> %s", element->name,
                  attribute, chars, problem);
    return true;
}

pose read_origin(const reading_context *in, const xml_element *parent) {
    const xml_element *origin = xml_child(parent, "origin");
    double rpy[3] = {0}, xyzw[4];
    bool has_rpy = read_numbers(in, origin, "rpy", 3, rpy);
    pose x = pose_from_rpy(rpy);
    if (read_numbers(in, origin, "quat_xyzw", 4, xyzw)) {
        if (has_rpy)
            refuse_at(in->file, at_line_of(in, origin), "<origin> has both rpy and quat_xyzw");
        if (!normalize(xyzw, 4))
            refuse_at(in->file, at_line_of(in, origin), "the quaternion of <origin> is zero");
        x = pose_from_quaternion(xyzw);
    }
    read_numbers(in, origin, "xyz", 3, x.translation);
    return pose_snapped(x);
}
