// Inverse kinematics with your own loop: the header gives the step and the cost, and the caller the
// line search and the damping. The system is built in float and solved in double. All the same
// calls work in a kernel.
//
//     crocket-gen robots/panda.urdf --frame panda_hand_tcp
#include "panda.cuh"

#include <algorithm>
#include <array>
#include <cstdio>

namespace panda = crocket::robots::panda;
using Configuration = std::array<float, panda::n_q>;

constexpr int chain = 7; // the arm's coordinates, which come before the fingers'
constexpr float target[7] = {0, 1, 0, 0, 0.45F, 0.25F, 0.2F}; // pointing down

static float cost_at(const Configuration &q) {
    float cost;
    panda::ik_pose_cost_thread(q.data(), target, &cost);
    return cost;
}

static Configuration moved(Configuration q, const double *delta, double length) {
    for (int j = 0; j < chain; j++)
        q[j] = float(
            std::clamp(q[j] + length * delta[j], panda::lower_limits[j], panda::upper_limits[j]));
    return q;
}

int main() {
    Configuration q = {-1, 0.3F, 0, -0.6F, 0.5F, 1, 0, 0};
    double damping = 0.01;
    for (int round = 0; round < 50; round++) {
        float jacobian[6 * chain], residual[6], cost, position_error2, orientation_error2;
        panda::ik_ls_system_thread(q.data(), target, jacobian, residual, &cost, &position_error2,
                                   &orientation_error2);
        std::printf("round %d: cost %g\n", round, cost);
        if (position_error2 < 1e-10F && orientation_error2 < 1e-8F) {
            std::puts("reached the target");
            return 0;
        }

        double wide_jacobian[6 * chain], wide_residual[6], delta[chain];
        std::copy(jacobian, jacobian + 6 * chain, wide_jacobian);
        std::copy(residual, residual + 6, wide_residual);
        panda::ik_ls_solve_thread(wide_jacobian, wide_residual, &damping, delta);

        // Halve the step until it lowers the cost, and damp the next one more if that was needed.
        double length = 1;
        while (length > 0.01 && cost_at(moved(q, delta, length)) >= cost)
            length /= 2;
        q = length > 0.01 ? moved(q, delta, length) : q;
        damping *= length == 1 ? 0.3 : 3;
    }
    std::puts("gave up");
    return 1;
}
