/* The settings of the built-in algorithms, and those of every kernel. */
#pragma once

#include <crocket/crocket.h>

typedef struct {
    crocket_setting_info info;
    crocket_setting_traits traits;
} known_setting;

enum {
    FRAME,
    ROTATION,
    SKIP_SHAPES,
    BOXES,
    SCENE,
    PRIMITIVES_ONLY,
    SRDF,
    NO_SELF_COLLISION,
    TOUCH,
    ATTACH,
    ATTACHED,
    HELD,
    HOLDER,
    MOVABLE_ONLY,
    MOVING,
    GRADIENT,
    CLOSEST,
    MARGIN,
    SAMPLES,
    RESOLUTION,
    FRACTION,
    TARGET_FORMAT,
    POS_WEIGHT,
    ORI_WEIGHT,
    AXIS_WEIGHTS,
    TARGET_AXES,
    POSITION_ONLY,
    POS_TOL,
    ORI_TOL,
    COLLISION_FREE,
    START,
    MAX_MOVE,
    SOLUTIONS,
    DISTINCT,
    REFINE,
    SEEDS,
    SEEDING,
    ITERATIONS,
    RANDOM_SEED,
    ITERATIONS_USED,
    MAX_SPEED,
    MAX_ACCELERATION,
    MAX_JERK,
    WAYPOINTS,
    DEVIATION,
    OPTIMISE,
    KNOTS,
    GOALS,
    VIAS,
    RETREAT,
    APPROACH,
    LINE_AXES,
    LINE_FRAME,
    LINE_TOL,
    LINE_POINTS,
    REST_TOL,
    LEVEL,
    MAX_TILT,
    LEVEL_AXIS,
    LEVEL_DIRECTION,
    FORCE_FRAME,
    ARMATURE,
    DAMPING,
    INERTIA_LINK,
    STEPS,
    DT,
    INTEGRATOR,
    CONTACT,
    CONTACT_LINK,
    STIFFNESS,
    DISSIPATION,
    FRICTION,
    SLIP_SPEED,
    PD,
    PD_PER_STEP,
    SETTING_COUNT,
};

extern const known_setting setting_table[SETTING_COUNT];

/* Every algorithm takes these. They say what to make of its trace, which never reads them. */
enum { COMMON_SETTING_COUNT = 15 };
extern const known_setting common_settings[COMMON_SETTING_COUNT];
