/* The part of NVRTC that crocket uses, and the search for one that knows the GPU. It is opened at
 * run time. tests/programs/cuda_declarations.c checks this file against NVIDIA's header. */
#pragma once

#include "backend/driver/cuda_api.h"

typedef struct _nvrtcProgram *nvrtc_program; /* NOLINT(bugprone-reserved-identifier) */

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcCreateProgram, , nvrtc_program *, const char *, const char *, int, const char *const *, \
      const char *const *)                                                                         \
    X(nvrtcVersion, , int *, int *)                                                                \
    X(nvrtcGetNumSupportedArchs, , int *)                                                          \
    X(nvrtcGetSupportedArchs, , int *)                                                             \
    X(nvrtcDestroyProgram, , nvrtc_program *)                                                      \
    X(nvrtcCompileProgram, , nvrtc_program, int, const char *const *)                              \
    X(nvrtcGetProgramLogSize, , nvrtc_program, size_t *)                                           \
    X(nvrtcGetProgramLog, , nvrtc_program, char *)                                                 \
    X(nvrtcGetCUBINSize, , nvrtc_program, size_t *)                                                \
    X(nvrtcGetCUBIN, , nvrtc_program, char *)

enum { MOST_ARCHITECTURES = 64 };

typedef struct {
    NVRTC_FUNCTIONS(CUDA_DECLARE)
    const char *(*nvrtcGetErrorString)(unsigned);
    const char *path;
    int version;                                               /* 100 * major + minor */
    int architectures[MOST_ARCHITECTURES], architecture_count; /* that it knows, ascending */
} nvrtc_api;

/* The first NVRTC that compiles for a compute capability, as in 90 for sm_90; or null. It stays
 * open. */
const nvrtc_api *find_nvrtc(int architecture);

/* Likewise, but raises CROCKET_NO_CUDA, saying what to install. */
const nvrtc_api *open_nvrtc(int architecture);

/* Raises CROCKET_CUDA_FAILED with the name of the call and of the error. */
#define NVRTC(nvrtc, call, ...) check_nvrtc(nvrtc, (nvrtc)->call(__VA_ARGS__), #call)
void check_nvrtc(const nvrtc_api *nvrtc, unsigned status, const char *call);
