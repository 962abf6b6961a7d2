// Validates paths among moving obstacles with a generated header alone. One kernel moves the
// obstacles and another checks an edge per warp; the host repeats the checks.
//
//     crocket-gen robots/ur5_spheres.urdf --srdf robots/ur5.srdf
//         --alg collision_edges:resolution,fraction -o arm.cuh
#include "arm.cuh"

#include <cstdio>
#include <cstdlib>

namespace arm = crocket::robots::ur5;
using Scenes = arm::Scenes<float>;
using Obstacle = arm::Obstacle<float>;

constexpr unsigned edge_count = 256, capacity = 8, scene_rows = Scenes::rows_for(1, capacity);

struct Edge {
    float from[arm::n_q], to[arm::n_q], resolution;
    unsigned scene, is_free;
    float free_fraction;
};

// A table, and balls that circle the arm, one more each second.
__global__ void move_obstacles(Scenes scenes, float time) {
    const unsigned i = threadIdx.x, count = min(2 + unsigned(time), capacity);
    const float angle = time + float(i);
    scenes.at(0, i) =
        i ? Obstacle::sphere(0.08F).move_to(0.6F * cosf(angle), 0.6F * sinf(angle), 0.5F)
          : Obstacle::box(1, 1, 0.02F).move_to(0, 0, -0.1F);
    if (i == 0)
        scenes.resize(0, count);
}

__global__ void check_edges(Edge *edges, Scenes scenes) {
    __shared__ float smem[arm::collision_edges_warp_smem];
    Edge &edge = edges[blockIdx.x];
    arm::collision_edges_warp(edge.from, edge.to, &edge.scene, scenes.data, scenes.rows,
                              &edge.resolution, &edge.is_free, &edge.free_fraction, smem);
}

static void check_cuda(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

static bool host_agrees(const Edge &edge, Scenes scenes) {
    Edge own = edge;
    arm::collision_edges_thread(edge.from, edge.to, &edge.scene, scenes.data, scenes.rows,
                                &edge.resolution, &own.is_free, &own.free_fraction);
    return own.is_free == edge.is_free && own.free_fraction == edge.free_fraction;
}

int main() {
    Edge *edges;
    Scenes scenes{nullptr, scene_rows};
    check_cuda(cudaMallocManaged(&edges, edge_count * sizeof(Edge)));
    check_cuda(cudaMallocManaged(&scenes.data, scene_rows * Scenes::width * sizeof(float)));
    scenes.initialize(1);

    const float upright[arm::n_q] = {0, -1.5F, 0.5F, -1, 1.5F, 0};
    for (unsigned e = 0; e < edge_count; e++) {
        edges[e].resolution = 0.02F;
        edges[e].scene = 0;
        for (int j = 0; j < arm::n_q; j++) {
            edges[e].from[j] = upright[j];
            edges[e].to[j] =
                upright[j] + (j ? 1 : 3) * (2 * float(std::rand()) / float(RAND_MAX) - 1);
        }
    }

    unsigned differing = 0;
    for (int second = 0; second < 6; second++) {
        move_obstacles<<<1, capacity>>>(scenes, float(second));
        check_edges<<<edge_count, 32>>>(edges, scenes);
        check_cuda(cudaGetLastError());
        check_cuda(cudaDeviceSynchronize());
        unsigned free_count = 0;
        for (unsigned e = 0; e < edge_count; e++) {
            free_count += edges[e].is_free;
            differing += !host_agrees(edges[e], scenes);
        }
        std::printf("%d s: %u obstacles, %u of %u paths free\n", second, scenes.size(0), free_count,
                    edge_count);
    }
    std::printf("%u of the values checked on the host differ\n", differing);
    check_cuda(cudaFree(edges));
    check_cuda(cudaFree(scenes.data));
    return differing != 0;
}
