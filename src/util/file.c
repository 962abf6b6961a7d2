/* Reads files within a limit of size, and replaces them through a temporary file. */
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void cannot(const char *verb, const char *path, int cause) {
    raise_error(CROCKET_BAD_INPUT, "%s: cannot %s: %s", path, verb, strerror(cause));
}

static _Noreturn void too_large(const char *path, size_t max_bytes) {
    raise_error(CROCKET_BAD_INPUT, "%s: larger than the limit of %zu MB", path, max_bytes >> 20);
}

static void close_stream(void *stream) {
    fclose(stream);
}

text read_file(arena *memory, const char *path, size_t max_bytes) {
    arena *open_file = arena_child(memory);
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!stream)
        cannot("read", path, errno);
    if (stream != stdin)
        arena_defer(open_file, close_stream, stream);

    struct stat status;
    if (fstat(fileno(stream), &status) == 0 && (size_t)status.st_size > max_bytes)
        too_large(path, max_bytes);
    text contents = text_new(memory);
    char chunk[1 << 14];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, stream)) > 0;) {
        if (contents.length + length > max_bytes)
            too_large(path, max_bytes);
        text_append(&contents, chunk, length);
    }
    if (ferror(stream))
        cannot("read", path, errno);
    arena_destroy(open_file);
    return contents;
}

int write_all(int descriptor, const char *chars, size_t length) {
    while (length) {
        ssize_t written = write(descriptor, chars, length);
        if (written < 0 && errno != EINTR)
            return errno;
        chars += written > 0 ? written : 0;
        length -= written > 0 ? (size_t)written : 0;
    }
    return 0;
}

static int write_and_close(int descriptor, const char *chars, size_t length, bool durably) {
    int cause = write_all(descriptor, chars, length);
    if (!cause && durably && fsync(descriptor) != 0)
        cause = errno;
    return close(descriptor) != 0 && !cause ? errno : cause;
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static const char *follow_links(arena *memory, const char *path) {
    enum { MAX_LINKS = 40 };
    const char *reached = path;
    for (int hops = 0; hops < MAX_LINKS; hops++) {
        char target[PATH_MAX];
        ssize_t length = readlink(reached, target, sizeof target);
        if (length <= 0)
            return reached;
        int folder = target[0] == '/' ? 0 : folder_length(reached);
        reached = arena_printf(memory, "%.*s%.*s", folder, reached, (int)length, target);
    }
    cannot("write", path, ELOOP);
}

static int replace_file(arena *memory, const char *path, const struct stat *old, const char *chars,
                        size_t length) {
    const char *temporary;
    int descriptor, attempt = 0;
    do {
        temporary = arena_printf(memory, "%.*s.crocket-%ld-%d.tmp", folder_length(path), path,
                                 (long)getpid(), attempt++);
        descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        return errno;
    if (old)
        fchmod(descriptor, old->st_mode & 0777);
    int cause = write_and_close(descriptor, chars, length, true);
    if (!cause && rename(temporary, path) != 0)
        cause = errno;
    if (cause)
        unlink(temporary);
    return cause;
}

void write_file_atomically(arena *memory, const char *path, const char *chars, size_t length) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int cause;
    if (exists && !S_ISREG(old.st_mode)) { /* a device or a pipe must not be replaced */
        int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        cause = descriptor < 0 ? errno : write_and_close(descriptor, chars, length, false);
    } else {
        cause =
            replace_file(memory, follow_links(memory, path), exists ? &old : NULL, chars, length);
    }
    if (cause)
        cannot("write", path, cause);
}

bool is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

const char *folder_of(arena *memory, const char *path) {
    return folder_length(path) ? arena_substring(memory, path, (size_t)folder_length(path)) : "./";
}

bool are_one_place(arena *memory, const char *path, const char *other) {
    path = follow_links(memory, path);
    other = follow_links(memory, other);
    return is_same_file(path, other) ||
           (strcmp(path + folder_length(path), other + folder_length(other)) == 0 &&
            is_same_file(folder_of(memory, path), folder_of(memory, other)));
}

bool is_regular_file(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Writing to a device or a pipe replaces nothing. */
void refuse_to_replace_input(const char *output, const char *input, const char *role) {
    if (input && is_regular_file(output) &&
        is_same_file(output, strcmp(input, "-") == 0 ? "/dev/stdin" : input))
        raise_error(CROCKET_BAD_USAGE, "%s: the output would overwrite %s", output, role);
}

void refuse_to_replace_foreign(arena *memory, const char *output, const char *mark,
                               const char *advice) {
    if (!is_regular_file(output))
        return;
    char start[1024];
    int descriptor = close_later(memory, open(output, O_RDONLY | O_CLOEXEC));
    ssize_t length = descriptor < 0 ? -1 : read(descriptor, start, sizeof start);
    if (length < 0)
        cannot("read", output, errno);
    if (length && !memmem(start, (size_t)length, mark, strlen(mark)))
        raise_error(CROCKET_BAD_INPUT, "%s: crocket did not write this file, so it stays; %s",
                    output, advice);
}

bool is_temporary_name(const char *name) {
    return fnmatch(".crocket-+([0-9])-+([0-9]).tmp", name, FNM_EXTMATCH) == 0;
}

int make_folder(arena *memory, const char *path) {
    char *partial = arena_string(memory, path);
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(partial, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno;
}

static void close_descriptor(void *descriptor) {
    close((int)(intptr_t)descriptor);
}

int close_later(arena *memory, int descriptor) {
    if (descriptor >= 0) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        arena_defer(memory, close_descriptor, (void *)(intptr_t)descriptor);
    return descriptor;
}
