/* Random numbers in a trace. docs/solvers.md is the guide.
 *
 * Each is a hash of three u32s, with no state, so it does not depend on which lane asks, or when.
 * Equal arguments give the same number, and others independent ones. The hash is Threefry-2x32 with
 * 20 rounds (Salmon, Moraes, Dror and Shaw, 2011), with the key (seed, stream) and the counter
 * (index, 0). It is not for secrets. */
#ifndef CROCKET_RANDOM_H
#define CROCKET_RANDOM_H

#include "trace.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A u32, with all values equally likely. */
crocket_scalar crocket_random_u32(crocket_scalar seed, crocket_scalar stream, crocket_scalar index);

/* A real from 0 up to, but never, 1. It has 24 bits, and so is the same in both precisions. */
crocket_scalar crocket_random_uniform(crocket_scalar seed, crocket_scalar stream,
                                      crocket_scalar index);

/* A real from the normal distribution with mean 0 and variance 1, never beyond 6.8. */
crocket_scalar crocket_random_normal(crocket_scalar seed, crocket_scalar stream,
                                     crocket_scalar index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
