// Two robots' headers in one unit, their constants, and the --kinematics interface.
#include "odd.cuh"
#include "ur5.cuh"

#include "ur5.cuh" // NOLINT(readability-duplicate-include): twice is harmless

#include <cassert>
#include <string>

namespace odd = crocket::robots::robot_class;
namespace ur5 = crocket::robots::ur5;

static_assert(ur5::n_q == 6 && ur5::n_v == 6 && ur5::n_frames == 2 && odd::n_q == 1);
static_assert(ur5::effort_limits[0] == 150 && odd::upper_limits[0] > 1e308);

int main() {
    assert(std::string(odd::joint_names[0]) == "\"%s\" ?\?/ \u00E91\n#error \\");
    assert(std::string(odd::link_names[1]) == "*/ #error \\");
    assert(std::string(ur5::frame_names[1]) == "elbow_joint");
    assert(ur5::lower_limit(2) == ur5::lower_limits[2] && odd::lower_limit(0) < -1e308);

    const double angle = 0.5, acceleration = 3;
    double torque;
    odd::rnea_thread(&angle, &angle, &acceleration, &torque);
    assert(torque == acceleration);

    // At zero, the maker's table puts the tool at (a2 + a3, -d4 - d6, d1 - d5), turned about x.
    const float q[6] = {}, half = 0.70710678F;
    const float expected[7] = {half, half, 0, 0, -0.81725F, -0.19145F, -0.005491F};
    float poses[14], pose[7], again[7], jacobian[36];
    ur5::frame_poses(q, poses);
    ur5::ee_pose(q, pose);
    ur5::ee_pose_jacobian(q, again, jacobian);
    for (int i = 0; i < 7; i++)
        assert(std::fabs(pose[i] - expected[i]) < 1e-6F && poses[i] == pose[i] &&
               again[i] == pose[i]);
    assert(jacobian[0] == -pose[5] && jacobian[6] == pose[4] && jacobian[30] == 1);
}
