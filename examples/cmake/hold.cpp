// The effort that holds an arm's second joint, from a generated header and from the library.
#include "arm.cuh"

#include <crocket/crocket.h>
#include <cstdio>

namespace arm = crocket::robots::arm;

int main() {
    const float rest[arm::n_v] = {};
    float from_header[arm::n_v], from_library[arm::n_v];
    arm::rnea_thread(rest, rest, rest, from_header);

    const crocket_buffer still = crocket_for_all(rest);
    const crocket_buffer ports[] = {still, still, still, crocket_in_rows(from_library, arm::n_v)};
    crocket_robot *robot = nullptr;
    crocket_kernel *rnea = nullptr;
    const bool failed = crocket_robot_load(ARM_URDF, nullptr, &robot) ||
                        crocket_kernel_create(robot, "rnea", nullptr, &rnea) ||
                        crocket_kernel_run(rnea, nullptr, 1, ports);
    if (failed)
        std::fprintf(stderr, "%s\n", crocket_last_error());
    else
        std::printf("header %.2f, library %.2f N m\n", from_header[1], from_library[1]);
    crocket_kernel_destroy(rnea);
    crocket_robot_destroy(robot);
    return failed;
}
