/* The part of CUDA's driver that crocket uses. It is opened at run time, so one build works with or
 * without it. tests/programs/cuda_declarations.c checks this file against NVIDIA's header. */
#pragma once

#include "util/error.h"

typedef struct CUctx_st *cuda_context;
typedef struct CUlib_st *cuda_library;
typedef struct CUkern_st *cuda_kernel;
typedef struct CUuuid_st cuda_uuid; /* 16 bytes */
typedef struct CUfunc_st *cuda_function;
typedef struct CUstream_st *cuda_stream;
typedef struct CUevent_st *cuda_event;
typedef struct CUgraph_st *cuda_graph;
typedef struct CUgraphExec_st *cuda_graph_exec;
typedef unsigned long long cuda_pointer;

/* X(our name, NVIDIA's name, value) */
#define CUDA_CONSTANTS(X)                                                                          \
    X(DEVICE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                   \
    X(DEVICE_CAPABILITY_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                   \
    X(DEVICE_MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                        \
    X(DEVICE_SHARED_BYTES, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)              \
    X(FUNCTION_SHARED_BYTES, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                   \
    X(FUNCTION_LOCAL_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                 \
    X(FUNCTION_REGISTERS, CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                           \
    X(STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)                                              \
    X(DEVICE_READS_HOST_MEMORY, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 88)                    \
    X(POINTER_ON_DEVICE, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3)                                   \
    X(ERROR_NO_DEVICE, CUDA_ERROR_NO_DEVICE, 100)                                                  \
    X(ERROR_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY, 34)                                             \
    X(CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED, 2)

/* X(name, suffix of its symbol, parameters...). Each returns a status, and takes enums as unsigned.
 */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuInit, , unsigned)                                                                          \
    X(cuGetErrorName, , unsigned, const char **)                                                   \
    X(cuDeviceGetCount, , int *)                                                                   \
    X(cuDeviceGet, , int *, int)                                                                   \
    X(cuDeviceGetName, , char *, int, int)                                                         \
    X(cuDeviceGetAttribute, , int *, unsigned, int)                                                \
    X(cuDevicePrimaryCtxRetain, , cuda_context *, int)                                             \
    X(cuCtxPushCurrent, _v2, cuda_context)                                                         \
    X(cuCtxPopCurrent, _v2, cuda_context *)                                                        \
    X(cuDevicePrimaryCtxRelease, _v2, int)                                                         \
    X(cuDeviceGetUuid, _v2, cuda_uuid *, int)                                                      \
    X(cuCtxGetCurrent, , cuda_context *)                                                           \
    X(cuCtxGetDevice, , int *)                                                                     \
    X(cuStreamGetCtx, , cuda_stream, cuda_context *)                                               \
    X(cuStreamIsCapturing, , cuda_stream, unsigned *)                                              \
    X(cuThreadExchangeStreamCaptureMode, , unsigned *)                                             \
    X(cuPointerGetAttribute, , void *, unsigned, cuda_pointer)                                     \
    X(cuMemGetInfo, _v2, size_t *, size_t *)                                                       \
    X(cuLibraryLoadData, , cuda_library *, const void *, unsigned *, void **, unsigned,            \
      unsigned *, void **, unsigned)                                                               \
    X(cuLibraryUnload, , cuda_library)                                                             \
    X(cuLibraryGetKernel, , cuda_kernel *, cuda_library, const char *)                             \
    X(cuKernelGetFunction, , cuda_function *, cuda_kernel)                                         \
    X(cuKernelSetAttribute, , unsigned, int, cuda_kernel, int)                                     \
    X(cuFuncGetAttribute, , int *, unsigned, cuda_function)                                        \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , int *, cuda_function, int, size_t)            \
    X(cuMemAlloc, _v2, cuda_pointer *, size_t)                                                     \
    X(cuMemFree, _v2, cuda_pointer)                                                                \
    X(cuMemsetD8Async, , cuda_pointer, unsigned char, size_t, cuda_stream)                         \
    X(cuMemcpyHtoDAsync, _v2, cuda_pointer, const void *, size_t, cuda_stream)                     \
    X(cuMemcpyDtoHAsync, _v2, void *, cuda_pointer, size_t, cuda_stream)                           \
    X(cuLaunchKernel, , cuda_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, cuda_stream, void **, void **)                                                     \
    X(cuStreamCreate, , cuda_stream *, unsigned)                                                   \
    X(cuStreamDestroy, _v2, cuda_stream)                                                           \
    X(cuStreamSynchronize, , cuda_stream)                                                          \
    X(cuStreamBeginCapture, _v2, cuda_stream, unsigned)                                            \
    X(cuStreamEndCapture, , cuda_stream, cuda_graph *)                                             \
    X(cuGraphInstantiateWithFlags, , cuda_graph_exec *, cuda_graph, unsigned long long)            \
    X(cuGraphLaunch, , cuda_graph_exec, cuda_stream)                                               \
    X(cuGraphDestroy, , cuda_graph)                                                                \
    X(cuGraphExecDestroy, , cuda_graph_exec)                                                       \
    X(cuEventCreate, , cuda_event *, unsigned)                                                     \
    X(cuEventDestroy, _v2, cuda_event)                                                             \
    X(cuEventRecord, , cuda_event, cuda_stream)                                                    \
    X(cuEventElapsedTime, , float *, cuda_event, cuda_event)

#define CUDA_ENUMERATE(name, theirs, value) name = (value),
#define CUDA_DECLARE(name, suffix, ...) unsigned (*(name))(__VA_ARGS__);

enum { CUDA_CONSTANTS(CUDA_ENUMERATE) };

typedef struct {
    DRIVER_FUNCTIONS(CUDA_DECLARE)
} driver_api;

/* Raises CROCKET_NO_CUDA, saying what is missing. */
const driver_api *open_driver(void);

/* These do not raise. A driver cannot load what a later major version of NVRTC compiles. */
int count_devices(void);
bool driver_predates_13(void);

/* True also for a driver that we cannot use: the caller may hold device memory all the same. */
bool may_have_gpu(void);

/* Raises CROCKET_CUDA_FAILED with the name of the call and of the error. */
#define DRIVER(call, ...) check_driver(open_driver()->call(__VA_ARGS__), #call)
void check_driver(unsigned status, const char *call);
