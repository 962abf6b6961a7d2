/* The shapes that show a robot: their colours, their meshes, and those that cannot be read. */
#include "suites.h"

#define BALL "<geometry><sphere radius='1'/></geometry>"
#define BOX "<geometry><box size='2 4 6'/></geometry>"

static crocket_visuals *visuals_of(const char *links, const crocket_visuals_options *options) {
    const char *urdf = arena_printf(test_memory, "<robot name='r'>%s</robot>", links);
    crocket_visuals *visuals;
    EXPECT_OK(crocket_visuals_load(scratch_file("r.urdf", urdf), NULL, 0, options, &visuals));
    return visuals;
}

START_TEST(a_colour_is_the_visuals_own_or_its_materials) {
    crocket_visuals *visuals = visuals_of(
        "<link name='a'><visual>" BALL "<material name='late'/></visual>"
        "<visual>" BALL "<material name='late'><color rgba='0 2 0.5 1'/></material></visual>"
        "<visual>" BALL "<material name='unknown'/></visual></link>",
        NULL);
    for (int i = 0; i < 2; i++) {
        ck_assert(crocket_visuals_shape(visuals, i)->has_color);
        expect_close("color", crocket_visuals_shape(visuals, i)->color,
                     (const double[]){0, 1, 0.5, 1}, 4, 0);
    }
    ck_assert(!crocket_visuals_shape(visuals, 2)->has_color);
    ck_assert_ptr_null(crocket_visuals_shape(visuals, 3));
    crocket_visuals_destroy(visuals);
}
END_TEST

START_TEST(a_mesh_is_found_in_its_package_and_scaled) {
    shell_ok("mkdir -p $T/shelf/kit");
    scratch_file("shelf/kit/m.obj", "v 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    const char *folder = scratch_file("shelf", NULL);
    crocket_visuals *visuals =
        visuals_of("<link name='a'><visual><origin xyz='0 0 7'/><geometry>"
                   "<mesh filename='package://kit/m.obj' scale='2 -3 4'/></geometry></visual>"
                   "<collision>" BOX "</collision></link>",
                   &(crocket_visuals_options){sizeof(crocket_visuals_options), &folder,
                                              .package_path_count = 1});
    const crocket_visual_info *mesh = crocket_visuals_shape(visuals, 0);
    ck_assert_str_eq(mesh->link, "a");
    ck_assert_uint_eq(mesh->triangle_count, 1);
    ck_assert(mesh->shape.position[2] == 7);
    for (int i = 0; i < 9; i++)
        ck_assert(mesh->corners[i] == ((const float[]){2, 0, 0, 0, -3, 0, 0, 0, 4})[i]);
    ck_assert_ptr_null(crocket_visuals_shape(visuals, 1));
    crocket_visuals_destroy(visuals);
}
END_TEST

START_TEST(a_link_that_cannot_be_shown_gets_its_collision_shapes) {
    crocket_visuals *visuals = visuals_of(
        "<link name='a'><visual><geometry><mesh filename='lost.stl'/></geometry></visual><visual/>"
        "<collision>" BALL "</collision><collision>" BOX "</collision></link>",
        NULL);
    EXPECT_CONTAINS(crocket_visuals_shape(visuals, 0)->shape.problem, "lost.stl");
    EXPECT_CONTAINS(crocket_visuals_shape(visuals, 1)->shape.problem, "<visual> has no sphere");
    ck_assert_int_eq(crocket_visuals_shape(visuals, 0)->shape.geometry, CROCKET_UNREADABLE);
    ck_assert(crocket_visuals_shape(visuals, 2)->shape.half_extents[2] == 3);
    ck_assert_ptr_null(crocket_visuals_shape(visuals, 3));
    crocket_visuals_destroy(visuals);
    ck_assert_int_eq(crocket_visuals_load(NULL, "<robot/>", 8, NULL, &visuals), CROCKET_BAD_INPUT);
    ck_assert_ptr_null(visuals);
}
END_TEST

void add_visuals_tests(TCase *to) {
    tcase_add_test(to, a_colour_is_the_visuals_own_or_its_materials);
    tcase_add_test(to, a_mesh_is_found_in_its_package_and_scaled);
    tcase_add_test(to, a_link_that_cannot_be_shown_gets_its_collision_shapes);
}
