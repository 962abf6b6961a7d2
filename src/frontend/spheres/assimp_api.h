/* As much of assimp 5 and 6 as crocket uses, so that it builds without their headers. Each struct
 * stops at the last field that is read. */
#pragma once

typedef struct {
    unsigned index_count;
    const unsigned *indices;
} assimp_face;

typedef struct {
    unsigned primitive_types, vertex_count, face_count;
    const float (*vertices)[3];
    const void *normals, *tangents, *bitangents, *colors[8], *texture_coordinates[8];
    unsigned uv_components[8];
    const assimp_face *faces;
} assimp_mesh;

typedef struct {
    unsigned flags;
    const void *root;
    unsigned mesh_count;
    const assimp_mesh *const *meshes;
} assimp_scene;

enum {
    ASSIMP_TRIANGULATE = 0x8,
    ASSIMP_PRE_TRANSFORM_VERTICES = 0x100,
    ASSIMP_VALIDATE = 0x400,
    ASSIMP_BUILT_WITH_DOUBLES = 0x20,
};

/* Name, result, parameters. */
#define ASSIMP_FUNCTIONS(X)                                                                        \
    X(aiGetVersionMajor, unsigned, void)                                                           \
    X(aiGetCompileFlags, unsigned, void)                                                           \
    X(aiGetErrorString, const char *, void)                                                        \
    X(aiCreatePropertyStore, void *, void)                                                         \
    X(aiReleasePropertyStore, void, void *)                                                        \
    X(aiSetImportPropertyInteger, void, void *, const char *, int)                                 \
    X(aiImportFileFromMemoryWithProperties, assimp_scene *, const char *, unsigned, unsigned,      \
      const char *, const void *)                                                                  \
    X(aiReleaseImport, void, void *)
