/* Libraries that are opened when they are first needed. */
#pragma once

/* Opens the file that the environment's `variable` names, or else the first of `names` that there
 * is. A null ends those. If it gives null, dlerror says why the last one failed.
 *
 * The first name is that of the wheel's copy. It is not the library's usual one, which would make
 * that copy serve every other package in the process. */
void *open_library(const char *variable, const char *const *names);
