// The table of scenes: a head row, a row for each scene, and then the obstacles. Every entry is a
// real.
enum { SCENE_FORMAT = 1, SCENE_WIDTH = 20 };
enum { HEAD_FORMAT, HEAD_SCENE_COUNT };
enum { SCENE_FIRST_ROW, SCENE_OBSTACLE_COUNT, SCENE_CAPACITY };
enum {
    OBSTACLE_POSITION = 0,
    OBSTACLE_ROTATION = 3, // column-major
    OBSTACLE_HALF_EXTENTS = 12,
    OBSTACLE_ROUNDING = 15, // a radius all round: spheres and capsules are boxes with no width
    OBSTACLE_KIND = 16,
    OBSTACLE_GROUPS = 17,
};
enum { KIND_BOX, KIND_CYLINDER, KIND_PLANE };
