/* Reading the parts that many elements of URDF have. */
#pragma once

#include "frontend/model/urdf/urdf.h"
#include "frontend/model/xml.h"

/* The link or joint that is being read, which is the next of its kind in the file; or the robot. */
typedef struct {
    robot_description *file;
    source_location id;
    int link, joint;                 /* its number, or -1 */
    crocket_joint_type joint_type;   /* of a joint */
    unsigned affected, defect_count; /* the aspects that have defects so far, and how often */
} reading_context;

source_location at_line_of(const reading_context *in, const xml_element *element);

/* Notes that something in the element was meant to count toward the aspects, and cannot. */
void report_defect(reading_context *in, const xml_element *element, unsigned aspects,
                   const char *format, ...) PRINTF_LIKE(4);

/* Null, or what is wrong. */
const char *parse_numbers(const char *chars, int count, bool unbounded, double *values);

/* Leaves `values` alone, and gives false, if the element or the attribute is absent. */
bool read_numbers(const reading_context *in, const xml_element *element, const char *attribute,
                  int count, double *values);

/* Of the parent's <origin>. */
pose read_origin(const reading_context *in, const xml_element *parent);

/* ---- collider.c ---- */

/* A fault in it does not raise, since a robot's dynamics need no shapes. */
crocket_collider_info read_collider(const reading_context *in, const xml_element *collision);

/* ---- defects.c ---- */

typedef struct {
    const char *name;
    unsigned aspects; /* that its body bears on */
} macro;

/* What the search for defects remembers from one child of the robot to the next. */
typedef struct {
    VECTOR(macro) macros;
    hash_index macro_index;
    bool has_warned_of_version;
} defect_search;

/* Finds what is misspelt, misplaced, repeated or unexpanded in a child of the robot. */
void find_defects(defect_search *search, reading_context *in, const xml_element *element);
