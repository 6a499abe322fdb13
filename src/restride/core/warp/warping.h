/* The producer that warps. Each item of a batch is a matrix, and writes every pixel of its result. */
#pragma once

#include "../driver/producer.h"
#include "matrix.h"

typedef struct {
    rs_producer producer;  /* rs_warper */
    const rs_map *inverse; /* for each item, from the result to the source */
    bool perspective, cubic;
    bool repeats_edge; /* whether the edge's pixels are repeated, in place of the fill */
} rs_warping;

extern const rs_producer rs_warper;
