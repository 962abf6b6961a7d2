// A generated header is plain C++17 too. Here it holds a Panda still against gravity, and then lets
// it go.
//
//   crocket-gen robots/panda.urdf --frame panda_hand_tcp
//   g++ -std=c++17 -O2 -ffp-contract=off -I. examples/on_host.cpp
#include "panda.cuh"

#include <cmath>
#include <cstdio>

namespace panda = crocket::robots::panda;

int main() {
    const double q[panda::n_q] = {0, -0.785, 0, -2.356, 0, 1.571, 0.785, 0.02};
    const double zero[panda::n_v] = {};

    double pose[12];
    panda::frame_poses_thread(q, pose);
    std::printf("The hand is at (%.3f, %.3f, %.3f) m.\n\n", pose[0], pose[1], pose[2]);

    double holding[panda::n_v], held[panda::n_v], falling[panda::n_v];
    panda::rnea_thread(q, zero, zero, holding);
    panda::aba_thread(q, zero, holding, held);
    panda::aba_thread(q, zero, zero, falling);

    bool stays = true;
    std::printf("%-20s %15s %22s\n", "joint", "holding effort", "acceleration if let go");
    for (int j = 0; j < panda::n_v; j++) {
        std::printf("%-20s %15.3f %22.3f\n", panda::joint_names[j], holding[j], falling[j]);
        stays = stays && std::fabs(held[j]) < 1e-9;
    }
    std::printf("\nUnder the holding efforts the arm %s.\n", stays ? "stays still" : "MOVES");
    return stays ? 0 : 1;
}
