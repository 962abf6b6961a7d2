/* Reading the parts that many elements of URDF have. */
#pragma once

#include "frontend/model/urdf/urdf.h"
#include "frontend/model/xml.h"

/* The link or joint that is being read, which is the next of its kind in the file; or the robot. */
typedef struct {
    urdf_file *file;
    urdf_origin id;
    int link, joint;               /* its number, or -1 */
    crocket_joint_type joint_type; /* of a joint */
    unsigned doubted, doubt_count; /* the aspects that are in doubt so far, and how often */
} owner;

urdf_origin at_line_of(const owner *in, const xml_element *element);

/* Notes that something in the element was meant to count toward the aspects, and cannot. */
void doubt(owner *in, const xml_element *element, unsigned aspects, const char *format, ...)
    PRINTF_LIKE(4);

/* Null, or what is wrong. */
const char *parse_numbers(const char *chars, int count, bool unbounded, double *values);

/* Leaves `values` alone, and gives false, if the element or the attribute is absent. */
bool read_numbers(const owner *in, const xml_element *element, const char *attribute, int count,
                  double *values);

/* Of the parent's <origin>. */
pose read_origin(const owner *in, const xml_element *parent);

/* ---- urdf_collider.c ---- */

/* A fault in it does not raise, since a robot's dynamics need no shapes. */
crocket_collider_info read_collider(const owner *in, const xml_element *collision);

/* ---- urdf_slips.c ---- */

typedef struct {
    const char *name;
    unsigned aspects; /* that its body bears on */
} macro;

/* What the search for slips remembers from one child of the robot to the next. */
typedef struct {
    VECTOR(macro) macros;
    hash_index macro_index;
    bool has_warned_of_version;
} slip_search;

/* Finds what is misspelt, misplaced, repeated or unexpanded in a child of the robot. */
void find_slips(slip_search *search, owner *in, const xml_element *element);
