// Dense linear algebra in shared memory, by a block of 16 x `high` threads. Matrices lie row by
// row. Each function ends with a barrier.
#pragma once

constexpr int wide = 16;
constexpr unsigned all_lanes = ~0U;

template <int high>
struct Block {
    static constexpr int threads = wide * high;

    static __device__ void copy(float *__restrict__ to, const float *__restrict__ from, int count) {
#pragma unroll 8
        for (int i = threadIdx.x; i < count; i += threads)
            to[i] = from[i];
        __syncthreads();
    }

    // Calls set(i, j, the sum over k of a(i, k) b(k, j)). A thread keeps its sums in registers.
    // They lie 16 columns apart, so that a warp reads neighbouring words.
    template <int rows, int columns, class A, class B, class Set>
    static __device__ void product(int inner, A a, B b, Set set) {
        constexpr int down = (rows + high - 1) / high, across = (columns + wide - 1) / wide;
        const int x = threadIdx.x % wide, y = threadIdx.x / wide;
        float sums[down][across] = {};
#pragma unroll 4
        for (int k = 0; k < inner; k++) {
            float left[down], right[across];
#pragma unroll
            for (int i = 0; i < down; i++)
                left[i] = a(min(y + high * i, rows - 1), k);
#pragma unroll
            for (int j = 0; j < across; j++)
                right[j] = b(k, min(x + wide * j, columns - 1));
#pragma unroll
            for (int i = 0; i < down; i++)
#pragma unroll
                for (int j = 0; j < across; j++)
                    sums[i][j] = fmaf(left[i], right[j], sums[i][j]);
        }
#pragma unroll
        for (int i = 0; i < down; i++)
#pragma unroll
            for (int j = 0; j < across; j++)
                if (y + high * i < rows && x + wide * j < columns)
                    set(y + high * i, x + wide * j, sums[i][j]);
        __syncthreads();
    }

    // H = L D L', with one barrier for each column. The lower triangle becomes L D, and
    // `inverses` the diagonal of 1 / D.
    template <int n>
    static __device__ void factor(float (*H)[n], float *inverses) {
        const int x = threadIdx.x % wide, y = threadIdx.x / wide;
        for (int p = 0; p < n; p++) {
            const float inverse = __fdividef(1, H[p][p]);
            if (threadIdx.x == 0)
                inverses[p] = inverse;
            for (int i = p + 1 + y; i < n; i += high) {
                const float l = H[i][p] * inverse;
                for (int j = p + 1 + x; j <= i; j += wide)
                    H[i][j] = fmaf(-l, H[j][p], H[i][j]);
            }
            __syncthreads();
        }
    }

    // Solves in place for one right-hand side, which the first warp holds in its registers.
    template <int n>
    static __device__ void solve(const float (*H)[n], const float *inverses, float *b) {
        static_assert(n > 32 && n <= 64);
        if (threadIdx.x < 32) {
            const int i = threadIdx.x, j = min(i + 32, n - 1);
            float low = b[i], top = b[j];
#pragma unroll
            for (int p = 0; p < n; p++) {
                const float y = __shfl_sync(all_lanes, p < 32 ? low : top, p % 32) * inverses[p];
                low = i > p ? fmaf(-H[i][p], y, low) : low;
                top = j > p ? fmaf(-H[j][p], y, top) : top;
            }
#pragma unroll
            for (int p = n - 1; p > 0; p--) {
                const float y = __shfl_sync(all_lanes, p < 32 ? low : top, p % 32) * inverses[p];
                low = i < p ? fmaf(-H[p][i], y, low) : low;
                top = j < p ? fmaf(-H[p][j], y, top) : top;
            }
            b[i] = low * inverses[i];
            if (i + 32 < n)
                b[j] = top * inverses[j];
        }
        __syncthreads();
    }

    // X = H^-1 B. A thread holds one column in its registers, so no step needs a barrier.
    template <int n, int columns>
    static __device__ void solve(const float (*H)[n], const float *inverses,
                                 const float (*B)[columns], float (*X)[columns]) {
        static_assert(columns <= threads);
        if (threadIdx.x < columns) {
            float x[n];
#pragma unroll
            for (int i = 0; i < n; i++)
                x[i] = B[i][threadIdx.x];
#pragma unroll
            for (int p = 0; p < n; p++) {
                const float y = x[p] * inverses[p];
#pragma unroll
                for (int i = p + 1; i < n; i++)
                    x[i] = fmaf(-H[i][p], y, x[i]);
            }
#pragma unroll
            for (int p = n - 1; p >= 0; p--) {
                const float y = X[p][threadIdx.x] = x[p] * inverses[p];
#pragma unroll
                for (int i = 0; i < p; i++)
                    x[i] = fmaf(-H[p][i], y, x[i]);
            }
        }
        __syncthreads();
    }
};
