/* Reading the parts that many elements of URDF have. */
#pragma once

#include "frontend/model/urdf.h"
#include "frontend/model/xml.h"

/* The link or joint that is being read. */
typedef struct {
    const urdf_file *file;
    urdf_origin id;
} owner;

urdf_origin at_line_of(const owner *in, const xml_element *element);

/* The first child of that name, as in urdfdom. */
const xml_element *child_named(const owner *in, const xml_element *parent, const char *name);

/* Leaves `values` alone, and gives false, if the element or the attribute is absent. */
bool read_numbers(const owner *in, const xml_element *element, const char *attribute, int count,
                  double *values);

/* Of the parent's <origin>. */
pose read_origin(const owner *in, const xml_element *parent);

/* ---- urdf_collider.c ---- */

/* A fault in it does not raise, since a robot's dynamics need no shapes. */
crocket_collider_info read_collider(const owner *in, const xml_element *collision);
