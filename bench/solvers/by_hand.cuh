// The three solvers of tests/solvers/ in plain CUDA, with a block for each problem and the working
// set in shared memory. Each takes its ports in the order of the trace.
#pragma once

#include "../../tests/solvers/solvers.h"
#include "block.cuh"

extern __shared__ char shared_memory[];

// ---- A tree that grows by nearest neighbour ----

// The first word of Threefry-2x32 with 20 rounds, as a number from 0 to 1.
inline __device__ float uniform(unsigned seed, unsigned stream, unsigned index) {
    const unsigned key[] = {seed, stream, seed ^ stream ^ 0x1BD11BDA};
    const int turns[] = {13, 15, 26, 6, 17, 29, 16, 24};
    unsigned x = index + key[0], y = key[1];
#pragma unroll
    for (int round = 1; round <= 20; round++) {
        const int turn = turns[(round - 1) % 8];
        x += y;
        y = (y << turn | y >> (32 - turn)) ^ x;
        if (round % 4 == 0) {
            x += key[round / 4 % 3];
            y += key[(round / 4 + 1) % 3] + round / 4;
        }
    }
    return float(x >> 8) * 0x1p-24F;
}

struct Neighbour {
    float squared;
    unsigned index;
};

// The best of each `lanes` neighbouring lanes, in all of them.
template <int lanes>
__device__ Neighbour nearest_of(Neighbour best) {
#pragma unroll
    for (int step = lanes / 2; step; step /= 2) {
        const Neighbour other = {__shfl_xor_sync(all_lanes, best.squared, step),
                                 __shfl_xor_sync(all_lanes, best.index, step)};
        if (other.squared < best.squared ||
            (other.squared == best.squared && other.index < best.index))
            best = other;
    }
    return best;
}

struct TreeMemory {
    float nodes[TREE_NODES][TREE_COORDINATES];
    Neighbour of_warp[32];
};

template <int high>
__global__ void __launch_bounds__(wide *high, 1)
    tree(const unsigned *seed, const float *root, unsigned *parents, float *nodes) {
    constexpr int threads = wide * high, warps = threads / 32, n = TREE_COORDINATES;
    auto &s = *reinterpret_cast<TreeMemory *>(shared_memory);
    const size_t problem = blockIdx.x;
    parents += problem * TREE_NODES;
    for (int e = threadIdx.x; e < TREE_NODES * n; e += threads)
        s.nodes[e / n][e % n] =
            e < n ? root[problem * n + e] : 2 * uniform(seed[problem], e % n, e / n) - 1;
    if (threadIdx.x == 0)
        parents[0] = 0;
    __syncthreads();

    for (unsigned i = 1; i < TREE_NODES; i++) {
        float sample[n];
        for (int c = 0; c < n; c++)
            sample[c] = s.nodes[i][c];
        Neighbour best = {INFINITY, 0};
        for (unsigned j = threadIdx.x; j < i; j += threads) {
            float squared = 0;
            for (int c = 0; c < n; c++)
                squared = fmaf(sample[c] - s.nodes[j][c], sample[c] - s.nodes[j][c], squared);
            if (squared < best.squared)
                best = {squared, j};
        }
        best = nearest_of<32>(best);
        if (threadIdx.x % 32 == 0)
            s.of_warp[threadIdx.x / 32] = best;
        __syncthreads();
        if (threadIdx.x < 32) {
            best = nearest_of<warps>(s.of_warp[threadIdx.x % warps]);
            const float part = fminf(1, float(TREE_STEP) / sqrtf(best.squared));
            if (const int c = threadIdx.x; c < n) {
                const float from = s.nodes[best.index][c];
                s.nodes[i][c] = fmaf(part, s.nodes[i][c] - from, from);
            }
            if (threadIdx.x == 0)
                parents[i] = best.index;
        }
        __syncthreads();
    }
    Block<high>::copy(nodes + problem * TREE_NODES * n, s.nodes[0], TREE_NODES * n);
}

// ---- Newton's method ----

struct NewtonMemory {
    static constexpr int n = NEWTON_UNKNOWNS, most = NEWTON_MOST_ROWS;
    float M[n][n], H[n][n], J[most][n];
    float x[n], step[n], inverses[n], weights[most], forces[most];
};

template <int high>
__global__ void __launch_bounds__(wide *high)
    newton(const unsigned *row_counts, const float *M, const float *f, const float *J,
           const float *D, const float *b, float *x, float *violation) {
    using block = Block<high>;
    constexpr int n = NEWTON_UNKNOWNS, most = NEWTON_MOST_ROWS;
    static_assert(most <= block::threads);
    auto &s = *reinterpret_cast<NewtonMemory *>(shared_memory);
    const size_t problem = blockIdx.x;
    const int rows = min(int(row_counts[problem]), most), own = threadIdx.x;
    const float own_f = own < n ? f[problem * n + own] : 0;
    const float own_D = own < rows ? D[problem * most + own] : 0;
    const float own_b = own < rows ? b[problem * most + own] : 0;
    if (own < n)
        s.x[own] = 0;
    block::copy(s.M[0], M + problem * n * n, n * n);
    block::copy(s.J[0], J + problem * most * n, rows * n);
    const auto residual = [&] {
        float sum = own_b;
        for (int k = 0; k < n; k++)
            sum = fmaf(s.J[own][k], s.x[k], sum);
        return sum;
    };

    for (int iteration = 0; iteration < NEWTON_ITERATIONS; iteration++) {
        if (own < rows) {
            const float r = residual();
            s.weights[own] = r < 0 ? own_D : 0;
            s.forces[own] = s.weights[own] * r;
        }
        __syncthreads();
        if (own < n) {
            float gradient = own_f;
            for (int k = 0; k < n; k++)
                gradient = fmaf(s.M[own][k], s.x[k], gradient);
#pragma unroll 8
            for (int k = 0; k < rows; k++)
                gradient = fmaf(s.J[k][own], s.forces[k], gradient);
            s.step[own] = gradient;
        }
        block::template product<n, n>(
            rows, [&](int i, int k) { return s.J[k][i] * s.weights[k]; },
            [&](int k, int j) { return s.J[k][j]; },
            [&](int i, int j, float sum) { s.H[i][j] = s.M[i][j] + sum; });
        block::factor(s.H, s.inverses);
        block::solve(s.H, s.inverses, s.step);
        if (own < n)
            s.x[own] -= s.step[own];
        __syncthreads();
    }

    if (own < n)
        x[problem * n + own] = s.x[own];
    if (own < rows) {
        const float r = fminf(residual(), 0);
        s.forces[own] = r * r;
    }
    __syncthreads();
    if (own < 32) {
        float sum = 0;
        for (int k = own; k < rows; k += 32)
            sum += s.forces[k];
        for (int step = 16; step; step /= 2)
            sum += __shfl_xor_sync(all_lanes, sum, step);
        if (own == 0)
            violation[problem] = sum;
    }
}

// ---- A Riccati sweep ----

struct RiccatiMemory {
    static constexpr int n = RICCATI_STATES, m = RICCATI_CONTROLS;
    float P[n][n], A[n][n], PA[n][n], B[n][m], PB[n][m], G[m][n], K[m][n], H[m][m], inverses[m];
};

template <int high>
__global__ void __launch_bounds__(wide *high, 1)
    riccati(const float *A, const float *B, const float *Q, const float *R, float *K, float *P) {
    using block = Block<high>;
    constexpr int n = RICCATI_STATES, m = RICCATI_CONTROLS;
    auto &s = *reinterpret_cast<RiccatiMemory *>(shared_memory);
    const size_t problem = blockIdx.x;
    Q += problem * n * n;
    R += problem * m * m;
    const auto plain = [](auto &X) { return [&X](int i, int j) { return X[i][j]; }; };
    const auto transposed = [](auto &X) { return [&X](int i, int j) { return X[j][i]; }; };
    const auto into = [](auto &X) { return [&X](int i, int j, float sum) { X[i][j] = sum; }; };

    block::copy(s.P[0], Q, n * n);
    for (int t = RICCATI_HORIZON - 1; t >= 0; t--) {
        const size_t step = problem * RICCATI_HORIZON + t;
        block::copy(s.A[0], A + step * n * n, n * n);
        block::copy(s.B[0], B + step * n * m, n * m);
        block::template product<n, n>(n, plain(s.P), plain(s.A), into(s.PA));
        block::template product<n, m>(n, plain(s.P), plain(s.B), into(s.PB));
        block::template product<m, n>(n, transposed(s.B), plain(s.PA), into(s.G));
        block::template product<m, m>(
            n, transposed(s.B), plain(s.PB),
            [&](int i, int j, float sum) { s.H[i][j] = R[i * m + j] + sum; });
        block::factor(s.H, s.inverses);
        block::solve(s.H, s.inverses, s.G, s.K);
        block::copy(K + step * m * n, s.K[0], m * n);
        block::template product<n, n>(
            n, transposed(s.A), plain(s.PA),
            [&](int i, int j, float sum) { s.P[i][j] = Q[i * n + j] + sum; });
        block::template product<n, n>(m, transposed(s.G), plain(s.K),
                                      [&](int i, int j, float sum) { s.P[i][j] -= sum; });
    }
    block::copy(P + problem * n * n, s.P[0], n * n);
}
