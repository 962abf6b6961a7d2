/* Builds the elements from the events of libxml2's SAX parser. */
#include "frontend/model/xml.h"

#include "frontend/model/xml_repair.h"
#include "util/encoding.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* libxml2's table of names takes quadratic time once it is very large. */
enum { MAX_NAMES = 1 << 16, MAX_NAME_BYTES = 1 << 20 };

/* Far deeper than URDF goes, and shallow enough to walk by recursion. */
enum { MAX_DEPTH = 64 };

typedef struct {
    arena *memory;
    const xml_request *request;
    xmlParserCtxt *parser;
    xml_document document;
    xml_element *open;
    int depth, skipped_depth;
    repaired_xml input;
    uint32_t repairs_passed;
    bool has_doctype, has_warned_of_entities;
    const char *problem; /* the first error */
    int problem_line;
} reader;

static bool keeps_children(const reader *r) {
    const xml_element *open = r->open;
    if (r->request->is_whole && r->depth == XML_MAX_DEPTH)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: the elements pass the limit of %d levels",
                    open->source, open->line, XML_MAX_DEPTH);
    if (!open || !open->parent || r->request->is_whole)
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

/* From the repaired text to the file's. Offsets must be asked for in rising order. */
static size_t offset_in_file(reader *r, size_t offset) {
    while (r->repairs_passed < r->input.repairs.count &&
           r->input.repairs.at[r->repairs_passed] < offset)
        r->repairs_passed++;
    return offset - (size_t)REPAIR_BYTES * r->repairs_passed;
}

static void open_element(reader *r, const char *name, const char **attributes) {
    xml_element *element = NEW(r->memory, xml_element, 1), *parent = r->open;
    *element = (xml_element){.name = name,
                             .source = r->request->source,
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

static void close_element(reader *r) {
    const xml_element *closed = r->open;
    r->open = closed->parent;
    r->depth--;
    if (r->open == r->document.root)
        r->request->on_child(closed, r->request->context);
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
    const char *xml = r->input.xml.chars, *tag = memrchr(xml, '<', xmlByteConsumed(r->parser));
    r->open->start = offset_in_file(r, (size_t)(tag - xml));
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri) {
    (void)name, (void)prefix, (void)uri;
    reader *r = context;
    if (r->skipped_depth) {
        r->skipped_depth--;
        return;
    }
    r->open->end = offset_in_file(r, (size_t)xmlByteConsumed(r->parser));
    close_element(r);
}

static void on_text(void *context, const xmlChar *chars, int length) {
    reader *r = context;
    for (int i = 0; r->open && !r->skipped_depth && i < length; i++)
        r->open->holds_numbers |= chars[i] >= '0' && chars[i] <= '9';
}

/* ---- Entities are reported, and never expanded ---- */

static void on_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id) {
    (void)name, (void)public_id, (void)system_id;
    ((reader *)context)->has_doctype = true;
}

static void on_entity(void *context, const xmlChar *name, int type, const xmlChar *public_id,
                      const xmlChar *system_id, xmlChar *content) {
    (void)name, (void)type, (void)public_id, (void)system_id, (void)content;
    reader *r = context;
    if (!r->has_warned_of_entities)
        send_warning(r->request->warnings,
                     "%s:%d: the entities of the DOCTYPE are never expanded or loaded",
                     r->request->source, xmlSAX2GetLineNumber(r->parser));
    r->has_warned_of_entities = true;
}

/* libxml2 gets a harmless character in the entity's place. */
static xmlEntity *on_reference(void *context, const xmlChar *name) {
    reader *r = context;
    if (!r->open)
        return NULL;
    if (r->has_doctype && !r->skipped_depth && keeps_children(r)) {
        open_element(r, arena_printf(r->memory, "&%s;", (const char *)name),
                     NEW(r->memory, const char *, 1));
        close_element(r);
    }
    return xmlGetPredefinedEntity((const xmlChar *)"amp");
}

/* ---- The whole file ---- */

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
    if ((error->code == XML_ERR_INVALID_CHAR || error->code == XML_ERR_INVALID_ENCODING) &&
        !is_utf8(r->input.xml.chars))
        message = "the text is not UTF-8; save it as UTF-8, or declare its encoding in <?xml ...?>";
    r->problem = arena_substring(r->memory, message, strcspn(message, "\n"));
    r->problem_line = error->line;
}

/* libxml2 keeps declared entities in a document, even without a tree. */
static void free_parser(void *parser) {
    xmlFreeDoc(((xmlParserCtxt *)parser)->myDoc);
    xmlFreeParserCtxt(parser);
}

/* Like urdfdom, it takes UTF-8 as that whatever is declared: editors convert a file and leave its
 * declaration. */
text xml_decode(arena *memory, const char *bytes, size_t length, const char *source) {
    text file = decode_to_utf8(memory, bytes, length, NULL, source);
    const char *declaration = is_utf8(file.chars) ? NULL : strstr(file.chars, "<?xml");
    const char *key = declaration ? strstr(declaration, "encoding") : NULL;
    char name[40];
    if (key && key < strchrnul(declaration, '>') &&
        sscanf(key, "encoding = %*[\"']%39[-_.A-Za-z0-9]", name) == 1 &&
        strncasecmp(name, "UTF", 3) != 0)
        return decode_to_utf8(memory, file.chars, file.length, name, source);
    return file;
}

bool xml_has_root(arena *memory, text file, const char *source, const char *name) {
    arena *scratch = arena_child(memory);
    const char *at = strchr(xml_decode(scratch, file.chars, file.length, source).chars, '<');
    while (at && (at[1] == '?' || at[1] == '!')) {
        at = strncmp(at, "<!--", 4) == 0 ? strstr(at + 4, "-->") : at + 1;
        at = at ? strchr(at, '<') : NULL;
    }
    bool has =
        at && strncmp(at + 1, name, strlen(name)) == 0 && strchr(" \t\r\n/>", at[1 + strlen(name)]);
    arena_destroy(scratch);
    return has;
}

static void start_parser(reader *r) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .internalSubset = on_doctype,
                             .entityDecl = on_entity,
                             .getEntity = on_reference,
                             .serror = on_error};
    r->parser = xmlCreatePushParserCtxt(&handler, r, NULL, 0, NULL);
    if (!r->parser)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    arena_defer(r->memory, free_parser, r->parser);
    /* NOENT decodes "&amp;" in attributes. No other entity is expanded, so HUGE is safe. */
    xmlCtxtUseOptions(r->parser, XML_PARSE_NOENT | XML_PARSE_NONET | XML_PARSE_HUGE);
    xmlDictSetLimit(r->parser->dict, MAX_NAME_BYTES);
}

xml_document xml_read(arena *memory, const char *bytes, size_t length, const xml_request *request) {
    const char *source = request->source;
    arena *scratch = arena_child(memory);
    reader r = {memory, request,
                .input =
                    repair_xml(scratch, xml_decode(scratch, bytes, length, source).chars, source)};
    text xml = r.input.xml;
    if (!strchr(xml.chars, '<'))
        raise_error(CROCKET_BAD_INPUT, "%s: %s", source,
                    length ? "not an XML file: it has no elements" : "the file is empty");

    start_parser(&r);
    enum { CHUNK = 1 << 20 };
    for (size_t done = 0; done < xml.length && !r.problem; done += CHUNK) {
        size_t left = xml.length - done;
        xmlParseChunk(r.parser, xml.chars + done, left < CHUNK ? (int)left : CHUNK, 0);
    }
    if (!r.problem && r.open)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: the file ends before this <%s> does", source,
                    r.open->line, r.open->name);
    xmlParseChunk(r.parser, NULL, 0, 1);
    if (r.problem || !r.document.root)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: malformed XML: %s", source, r.problem_line,
                    r.problem ? r.problem : "no root element");
    arena_destroy(scratch);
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
