/* The verifier finds each planted fault, and none in what the pipeline makes. */
#include "suites.h"

#include "helpers/graphs.h"
#include "helpers/tangle.h"
#include "ir/verify.h"
#include "runtime/kernel.h"

enum { SEEDS = 20 };

/* `first` and `second` are versions of one array. */
static const char preamble[] = "joints -1 0\n"
                               "function f {\n"
                               "input a: real[2]\n"
                               "output b: real[2]\n"
                               "%a: real = load a 0\n"
                               "store b 0 %a\n"
                               "}\n"
                               "input x: real[2]\n"
                               "input n: u32[1]\n"
                               "output y: real[2]\n"
                               "%x: real = load x 0\n"
                               "%n: u32 = load n 0\n"
                               "%item: u32[2] = item\n"
                               "%first: real[4 x 2] = array\n"
                               "%second: real[4 x 2] = write %first 0 0 %x\n";

#define SHOW(version) "%seen: real = read " version " %n 0\n store y 1 %seen"
#define CALL(arguments)                                                                            \
    "%call = call f " arguments "\n %after: real[4 x 2] = return %call b\n" SHOW("%after")

static const struct {
    const char *message, *statements;
} faults[] = {
    {"wrong type", "%sum: real = add %x %n\n store y 0 %sum"},
    {"wrong type", "store y %x %x"},
    {"does not take this type", "%root: u32 = root %n\n store y %root 0"},
    {"port is of the wrong kind", "store x 0 %x"},
    {"mixed up", "store y 0 %second"},
    {"mixed up", "%seen: real = read %x %n %n\n store y 0 %seen"},
    {"another domain", "%field: real[2] = load x %item\n store y 0 %field"},
    {"out of reach",
     "loop 2 {\n %c: real = carry 0 %x\n }\n loop 2 {\n %d: real = carry %x %c\n }\n"
     "%r: real = result %d\n store y 0 %r"},
    {"a map stores", "first 2 {\n store y 0 %x\n } if 0"},
    {"a scan holds only", "scan_up {\n %c: real[2] = carry 0 %c\n probe p %x\n }"},
    {"cannot have this carry",
     "each 2 {\n %c: real = carry 0 %x\n }\n %r: real = result %c\n store y 0 %r"},
    {"stops early", "if %n {\n store y 0 %x\n } if 1"},
    {"not outermost", "loop 2 {\n each 2 blocks 2 {\n probe p %x\n }\n }"},
    {"two rounds may store", "each 2 {\n store y %n %x\n }"},
    {"consumed twice", "%other: real[4 x 2] = write %first 1 1 %x\n %r: real = read %second 0 0\n "
                       "store y 0 %r\n" SHOW("%other")},
    {"read after it is consumed", "%third: real[4 x 2] = write %second 1 1 %x\n %r: real = read "
                                  "%second 1 1\n store y 0 %r\n" SHOW("%third")},
    {"read after it is consumed",
     "loop 2 {\n %k: u32 = index\n %c: real[4 x 2] = carry %second %w\n %r: real = read %second %k "
     "0\n"
     "%w: real[4 x 2] = write %c 1 0 %r\n }\n %after: real[4 x 2] = result %c\n" SHOW("%after")},
    {"without a carry", "loop 2 {\n %w: real[4 x 2] = write %second 1 1 %x\n" SHOW("%w") "\n }"},
    {"changes its type or its array",
     "loop 2 {\n %c: real[4 x 2] = carry %second %new\n %new: real[4 x 2] = array\n" SHOW(
         "%c") "\n }"},
    {"out of range", CALL("a=%second[0] b=%second[4]")},
    {"overlap", CALL("a=%second[1] b=%second[1]")},
    {"not whole rows", "%odd: real[4 x 3] = array\n" CALL("a=%odd[0] b=%second[0]")},
    {"wrong kind or type", "%port: u32 = port n\n" CALL("a=%port b=%second[0]")},
};

static void expect_fault(const ir_outline *outline, const char *message) {
    const char *fault = ir_verify(test_memory, outline);
    ck_assert_msg(fault, "\"%s\" is not found", message);
    EXPECT_CONTAINS(fault, message);
}

START_TEST(a_planted_fault_is_named) {
    expect_fault(read_dump(arena_printf(test_memory, "%s%s", preamble, faults[_i].statements)),
                 faults[_i].message);
}
END_TEST

static ir_node *last_with_op(const ir_graph *graph, ir_op op) {
    ir_node *node = graph->nodes.at + graph->nodes.count - 1;
    while (node->op != op)
        node--;
    return node;
}

/* No text gives these, since the IR's own calls would put them right. */
START_TEST(a_damaged_node_is_named) {
    const ir_outline *outline = verified(
        "reading", read_dump(arena_printf(test_memory, "%s%s", preamble,
                                          "loop 2 {\n %s: real = sine %x\n store y 0 %s\n }\n" CALL(
                                              "a=%second[0] b=%second[1]"))));
    const ir_graph *graph = outline->graph;
    ir_node *sine = last_with_op(graph, IR_SINE), sound = *sine;
    sine->region = 1;
    expect_fault(outline, "does not depend on its region");
    *sine = sound;
    sine->args[0] = ir_value_of((uint32_t)(last_with_op(graph, IR_READ) - graph->nodes.at));
    expect_fault(outline, "sine: an operand comes too late");
    sine->args[0] = IR_NONE;
    expect_fault(outline, "an operand is missing");
    *sine = sound;
    last_with_op(graph->functions.at[0].body->graph, IR_STORE)->detail = 0;
    expect_fault(outline, "in f: store: the port");
}
END_TEST

static void verify_kernel(const crocket_kernel *kernel) {
    const char *name = crocket_kernel_describe(kernel)->name;
    for (uint32_t f = 0; f < kernel->program.formulation_count; f++) {
        const traced_formulation *form = &kernel->program.formulations[f];
        verified(name, form->rolled);
        if (form->unrolled)
            verified(name, form->unrolled);
    }
}

static const char *const modes[] = {"tier=thread", "tier=thread,derivative=forward",
                                    "tier=thread,derivative=reverse"};

START_TEST(the_algorithms_and_their_derivatives_are_sound) {
    const crocket_robot *robot = parse_robot(random_urdf(1, 3, true), NULL);
    for (const crocket_kernel **kernel = control_kernels(robot, last_link(robot), true, modes[_i]);
         *kernel; kernel++)
        verify_kernel(*kernel);
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        verify_kernel(random_solver_kernel(robot, seed, modes[_i]));
}
END_TEST

START_TEST(so_are_the_other_kernels) {
    const crocket_robot *robot = parse_robot(random_urdf(1, 3, true), NULL);
    for (const crocket_kernel **kernel = every_kernel(robot, "tier=thread"); *kernel; kernel++)
        verify_kernel(*kernel);
    for (const crocket_kernel **kernel = sample_kernels(robot, "tier=thread"); *kernel; kernel++)
        verify_kernel(*kernel);
    verify_kernel(make_kernel(robot, "ik_solve",
                              arena_printf(test_memory, "frame=%s,tier=thread", last_link(robot))));
}
END_TEST

void add_verify_tests(TCase *to) {
    tcase_add_loop_test(to, a_planted_fault_is_named, 0, COUNT_OF(faults));
    tcase_add_test(to, a_damaged_node_is_named);
    tcase_add_loop_test(to, the_algorithms_and_their_derivatives_are_sound, 0, COUNT_OF(modes));
    tcase_add_test(to, so_are_the_other_kernels);
}
