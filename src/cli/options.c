/* Reads a command's words with getopt_long, and prints its help from the same tables. */
#include "cli/command.h"

#include "util/number.h"

#include <getopt.h>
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

static const option *setting_options(arena *memory) {
    VECTOR(option) options = {0};
    for (const crocket_setting_info *info; (info = crocket_known_setting((int)options.count));)
        PUSH(memory, options, (option){info->key, info->value_name, info->summary, info->repeats});
    PUSH(memory, options, (option){0});
    return options.at;
}

/* Those that the command's one algorithm takes, and that no option of its own hides. */
static const option *own_setting_options(arena *memory, const command *which) {
    VECTOR(option) options = {0};
    for (const option *o = setting_options(memory); o->name; o++) {
        bool is_shown = crocket_algorithm_takes(which->algorithm, (crocket_setting){o->name, NULL});
        for (const option *own = which->options; own->name; own++)
            is_shown &= strcmp(own->name, o->name) != 0;
        if (is_shown)
            PUSH(memory, options, *o);
    }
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
    if (which->algorithm)
        print_options(memory, "algorithm options", own_setting_options(memory, which));
    if (which->runs_no_algorithm || which->algorithm)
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

/* ---- Parsing ---- */

/* What getopt_long returns. An option of a table is FIRST_OPTION + its place in `known`. */
enum { OPERAND = 1, HELP = 'h', LACKS_VALUE = ':', INVALID = '?', VERSION = 256, FIRST_OPTION };

typedef struct {
    const command *which;
    arguments *given;
    VECTOR(option) known;
    uint32_t first_setting; /* among them */
    size_t operand_count;
    const char *last_switch; /* if it was the last word */
} parser;

static void add_options(parser *p, const option *options) {
    for (; options->name; options++)
        PUSH(p->given->memory, p->known, *options);
}

/* Of two options with one name, getopt_long takes the first. */
static const struct option *long_options(parser *p) {
    arena *memory = p->given->memory;
    add_options(p, p->which->options);
    if (p->which->runs_kernels)
        add_options(p, kernel_run_options);
    if (!p->which->needs_no_robot)
        add_options(p, model_options);
    p->first_setting = p->known.count;
    if (!p->which->needs_no_robot)
        add_options(p, setting_options(memory));

    struct option *table = NEW(memory, struct option, p->known.count + 3);
    table[0] = (struct option){"help", .val = HELP};
    table[1] = (struct option){"version", .val = VERSION};
    for (uint32_t i = 0; i < p->known.count; i++)
        table[2 + i] = (struct option){p->known.at[i].name,
                                       p->known.at[i].value_name ? required_argument : no_argument,
                                       .val = FIRST_OPTION + (int)i};
    return table;
}

/* getopt_long also takes the start of a name, whose meaning a plugin or a later version could
 * change, and reads -output as -o utput. Both are refused. */
static const option *option_of(const parser *p, int code, const char *word) {
    bool is_short = strcmp(word, "-o") == 0;
    const char *name =
        is_short ? "output" : arena_substring(p->given->memory, word + 2, strcspn(word + 2, "="));
    for (uint32_t i = 0; (is_short || code >= FIRST_OPTION) && i < p->known.count; i++)
        if (strcmp(p->known.at[i].name, name) == 0)
            return &p->known.at[i];
    bool takes_settings = !p->which->needs_no_robot && !p->which->runs_no_algorithm;
    raise_error(CROCKET_BAD_USAGE, "unknown option %s%s", word,
                takes_settings && word[1] == '-' ? "; a plugin's options need --plugin FILE" : "");
}

/* `code` is what getopt_long has just returned for `word`. */
static void take_option(parser *p, int code, const char *word) {
    const option *found =
        option_of(p, code == INVALID || code == LACKS_VALUE ? optopt : code, word);
    bool is_setting = found >= p->known.at + p->first_setting;
    setting_list *list = is_setting ? &p->given->settings : &p->given->options;
    const char *name = found->name;
    if (is_setting && p->which->runs_no_algorithm)
        raise_error(CROCKET_BAD_USAGE, "--%s is for an algorithm, and this command runs none",
                    name);
    if (!found->repeats && listed_value(*list, name))
        raise_error(CROCKET_BAD_USAGE, "--%s is given twice", name);
    if (code == INVALID)
        raise_error(CROCKET_BAD_USAGE, "--%s takes no value", name);
    bool took_an_option = optarg && !strchr(word, '=') && strncmp(optarg, "--", 2) == 0;
    if (code == LACKS_VALUE || took_an_option)
        raise_error(CROCKET_BAD_USAGE, "--%s needs a value: %s%s", name, found->value_name,
                    took_an_option ? ", after an = if it starts with --" : "");
    PUSH(p->given->memory, *list, (crocket_setting){name, optarg ? optarg : ""});
    p->last_switch = optarg ? NULL : word;
}

static const char *next_operand_name(const parser *p) {
    return p->operand_count < COUNT_OF(p->which->operand_names)
               ? p->which->operand_names[p->operand_count]
               : NULL;
}

static void take_operand(parser *p, const char *word) {
    if (!next_operand_name(p) && p->last_switch)
        raise_error(CROCKET_BAD_USAGE, "unexpected argument %s; %s takes no value", word,
                    p->last_switch);
    if (!next_operand_name(p))
        raise_error(CROCKET_BAD_USAGE, "unexpected argument %s", word);
    p->given->operands[p->operand_count++] = word;
    p->last_switch = NULL;
}

bool parse_arguments(const command *which, arguments *given, int count, char **words) {
    parser p = {which, .given = given};
    const struct option *table = long_options(&p);
    /* "-" gives the operands in their places, and ":" leaves the messages to us. */
    for (int code, place = optind; (code = getopt_long(count, words, "-:ho:", table, NULL)) != -1;
         place = optind) {
        if (code == HELP) {
            print_help(given->memory, which);
            return false;
        }
        if (code == VERSION) {
            printf("crocket %s\n", crocket_version());
            return false;
        }
        if (code == OPERAND)
            take_operand(&p, optarg);
        else
            take_option(&p, code, words[place]);
    }
    while (optind < count) /* those after "--" */
        take_operand(&p, words[optind++]);
    if (next_operand_name(&p))
        raise_error(CROCKET_BAD_USAGE, "%s is missing", next_operand_name(&p));
    return true;
}

/* ---- The values ---- */

const char *listed_value(setting_list list, const char *key) {
    for (uint32_t i = 0; i < list.count; i++)
        if (strcmp(list.at[i].key, key) == 0)
            return list.at[i].value;
    return NULL;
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
