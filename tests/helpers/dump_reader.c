/* A dump is read line by line. Its punctuation only helps people, so a line is cut into words. */
#include "graphs.h"

#include "ir/dump.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 64, MOST_ITEMS = 16 };

typedef struct {
    const char *name;
    ir_value value;
    const char *next; /* of a carry */
} definition;

typedef struct {
    char *rest; /* the lines to come */
    const char *line;
    const char *words[MOST_WORDS + 1], **word;
    uint32_t joint_count;
    int parents[MOST_ITEMS];
    VECTOR(ir_function) functions;
} reader;

typedef struct {
    reader *in;
    ir_graph *graph;
    VECTOR(definition) values;
    uint32_t domains[MOST_ITEMS + 1]; /* by their number of items */
    ir_region_kind unopened_scan;     /* its first carry gives its domain */
} builder;

/* The type of a definition: "real", "real[3]" or "real[4 x 2]". */
typedef struct {
    crocket_type type;
    uint32_t items, columns;
} value_type;

#define REQUIRE(in, holds, what) ck_assert_msg(holds, "%s in the line: %s", what, (in)->line)

/* ---- Words ---- */

static bool next_line(reader *in) {
    do
        in->line = strsep(&in->rest, "\n");
    while (in->line && strchr(";", in->line[strspn(in->line, " ")]));
    size_t count = 0;
    char *rest = in->line ? arena_string(test_memory, in->line) : NULL;
    for (const char *word; (word = strsep(&rest, " :=[]\"")) && count < MOST_WORDS;)
        if (*word)
            in->words[count++] = word;
    in->words[count] = NULL;
    in->word = in->words;
    return in->line;
}

static const char *next_word(reader *in) {
    REQUIRE(in, *in->word, "a word is missing");
    return *in->word++;
}

static bool accept_word(reader *in, const char *word) {
    return *in->word && strcmp(*in->word, word) == 0 && next_word(in);
}

static uint32_t next_count(reader *in) {
    return (uint32_t)strtoul(next_word(in), NULL, 10);
}

static value_type next_type(reader *in) {
    int type = place_of_name(ir_type_names, CROCKET_BOOL + 1, next_word(in));
    REQUIRE(in, type >= 0, "an unknown type");
    value_type found = {.type = (crocket_type)type};
    if (*in->word && strchr("0123456789", **in->word))
        found.items = next_count(in);
    if (accept_word(in, "x"))
        found.columns = next_count(in);
    return found;
}

/* ---- Names ---- */

static bool is_name(const char *word) {
    return word && strchr(word, '%');
}

/* A number is a constant of `type`. */
static ir_value value_named(const builder *b, const char *word, crocket_type type) {
    if (!is_name(word))
        return ir_constant(b->graph, type, strtod(word, NULL));
    uint32_t i = b->values.count;
    while (i && strcmp(b->values.at[i - 1].name, strchr(word, '%')) != 0)
        i--;
    REQUIRE(b->in, i, "an unknown value");
    return ir_negate_if(b->graph, b->values.at[i - 1].value, *word != '%');
}

static ir_value next_value(const builder *b, crocket_type type) {
    return value_named(b, next_word(b->in), type);
}

static uint32_t next_port(reader *in, const ir_graph *graph) {
    uint32_t p = 0;
    while (p < graph->ports.count && !accept_word(in, graph->ports.at[p].name))
        p++;
    REQUIRE(in, p < graph->ports.count, "an unknown port");
    return p;
}

static uint32_t domain_of(builder *b, uint32_t items) {
    REQUIRE(b->in, items <= MOST_ITEMS, "too many items");
    if (!items || items == b->in->joint_count)
        return items ? IR_JOINT_DOMAIN : 0;
    int chain[MOST_ITEMS];
    for (int i = 0; i < MOST_ITEMS; i++)
        chain[i] = i - 1;
    if (!b->domains[items])
        b->domains[items] = ir_add_domain(b->graph, items, chain, NULL);
    return b->domains[items];
}

/* ---- Nodes ---- */

static ir_value read_pick(const builder *b, crocket_type type) {
    ir_value values[MOST_WORDS];
    uint32_t count = 0;
    while (b->in->word[0] && b->in->word[1])
        values[count++] = next_value(b, type);
    return ir_pick(b->graph, values, count, next_value(b, CROCKET_U32));
}

static ir_value read_call(const builder *b) {
    reader *in = b->in;
    uint32_t f = 0;
    while (f < in->functions.count && !accept_word(in, in->functions.at[f].name))
        f++;
    REQUIRE(in, f < in->functions.count, "an unknown function");
    ir_binding bindings[CROCKET_MAX_PORTS] = {{0}};
    while (*in->word) {
        ir_binding *binding = &bindings[next_port(in, in->functions.at[f].body->graph)];
        binding->source = next_value(b, CROCKET_REAL);
        if (ir_get(b->graph, binding->source)->array)
            binding->row = next_value(b, CROCKET_U32);
    }
    return ir_call(b->graph, ir_add_function(b->graph, in->functions.at[f]), bindings);
}

/* The operands of a comparison or a cast take their type from the first that has a name. */
static crocket_type type_of_operands(const builder *b, ir_op op, crocket_type type) {
    if (op != IR_CAST && op != IR_PROBE && !ir_op_is(op, IR_GIVES_BOOL))
        return type;
    for (const char **word = b->in->word; *word; word++)
        if (is_name(*word))
            return ir_get(b->graph, value_named(b, *word, type))->type;
    return CROCKET_REAL;
}

static void read_operands(const builder *b, ir_op op, crocket_type type, ir_value *args) {
    const ir_op_info *info = &ir_ops[op];
    type = type_of_operands(b, op, type);
    for (unsigned i = 0; i < info->arity; i++) {
        bool is_index = !info->operand_types && info->operand_kinds[i] == IR_INERT;
        args[i] = next_value(b, is_index                    ? CROCKET_U32
                                : op == IR_CHOOSE && i == 2 ? CROCKET_BOOL
                                                            : type);
    }
}

static ir_value read_plain_op(builder *b, ir_op op, value_type type) {
    reader *in = b->in;
    ir_graph *graph = b->graph;
    uint32_t port = ir_op_is(op, IR_NAMES_PORT) ? next_port(in, graph) : 0;
    const char *label = op == IR_PROBE ? next_word(in) : NULL;
    ir_value args[IR_MAX_ARITY] = {0};
    read_operands(b, op, op == IR_STORE ? graph->ports.at[port].type : type.type, args);
    switch (op) {
    case IR_LOAD:
        return ir_load(graph, port, args[0], accept_word(in, "column") ? next_count(in) + 1 : 0);
    case IR_STORE: ir_store(graph, port, args[0], args[1]); return IR_NONE;
    case IR_PROBE: ir_probe(graph, label, args[0]); return IR_NONE;
    case IR_ROWS: return ir_rows(graph, port);
    case IR_PORT: return ir_port(graph, port);
    case IR_INDEX: return graph->regions.at[graph->open_region].index;
    case IR_ITEM: return ir_item(graph, domain_of(b, type.items));
    case IR_TAKE: return ir_take(graph, args[0], args[1]);
    case IR_READ: return ir_read(graph, args[0], args[1], args[2]);
    case IR_WRITE: return ir_write(graph, args[0], args[1], args[2], args[3]);
    case IR_RETURN:
        return ir_return(graph, args[0], next_port(in, ir_callee(graph, ir_get(graph, args[0]))));
    case IR_CAST: return ir_cast(graph, args[0], type.type);
    default: return ir_apply(graph, op, args[0], args[1], args[2]);
    }
}

static ir_value read_carry(builder *b, value_type type) {
    uint32_t domain = type.columns ? 0 : domain_of(b, type.items);
    if (b->unopened_scan)
        ir_open_scan(b->graph, b->unopened_scan, domain);
    b->unopened_scan = IR_TOP;
    return ir_add_field_carry(b->graph, next_value(b, type.type), domain);
}

static void read_node(builder *b) {
    reader *in = b->in;
    definition made = {.name = is_name(*in->word) ? next_word(in) : ""};
    bool has_type = *made.name && *in->word && strcmp(*in->word, "call") != 0;
    value_type type = has_type ? next_type(in) : (value_type){0};
    int op = 0;
    while (op < IR_OP_COUNT && !accept_word(in, ir_ops[op].name))
        op++;
    REQUIRE(in, op < IR_OP_COUNT, "an unknown op");
    if (op == IR_ARRAY) {
        ir_array shape = {type.type, type.items, type.columns,
                          .is_local = accept_word(in, "local")};
        shape.is_written_first = accept_word(in, "unset");
        made.value = ir_new_array(b->graph, shape);
    } else if (op == IR_CARRY) {
        made.value = read_carry(b, type);
        made.next = next_word(in);
    } else {
        made.value = op == IR_RESULT ? ir_result(b->graph, next_value(b, type.type))
                     : op == IR_PICK ? read_pick(b, type.type)
                     : op == IR_CALL ? read_call(b)
                                     : read_plain_op(b, (ir_op)op, type);
    }
    PUSH(test_memory, b->values, made);
}

/* ---- Regions and graphs ---- */

static void open_region(builder *b, ir_region_kind kind, bool is_race) {
    next_word(b->in);
    if (kind == IR_SCAN_DOWN || kind == IR_SCAN_UP) {
        b->unopened_scan = kind;
        return;
    }
    ir_open_loop(b->graph, kind, next_value(b, CROCKET_U32));
    ir_region *region = &b->graph->regions.at[b->graph->open_region];
    region->is_race = is_race;
    region->most_blocks = accept_word(b->in, "blocks") ? next_count(b->in) : 0;
    region->usual_rounds = accept_word(b->in, "usually") ? strtof(next_word(b->in), NULL) : 0;
}

static void close_region(builder *b) {
    ir_graph *graph = b->graph;
    for (uint32_t i = 0; i < b->values.count; i++) {
        definition carry = b->values.at[i];
        if (carry.next && ir_get(graph, carry.value)->region == graph->open_region)
            ir_set_next(graph, carry.value,
                        value_named(b, carry.next, ir_get(graph, carry.value)->type));
    }
    bool is_scan = ir_is_scan(&graph->regions.at[graph->open_region]);
    const char *condition = accept_word(b->in, "if") ? next_word(b->in) : "0";
    ir_close_region(graph, is_scan ? IR_NONE : value_named(b, condition, CROCKET_BOOL));
}

static void read_port(builder *b, crocket_port_kind kind) {
    next_word(b->in);
    crocket_port_info port = {next_word(b->in), kind, .rank = 1, .strides = {1}};
    value_type type = next_type(b->in);
    port.type = type.type;
    port.width = port.shape[0] = type.items;
    PUSH(test_memory, b->graph->ports, port);
}

static const ir_outline *read_graph(reader *in);

static void read_statement(builder *b) {
    reader *in = b->in;
    bool is_race = accept_word(in, "racing");
    int port_kind = place_of_name(ir_port_kind_names, CROCKET_TABLE + 1, *in->word),
        region_kind = place_of_name(ir_region_names, IR_IF + 1, *in->word);
    if (port_kind >= 0) {
        read_port(b, (crocket_port_kind)port_kind);
    } else if (region_kind >= 0) {
        open_region(b, (ir_region_kind)region_kind, is_race);
    } else if (accept_word(in, "function")) {
        ir_function function = {.name = next_word(in)};
        next_line(in);
        function.body = read_graph(in);
        PUSH(test_memory, in->functions, function);
    } else if (accept_word(in, "}")) {
        close_region(b);
    } else {
        read_node(b);
    }
}

/* From the current line to the end of the text, or of the function. */
static const ir_outline *read_graph(reader *in) {
    builder b = {in, .graph = ir_graph_new(test_memory, in->joint_count, in->parents, NULL)};
    for (; in->line && (b.graph->open_region || !accept_word(in, "}")); next_line(in))
        read_statement(&b);
    ck_assert_msg(!b.graph->open_region, "a region is never closed");
    return ir_outline_of(test_memory, b.graph);
}

const ir_outline *read_dump(const char *dump) {
    reader in = {.rest = arena_string(test_memory, dump)};
    next_line(&in);
    if (accept_word(&in, "joints")) {
        while (*in.word && in.joint_count < MOST_ITEMS)
            in.parents[in.joint_count++] = (int)strtol(next_word(&in), NULL, 10);
        next_line(&in);
    }
    return read_graph(&in);
}
