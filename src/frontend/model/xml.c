#include "frontend/model/xml.h"

#include "frontend/model/xml_tidy.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <pthread.h>
#include <string.h>

/* libxml2's table of names takes quadratic time once it is very large. */
enum { MAX_NAMES = 1 << 16 };

/* Far deeper than URDF goes, and shallow enough to walk by recursion. */
enum { MAX_DEPTH = 64 };

typedef struct {
    arena *memory;
    const xml_request *request;
    xmlParserCtxt *parser;
    xml_document document;
    xml_element *open;
    int depth, skipped_depth;
    /* The root's. They wait for the end, since libxml2 would leak if on_note raised. */
    VECTOR(const xml_element *) entities;
    const char *problem; /* the first error */
    int problem_line;
} reader;

static bool keeps_children(const reader *r) {
    const xml_element *open = r->open;
    if (!open || !open->parent)
        return true;
    bool is_wanted = !r->request->wanted || xacro_name(open);
    for (const char *const *wanted = r->request->wanted; !is_wanted && *wanted; wanted++)
        is_wanted = strcmp(*wanted, open->name) == 0;
    return is_wanted && r->depth < MAX_DEPTH;
}

/* libxml2 gives five pointers per attribute: name, prefix, URI, value, and the value's end. */
static const char **copy_attributes(arena *memory, int count, const xmlChar **attribute) {
    const char **copies = NEW(memory, const char *, 2 * (size_t)count + 1), **next = copies;
    for (; count-- > 0; attribute += 5) {
        if (attribute[1])
            continue;
        *next++ = arena_string(memory, (const char *)attribute[0]);
        *next++ = arena_substring(memory, (const char *)attribute[3],
                                  (size_t)(attribute[4] - attribute[3]));
    }
    return copies;
}

static void open_element(reader *r, const char *name, const char **attributes) {
    xml_element *element = NEW(r->memory, xml_element, 1), *parent = r->open;
    *element = (xml_element){.name = name,
                             .line = xmlSAX2GetLineNumber(r->parser),
                             .attributes = attributes,
                             .parent = parent};
    if (!parent) {
        r->document.root = element;
    } else if (parent->parent) {
        *(parent->last_child ? &parent->last_child->next : &parent->first_child) = element;
        parent->last_child = element;
    }
    r->open = element;
    r->depth++;
}

static const xml_element *close_element(reader *r) {
    const xml_element *closed = r->open;
    r->open = closed->parent;
    r->depth--;
    return closed;
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes) {
    (void)namespace_count, (void)namespaces, (void)defaulted_count;
    reader *r = context;
    int line = xmlSAX2GetLineNumber(r->parser);
    if (xmlDictSize(r->parser->dict) > MAX_NAMES)
        raise_error(CROCKET_BAD_INPUT,
                    "%s:%d: the file passes the limit of %d kinds of element and attribute",
                    r->request->source, line, MAX_NAMES);
    if (prefix && uri && strstr((const char *)uri, "ros.org/wiki/xacro"))
        prefix = (const xmlChar *)"xacro";
    if (prefix && strcmp((const char *)prefix, "xacro") == 0 && !r->document.first_xacro_line)
        r->document.first_xacro_line = line;
    if (r->skipped_depth || !keeps_children(r)) {
        r->skipped_depth++;
        return;
    }
    open_element(r,
                 prefix && r->open
                     ? arena_printf(r->memory, "%s:%s", (const char *)prefix, (const char *)name)
                     : arena_string(r->memory, (const char *)name),
                 copy_attributes(r->memory, attribute_count, attributes));
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri) {
    (void)name, (void)prefix, (void)uri;
    reader *r = context;
    if (r->skipped_depth) {
        r->skipped_depth--;
        return;
    }
    const xml_element *closed = close_element(r);
    if (r->open == r->document.root)
        r->request->on_child(closed, r->request->context);
}

/* The only instructions are the notes that xml_tidy leaves in place of text. */
static void on_note(void *context, const xmlChar *kind, const xmlChar *entity) {
    reader *r = context;
    if (!r->open || r->skipped_depth)
        return;
    if (strcmp((const char *)kind, "numbers") == 0) {
        r->open->holds_numbers = true;
    } else if (keeps_children(r)) {
        open_element(r, arena_string(r->memory, (const char *)entity),
                     NEW(r->memory, const char *, 1));
        const xml_element *closed = close_element(r);
        if (r->open == r->document.root)
            PUSH(r->memory, r->entities, closed);
    }
}

#if LIBXML_VERSION >= 21200
typedef const xmlError reported_error;
#else
typedef xmlError reported_error;
#endif

/* An undeclared prefix is an error but not a fatal one, and real files have them. */
static void on_error(void *context, reported_error *error) {
    reader *r = context;
    if (error->level != XML_ERR_FATAL || r->problem)
        return;
    const char *message = error->message ? error->message : "unknown error";
    r->problem = arena_substring(r->memory, message, strcspn(message, "\n"));
    r->problem_line = error->line;
}

static void free_parser(void *parser) {
    xmlFreeParserCtxt(parser);
}

xml_document xml_read(arena *memory, const char *bytes, size_t length, const xml_request *request) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);

    text tags = xml_tidy(memory, bytes, length, request->source, request->warnings);
    const char *first = strchr(tags.chars, '<');
    while (first && first[1] == '?')
        first = strchr(first + 1, '<');
    if (!first)
        raise_error(CROCKET_BAD_INPUT, "%s: %s", request->source,
                    length ? "not an XML file: it has no elements" : "the file is empty");

    reader r = {.memory = memory, .request = request};
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .processingInstruction = on_note,
                             .serror = on_error};
    r.parser = xmlCreatePushParserCtxt(&handler, &r, NULL, 0, NULL);
    if (!r.parser)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    arena_defer(memory, free_parser, r.parser);
    /* NOENT decodes "&amp;" in attributes. No other entity exists, so HUGE is safe. */
    xmlCtxtUseOptions(r.parser, XML_PARSE_NOENT | XML_PARSE_NONET | XML_PARSE_HUGE);

    enum { CHUNK = 1 << 20 };
    for (size_t done = 0; done < tags.length && !r.problem; done += CHUNK) {
        size_t left = tags.length - done;
        xmlParseChunk(r.parser, tags.chars + done, left < CHUNK ? (int)left : CHUNK, 0);
    }
    if (!r.problem && r.open)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: the file ends before this <%s> does",
                    request->source, r.open->line, r.open->name);
    xmlParseChunk(r.parser, NULL, 0, 1);
    if (r.problem || !r.document.root)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: malformed XML: %s", request->source, r.problem_line,
                    r.problem ? r.problem : "no root element");
    for (uint32_t i = 0; i < r.entities.count; i++)
        request->on_child(r.entities.at[i], request->context);
    return r.document;
}

const char *xml_attribute(const xml_element *element, const char *name) {
    for (const char **pair = element ? element->attributes : NULL; pair && *pair; pair += 2)
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    return NULL;
}

const xml_element *xml_child(const xml_element *element, const char *name) {
    FOR_EACH_CHILD (child, element)
        if (strcmp(child->name, name) == 0)
            return child;
    return NULL;
}

const char *xacro_name(const xml_element *element) {
    static const char prefix[] = "xacro:";
    return strncmp(element->name, prefix, strlen(prefix)) == 0 ? element->name + strlen(prefix)
                                                               : NULL;
}

void add_xml_attribute(text *out, const char *name, const char *value) {
    text_printf(out, " %s=\"", name);
    for (const char *c = value; *c; c++)
        text_printf(out, strchr("<>&\"\t\r\n", *c) ? "&#%d;" : "%c", *c);
    text_add(out, "\"");
}
