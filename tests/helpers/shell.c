#include "helpers.h"

#include "util/file.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    folder = NULL;
}

const char *scratch_file(const char *name, const char *contents) {
    if (!folder) {
        folder = mkdtemp(arena_string(test_memory, "/tmp/crocket-test-XXXXXX"));
        ck_assert_ptr_nonnull(folder);
        arena_defer(test_memory, remove_folder, folder);
    }
    const char *path = arena_printf(test_memory, "%s/%s", folder, name);
    if (contents)
        write_file_atomically(test_memory, path, contents, strlen(contents));
    return path;
}

const char *in_build_folder(const char *name) {
    const char *build = getenv("CROCKET_BUILD");
    return arena_printf(test_memory, "%s/%s", build ? build : "build", name);
}

const char *file_contents(const char *path) {
    return read_file(test_memory, path, 1U << 30).chars;
}

outcome shell(const char *command) {
    const char *script =
        arena_printf(test_memory,
                     "ROOT=$PWD T=%s PATH=$(cd \"${CROCKET_BUILD:-build}\" && pwd):$PATH\n"
                     "( %s\n) >$T.out 2>$T.err </dev/null",
                     scratch_file("", NULL), command);
    int status = system(script); /* NOLINT(cert-env33-c): the commands are the tests' own */
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                     file_contents(scratch_file(".out", NULL)),
                     file_contents(scratch_file(".err", NULL))};
}

const char *shell_ok(const char *command) {
    outcome result = shell(command);
    ck_assert_msg(result.status == 0 && !*result.err, "%.300s\ngave %d: %.1500s", command,
                  result.status, result.err);
    return result.out;
}
