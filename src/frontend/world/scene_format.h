// The table of scenes: a head row, a row for each scene, the obstacles, and then the assets. Every
// entry is a real. A table with no room for assets has the first format.
enum { SCENE_FORMAT = 1, SCENE_FORMAT_WITH_ASSETS = 2, SCENE_WIDTH = 20 };
enum { HEAD_FORMAT, HEAD_SCENE_COUNT };
enum { SCENE_FIRST_ROW, SCENE_OBSTACLE_COUNT, SCENE_CAPACITY };
enum {
    OBSTACLE_POSITION = 0,
    OBSTACLE_ROTATION = 3,      // column-major
    OBSTACLE_HALF_EXTENTS = 12, // for an asset, of a box about its origin that holds it
    OBSTACLE_ROUNDING = 15,     // a radius all round: spheres and capsules are boxes with no width
    OBSTACLE_KIND = 16,
    OBSTACLE_GROUPS = 17,
    OBSTACLE_ASSET = 18, // the asset's first row
};
enum { KIND_BOX, KIND_CYLINDER, KIND_PLANE, KIND_ASSET };
