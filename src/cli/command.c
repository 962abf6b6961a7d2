/* Runs a command, and turns its warnings and errors into messages and an exit status. */
#include "cli/command.h"

#include "util/hash.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char *program_name = "crocket";

int run_command(const command *which, int count, char **words) {
    program_name = which->name;
    volatile bool is_parsed = false; /* after that, the help would not explain an error */
    job work;
    if (setjmp(*job_begin(&work))) {
        clear_progress();
        fprintf(stderr, "%s: %s\n", program_name, error_message());
        if (job_fail() != CROCKET_BAD_USAGE)
            return 1;
        if (!is_parsed)
            fprintf(stderr, "Try '%s --help'.\n", program_name);
        return 2;
    }
    arguments given = {.memory = work.scratch};
    if (!which->needs_no_robot)
        load_plugins(work.scratch, count, words);
    is_parsed = parse_arguments(which, &given, count, words);
    if (is_parsed)
        which->run(&given);
    if (fflush(stdout) != 0 || ferror(stdout))
        raise_error(CROCKET_BAD_INPUT, "cannot write the results: %s", strerror(errno));
    job_finish();
    return 0;
}

/* Several algorithms may have the same thing to say. */
void print_warning(const char *message, void *context) {
    enum { REMEMBERED = 64 };
    static uint64_t printed[REMEMBERED];
    (void)context;
    uint64_t hash = hash_string(0, message);
    if (printed[hash % REMEMBERED] == hash)
        return;
    printed[hash % REMEMBERED] = hash;
    clear_progress();
    fprintf(stderr, "%s: warning: %s\n", program_name, message);
}

static bool is_taken_by_any(crocket_setting setting) {
    for (int a = 0; crocket_algorithm(a); a++)
        if (crocket_algorithm_takes(crocket_algorithm(a)->name, setting))
            return true;
    return false;
}

setting_list inherit_settings(const arguments *given, const char *algorithm, setting_list own) {
    uint32_t own_count = own.count;
    for (uint32_t i = 0; i < given->settings.count; i++) {
        crocket_setting shared = given->settings.at[i];
        if ((crocket_algorithm_takes(algorithm, shared) || !is_taken_by_any(shared)) &&
            !listed_value((setting_list){own.at, own_count, 0}, shared.key))
            PUSH(given->memory, own, shared);
    }
    return own;
}
