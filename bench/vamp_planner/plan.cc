// VAMP's RRT-Connect and its simplifier, with the settings of its own scripts.
#include <vamp/collision/factory.hh>
#include <vamp/planning/rrtc.hh>
#include <vamp/planning/simplify.hh>
#include <vamp/random/halton.hh>
#include <vamp/robots/panda.hh>

using Robot = vamp::robots::Panda;
constexpr std::size_t LANES = vamp::FloatVectorWidth;
using Scene = vamp::collision::Environment<vamp::FloatVector<LANES>>;

// A box is its centre, three axes and half extents. A capsule is its two ends and its radius.
extern "C" Scene *make_scene(const float *boxes, int box_count, const float *capsules,
                             int capsule_count) {
    vamp::collision::Environment<float> scene;
    for (const float *b = boxes; b < boxes + 15 * box_count; b += 15)
        (b[11] == 1 ? scene.z_aligned_cuboids : scene.cuboids)
            .emplace_back(b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8], b[9], b[10], b[11],
                          b[12], b[13], b[14]);
    for (const float *c = capsules; c < capsules + 7 * capsule_count; c += 7)
        if (std::equal(c, c + 3, c + 3))
            scene.spheres.emplace_back(c[0], c[1], c[2], c[6]);
        else
            (std::equal(c, c + 2, c + 3) ? scene.z_aligned_capsules : scene.capsules)
                .push_back(vamp::collision::factory::capsule::endpoints::flat(
                    c[0], c[1], c[2], c[3], c[4], c[5], c[6]));
    scene.sort();
    return new Scene(scene);
}

extern "C" const char *joint_name(std::size_t joint) {
    return joint < Robot::dimension ? Robot::joint_names[joint].data() : nullptr;
}

static Robot::Configuration configuration(const float *q) {
    Robot::ConfigurationArray array;
    std::copy(q, q + Robot::dimension, array.begin());
    return Robot::Configuration(array);
}

extern "C" bool is_free(const Scene *scene, const float *q) {
    const auto at = configuration(q);
    return vamp::planning::validate_motion<Robot, LANES, 1>(at, at, *scene);
}

// Gives the number of waypoints, which is 0 without a path. The time is by VAMP's own clocks.
extern "C" int plan(const Scene *scene, const float *from, const float *to, float *path,
                    int most_waypoints, double *microseconds) {
    vamp::planning::RRTCSettings settings;
    settings.range = 1;
    settings.max_iterations = settings.max_samples = 1000000;
    const auto samples = std::make_shared<vamp::rng::Halton<Robot>>();
    const auto found = vamp::planning::RRTC<Robot, LANES, Robot::resolution>::solve(
        configuration(from), configuration(to), *scene, settings, samples);
    *microseconds = found.nanoseconds / 1e3;
    if (found.path.empty())
        return 0;
    const auto simple = vamp::planning::simplify<Robot, LANES, Robot::resolution>(
        found.path, *scene, vamp::planning::SimplifySettings(), samples);
    *microseconds += simple.nanoseconds / 1e3;
    const int count = simple.path.size();
    for (int k = 0; k < std::min(count, most_waypoints); k++)
        std::copy_n(simple.path[k].to_array().begin(), Robot::dimension,
                    path + k * Robot::dimension);
    return count;
}

// Its lanes serve one edge, so for a configuration they all hold the same.
extern "C" void check_all(const Scene *scene, const float *q, int count, bool *free) {
    for (int row = 0; row < count; row++) {
        Robot::ConfigurationBlock<LANES> block;
        for (std::size_t joint = 0; joint < Robot::dimension; joint++)
            block[joint] = vamp::FloatVector<LANES>::fill(q[row * Robot::dimension + joint]);
        free[row] = Robot::fkcc<LANES>(*scene, block);
    }
}

extern "C" void check_edges(const Scene *scene, const float *from, const float *to, int count,
                            bool *free) {
    for (int row = 0; row < count; row++)
        free[row] = vamp::planning::validate_motion<Robot, LANES, Robot::resolution>(
            configuration(from + row * Robot::dimension),
            configuration(to + row * Robot::dimension), *scene);
}
