/* Balls over the samples of a surface, and which samples they hold. */
#pragma once

#include "frontend/spheres/solid.h"

typedef VECTOR(ball) ball_list;

typedef struct {
    int holders;    /* balls that contain the sample */
    int neighbours; /* balls that come within the cover's `gap` of it */
} sample_state;

typedef struct {
    arena *memory;
    sample_list samples;
    sample_state *states;
    const box_node *tree;
    ball_list balls;
    double gap;
    double area, bare_area; /* of all samples, and of those without a holder */
    uint32_t strays;        /* samples without a neighbour */
    VECTOR(uint32_t) found;
} cover;

cover cover_begin(arena *memory, sample_list samples, double gap);

/* Fills `found` with the samples that are this near. */
void cover_find(cover *c, point center, double reach);

/* Counts a ball in (1) or out (-1), whether or not it is in the list. */
void cover_count(cover *c, ball b, int change);

void cover_add(cover *c, ball b);
void cover_remove(cover *c, uint32_t index); /* the last ball takes its place */
void cover_replace_all(cover *c, ball_list balls);

/* The area of the samples in the ball that have so many holders. */
double cover_area_in(cover *c, ball b, int holders);
