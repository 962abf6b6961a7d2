// One row of the table. The factories leave it at the origin, unturned and in no group. With a
// negative size, it fills all space. For one more instance of a mesh, a cloud or a grid, copy an
// obstacle that the table came with.
template <typename T>
struct Obstacle {
    T row[detail::SCENE_WIDTH];

    CROCKET_INLINE static Obstacle box(T half_x, T half_y, T half_z) {
        return made(half_x, half_y, half_z, 0, detail::KIND_BOX);
    }
    CROCKET_INLINE static Obstacle sphere(T radius) { return capsule(radius, 0); }
    CROCKET_INLINE static Obstacle capsule(T radius, T half_length) {
        return made(0, 0, half_length, radius, detail::KIND_BOX);
    }
    CROCKET_INLINE static Obstacle cylinder(T radius, T half_length) {
        return made(radius, radius, half_length, 0, detail::KIND_CYLINDER);
    }
    CROCKET_INLINE static Obstacle plane() {
        return made(T(detail::infinity), T(detail::infinity), 0, 0, detail::KIND_PLANE);
    }

    CROCKET_INLINE Obstacle &move_to(T x, T y, T z) {
        T *const position = row + detail::OBSTACLE_POSITION;
        position[0] = x, position[1] = y, position[2] = z;
        return *this;
    }

    // The quaternion may have any length but zero.
    CROCKET_INLINE Obstacle &turn_to(T w, T x, T y, T z) {
        const T s = 2 / (w * w + x * x + y * y + z * z);
        T *const r = row + detail::OBSTACLE_ROTATION;
        r[0] = 1 - s * (y * y + z * z), r[1] = s * (x * y + w * z), r[2] = s * (x * z - w * y);
        r[3] = s * (x * y - w * z), r[4] = 1 - s * (x * x + z * z), r[5] = s * (y * z + w * x);
        r[6] = s * (x * z + w * y), r[7] = s * (y * z - w * x), r[8] = 1 - s * (x * x + y * y);
        return *this;
    }

    // A set of the groups 0 to 23.
    CROCKET_INLINE Obstacle &set_groups(unsigned groups) {
        row[detail::OBSTACLE_GROUPS] = T(groups & 0xFFFFFF);
        return *this;
    }

  private:
    CROCKET_INLINE static Obstacle made(T half_x, T half_y, T half_z, T rounding, int kind) {
        Obstacle shape = {};
        T *const half = shape.row + detail::OBSTACLE_HALF_EXTENTS;
        half[0] = half_x, half[1] = half_y, half[2] = half_z;
        const bool is_valid = half_x >= 0 && half_y >= 0 && half_z >= 0 && rounding >= 0;
        shape.row[detail::OBSTACLE_ROUNDING] = is_valid ? rounding : T(detail::not_a_number);
        shape.row[detail::OBSTACLE_KIND] = T(kind);
        return shape.turn_to(1, 0, 0, 0);
    }
};

// A view of a table in any memory. The collision functions take `data, rows`.
template <typename T>
struct Scenes {
    T *data;
    unsigned rows;

    static constexpr unsigned width = detail::SCENE_WIDTH;

    CROCKET_INLINE static constexpr unsigned rows_for(unsigned scenes, unsigned capacity) {
        return 1 + scenes * (1 + capacity);
    }

    // Makes empty scenes of equal capacity, in all the rows, and so with no assets.
    CROCKET_INLINE void initialize(unsigned scenes) const {
        const unsigned capacity = scenes && rows > scenes ? (rows - 1) / scenes - 1 : 0;
        data[detail::HEAD_FORMAT] = T(detail::SCENE_FORMAT);
        data[detail::HEAD_SCENE_COUNT] = T(rows > scenes ? scenes : 0);
        for (unsigned s = 0; s < scenes && rows > scenes; s++) {
            entry(s, detail::SCENE_FIRST_ROW) = T(1 + scenes + s * capacity);
            entry(s, detail::SCENE_OBSTACLE_COUNT) = 0;
            entry(s, detail::SCENE_CAPACITY) = T(capacity);
        }
    }

    CROCKET_INLINE unsigned size(unsigned scene) const {
        return unsigned(entry(scene, detail::SCENE_OBSTACLE_COUNT));
    }
    CROCKET_INLINE unsigned capacity(unsigned scene) const {
        return unsigned(entry(scene, detail::SCENE_CAPACITY));
    }

    // Past the capacity, nothing in the scene is free.
    CROCKET_INLINE void resize(unsigned scene, unsigned size) const {
        entry(scene, detail::SCENE_OBSTACLE_COUNT) = T(size);
    }

    // `index` is below the capacity.
    CROCKET_INLINE Obstacle<T> &at(unsigned scene, unsigned index) const {
        return reinterpret_cast<Obstacle<T> *>(
            data)[unsigned(entry(scene, detail::SCENE_FIRST_ROW)) + index];
    }

  private:
    CROCKET_INLINE T &entry(unsigned scene, int place) const {
        return data[(1 + scene) * width + unsigned(place)];
    }
};
