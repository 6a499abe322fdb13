/* The matrices of warps, in float64 with no fused operation, and so with the same bits everywhere. All of it needs the
 * default floating-point mode. It is inline, since `Warp` is not in the module that links the core. */
#pragma once

#include <math.h>

#include "../types.h"

/* The last row of an affine one is unused. */
typedef struct {
    double at[3][3];
} rs_map;

/* Whether a sum is NaN, or no larger than the rounding error of its terms, whose magnitudes add up to `size`. */
RS_INLINE bool rs_vanishes(double sum, double size) { return !(fabs(sum) > size * 0x1p-50); }

static inline bool rs_is_finite_map(const rs_map *m, int rows) {
    for (int i = 0; i < 3 * rows; i++)
        if (!isfinite(m->at[i / 3][i % 3])) return false;
    return true;
}

static inline rs_map rs_adjugate(const rs_map *m) {
    rs_map adjugate;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            const double *upper = m->at[(column + 1) % 3], *lower = m->at[(column + 2) % 3];
            const int left = (row + 1) % 3, right = (row + 2) % 3;
            adjugate.at[row][column] = upper[left] * lower[right] - upper[right] * lower[left];
        }
    return adjugate;
}

/* Both of these invert as OpenCV does, and give false for a singular matrix. */

static inline bool rs_invert_affine(const rs_map *m, rs_map *inverse) {
    const double *upper = m->at[0], *lower = m->at[1];
    const double falling = upper[0] * lower[1], rising = upper[1] * lower[0];
    const double r = 1 / (falling - rising);
    *inverse = (rs_map){{{lower[1] * r, upper[1] * -r}, {lower[0] * -r, upper[0] * r}}};
    for (int k = 0; k < 2; k++) inverse->at[k][2] = -inverse->at[k][0] * upper[2] - inverse->at[k][1] * lower[2];
    return !rs_vanishes(falling - rising, fabs(falling) + fabs(rising)) && rs_is_finite_map(inverse, 2);
}

static inline bool rs_invert_perspective(const rs_map *m, rs_map *inverse) {
    *inverse = rs_adjugate(m);
    double determinant = 0, size = 0;
    for (int k = 0; k < 3; k++) {
        const int left = (k + 1) % 3, right = (k + 2) % 3;
        determinant += m->at[0][k] * inverse->at[k][0];
        size += fabs(m->at[0][k]) * (fabs(m->at[1][left] * m->at[2][right]) + fabs(m->at[1][right] * m->at[2][left]));
    }
    const double r = 1 / determinant;
    for (int i = 0; i < 9; i++) inverse->at[i / 3][i % 3] *= r;
    return !rs_vanishes(determinant, size) && rs_is_finite_map(inverse, 3);
}

static inline bool rs_invert(const rs_map *m, int rows, rs_map *inverse) {
    return rows == 2 ? rs_invert_affine(m, inverse) : rs_invert_perspective(m, inverse);
}

RS_INLINE double rs_along_row(const double *row, double x, double y) { return row[0] * x + row[1] * y + row[2]; }

/* Maps an x, y pair. */
static inline void rs_map_point(const rs_map *m, int rows, const double *point, float *mapped) {
    const double w = rows == 2 ? 1 : rs_along_row(m->at[2], point[0], point[1]);
    for (int k = 0; k < 2; k++) mapped[k] = (float)(rs_along_row(m->at[k], point[0], point[1]) / w);
}

/* Positions in 1024ths of a pixel must fit in 32 bits. A column's term alone may wrap, but its sum with a row's term is
 * still right. */
enum { RS_FARTHEST_POSITION = 1 << 20 };

/* Whether an affine inverse takes a pixel of a result of `size`, its height and width, further than that. */
static inline bool rs_reaches_too_far(const rs_map *inverse, const int64_t *size) {
    for (int corner = 0; corner < 4; corner++) {
        const double x = (double)(corner % 2 * (size[1] - 1)), y = (double)(corner / 2 * (size[0] - 1));
        for (int k = 0; k < 2; k++)
            if (!(fabs(rs_along_row(inverse->at[k], x, y)) <= RS_FARTHEST_POSITION)) return true;
    }
    return false;
}
