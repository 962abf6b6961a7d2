/* Parses a command's options, prints its help, and turns its errors into an exit status. */
#include "cli/command.h"

#include "util/hash.h"
#include "util/number.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const option model_options[] = {
    {"joint-order", "ORDER", "grid (default), pinocchio, file, or the joints as a,b,c", false},
    {"floating-base", NULL, "let the root link move freely", false},
    {"lock", "JOINT=VALUE", "fix a joint, and those that mimic it, at a position", true},
    {"gravity", "X,Y,Z", "in the world's frame (default 0,0,-9.81)", false},
    {"base", "POSE", "place the root link in the world", false},
    {"mount", "FILE:on=FRAME",
     "fix another URDF on a frame; also takes a POSE, prefix= and srdf=", true},
    {"tool", "NAME:on=FRAME", "add a frame; also takes a POSE", true},
    {"limit", "JOINT:KEY=N", "narrow lower=, upper=, velocity= or effort=", true},
    {"plugin", "FILE", "a shared library that registers algorithms of your own", true},
    {0},
};

static const char *program_name = "crocket";

static const option *setting_options(arena *memory) {
    VECTOR(option) options = {0};
    for (const crocket_setting_info *info; (info = crocket_known_setting((int)options.count));)
        PUSH(memory, options, (option){info->key, info->value_name, info->summary, info->repeats});
    PUSH(memory, options, (option){0});
    return options.at;
}

static void print_options(arena *memory, const char *heading, const option *options) {
    if (options->name)
        printf("\n%s:\n", heading);
    for (const option *o = options; o->name; o++) {
        const char *label =
            arena_printf(memory, "%s--%s %s", strcmp(o->name, "output") == 0 ? "-o, " : "", o->name,
                         o->value_name ? o->value_name : "");
        printf("  %-22s %s%s\n", label, o->summary, o->repeats ? "; repeats" : "");
    }
}

static void print_help(arena *memory, const command *which) {
    printf("usage: %s %s\n\n%s\n%s", which->name, which->usage, which->summary, which->details);
    print_options(memory, "options", which->options);
    if (which->runs_kernels)
        print_options(memory, "run options", kernel_run_options);
    if (which->needs_no_robot)
        return;
    print_options(memory, "model options", model_options);
    printf("  A POSE is xyz=X,Y,Z and rpy=R,P,Y or quaternion=W,X,Y,Z, as in\n"
           "  --mount gripper.urdf:on=tool0,xyz=0,0,0.01,rpy=0,0,1.57,prefix=left_\n");
    if (which->runs_no_algorithm)
        return;
    print_options(memory, "algorithm options", setting_options(memory));
    printf("\nalgorithms (and their formulations); a + fuses them, as in rnea+crba:\n");
    const crocket_algorithm_info *algorithm;
    for (int a = 0; (algorithm = crocket_algorithm(a)); a++) {
        printf("  %-22s %s", algorithm->name, algorithm->summary);
        const char *formulation;
        for (int f = 0; (formulation = crocket_algorithm_formulation(algorithm->name, f)); f++)
            printf("%s%s", f ? ", " : " (", formulation);
        printf(")\n");
    }
}

static const option *find_option(const option *options, const char *name) {
    for (; options->name; options++)
        if (strcmp(options->name, name) == 0)
            return options;
    return NULL;
}

const char *listed_value(setting_list list, const char *key) {
    for (uint32_t i = 0; i < list.count; i++)
        if (strcmp(list.at[i].key, key) == 0)
            return list.at[i].value;
    return NULL;
}

/* Reads `--name`, `--name=value` or `--name value`, and gives the words used. */
static int parse_option(const command *which, arguments *given, const option *settings,
                        char **words) {
    const char *word = strcmp(words[0], "-o") == 0 ? "--output" : words[0];
    const char *equals = strchr(word, '=');
    const char *name =
        word[1] == '-' ? arena_substring(given->memory, word + 2, strcspn(word + 2, "=")) : "";
    const option *found = find_option(which->options, name);
    if (!found && which->runs_kernels)
        found = find_option(kernel_run_options, name);
    if (!found && !which->needs_no_robot)
        found = find_option(model_options, name);
    setting_list *list = found ? &given->options : &given->settings;
    if (!found && !which->needs_no_robot)
        found = find_option(settings, name);
    if (!found)
        raise_error(CROCKET_BAD_USAGE, "unknown option %s", words[0]);
    if (list == &given->settings && which->runs_no_algorithm)
        raise_error(CROCKET_BAD_USAGE, "--%s is for an algorithm, and this command runs none",
                    name);
    if (!found->repeats && listed_value(*list, name))
        raise_error(CROCKET_BAD_USAGE, "--%s is given twice", name);
    if (!found->value_name && equals)
        raise_error(CROCKET_BAD_USAGE, "--%s takes no value", name);

    bool takes_next = found->value_name && !equals;
    const char *value = takes_next ? words[1] : equals ? equals + 1 : "";
    if (!value || (takes_next && strncmp(value, "--", 2) == 0))
        raise_error(CROCKET_BAD_USAGE, "--%s needs a value: %s%s", name, found->value_name,
                    value ? ", after an = if it starts with --" : "");
    PUSH(given->memory, *list, (crocket_setting){name, value});
    return 1 + takes_next;
}

/* False if the words asked for help or the version instead. */
static bool parse_arguments(const command *which, arguments *given, int count, char **words) {
    const option *settings = setting_options(given->memory);
    size_t operands = 0;
    bool options_ended = false;
    const char *last_switch = NULL;
    for (int i = 0; i < count;) {
        const char *word = words[i];
        if (options_ended || word[0] != '-' || !word[1]) {
            if (operands == COUNT_OF(given->operands) || !which->operand_names[operands])
                raise_error(CROCKET_BAD_USAGE, "unexpected argument %s%s%s%s", word,
                            last_switch ? "; " : "", last_switch ? last_switch : "",
                            last_switch ? " takes no value" : "");
            last_switch = NULL;
            given->operands[operands++] = words[i++];
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
            i++;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(given->memory, which);
            return false;
        } else if (strcmp(word, "--version") == 0) {
            printf("crocket %s\n", crocket_version());
            return false;
        } else {
            int used = parse_option(which, given, settings, words + i);
            last_switch = used == 1 && !strchr(word, '=') ? word : NULL;
            i += used;
        }
    }
    if (operands < COUNT_OF(given->operands) && which->operand_names[operands])
        raise_error(CROCKET_BAD_USAGE, "%s is missing", which->operand_names[operands]);
    return true;
}

int run_command(const command *which, int count, char **words) {
    program_name = which->name;
    job work;
    if (setjmp(*job_begin(&work))) {
        clear_progress();
        fprintf(stderr, "%s: %s\n", program_name, error_message());
        if (job_fail() != CROCKET_BAD_USAGE)
            return 1;
        fprintf(stderr, "Try '%s --help'.\n", program_name);
        return 2;
    }
    arguments given = {.memory = work.scratch};
    if (!which->needs_no_robot)
        load_plugins(work.scratch, count, words);
    if (parse_arguments(which, &given, count, words))
        which->run(&given);
    if (fflush(stdout) != 0 || ferror(stdout))
        raise_error(CROCKET_BAD_INPUT, "cannot write the results: %s", strerror(errno));
    job_finish();
    return 0;
}

const char *option_value(const arguments *given, const char *name) {
    return listed_value(given->options, name);
}

int option_choice(const arguments *given, const char *name, const char *const *choices) {
    const char *value = option_value(given, name);
    text all = text_new(given->memory);
    for (int i = 0; choices[i]; i++) {
        if (!value || strcmp(value, choices[i]) == 0)
            return i;
        text_printf(&all, "%s%s", i ? " or " : "", choices[i]);
    }
    raise_error(CROCKET_BAD_USAGE, "--%s takes %s, not \"%s\"", name, all.chars, value);
}

size_t option_count(const arguments *given, const char *name, size_t least, size_t most,
                    size_t otherwise) {
    const char *value = option_value(given, name);
    if (value && !parse_count(value, least, most, &otherwise))
        raise_error(CROCKET_BAD_USAGE, "--%s takes a whole number from %zu to %zu, not \"%s\"",
                    name, least, most, value);
    return otherwise;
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
