/* Which ports can have which roles. */
#pragma once

#include <crocket/trace.h>

/* Whether the port has the kind, the type and the width that users of the role rely on. */
bool port_can_have_role(const crocket_port_info *port, crocket_port_role role);
