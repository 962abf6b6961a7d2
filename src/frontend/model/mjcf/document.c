/* Joins an MJCF file and those that it includes into one tree, and finds the files that it names.
 */
#include "frontend/model/mjcf/reader.h"

#include "util/file.h"

#include <stdlib.h>

enum { MAX_INCLUDED_FILES = 1024 };

typedef struct {
    mjcf_reader *r;
    name_table files; /* by their real paths */
    size_t room;      /* what is left of CROCKET_MAX_FILE_BYTES */
} assembly;

void append_child(xml_element *parent, xml_element *child) {
    child->parent = parent;
    child->next = NULL;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
}

static void keep_child(const xml_element *element, void *context) {
    (void)context;
    append_child(element->parent, (xml_element *)element);
}

static xml_element *parse(const mjcf_reader *r, text contents, const char *source) {
    xml_request request = {source, r->file->warnings, .on_child = keep_child, .is_whole = true};
    return (xml_element *)xml_read(r->memory, contents.chars, contents.length, &request).root;
}

static const char *with_forward_slashes(arena *memory, const char *path) {
    char *copy = arena_string(memory, path);
    for (char *slash = copy; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return copy;
}

static const char *joined(arena *memory, const char *folder, const char *name) {
    if (*name == '/' || !*folder)
        return name;
    return arena_printf(memory, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                        name);
}

/* In `folder`, which starts from the main file's; or else beside the file that names it. */
static const char *find_file(const mjcf_reader *r, const xml_element *element, const char *folder,
                             const char *name) {
    arena *memory = r->memory;
    const char *path =
        joined(memory, joined(memory, folder_of(memory, r->file->source), folder), name);
    const char *beside = joined(memory, folder_of(memory, element->source), name);
    if (element->source == r->file->source || is_given_file(r->files, path))
        return path;
    return is_given_file(r->files, beside) || (!is_regular_file(path) && is_regular_file(beside))
               ? beside
               : path;
}

const char *path_in(const mjcf_reader *r, const xml_element *asset, const char *attribute) {
    const char *name = with_forward_slashes(r->memory, xml_attribute(asset, attribute));
    const char *folder = is_named(asset, "texture") ? r->compiler.texture_folder
                         : is_named(asset, "model") ? ""
                                                    : r->compiler.mesh_folder;
    return find_file(r, asset, with_forward_slashes(r->memory, folder),
                     r->compiler.strips_paths ? basename(name) : name);
}

const char *asset_name(const mjcf_reader *r, const xml_element *asset) {
    const char *name = xml_attribute(asset, "name"), *file = xml_attribute(asset, "file");
    if (name && *name)
        return name;
    if (!file)
        REFUSE_FILE(r, asset, "it needs a name or a file");
    file = basename(with_forward_slashes(r->memory, file));
    const char *dot = strrchr(file, '.');
    return dot ? arena_substring(r->memory, file, (size_t)(dot - file)) : file;
}

/* False if it is there already. */
static bool add_file(assembly *a, const char *path) {
    char *real = realpath(path, NULL);
    arena_defer(a->r->memory, free, real);
    path = real ? real : path;
    bool is_new = find_in_names(&a->files, path) < 0;
    add_to_names(a->r->memory, &a->files, (declaration){.name = path});
    return is_new;
}

static xml_element *included_root(assembly *a, const xml_element *include) {
    mjcf_reader *r = a->r;
    const char *name = xml_attribute(include, "file");
    if (!name || include->attributes[2] || include->first_child)
        REFUSE_FILE(r, include, "it takes the attribute file, and nothing else");
    const char *path = find_file(r, include, "", with_forward_slashes(r->memory, name));
    if (!has_model_file(r->files, path))
        REFUSE_FILE(r, include, "there is no file %.800s", path);
    if (!add_file(a, path))
        REFUSE_FILE(r, include, "%.800s is included twice, or includes itself", path);
    if (a->files.list.count > MAX_INCLUDED_FILES)
        REFUSE_FILE(r, include, "the model passes the limit of %d files", MAX_INCLUDED_FILES);
    text contents = read_model_file(r->files, path, CROCKET_MAX_FILE_BYTES);
    if (contents.length > a->room)
        REFUSE_FILE(r, include, "the model's files together pass the limit of %d MB",
                    CROCKET_MAX_FILE_BYTES >> 20);
    a->room -= contents.length;
    return parse(r, contents, path);
}

/* Moves the children of `from` to `to`, which may be the same, with each <include> replaced. */
static void splice(assembly *a, xml_element *to, xml_element *from, int depth) {
    if (depth > XML_MAX_DEPTH)
        REFUSE_FILE(a->r, from, "the elements pass the limit of %d levels", XML_MAX_DEPTH);
    xml_element *next = from->first_child;
    from->first_child = from->last_child = NULL;
    for (xml_element *child; (child = next);) {
        next = child->next;
        if (is_named(child, "include")) {
            splice(a, to, included_root(a, child), depth + 1);
        } else {
            append_child(to, child);
            splice(a, child, child, depth + 1);
        }
    }
}

void read_document(mjcf_reader *r, text contents) {
    assembly a = {r, .room = CROCKET_MAX_FILE_BYTES - contents.length};
    add_file(&a, r->file->source);
    r->root = parse(r, contents, r->file->source);
    splice(&a, r->root, r->root, 1);
}
