/* Joint origins that are known only at run time. */
#pragma once

#include <crocket/trace.h>

/* `origins` is by link: the origin of its joint, or null for the file's. From here to the end of
 * the part that is being recorded, the bodies and the links' placements and inertias follow them.
 */
void replace_origins(crocket_trace *trace, const crocket_transform *const *origins);
