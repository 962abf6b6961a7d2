#ifndef __CUDACC_RTC__
#include <cassert>
#include <cmath>
#include <cstring>
#endif

#ifdef __CUDACC__
#define CROCKET_INLINE __host__ __device__ __forceinline__
#define CROCKET_STAGE __host__ __device__ __attribute__((noinline))
#define CROCKET_DEVICE __device__ __forceinline__
#else
#define CROCKET_INLINE inline
#define CROCKET_STAGE __attribute__((noinline))
#endif
