/* Independent tasks on the CPU's cores. */
#pragma once

#include <stddef.h>

/* The cores that this process may use, or fewer if $CROCKET_THREADS says so. */
size_t usable_cores(void);

/* Runs tasks 0 to count - 1, on more threads than the caller's once they prove slow enough to repay
 * that. `equip` makes a thread's workspace; it runs on the calling thread, and only it may raise.
 */
void share_among_cores(size_t count, void *(*equip)(void *context),
                       void (*run)(void *context, void *workspace, size_t task), void *context);
