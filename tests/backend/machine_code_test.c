/* Machine code against the interpreter, bit for bit, on every instruction set that this processor
 * has and on NEON under QEMU. No sanitizer sees into it, so its memory lies between guard pages. */
#include "suites.h"

#include "helpers/tangle.h"
#include "programs/machine_job.h"
#include "runtime/kernel.h"

#include <errno.h>
#include <float.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const jit_target *const targets[] = {&jit_avx2_half, &jit_avx2, &jit_avx512, &jit_neon};

static const crocket_robot *arm(void) {
    return parse_robot(chain_urdf(5, "continuous"), NULL);
}

/* ---- Running a listing ---- */

/* Zeros that end where a guard page begins, or else begin where one ends. */
static void *fenced(size_t bytes, bool at_end) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), room = bytes + -bytes % page;
    char *all = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED || mprotect(all + page, room, PROT_READ | PROT_WRITE) != 0)
        ck_abort_msg("no memory");
    return all + page + (at_end ? room - bytes : 0);
}

static machine_job job_for(const ir_listing *listing, jit_lane_plan plan, const problems *set,
                           crocket_layout layout) {
    const ir_bytecode *code = listing->code;
    const crocket_buffer *buffers = to_buffers(test_memory, set, code->precision, layout);
    machine_job own = {*listing, plan, .batch = set->batch};
    for (uint32_t p = 0; p < code->port_count; p++) {
        const crocket_port_info *port = &code->ports[p];
        own.bytes[p] = row_count(set, port) * port->width * ir_port_size(port, code->precision);
        own.buffers[p] = buffers[p];
        own.buffers[p].data =
            memcpy(fenced(own.bytes[p], layout == CROCKET_ROWS), buffers[p].data, own.bytes[p]);
    }
    return own;
}

static void run_emulated(machine_job *own, const char *argument) {
    FILE *file = fopen(scratch_file("job", NULL), "w");
    exchange_job((job_stream){file, NULL}, own);
    fclose(file);
    file = popen(arena_printf(test_memory, "exec qemu-aarch64 %s %s <%s",
                              in_build_folder("run-neon"), argument, scratch_file("job", NULL)),
                 "r");
    *own = *exchange_job((job_stream){file, test_memory}, NULL);
    ck_assert_int_eq(pclose(file), 0);
}

static void run_job(const jit_target *target, machine_job *own) {
    if (!jit_can_run(target)) {
        run_emulated(own, "");
        return;
    }
    const jit_program *program =
        jit_compile_planned(test_memory, &own->listing, target, &own->plan);
    ck_assert_ptr_nonnull(program);
    const size_t bytes = jit_workspace_bytes(program) - JIT_MOST_VECTOR_BYTES; /* it is aligned */
    jit_run_in(fenced(bytes + -bytes % JIT_MOST_VECTOR_BYTES, true), program, own->batch,
               own->buffers, NULL);
}

static bool has_emulator(void) {
    const char *build = getenv("CROCKET_BUILD");
    char path[4096];
    snprintf(path, sizeof path, "%s/run-neon", build ? build : "build");
    return access(path, X_OK) == 0;
}

/* Emulation is slow, so it takes only some of the tests. */
static bool is_tested(const jit_target *target, bool is_emulated) {
    return jit_can_run(target) ? !is_emulated : is_emulated && target == &jit_neon;
}

/* A NaN's sign and payload are unspecified. */
static void expect_identical(const char *label, const machine_job *got,
                             const machine_job *expected) {
    const ir_bytecode *code = expected->listing.code;
    for (uint32_t p = 0; p < code->port_count; p++) {
        const crocket_type type = ir_resolve(code->ports[p].type, code->precision);
        for (size_t i = 0; i < got->bytes[p] / ir_type_size(type); i++) {
            const double a = ir_cell_to_double(ir_cell_load(got->buffers[p].data, i, type), type),
                         b = ir_cell_to_double(ir_cell_load(expected->buffers[p].data, i, type),
                                               type);
            if (isnan(a) ? !isnan(b) : a != b || !signbit(a) != !signbit(b))
                ck_abort_msg("%s: %s[%zu] of width %zu is %a, not %a", label, code->ports[p].name,
                             i, code->ports[p].width, a, b);
        }
    }
}

/* Lanes over problems; over the outermost loops that can share them; over random ones. */
typedef enum { PROBLEMS, OUTER_ROUNDS, SOME_ROUNDS, LANE_USES } lane_use;

static jit_lane_plan plan_for(const ir_listing *listing, lane_use use, uint64_t seed) {
    jit_lane_plan plan = {.loops = NEW(test_memory, bool, listing->loops.count), .work = 1};
    for (uint32_t p = 0; use == PROBLEMS && p < listing->code->port_count; p++)
        plan.ports |= (uint64_t)!ir_is_shared(&listing->code->ports[p]) << p;
    for (uint32_t i = 0; use != PROBLEMS && i < listing->loops.count; i++)
        plan.loops[i] = listing->loops.at[i].can_share_rounds &&
                        (use == OUTER_ROUNDS || random_between(&seed, 0, 1) < 0.4);
    return plan;
}

typedef struct {
    const ir_outline *outline;
    crocket_type precision;
    crocket_layout layout;
    bool is_emulated;
} setup;

static void expect_interpreters_bits(const problems *set, setup s) {
    const ir_listing listing =
        ir_list_instructions(test_memory, test_memory, s.outline, s.precision);
    const machine_job expected = job_for(&listing, (jit_lane_plan){0}, set, s.layout);
    ir_interpret(test_memory, s.outline, s.precision, set->batch, expected.buffers);
    const lane_use uses = listing.loops.count ? LANE_USES : SOME_ROUNDS;
    for (size_t t = 0; t < COUNT_OF(targets); t++)
        for (lane_use use = targets[t] == &jit_avx2_half ? uses - 1 : PROBLEMS;
             use < uses && is_tested(targets[t], s.is_emulated); use++) {
            machine_job got = job_for(
                &listing, plan_for(&listing, use, t + listing.variables.count), set, s.layout);
            run_job(targets[t], &got);
            expect_identical(arena_printf(test_memory, "%s in %s on %s/%u, lanes %d",
                                          set->kernel->info.name, ir_type_names[s.precision],
                                          targets[t]->name, targets[t]->vector_bytes, use),
                             &got, &expected);
        }
}

/* ---- Every op, on the hardest operands ---- */

typedef crocket_scalar unary_op(crocket_scalar);
typedef crocket_scalar binary_op(crocket_scalar, crocket_scalar);
typedef VECTOR(crocket_scalar) scalar_list;

static void add_binary_results(scalar_list *all, binary_op *const *ops, crocket_scalar a,
                               crocket_scalar b) {
    for (; *ops; ops++) {
        PUSH(test_memory, *all, (*ops)(a, b));
        for (int k = 0; k < 3; k++) { /* constants have rules of their own */
            const crocket_scalar constant = crocket_like(a, (double[]){0, 4, 7}[k]);
            PUSH(test_memory, *all, (*ops)(a, constant));
            PUSH(test_memory, *all, (*ops)(constant, b));
            PUSH(test_memory, *all, (*ops)((*ops)(constant, b), a));
            PUSH(test_memory, *all,
                 (*ops)((*ops)(constant, b), crocket_mul(crocket_mul(a, a), crocket_mul(a, b))));
        }
    }
}

static void add_results(scalar_list *all, crocket_scalar a, crocket_scalar b, crocket_scalar c) {
    static unary_op *const on_floats[] = {
        crocket_abs, crocket_sqrt, crocket_reciprocal, crocket_reciprocal_sqrt, crocket_sin,
        crocket_cos, crocket_exp,  crocket_log,        crocket_is_finite};
    static binary_op *const on_numbers[] = {crocket_add, crocket_sub, crocket_mul, crocket_div,
                                            crocket_min, crocket_max, NULL};
    static binary_op *const on_integers[] = {crocket_and,        crocket_or,          crocket_xor,
                                             crocket_shift_left, crocket_shift_right, NULL};
    const bool is_float = crocket_type_of(a) != CROCKET_U32;
    add_binary_results(all, on_numbers, a, b);
    add_binary_results(all, is_float ? (binary_op *[]){crocket_atan2, NULL} : on_integers, a, b);
    for (size_t i = 0; is_float && i < COUNT_OF(on_floats); i++)
        PUSH(test_memory, *all, on_floats[i](a));
    const crocket_scalar less = crocket_less(a, b), most = crocket_less_equal(a, c),
                         equal = crocket_equal(b, c);
    const crocket_scalar rest[] = {less,
                                   most,
                                   equal,
                                   crocket_xor(less, equal),
                                   crocket_and(crocket_not(less), most),
                                   crocket_or(less, crocket_not(equal)),
                                   crocket_neg(a),
                                   crocket_mul_add(a, b, c),
                                   crocket_mul_add(a, b, crocket_neg(c)),
                                   crocket_mul_add(a, a, a),
                                   crocket_select(less, b, c),
                                   crocket_select(most, less, crocket_not(equal)),
                                   crocket_cast(a, CROCKET_BOOL),
                                   crocket_cast(a, CROCKET_U32),
                                   crocket_cast(a, CROCKET_F32),
                                   crocket_cast(a, CROCKET_REAL),
                                   crocket_cast(less, CROCKET_REAL),
                                   is_float ? a : crocket_lowest_bit(a)};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        PUSH(test_memory, *all, rest[i]);
}

/* Each result goes out in its own type, so a trace of floats has no doubles. */
static void trace_operations(crocket_trace *trace, void *type) {
    const crocket_port x = crocket_declare(trace, "x", CROCKET_INPUT, *(crocket_type *)type,
                                           (crocket_shape){1, {3}, false});
    scalar_list all = {0};
    add_results(&all, crocket_load(x, crocket_u32(trace, 0)),
                crocket_load(x, crocket_u32(trace, 1)), crocket_load(x, crocket_u32(trace, 2)));
    const crocket_type types[] = {CROCKET_REAL, CROCKET_F32, CROCKET_U32};
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        const crocket_port out =
            crocket_declare(trace, (const char *[]){"reals", "floats", "integers"}[t],
                            CROCKET_OUTPUT, types[t], (crocket_shape){1, {all.count}, false});
        for (uint32_t i = 0; i < all.count; i++) {
            const bool is_own = ir_storage_type(crocket_type_of(all.at[i])) == types[t];
            crocket_store(out, crocket_u32(trace, i),
                          is_own ? crocket_cast(all.at[i], types[t])
                                 : crocket_constant(trace, types[t], 0));
        }
    }
}

static double hard_number(uint64_t *seed, bool is_integer) {
    static const double edges[] = {0,
                                   0,
                                   1,
                                   2,
                                   4,
                                   7,
                                   0.5,
                                   31,
                                   32,
                                   90,
                                   105,
                                   711,
                                   747,
                                   0x1p20,
                                   0x1p24 + 1,
                                   0x1p31 - 1,
                                   0x1p31,
                                   0x1p31 + 256,
                                   0x1p32 - 1,
                                   0x1p32 - 0.25,
                                   0x1p32,
                                   0x1p40,
                                   FLT_MIN,
                                   FLT_TRUE_MIN,
                                   FLT_MAX,
                                   DBL_MIN,
                                   DBL_TRUE_MIN,
                                   DBL_MAX,
                                   INFINITY,
                                   NAN};
    const double kind = random_between(seed, 0, 1),
                 sign = is_integer || random_between(seed, 0, 1) < 0.6 ? 1 : -1;
    if (kind < 0.5)
        return sign * edges[(size_t)random_between(seed, 0, (int)COUNT_OF(edges))];
    return sign * exp2(is_integer ? random_between(seed, 0, 32)
                                  : random_between(seed, -1, 1) * (kind < 0.8 ? 5 : 140));
}

static void check_operations(int variant, size_t batch, bool is_emulated) {
    crocket_type type = (crocket_type[]){CROCKET_REAL, CROCKET_F32, CROCKET_U32}[variant / 2];
    const crocket_kernel *kernel =
        trace_kernel_with(arm(), "operations", trace_operations, &type, "tier=thread");
    problems set = random_problems(kernel, batch, 0);
    uint64_t seed = (uint64_t)variant;
    for (size_t i = 0; i < 3 * batch; i++)
        set.values[0][i] = hard_number(&seed, type == CROCKET_U32);
    expect_interpreters_bits(&set, (setup){kernel->primary->unrolled, CROCKET_F32 + variant % 2,
                                           CROCKET_COLUMNS, is_emulated});
}

enum { OPERATION_VARIANTS = 6 };

START_TEST(every_op_agrees) {
    FAIL_ON_RAISE;
    check_operations(_i, 1003, false);
}
END_TEST

/* ---- Indices of any value ---- */

enum { CELLS = 7 };

/* Every kind of memory is read and written at indices that the caller gives. */
static void trace_wild_indices(crocket_trace *trace, void *context) {
    (void)context;
    const crocket_shape row = {1, {CELLS}, false};
    const crocket_port indices = crocket_declare(trace, "indices", CROCKET_INPUT, CROCKET_U32, row),
                       own = crocket_declare(trace, "own", CROCKET_INPUT, CROCKET_REAL, row),
                       common = crocket_declare(trace, "common", CROCKET_SHARED, CROCKET_REAL, row),
                       table = crocket_declare(trace, "table", CROCKET_TABLE, CROCKET_REAL, row),
                       out = crocket_declare(trace, "out", CROCKET_OUTPUT, CROCKET_REAL, row),
                       seen = crocket_declare(trace, "seen", CROCKET_OUTPUT, CROCKET_REAL, row);
    const crocket_matrix matrix = crocket_matrix_new(trace, CROCKET_REAL, CELLS, 3);
    const crocket_scalar first = crocket_load(indices, crocket_u32(trace, 0)),
                         second = crocket_load(indices, crocket_u32(trace, 1));
    crocket_write(matrix, first, second, crocket_load(own, second));
    crocket_store(out, first, crocket_read(matrix, second, first));
    crocket_array choices = crocket_array_new(trace, CELLS);
    for (uint32_t i = 0; i < CELLS; i++)
        choices.at[i] = crocket_load(own, crocket_u32(trace, i));

    const crocket_scalar k =
        crocket_each(crocket_min(crocket_add(second, first), crocket_u32(trace, 3 * CELLS)));
    const crocket_scalar index = crocket_load(indices, k);
    crocket_scalar sum = crocket_add(crocket_load(own, index), crocket_load(common, index));
    sum = crocket_add(
        sum, crocket_add(crocket_load(table, index), crocket_load_entry(table, index, CELLS - 1)));
    sum =
        crocket_add(sum, crocket_add(crocket_pick(choices, index), crocket_read(matrix, k, index)));
    crocket_write(matrix, k, index, sum);
    crocket_store(seen, k, crocket_add(sum, crocket_read(matrix, k, first)));
    crocket_each_end(trace);
}

static void check_wild_indices(int variant, bool is_emulated) {
    static const double wild[] = {0,
                                  1,
                                  2,
                                  2,
                                  CELLS - 1,
                                  CELLS,
                                  TABLE_ROWS,
                                  TABLE_ROWS * CELLS - 1,
                                  TABLE_ROWS * CELLS,
                                  1000,
                                  0x1p29,
                                  0x1p31,
                                  0x1p32 - 1};
    const crocket_kernel *kernel = trace_kernel(arm(), "wild", trace_wild_indices, "tier=thread");
    problems set = random_problems(kernel, 203, 1);
    uint64_t seed = 1;
    for (size_t i = 0; i < set.batch * CELLS; i++)
        set.values[0][i] = wild[(size_t)random_between(&seed, 0, (int)COUNT_OF(wild))];
    set.table_rows = variant & 4 ? 0 : TABLE_ROWS;
    expect_interpreters_bits(&set,
                             (setup){kernel->primary->unrolled, CROCKET_F32 + variant % 2,
                                     variant & 2 ? CROCKET_COLUMNS : CROCKET_ROWS, is_emulated});
}

START_TEST(no_index_leaves_its_memory) {
    FAIL_ON_RAISE;
    check_wild_indices(_i, false);
}
END_TEST

/* ---- Whole traces ---- */

/* $CROCKET_TEST_GRAPHS asks for more of these. */
enum { RANDOM_GRAPHS = 32, SAMPLE_TRACES = 4 };

static void check_graph(int number, bool is_emulated) {
    crocket_trace_function *samples[SAMPLE_TRACES] = {trace_every_op, trace_nested_loops,
                                                      trace_races, trace_reach_solver};
    const crocket_kernel *kernel =
        number < SAMPLE_TRACES ? trace_kernel(arm(), "sample", samples[number], "tier=thread")
        : number % 3           ? random_solver_kernel(arm(), (uint64_t)number, "tier=thread")
                               : random_kernel(arm(), (uint64_t)number, "tier=thread");
    const problems set = random_problems(kernel, 19, (uint64_t)number);
    expect_interpreters_bits(
        &set, (setup){number & 4 ? kernel->primary->rolled : kernel->primary->unrolled,
                      CROCKET_F32 + number % 2, number & 2 ? CROCKET_COLUMNS : CROCKET_ROWS,
                      is_emulated});
}

START_TEST(random_graphs_agree) {
    FAIL_ON_RAISE;
    check_graph(_i, false);
}
END_TEST

/* Random problems are enough for most. The case `frozen` has more settings. */
static problems problems_for(const char *algorithm) {
    const bool simulates = strcmp(algorithm, "simulate") == 0;
    const crocket_robot *robot =
        load_robot(simulates ? "robots/quadruped.xml" : "robots/ur5_spheres.urdf", NULL);
    const crocket_setting wanted[] = {{"frame", "tool0"},
                                      {"srdf", "robots/ur5.srdf"},
                                      {"steps", "2"},
                                      {"boxes", "3"},
                                      {"iterations", "4"},
                                      {"dt", "0.001"},
                                      {"waypoints", "3"},
                                      {"knots", "12"},
                                      {"max-acceleration", "10"},
                                      {"max-jerk", "500"}};
    text settings = text_new(test_memory);
    text_add(&settings, "tier=thread");
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (crocket_algorithm_takes(algorithm, wanted[i]) &&
            (!simulates || strcmp(wanted[i].key, "steps") == 0))
            text_printf(&settings, ",%s=%s", wanted[i].key, wanted[i].value);
    const crocket_kernel *kernel = make_kernel(robot, algorithm, settings.chars);
    const size_t batch = strstr(algorithm, "plan_") ? 2 : 9;
    if (crocket_kernel_find_port(kernel, "scenes") < 0)
        return random_problems(kernel, batch, 1);
    return problems_in(kernel, random_scenes((size_t[]){3, 40}, 2, 2.5), batch, 1);
}

static problems solved_with(problems set, const char *engine) {
    setenv("CROCKET_CPU", engine, 1);
    return solved(set, CROCKET_CPU, CROCKET_F32);
}

/* As callers get them, so with the lanes that the cost model chooses. */
START_TEST(every_algorithm_agrees) {
    problems set = problems_for(crocket_algorithm(_i)->name);
    const problems expected = solved_with(set, "interpreter");
    for (size_t t = 1; t < COUNT_OF(targets); t++)
        if (jit_can_run(targets[t]))
            expect_same(solved_with(set, targets[t]->name), expected);
}
END_TEST

/* ---- NEON, where it is not native ---- */

START_TEST(neon_agrees) {
    FAIL_ON_RAISE;
    if (_i < OPERATION_VARIANTS)
        check_operations(_i, 67, true);
    if (_i < 2)
        check_wild_indices(_i, true);
    check_graph(_i, true);
}
END_TEST

/* Many values are live across the polls. */
static void trace_long_loop(crocket_trace *trace, void *rounds) {
    crocket_array x = crocket_input(trace, "x", 12);
    crocket_loop(crocket_u32(trace, *(uint32_t *)rounds), x);
    crocket_loop(crocket_u32(trace, *(uint32_t *)rounds), x);
    for (size_t i = 0; i < x.count; i++)
        x.at[i] =
            crocket_mul_add(x.at[i], crocket_real(trace, -1 + 1e-6), crocket_real(trace, 0.1));
    crocket_loop_end(trace, x);
    crocket_loop_end(trace, x);
    crocket_output(trace, "y", x);
}

START_TEST(a_poll_keeps_the_registers) {
    FAIL_ON_RAISE;
    const crocket_kernel *kernel =
        trace_kernel_with(arm(), "lasting", trace_long_loop, &(uint32_t){170}, "tier=thread");
    const problems set = random_problems(kernel, 2, 1);
    expect_interpreters_bits(&set,
                             (setup){kernel->primary->unrolled, CROCKET_F32, CROCKET_ROWS, false});
    if (has_emulator())
        expect_interpreters_bits(
            &set, (setup){kernel->primary->unrolled, CROCKET_F32, CROCKET_ROWS, true});
}
END_TEST

START_TEST(neon_can_be_interrupted) {
    FAIL_ON_RAISE;
    const crocket_kernel *kernel = trace_kernel_with(arm(), "endless", trace_long_loop,
                                                     &(uint32_t){UINT32_MAX}, "tier=thread");
    const problems set = random_problems(kernel, 1, 1);
    const ir_listing listing =
        ir_list_instructions(test_memory, test_memory, kernel->primary->unrolled, CROCKET_F32);
    machine_job own = job_for(&listing, plan_for(&listing, PROBLEMS, 0), &set, CROCKET_ROWS);
    run_emulated(&own, "interrupt");
}
END_TEST

/* ---- Encodings, whichever processor this is ---- */

static void add_text(FILE *file, const jit_target *target, const crocket_kernel *kernel) {
    for (crocket_type precision = CROCKET_F32; precision <= CROCKET_F64; precision++)
        for (lane_use use = PROBLEMS; use <= OUTER_ROUNDS; use++) {
            const ir_listing listing = ir_list_instructions(test_memory, test_memory,
                                                            kernel->primary->unrolled, precision);
            const jit_lane_plan plan = plan_for(&listing, use, 0);
            const jit_text own = jit_compile_planned(test_memory, &listing, target, &plan)->text;
            fwrite(own.bytes, 1, own.count, file);
        }
}

/* A wrong bit gives another instruction, or none. */
START_TEST(a_disassembler_finds_only_the_intended_instructions) {
    FAIL_ON_RAISE;
    const jit_target *target = targets[1 + _i];
    FILE *file = fopen(scratch_file("text", NULL), "w");
    for (int t = 0; t < 3; t++) {
        crocket_type type = (crocket_type[]){CROCKET_REAL, CROCKET_F32, CROCKET_U32}[t];
        add_text(file, target,
                 trace_kernel_with(arm(), "operations", trace_operations, &type, "tier=thread"));
    }
    add_text(file, target, trace_kernel(arm(), "wild", trace_wild_indices, "tier=thread"));
    add_text(file, target, trace_kernel(arm(), "loops", trace_nested_loops, "tier=thread"));
    fclose(file);
    const char *found = shell_ok(
        arena_printf(test_memory,
                     "%s -b binary -D --no-show-raw-insn $T/text | sed -E 's/[{]evex[}]//; "
                     "s/132|213|231//g' | awk '/:\\t/ { print $2 }' | sort -u",
                     target == &jit_neon ? "aarch64-linux-gnu-objdump -m aarch64"
                                         : "objdump -m i386:x86-64 -M intel"));
    EXPECT_CONTAINS(found, "ret");
    scratch_file("found", found);
    ck_assert_str_eq(
        shell_ok(arena_printf(
            test_memory,
            "xargs -n1 <$ROOT/tests/stored/instructions_%s.txt | sort | comm -13 - $T/found",
            target->name)),
        "");
}
END_TEST

/* ---- Executable memory ---- */

static problems some_dynamics(void) {
    return random_problems(make_kernel(arm(), "rnea", "tier=thread"), 20, 1);
}

static bool has_pages(const char *permissions_of_anonymous) {
    return *shell_ok(arena_printf(test_memory, "awk '$2 ~ /%s/ && NF == 5' /proc/%d/maps",
                                  permissions_of_anonymous, getpid()));
}

START_TEST(no_page_is_writable_and_executable) {
    ck_assert(!has_pages("x"));
    solved_with(some_dynamics(), "");
    ck_assert(has_pages("r-x") && !has_pages("wx"));
    arena_destroy(test_memory);
    test_memory = arena_create();
    ck_assert(!has_pages("x"));
}
END_TEST

/* For this process, as systemd's MemoryDenyWriteExecute does. */
static void deny_executable_memory(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    ck_assert_int_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ck_assert_int_eq(
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(rules), rules}),
        0);
}

START_TEST(without_executable_memory_it_interprets) {
    const problems set = some_dynamics();
    deny_executable_memory();
    expect_same(solved_with(set, ""), solved(set, CROCKET_CPU_ROLLED, CROCKET_F32));
    ck_assert(!has_pages("x"));
}
END_TEST

START_TEST(a_bad_choice_of_instructions_is_refused) {
    const problems set = some_dynamics();
    const crocket_buffer *buffers = to_buffers(test_memory, &set, CROCKET_F32, CROCKET_ROWS);
    setenv("CROCKET_CPU", _i ? "sse" : jit_can_run(&jit_neon) ? "avx2" : "neon", 1);
    ck_assert_int_eq(crocket_kernel_run(set.kernel, NULL, set.batch, buffers), CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(),
                    _i ? "must be avx2, avx512, neon or interpreter" : "this processor lacks");
}
END_TEST

void add_machine_code_tests(TCase *to) {
    const char *graphs = getenv("CROCKET_TEST_GRAPHS");
    const int more = graphs ? (int)strtol(graphs, NULL, 10) : 0;
    const bool is_native = jit_can_run(&jit_avx2) || jit_can_run(&jit_neon);
    int algorithms = 0;
    while (crocket_algorithm(algorithms))
        algorithms++;
    tcase_add_loop_test(to, every_op_agrees, 0, OPERATION_VARIANTS);
    tcase_add_loop_test(to, no_index_leaves_its_memory, 0, 8);
    tcase_add_loop_test(to, random_graphs_agree, 0, RANDOM_GRAPHS + more);
    tcase_add_loop_test(to, every_algorithm_agrees, 0, algorithms);
    tcase_add_test(to, a_poll_keeps_the_registers);
    add_or_skip(to, no_page_is_writable_and_executable, 1,
                is_native ? NULL : "no machine code runs here");
    tcase_add_test(to, without_executable_memory_it_interprets);
    tcase_add_loop_test(to, a_bad_choice_of_instructions_is_refused, 0, 2);
    if (jit_can_run(&jit_neon))
        return;
    const char *lacking = has_emulator() ? NULL : "no QEMU, or no compiler for AArch64";
    add_or_skip(to, neon_agrees, 9 + more / 10, lacking);
    add_or_skip(to, neon_can_be_interrupted, 1, lacking);
    add_or_skip(to, a_disassembler_finds_only_the_intended_instructions, 3, lacking);
}
