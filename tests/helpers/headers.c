#include "helpers.h"

#include "backend/cuda/expression.h"

const char *header_of(const crocket_robot *robot, const crocket_kernel **kernels) {
    crocket_header_options options = {
        .size = sizeof options, .name_space = "tested", .kernels = kernels};
    while (kernels[options.kernel_count])
        options.kernel_count++;
    char *header;
    EXPECT_OK(crocket_generate(robot, &options, &header));
    const char *copy = arena_string(test_memory, header);
    crocket_free(header);
    return copy;
}

const char *callers_of(const crocket_kernel **kernels, const char *qualifier) {
    text out = text_new(test_memory);
    for (; *kernels; kernels++)
        for (crocket_type precision = CROCKET_F32; precision <= CROCKET_F64; precision++) {
            const char *name = crocket_kernel_describe(*kernels)->name;
            text_printf(&out,
                        "extern \"C\" %s void %s_%s(void **ports, unsigned rows, long long ys) {\n"
                        "    (void)rows;\n",
                        qualifier, name, ir_type_names[precision]);
            bool has_scratch = crocket_kernel_scratch_bytes(*kernels, precision, 1);
            if (has_scratch)
                text_printf(
                    &out,
                    "    alignas(16) static %s scratch[crocket::robots::tested::%s_scratch];\n",
                    cpp_type_names[precision], name);
            text_printf(&out, "    crocket::robots::tested::%s_thread<%s>(", name,
                        cpp_type_names[precision]);
            const crocket_port_info *port;
            for (int p = 0; (port = crocket_kernel_port(*kernels, p)); p++)
                text_printf(&out, "(%s *)ports[%d], %s",
                            cpp_type_names[ir_resolve(port->type, precision)], p,
                            port->kind == CROCKET_TABLE ? "rows, " : "");
            text_add(&out, has_scratch ? "scratch, ys);\n}\n" : "ys);\n}\n");
        }
    return out.chars;
}

void write_example_headers(void) {
    shell_ok("crocket-gen robots/panda.urdf --frame panda_hand_tcp -o $T/panda.cuh");
    shell_ok("crocket-gen robots/ur5_spheres.urdf --srdf robots/ur5.srdf --alg "
             "collision_edges:resolution,fraction -o "
             "$T/arm.cuh");
    shell_ok("crocket-gen robots/humanoid.urdf --alg aba:formulation=parallel -o $T/humanoid.cuh");
}
