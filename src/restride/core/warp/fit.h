/* The matrices that take points to targets, both as x, y pairs. Each fit gives false if the points fix none. */
#pragma once

#include "matrix.h"

/* The means of both sets of points, and the sums of products of their deviations from those means. */
typedef struct {
    double point_mean[2], target_mean[2];
    double spread[2][2]; /* of the points' x and y with themselves */
    double shared[2][2]; /* of the targets' x and y with the points' */
    double noise;        /* a spread no larger than this comes from rounding the mean */
} rs_moments;

static inline rs_moments rs_moments_of(const double *point, const double *target, int64_t count) {
    rs_moments s = {.noise = 0};
    for (int k = 0; k < 2; k++) {
        for (int64_t i = 0; i < count; i++) {
            s.point_mean[k] += point[2 * i + k];
            s.target_mean[k] += target[2 * i + k];
        }
        s.point_mean[k] /= (double)count;
        s.target_mean[k] /= (double)count;
        const double rounding = s.point_mean[k] * (double)count * 0x1p-50;
        s.noise += rounding * rounding;
    }
    for (int64_t i = 0; i < count; i++)
        for (int row = 0; row < 2; row++)
            for (int column = 0; column < 2; column++) {
                const double centred = point[2 * i + column] - s.point_mean[column];
                s.spread[row][column] += (point[2 * i + row] - s.point_mean[row]) * centred;
                s.shared[row][column] += (target[2 * i + row] - s.target_mean[row]) * centred;
            }
    return s;
}

/* Sets the last column, so that the mean of the points goes to that of the targets. */
static inline void rs_match_means(const rs_moments *s, rs_map *m) {
    for (int k = 0; k < 2; k++)
        m->at[k][2] = s->target_mean[k] - (m->at[k][0] * s->point_mean[0] + m->at[k][1] * s->point_mean[1]);
}

/* Fits a rotation, a scale and a shift, by least squares. */
static inline bool rs_fit_similarity(const double *point, const double *target, int64_t count, rs_map *m) {
    const rs_moments s = rs_moments_of(point, target, count);
    const double spread = s.spread[0][0] + s.spread[1][1];
    const double cosine = (s.shared[0][0] + s.shared[1][1]) / spread, sine = (s.shared[1][0] - s.shared[0][1]) / spread;
    *m = (rs_map){{{cosine, 0 - sine}, {sine, cosine}}};
    rs_match_means(&s, m);
    return spread > s.noise;
}

/* Fits any linear map and a shift, by least squares. */
static inline bool rs_fit_affine(const double *point, const double *target, int64_t count, rs_map *m) {
    const rs_moments s = rs_moments_of(point, target, count);
    const double xx = s.spread[0][0], xy = s.spread[0][1], yy = s.spread[1][1];
    const double determinant = xx * yy - xy * xy;
    for (int k = 0; k < 2; k++) {
        m->at[k][0] = (s.shared[k][0] * yy - s.shared[k][1] * xy) / determinant;
        m->at[k][1] = (s.shared[k][1] * xx - s.shared[k][0] * xy) / determinant;
    }
    rs_match_means(&s, m);
    /* If the points lie on one line, the determinant is only the rounding error of the sums or of the means. */
    return !rs_vanishes(determinant, (double)count * xx * yy) && determinant > s.noise * (xx + yy);
}

static inline rs_map rs_multiply(const rs_map *a, const rs_map *b) {
    rs_map product = {{{0}}};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int k = 0; k < 3; k++) product.at[row][column] += a->at[row][k] * b->at[k][column];
    return product;
}

/* Finds the matrix that takes the three unit vectors and their sum to four points. The points are taken relative to the
 * last, so that few digits cancel. It returns false if three of them lie on a line. */
static inline bool rs_map_to_corners(const double *point, rs_map *m) {
    double x[3], y[3], all = 0, all_size = 0;
    for (int i = 0; i < 3; i++) {
        x[i] = point[2 * i] - point[6];
        y[i] = point[2 * i + 1] - point[7];
    }
    for (int i = 0; i < 3; i++) {
        /* Twice the area of the triangle that leaves out point i. */
        const double falling = x[(i + 1) % 3] * y[(i + 2) % 3], rising = x[(i + 2) % 3] * y[(i + 1) % 3];
        const double area = falling - rising, size = fabs(falling) + fabs(rising);
        if (rs_vanishes(area, size)) return false;
        m->at[0][i] = area * x[i];
        m->at[1][i] = area * y[i];
        m->at[2][i] = area;
        all += area;
        all_size += size;
    }
    return !rs_vanishes(all, all_size);
}

/* Fits four points. The last entry is 1, as in OpenCV, unless the source's origin lies on the horizon. */
static inline bool rs_fit_perspective(const double *point, const double *target, RS_UNUSED int64_t count, rs_map *m) {
    rs_map to_points, to_targets;
    if (!rs_map_to_corners(point, &to_points) || !rs_map_to_corners(target, &to_targets)) return false;
    const rs_map from_points = rs_adjugate(&to_points);
    const rs_map from_last_point = {{{1, 0, -point[6]}, {0, 1, -point[7]}, {0, 0, 1}}};
    const rs_map to_last_target = {{{1, 0, target[6]}, {0, 1, target[7]}, {0, 0, 1}}};
    const rs_map between = rs_multiply(&to_targets, &from_points);
    *m = rs_multiply(&between, &from_last_point);
    *m = rs_multiply(&to_last_target, m);
    const double unit = m->at[2][2] != 0 ? m->at[2][2] : between.at[2][2];
    for (int i = 0; i < 9; i++) m->at[i / 3][i % 3] /= unit;
    return true;
}
