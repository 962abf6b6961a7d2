// VAMP's collision check of one configuration, as its Python `validate` makes it, for a batch.
#include <vamp/robots/baxter.hh>
#include <vamp/robots/panda.hh>

namespace {

constexpr std::size_t LANES = vamp::FloatVectorWidth;
using Scene = vamp::collision::Environment<vamp::FloatVector<LANES>>;

template <typename Robot>
void check(const Scene &scene, const float *q, int batch, int threads, float *free) {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int row = 0; row < batch; row++) {
        typename Robot::template ConfigurationBlock<LANES> block;
        for (std::size_t joint = 0; joint < Robot::dimension; joint++)
            block[joint] = vamp::FloatVector<LANES>::fill(q[row * Robot::dimension + joint]);
        free[row] = Robot::template fkcc<LANES>(scene, block);
    }
}

template <typename Robot>
const char *joint_name(std::size_t joint) {
    return joint < Robot::dimension ? Robot::joint_names[joint].data() : nullptr;
}

} // namespace

// A box is its centre, three axes and half extents.
extern "C" Scene *make_scene(const float *boxes, int count) {
    vamp::collision::Environment<float> scene;
    for (const float *b = boxes; b < boxes + 15 * count; b += 15)
        scene.cuboids.emplace_back(b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8], b[9],
                                   b[10], b[11], b[12], b[13], b[14]);
    scene.sort();
    return new Scene(scene);
}

#define EXPORT(name, Robot)                                                                        \
    extern "C" const char *name##_joint(int joint) {                                               \
        return joint_name<Robot>(joint);                                                           \
    }                                                                                              \
    extern "C" void name##_check(const Scene *scene, const float *q, int batch, int threads,       \
                                 float *free) {                                                    \
        check<Robot>(*scene, q, batch, threads, free);                                             \
    }

EXPORT(panda, vamp::robots::Panda)
EXPORT(baxter, vamp::robots::Baxter)
