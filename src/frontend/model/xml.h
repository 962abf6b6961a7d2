/* Reads robot description files: elements and attributes, as leniently as urdfdom's parser. */
#pragma once

#include "util/text.h"

typedef struct xml_element {
    const char *name;
    const char *source; /* the file */
    int line;
    size_t start, end;       /* its offsets in the text that xml_decode gives */
    bool holds_numbers;      /* as text between its tags */
    const char **attributes; /* name, value, name, value, ..., null */
    struct xml_element *parent, *first_child, *last_child, *next;
} xml_element;

/* An element's name has its prefix, as in "xacro:if". A reference to an entity is an element named
 * as it is written, as in "&arm;". */
typedef struct {
    const char *source; /* the file's name, for messages */
    const warning_sink *warnings;
    /* The elements that keep their children, besides xacro's. It ends with null; or is null, for
     * all. */
    const char *const *wanted;
    void (*on_child)(const xml_element *element, void *context); /* of the root, once it is whole */
    void *context;
    bool is_whole; /* to keep all, down to XML_MAX_DEPTH, and to refuse what is deeper */
} xml_request;

enum { XML_MAX_DEPTH = 500 };

typedef struct {
    const xml_element *root; /* without children */
    int first_xacro_line;    /* 0 if no xacro element is left */
} xml_document;

/* The file in UTF-8, from UTF-16 or from the encoding that it declares. */
text xml_decode(arena *memory, const char *bytes, size_t length, const char *source);

/* Whether the first element has that name. The file need not be well formed. */
bool xml_has_root(arena *memory, text file, const char *source, const char *name);

/* No entity is expanded, and no DTD is loaded. */
xml_document xml_read(arena *memory, const char *bytes, size_t length, const xml_request *request);

/* Null if there is none. */
const char *xml_attribute(const xml_element *element, const char *name);

/* The first of that name, or null. */
const xml_element *xml_child(const xml_element *element, const char *name);

/* The name less its "xacro:", or null if it has none. */
const char *xacro_name(const xml_element *element);

/* Adds a space and name="value", with the value escaped. */
void add_xml_attribute(text *out, const char *name, const char *value);

#define FOR_EACH_CHILD(child, element)                                                             \
    for (const xml_element *(child) = (element)->first_child; (child); (child) = (child)->next)
