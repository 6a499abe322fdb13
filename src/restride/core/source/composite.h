/* Lays an RGBA image on white, with the bytes of Pillow's alpha_composite. */
#pragma once

#include "../kernels/kernels.h"
#include "../pool.h"

/* Both images are dense, and they do not overlap. */
typedef struct {
    const rs_kernels *kernels; /* NULL for the scalar ones */
    const uint8_t *rgba;
    uint8_t *rgb;
    int64_t pixels;
} rs_compositing;

/* The cycles that it takes. */
double rs_compositing_cost(const rs_compositing *);

void rs_lay_on_white(rs_compositing *, rs_worker caller);
