/* The inner loops of find, take, argmax and nms, and the table that each instruction set fills.
 *
 * They compare scores: dense elements of one of a few types, all of whose values a float holds exactly. So a single
 * score is passed as a float, whatever its type. NaN is never greater than another score. No pointer needs
 * alignment. */
#pragma once

#include "../floats.h"
#include "../kernels/kernels.h"

RS_INLINE bool rs_is_score(rs_type type) {
    return type == RS_U8 || type == RS_I8 || type == RS_U16 || type == RS_I16 || type == RS_F32;
}

RS_INLINE float rs_lowest_score(rs_type type) { return type == RS_F32 ? -INFINITY : (float)rs_info(type).least; }

/* With no threshold, every score passes, even NaN and the lowest. No number could stand for that, so NaN does. */
#define RS_NO_THRESHOLD NAN
RS_INLINE bool rs_is_threshold(float threshold) { return threshold == threshold; }

RS_INLINE float rs_score_at(rs_type type, const uint8_t *scores, int64_t i) {
    uint16_t word;
    float number;
    if (type == RS_U8) return scores[i];
    if (type == RS_I8) return (int8_t)scores[i];
    if (type == RS_F32) return memcpy(&number, scores + 4 * i, 4), number;
    memcpy(&word, scores + 2 * i, 2);
    return type == RS_U16 ? (float)word : (float)(int16_t)word;
}

RS_INLINE void rs_set_score(rs_type type, uint8_t *scores, int64_t i, float score) {
    if (type == RS_F32) memcpy(scores + 4 * i, &score, 4);
    else if (rs_size(type) == 2) memcpy(scores + 2 * i, &(uint16_t){(uint16_t)(int32_t)score}, 2);
    else scores[i] = (uint8_t)(int32_t)score;
}

/* A label is the index of a best score. Labels are unsigned, of 1, 2, 4 or 8 bytes, and aligned. */
RS_INLINE int64_t rs_label_at(int size, const void *labels, int64_t i) {
    return size == 1   ? ((const uint8_t *)labels)[i]
           : size == 2 ? ((const uint16_t *)labels)[i]
           : size == 4 ? (int64_t)((const uint32_t *)labels)[i]
                       : ((const int64_t *)labels)[i];
}

RS_INLINE void rs_set_label(int size, void *labels, int64_t i, int64_t label) {
    if (size == 1) ((uint8_t *)labels)[i] = (uint8_t)label;
    else if (size == 2) ((uint16_t *)labels)[i] = (uint16_t)label;
    else ((uint32_t *)labels)[i] = (uint32_t)label;
}

/* Rows of n scores, `pitch` bytes apart. */
typedef struct {
    const uint8_t *data;
    int64_t n, rows, pitch;
} rs_scores;

/* The bytes of the widest vector, and the bytes that a scan reads before it checks again whether it has enough. */
enum { RS_WIDEST_VECTOR = 64, RS_SCAN_BYTES = 256 };

/* Appends to `found` the indices, from *next on and in order, of the scores that are greater than `threshold`. Stops
 * once it has `enough`, and sets *next to where it goes on. Gives their count, which is below enough + RS_SCAN_BYTES.
 */
typedef int64_t rs_scan_kernel(const uint8_t *scores, int64_t n, int64_t *next, float threshold, uint32_t *found,
                               int64_t enough);

/* Counts the scores that are greater than `threshold`. n must be a multiple of RS_COUNTED_SCORES. */
enum { RS_COUNTED_SCORES = 64 };
typedef int64_t rs_count_kernel(const uint8_t *scores, int64_t n, float threshold);

/* The greatest of each column, or the lowest score if it has only NaN. Needs a multiple of 64 columns. */
typedef void rs_fold_kernel(const rs_scores *, uint8_t *greatest);

/* Row by row, a score that is greater than its column's `best` replaces it, and the column's label becomes `first` plus
 * the row. Labels have the size of a score, and none is above `first` to begin with. */
typedef void rs_columns_kernel(const rs_scores *, int64_t first, uint8_t *best, uint8_t *labels);

/* For each row, the first index of its greatest score if that is greater than `threshold`; else -1. */
typedef void rs_rows_kernel(const rs_scores *, float threshold, int32_t *index);

typedef struct {
    rs_scan_kernel *scan;
    rs_count_kernel *count;
    rs_fold_kernel *fold;
    rs_columns_kernel *best_in_columns;
    rs_rows_kernel *best_in_rows;
} rs_score_kernels;

/* Boxes, with an array for each field. Each array can be read for RS_BOX_GROUP more than it holds. */
typedef struct {
    float *x0, *y0, *x1, *y1, *area;
} rs_boxes;

typedef struct {
    float x0, y0, x1, y1, area;
} rs_box;

enum { RS_BOX_GROUP = 16 };

/* Two neighbouring rows of each class of a source that is being resized, as floats. Each may be read for
 * RS_ROW_OVERREAD floats past its last column. A cell is the 2 x 2 source pixels between which an output is
 * interpolated. */
typedef struct {
    const uint8_t *row[2];
    int64_t pitch[2];                /* from class to class */
    const float *zero_point, *scale; /* or NULL; they apply after resizing */
    int64_t constant_step;
} rs_class_rows;

enum { RS_MOST_SOURCE_COLUMNS = 256, RS_ROW_OVERREAD = 17, RS_OUTPUT_TILE_WIDTH = 16 };

/* A class that may win somewhere in those rows, with a bit for each column next to which it may win. */
typedef struct {
    int64_t label;
    uint16_t columns[RS_MOST_SOURCE_COLUMNS / 16];
} rs_candidate_class;

/* RS_OUTPUT_TILE_WIDTH outputs in each of some rows. `horizontal` is each one's weight of the column after `column`,
 * and `vertical` is each row's weight of the second source row. */
typedef struct {
    const int32_t *column; /* in rising order */
    const float *horizontal, *vertical;
    int64_t rows;
    uint32_t *labels;
    int64_t pitch; /* in labels */
} rs_output_tile;

typedef struct rs_reducers {
    rs_score_kernels of[RS_TYPE_COUNT]; /* for each type of score */

    /* Converts dense elements of any type to float32. */
    void (*widen)(rs_type, const uint8_t *src, int64_t n, float *dst);
    /* v = (v - zero_point) * scale. `step` is 1 if the constants vary along the run, else 0. */
    void (*dequantize)(float *v, int64_t n, const float *zero_point, const float *scale, int64_t step);

    /* Gives the index that a stable sort would give each of up to `few_keys` keys. Both arrays must have room for n
     * rounded up to a multiple of 16. */
    void (*rank)(const int32_t *keys, int64_t n, int32_t *ranks);
    int few_keys;

    /* Raises the threshold of each of n cells, and of up to 15 more, to the least value of this class in the cell. */
    void (*raise_thresholds)(const rs_class_rows *, int64_t label, int64_t n, float *thresholds);
    /* Lists the classes that reach the threshold in any of n columns, or of up to 15 more. Gives their count. */
    int64_t (*find_candidates)(const rs_class_rows *, rs_range classes, int64_t n, const float *thresholds,
                               rs_candidate_class *);
    /* Labels each output with the best of some classes, or with 0 if all are NaN. The classes' labels must rise, and
     * the tile has at most 8 rows. */
    void (*label_tile)(const rs_class_rows *, const uint32_t *labels, int64_t count, const rs_output_tile *);

    /* No box may hold NaN in these three. This tells whether any of `count` boxes from `first` has an IoU above `iou`
     * with `box`. */
    bool (*any_overlaps)(const rs_boxes *, int64_t first, int64_t count, const rs_box *box, float iou);
    /* Gives a bit for each of RS_BOX_GROUP boxes from `first`: whether its IoU with `box` is above `iou`. */
    uint32_t (*overlapping)(const rs_boxes *, int64_t first, const rs_box *box, float iou);
    /* Gives a bit for each of the same: whether on both axes it begins before `box` ends, and ends after `box` begins.
     * It reads no areas. */
    uint32_t (*intersecting)(const rs_boxes *, int64_t first, const rs_box *box);
} rs_reducers;

extern const rs_reducers rs_plain_reducers;

/* The plain kernels, to which the others leave what is shorter than their vectors. */
int64_t rs_plain_scan(rs_type, const uint8_t *scores, int64_t n, int64_t *next, float threshold, uint32_t *found,
                      int64_t enough);
void rs_plain_best_in_columns(rs_type, const rs_scores *, int64_t first, uint8_t *best, uint8_t *labels);
void rs_plain_best_in_rows(rs_type, const rs_scores *, float threshold, int32_t *index);

/* Converts n elements of any type, `step` bytes apart, to floats that are `dst_step` floats apart. With `offsets`,
 * element i is at offsets[i] instead. */
void rs_read_floats(rs_type, const uint8_t *src, int64_t step, const int64_t *offsets, int64_t n, float *dst,
                    int64_t dst_step);

/* Stores n dense labels of `size` bytes as integers of `dst_size` bytes, `dst_step` bytes apart. They must fit. */
void rs_store_labels(const void *labels, int size, int64_t n, uint8_t *dst, int dst_size, int64_t dst_step);

/* Defines the kernels of one type of score from templates whose first argument is the type. */
#define RS_DEFINE_SCORE_KERNELS(attributes, prefix, type) \
    attributes int64_t scan_##type(const uint8_t *scores, int64_t n, int64_t *next, float threshold, uint32_t *found, \
                                   int64_t enough) { \
        return prefix##scan(RS_##type, scores, n, next, threshold, found, enough); \
    } \
    attributes int64_t count_##type(const uint8_t *scores, int64_t n, float threshold) { \
        return prefix##count(RS_##type, scores, n, threshold); \
    } \
    attributes void fold_##type(const rs_scores *s, uint8_t *greatest) { prefix##fold(RS_##type, s, greatest); } \
    attributes void best_in_columns_##type(const rs_scores *s, int64_t first, uint8_t *best, uint8_t *labels) { \
        prefix##best_in_columns(RS_##type, s, first, best, labels); \
    } \
    attributes void best_in_rows_##type(const rs_scores *s, float threshold, int32_t *index) { \
        prefix##best_in_rows(RS_##type, s, threshold, index); \
    }

#define RS_LIST_SCORE_KERNELS(attributes, prefix, type) \
    [RS_##type] = {scan_##type, count_##type, fold_##type, best_in_columns_##type, best_in_rows_##type},

#define RS_FOR_SCORE_TYPES(X, attributes, prefix) \
    X(attributes, prefix, U8) \
    X(attributes, prefix, I8) X(attributes, prefix, U16) X(attributes, prefix, I16) X(attributes, prefix, F32)

#define RS_REDUCERS(keys) \
    { \
        .of = {RS_FOR_SCORE_TYPES(RS_LIST_SCORE_KERNELS, , )}, \
        .widen = widen, \
        .dequantize = dequantize, \
        .rank = rank, \
        .few_keys = keys, \
        .raise_thresholds = raise_thresholds, \
        .find_candidates = find_candidates, \
        .label_tile = label_tile, \
        .any_overlaps = any_overlaps, \
        .overlapping = overlapping, \
        .intersecting = intersecting, \
    }
