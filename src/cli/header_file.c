/* Names the file of a header, and compares it with a fresh one. */
#include "cli/header_file.h"

#include "util/file.h"

#include <string.h>

/* The robot's name is text from the file, so it may not lead out of this folder, hide the header
 * or pass for an option. */
const char *default_header_path(arena *memory, const crocket_robot *robot) {
    enum { MAX_STEM = 200 };
    char *stem = arena_string(memory, crocket_robot_describe(robot)->name);
    size_t length = strlen(stem);
    if (length > MAX_STEM)
        for (length = MAX_STEM; (stem[length] & 0xC0) == 0x80;) /* whole UTF-8 characters */
            length--;
    for (size_t i = 0; i < length; i++)
        if (strchr(i ? "/\\\"" : "/\\\".-", stem[i]) || (unsigned char)stem[i] < ' ')
            stem[i] = '_';
    return arena_printf(memory, "%.*s.cuh", (int)length, stem);
}

/* Line by line, so that a checkout with CRLF line ends is not stale. */
void check_header(arena *memory, const char *path, const char *fresh) {
    enum { SHOWN = 200, SLACK = 64 << 20 };
    const char *old = read_file(memory, path, 2 * strlen(fresh) + SLACK).chars;
    old += strncmp(old, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (int line = 1; *old || *fresh; line++) {
        size_t old_length = strcspn(old, "\r\n"), fresh_length = strcspn(fresh, "\n");
        if (old_length != fresh_length || memcmp(old, fresh, old_length) != 0 || !*old || !*fresh)
            raise_error(CROCKET_BAD_INPUT,
                        "%s:%d: the header is stale; run this command without --check\n"
                        "  it has:      %.*s\n  it would be: %.*s",
                        path, line, (int)(old_length < SHOWN ? old_length : SHOWN), old,
                        (int)(fresh_length < SHOWN ? fresh_length : SHOWN), fresh);
        old += old_length + (old[old_length] == '\r');
        old += *old == '\n';
        fresh += fresh_length + 1;
    }
}
