/* A stand-in for NVRTC. Its "cubin" is a length and then a shared library, which runs the kernel on
 * the CPU under programs/cuda_shim.cuh. These variables steer it:
 *
 *     FAKE_NVRTC_LOG      a file that gets a line for each compilation
 *     FAKE_NVRTC_MINOR    the minor version
 *     FAKE_NVRTC_SPOIL    a source with this text in it is miscompiled
 *     FAKE_NVRTC_STALL    one with this text takes ten minutes
 *     FAKE_NVRTC_CRASH    one with this text kills the compiler's process */
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COMPILATION_FAILED = 6, LARGEST_LIBRARY = 16 << 20 };

/* A test may build it with others. */
#ifndef ARCHITECTURES
#define ARCHITECTURES 70, 75, 80, 86, 87, 89, 90
#endif
static const int architectures[] = {ARCHITECTURES};

typedef struct {
    char *source, *binary;
    uint64_t length;
} program;

static const char entry_points[] =
    "template <class... Buffers>\n"
    "constexpr unsigned count_ports(void (*)(unsigned, Buffers...)) { return sizeof...(Buffers); "
    "}\n"
    "#pragma GCC visibility push(default)\n"
    "extern \"C\" unsigned ports() { return count_ports(crocket_kernel); }\n"
    "extern \"C\" const char *run(const void *launch) {\n"
    "    return shim::run(crocket_kernel, static_cast<const shim::Launch *>(launch));\n}\n";

/* For the camera's kernels, which each take a plan. */
static const char stage_entry_points[] =
    "#pragma GCC visibility push(default)\n"
    "extern \"C\" size_t plan_bytes() { return sizeof(update_plan); }\n"
    "extern \"C\" const char *run(const shim::Launch *launch, void (*stage)(update_plan)) {\n"
    "    return shim::run_with(stage, launch);\n}\n";

static bool is_marked(const program *p, const char *variable) {
    const char *mark = getenv(variable);
    return mark && strstr(p->source, mark);
}

static void misbehave(program *p) {
    const char *log_path = getenv("FAKE_NVRTC_LOG");
    FILE *log = log_path ? fopen(log_path, "ae") : NULL;
    if (log) {
        fprintf(log, "%d\n", getpid());
        fclose(log);
    }
    if (is_marked(p, "FAKE_NVRTC_STALL"))
        sleep(600);
    if (is_marked(p, "FAKE_NVRTC_CRASH"))
        raise(SIGKILL);
    if (is_marked(p, "FAKE_NVRTC_SPOIL"))
        strstr(p->source, "::fmaf(a, b, c)")[strlen("::fmaf(a, b, ")] = '0';
}

static bool compile(program *p, const char *library) {
    char command[1024];
    snprintf(command, sizeof command, "'" SHIM_COMPILER "' -w -fvisibility=hidden - -o %s",
             library);
    FILE *compiler = popen(command, "we"); /* NOLINT(cert-env33-c) */
    if (!compiler)
        return false;
    fputs(p->source, compiler);
    fputs(strstr(p->source, "update_plan") ? stage_entry_points : entry_points, compiler);
    pclose(compiler);
    FILE *built = fopen(library, "rbe");
    if (!built)
        return false;
    p->binary = malloc(LARGEST_LIBRARY);
    p->length = fread(p->binary, 1, LARGEST_LIBRARY, built);
    fclose(built);
    return p->length;
}

unsigned nvrtcCompileProgram(program *p, int count, const char *const *options) {
    for (int i = 0; i < count; i++)
        if (strncmp(options[i], "--", 2) != 0)
            return COMPILATION_FAILED;
    misbehave(p);
    char library[] = "/tmp/crocket-fake-XXXXXX";
    close(mkstemp(library));
    bool is_built = compile(p, library);
    unlink(library);
    return is_built ? 0 : COMPILATION_FAILED;
}

unsigned nvrtcCreateProgram(program **p, const char *source) {
    *p = calloc(1, sizeof **p);
    (*p)->source = strdup(source);
    return 0;
}

unsigned nvrtcDestroyProgram(program **p) {
    free((*p)->source);
    free((*p)->binary);
    free(*p);
    return 0;
}

unsigned nvrtcVersion(int *major, int *minor) {
    const char *given = getenv("FAKE_NVRTC_MINOR");
    *major = 12;
    *minor = given ? *given - '0' : 0;
    return 0;
}

unsigned nvrtcGetNumSupportedArchs(int *count) {
    *count = (int)(sizeof architectures / sizeof *architectures);
    return 0;
}

unsigned nvrtcGetSupportedArchs(int *list) {
    memcpy(list, architectures, sizeof architectures);
    return 0;
}

unsigned nvrtcGetProgramLogSize(program *p, size_t *size) {
    *size = 1;
    return 0;
}

unsigned nvrtcGetProgramLog(program *p, char *log) {
    *log = '\0';
    return 0;
}

unsigned nvrtcGetCUBINSize(program *p, size_t *size) {
    *size = sizeof p->length + p->length;
    return 0;
}

unsigned nvrtcGetCUBIN(program *p, char *cubin) {
    memcpy(cubin, &p->length, sizeof p->length);
    memcpy(cubin + sizeof p->length, p->binary, p->length);
    return 0;
}

const char *nvrtcGetErrorString(unsigned status) {
    return "NVRTC_ERROR_COMPILATION";
}
