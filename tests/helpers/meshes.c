/* Meshes and clouds for tests. The distances share no code with the library. */
#include "helpers/meshes.h"

#include <math.h>
#include <string.h>

/* ---- Shapes ---- */

static void add_triangle(triangle_soup *soup, const double *a, const double *b, const double *c) {
    test_triangle t;
    for (int i = 0; i < 3; i++) {
        t.corners[0][i] = (float)a[i];
        t.corners[1][i] = (float)b[i];
        t.corners[2][i] = (float)c[i];
    }
    PUSH(test_memory, *soup, t);
}

static void add_quad(triangle_soup *soup, double corners[4][3], int first) {
    add_triangle(soup, corners[first], corners[first + 1], corners[first + 2]);
    add_triangle(soup, corners[first], corners[first + 2], corners[(first + 3) % 4]);
}

static const int quad_steps[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};

triangle_soup box_soup(const double low[3], const double high[3], int cuts, uint64_t seed) {
    triangle_soup soup = {0};
    for (int side = 0; side < 6; side++)
        for (int square = 0; square < cuts * cuts; square++) {
            double corners[4][3];
            int axis = side / 2, is_high = side % 2;
            for (int c = 0; c < 4; c++) {
                int steps[3] = {is_high * cuts, square / cuts + quad_steps[c][!is_high],
                                square % cuts + quad_steps[c][is_high]};
                for (int k = 0; k < 3; k++) {
                    int i = (axis + k) % 3;
                    corners[c][i] = (low[i] * (cuts - steps[k]) + high[i] * steps[k]) / cuts;
                }
            }
            add_quad(&soup, corners, random_between(&seed, 0, 1) < 0.5);
        }
    return soup;
}

static triangle_soup ring_with_diagonals(int around, int across, int diagonal) {
    triangle_soup soup = {0};
    for (int quad = 0; quad < around * across; quad++) {
        double corners[4][3];
        for (int c = 0; c < 4; c++) {
            double u = 2 * M_PI * ((quad / across + quad_steps[c][0]) % around) / around;
            double v = 2 * M_PI * ((quad % across + quad_steps[c][1]) % across) / across;
            double tube = 0.11 + 0.02 * sin(5 * u), reach = 0.3 + tube * cos(v);
            memcpy(corners[c], (double[]){reach * cos(u), reach * sin(u), tube * sin(v)},
                   sizeof *corners);
        }
        add_quad(&soup, corners, diagonal);
    }
    return soup;
}

triangle_soup ring_soup(int around, int across) {
    return ring_with_diagonals(around, across, 0);
}

triangle_soup sheet_soup(int cuts) {
    triangle_soup soup = {0};
    for (int quad = 0; quad < cuts * cuts; quad++) {
        double corners[4][3];
        for (int c = 0; c < 4; c++) {
            int i = quad / cuts + quad_steps[c][0], j = quad % cuts + quad_steps[c][1];
            double x = 0.6 * i / cuts - 0.3, y = 0.6 * j / cuts - 0.3;
            memcpy(corners[c], (double[]){x, y, 0.05 * sin(9 * x) * cos(7 * y)}, sizeof *corners);
        }
        add_quad(&soup, corners, 0);
    }
    return soup;
}

/* ---- Changes, each to a copy ---- */

triangle_soup merged(triangle_soup first, triangle_soup second) {
    triangle_soup soup = {0};
    for (uint32_t t = 0; t < first.count + second.count; t++)
        PUSH(test_memory, soup, t < first.count ? first.at[t] : second.at[t - first.count]);
    return soup;
}

static const triangle_soup none;

triangle_soup flipped(triangle_soup soup, double share, uint64_t seed) {
    triangle_soup out = merged(soup, none);
    for (uint32_t t = 0; t < out.count; t++)
        if (random_between(&seed, 0, 1) < share)
            for (int c = 0; c < 3; c++)
                memcpy(out.at[t].corners[c], soup.at[t].corners[2 - c], sizeof(float[3]));
    return out;
}

triangle_soup shuffled(triangle_soup soup, uint64_t seed) {
    triangle_soup out = merged(soup, none);
    for (uint32_t t = 0; t < out.count; t++) {
        uint32_t place = (uint32_t)random_between(&seed, 0, t + 1);
        int first = (int)random_between(&seed, 0, 3);
        out.at[t] = out.at[place];
        for (int c = 0; c < 3; c++)
            memcpy(out.at[place].corners[c], soup.at[t].corners[(first + c) % 3], sizeof(float[3]));
    }
    return out;
}

triangle_soup with_t_junctions(triangle_soup soup, double share, uint64_t seed) {
    triangle_soup out = merged(soup, none);
    for (uint32_t t = 0; t < soup.count; t++) {
        if (random_between(&seed, 0, 1) >= share)
            continue;
        int from = (int)random_between(&seed, 0, 3), to = (from + 1) % 3;
        test_triangle half = soup.at[t];
        for (int i = 0; i < 3; i++)
            half.corners[from][i] = out.at[t].corners[to][i] =
                (half.corners[from][i] + half.corners[to][i]) / 2;
        PUSH(test_memory, out, half);
    }
    return out;
}

triangle_soup tilted(triangle_soup soup, uint64_t seed) {
    triangle_soup out = merged(soup, none);
    for (int i = 0, j = 1; i < 3; i++, j = (i + 1) % 3) {
        double angle = random_between(&seed, 0.1, 1.4), c = cos(angle), s = sin(angle);
        for (uint32_t corner = 0; corner < 3 * out.count; corner++) {
            float *p = out.at[corner / 3].corners[corner % 3];
            double u = p[i], v = p[j];
            p[i] = (float)(c * u - s * v);
            p[j] = (float)(s * u + c * v);
        }
    }
    return out;
}

/* ---- Samples ---- */

/* In sixteenths of a metre, so that corners meet exactly. */
static triangle_soup block(int x0, int y0, int z0, int x1, int y1, int z1, uint64_t seed) {
    return box_soup((double[]){x0 / 16.0, y0 / 16.0, z0 / 16.0},
                    (double[]){x1 / 16.0, y1 / 16.0, z1 / 16.0}, 1, seed);
}

static triangle_soup cube(int half) {
    return block(-half, -half, -half, half, half, half, (uint64_t)half);
}

static triangle_soup inverted(triangle_soup soup) {
    return flipped(soup, 1, 0);
}

static triangle_soup one_triangle(const double *a, const double *b, const double *c) {
    triangle_soup soup = {0};
    add_triangle(&soup, a, b, c);
    return soup;
}

static triangle_soup rooms(void) {
    triangle_soup soup = {0};
    for (int i = 0; i < 18; i++) {
        int x = 2 * (i % 3) - 3, y = 2 * (i / 3 % 3) - 3, z = 3 * (i / 9) - 3;
        soup = merged(soup, block(x, y, z, x + 2, y + 2, z + 3, (uint64_t)i));
    }
    return soup;
}

test_mesh sample_mesh(int index) {
    const double a[] = {0.25, 0.25, 0.25}, b[] = {0.25, 0.25, -0.25}, c[] = {0.45, 0.4, 0.1},
                 middle[] = {0.25, 0.25, 0.125};
    triangle_soup ring = ring_soup(14, 6), box = cube(4), sheet = sheet_soup(6);
    triangle_soup bar = block(-1, -2, -1, 7, 1, 2, 1), hollow = merged(box, inverted(cube(3)));
    triangle_soup pair = merged(block(-4, -2, -3, 0, 2, 3, 1), block(0, -2, -3, 5, 2, 3, 2));
    triangle_soup slivers = merged(one_triangle(a, middle, b), one_triangle(c, c, a));
    triangle_soup small = block(-2, -2, 3, 2, 2, 6, 3), lidless = box;
    lidless.count -= 2;
    const test_mesh samples[SAMPLE_MESHES] = {
        {"a ring", ring, ring},
        {"a box", box, box},
        {"a sheet", sheet, none},
        {"a box without a lid", lidless, none},
        {"inside out", inverted(ring), ring},
        {"doubled", merged(ring, ring), ring},
        {"two-sided", merged(ring, inverted(ring)), ring},
        {"two-sided, with other diagonals", merged(box, inverted(block(-4, -4, -4, 4, 4, 4, 9))),
         box},
        {"a two-sided sheet", merged(sheet, inverted(sheet)), none},
        {"wound at random", flipped(ring, 0.5, 1), ring},
        {"with slivers", merged(box, slivers), box},
        {"a segment", one_triangle(a, middle, b), none},
        {"a point", one_triangle(c, c, c), none},
        {"one triangle", one_triangle(a, b, c), none},
        {"overlapping parts", merged(ring, bar), merged(ring, bar)},
        {"overlapping, one inside out", merged(box, inverted(bar)), merged(box, bar)},
        {"parts that share a face", pair, pair},
        {"rooms, wound at random", flipped(tilted(rooms(), 1), 0.3, 2), tilted(rooms(), 1)},
        {"with a fin", merged(box, one_triangle(a, b, c)), box},
        {"beside a sheet", merged(sheet, small), small},
        {"hollow", hollow, hollow},
        {"hollow and inside out", inverted(hollow), hollow},
        {"hollow, with an island", merged(hollow, cube(1)), merged(hollow, cube(1))},
        {"one part within another", merged(box, cube(2)), box},
        {"with T-junctions", with_t_junctions(box, 0.5, 1), box},
    };
    return samples[index];
}

float *random_cloud(size_t count, uint64_t seed) {
    float *points = NEW(test_memory, float, 3 * count);
    for (size_t i = 0; i < 3 * count; i++) {
        uint64_t cluster = hash_word(i / 3 % 7, i % 3);
        points[i] = (float)(random_between(&cluster, -0.4, 0.4) + random_between(&seed, -0.1, 0.1));
    }
    return points;
}

/* ---- Assets ---- */

void release_asset(void *asset) {
    crocket_asset_release(asset);
}

const crocket_asset *mesh_asset(triangle_soup soup, double voxel) {
    uint32_t *faces = NEW(test_memory, uint32_t, 3 * soup.count);
    for (uint32_t i = 0; i < 3 * soup.count; i++)
        faces[i] = i;
    crocket_asset_options options = {sizeof options, .voxel = voxel};
    crocket_asset *asset;
    EXPECT_OK(crocket_asset_from_mesh((const float *)soup.at, 3 * soup.count, faces, soup.count,
                                      &options, &asset));
    arena_defer(test_memory, release_asset, asset);
    return asset;
}

const crocket_asset *cloud_asset(const float *points, size_t count, double voxel) {
    crocket_asset_options options = {sizeof options, .voxel = voxel};
    crocket_asset *asset;
    EXPECT_OK(crocket_asset_from_points(points, count, &options, &asset));
    arena_defer(test_memory, release_asset, asset);
    return asset;
}

/* ---- Brute force ---- */

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(const double *a, const double *b, double *out) {
    for (int i = 0; i < 3; i++)
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static void step_away(double reach, uint64_t *seed, double p[3]) {
    double step[3], length = reach * pow(1e-4 / reach, pow(random_between(seed, 0, 1), 2));
    for (int i = 0; i < 3; i++)
        step[i] = random_between(seed, -1, 1);
    for (int i = 0; i < 3; i++)
        p[i] += length * step[i] / sqrt(dot(step, step));
}

void point_near_soup(triangle_soup soup, double reach, uint64_t *seed, double p[3]) {
    const test_triangle *t = &soup.at[(size_t)random_between(seed, 0, soup.count)];
    double u = sqrt(random_between(seed, 0, 1)), v = random_between(seed, 0, 1);
    for (int i = 0; i < 3; i++)
        p[i] = (1 - u) * t->corners[0][i] + u * ((1 - v) * t->corners[1][i] + v * t->corners[2][i]);
    step_away(reach, seed, p);
}

void point_near_cloud(const float *points, size_t count, double reach, uint64_t *seed,
                      double p[3]) {
    const float *from = &points[3 * (size_t)random_between(seed, 0, (double)count)];
    for (int i = 0; i < 3; i++)
        p[i] = from[i];
    step_away(reach, seed, p);
}

static void corners_from(const test_triangle *t, const double p[3], double corners[3][3]) {
    for (int i = 0; i < 9; i++)
        corners[i / 3][i % 3] = t->corners[i / 3][i % 3] - p[i % 3];
}

/* Van Oosterom and Strackee's solid angle. */
double winding_share(const test_triangle *t, const double p[3]) {
    double v[3][3], across[3], lengths[3];
    corners_from(t, p, v);
    cross(v[1], v[2], across);
    for (int c = 0; c < 3; c++)
        lengths[c] = sqrt(dot(v[c], v[c]));
    double below = lengths[0] * lengths[1] * lengths[2];
    for (int c = 0; c < 3; c++)
        below += lengths[c] * dot(v[(c + 1) % 3], v[(c + 2) % 3]);
    return atan2(dot(v[0], across), below) / (2 * M_PI);
}

static double triangle_square(const test_triangle *t, const double p[3]) {
    double v[3][3], edges[3][3], normal[3], least = INFINITY;
    corners_from(t, p, v);
    for (int i = 0; i < 9; i++)
        edges[i / 3][i % 3] = (double)t->corners[(i / 3 + 1) % 3][i % 3] - t->corners[i / 3][i % 3];
    cross(edges[0], edges[1], normal);
    bool is_over_face = dot(normal, normal) > 0;
    for (int c = 0; c < 3; c++) {
        double square = dot(edges[c], edges[c]), nearest[3], turn[3];
        double along = square > 0 ? fmin(1, fmax(0, -dot(v[c], edges[c]) / square)) : 0;
        for (int i = 0; i < 3; i++)
            nearest[i] = v[c][i] + along * edges[c][i];
        least = fmin(least, dot(nearest, nearest));
        cross(v[c], edges[c], turn);
        is_over_face &= dot(turn, normal) > 0;
    }
    return is_over_face ? dot(v[0], normal) * dot(v[0], normal) / dot(normal, normal) : least;
}

double soup_distance(triangle_soup soup, const double p[3]) {
    double least = INFINITY;
    for (uint32_t t = 0; t < soup.count; t++)
        least = fmin(least, triangle_square(&soup.at[t], p));
    return sqrt(least);
}

bool is_in_mesh(const test_mesh *m, const double p[3]) {
    double winding = 0;
    for (uint32_t t = 0; t < m->solid.count; t++)
        winding += winding_share(&m->solid.at[t], p);
    return winding > 0.5;
}

double mesh_distance(const test_mesh *m, const double p[3]) {
    return (is_in_mesh(m, p) ? -1 : 1) * soup_distance(m->surface, p);
}

double cloud_distance(const float *points, size_t count, const double p[3]) {
    double least = INFINITY;
    for (const float *q = points; q < points + 3 * count; q += 3) {
        double step[3] = {q[0] - p[0], q[1] - p[1], q[2] - p[2]};
        least = fmin(least, dot(step, step));
    }
    return sqrt(least);
}
