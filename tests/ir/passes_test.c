/* Each pair of files passes/PASS/NAME.in and NAME.out says: this pass makes this dump of that
 * graph. To add a test, write the first, and run this case with CROCKET_WRITE_DUMPS=1 to get the
 * second. Read it before you commit it. */
#include "suites.h"

#include "helpers/graphs.h"
#include "ir/diff/differentiate.h"
#include "ir/passes/canonical.h"
#include "ir/passes/probes.h"
#include "ir/passes/select.h"
#include "ir/passes/sink.h"
#include "ir/passes/unroll.h"
#include "util/file.h"

#include <glob.h>
#include <stdlib.h>

/* Reading has folded it already. */
static const ir_outline *as_it_is(arena *memory, const ir_outline *outline) {
    (void)memory;
    return outline;
}

/* Leaves out the ports whose names begin with "unwanted". */
static const ir_outline *select_wanted(arena *memory, const ir_outline *outline) {
    uint32_t ports[CROCKET_MAX_PORTS], count = 0;
    for (uint32_t p = 0; p < outline->graph->ports.count; p++)
        if (strncmp(outline->graph->ports.at[p].name, "unwanted", strlen("unwanted")) != 0)
            ports[count++] = p;
    return ir_select_ports(memory, outline->graph, ports, count);
}

static ir_selection all_reals(const ir_outline *outline) {
    ir_selection reals = {0};
    for (uint32_t p = 0; p < outline->graph->ports.count; p++) {
        const crocket_port_info *port = &outline->graph->ports.at[p];
        uint64_t bit = (uint64_t)ir_is_float(port->type) << p;
        reals.inputs |= port->kind == CROCKET_INPUT ? bit : 0;
        reals.outputs |= port->kind == CROCKET_OUTPUT ? bit : 0;
    }
    return reals;
}

static const ir_outline *forward(arena *memory, const ir_outline *outline) {
    return ir_canonical(memory,
                        verified("forward", ir_forward_mode(memory, outline, all_reals(outline))));
}

static const ir_outline *reverse(arena *memory, const ir_outline *outline) {
    return ir_canonical(memory,
                        verified("reverse", ir_reverse_mode(memory, outline, all_reals(outline))));
}

static const struct {
    const char *folder;
    const ir_outline *(*run)(arena *memory, const ir_outline *outline);
} passes[] = {{"/fold/", as_it_is},          {"/canonical/", ir_canonical}, {"/unroll/", ir_unroll},
              {"/select/", select_wanted},   {"/inline/", inline_calls},    {"/sink/", ir_sink},
              {"/probes/", ir_strip_probes}, {"/forward/", forward},        {"/reverse/", reverse}};

static glob_t inputs;

START_TEST(the_pass_gives_the_expected_dump) {
    FAIL_ON_RAISE;
    ck_assert_msg(inputs.gl_pathc, "tests/ir/passes/ holds no inputs");
    const char *input = inputs.gl_pathv[_i];
    const char *output = arena_printf(test_memory, "%.*sout", (int)(strlen(input) - 2), input);
    size_t p = 0;
    while (p < COUNT_OF(passes) && !strstr(input, passes[p].folder))
        p++;
    ck_assert_msg(p < COUNT_OF(passes), "%s is in the folder of no pass", input);

    const ir_outline *before = verified(input, read_dump(file_contents(input)));
    const char *dump = dump_of_graph(verified(output, passes[p].run(test_memory, before)));
    if (getenv("CROCKET_WRITE_DUMPS"))
        write_file_atomically(test_memory, output, dump, strlen(dump));
    ck_assert_msg(strcmp(dump, file_contents(output)) == 0, "%s should hold:\n%.3000s", output,
                  dump);
    job_finish();
}
END_TEST

void add_passes_tests(TCase *to) {
    bool has_inputs = glob("tests/ir/passes/*/*.in", 0, NULL, &inputs) == 0;
    tcase_add_loop_test(to, the_pass_gives_the_expected_dump, 0,
                        has_inputs ? (int)inputs.gl_pathc : 1);
}
