/* The kernels of kernels.h in plain C, an element at a time: the reference for the vector ones. */
#include "kernels.h"

/* Scores */

int64_t rs_plain_scan(rs_type type, const uint8_t *scores, int64_t n, int64_t *next, float threshold, uint32_t *found,
                      int64_t enough) {
    int64_t count = 0, i = *next;
    for (; i < n && count < enough; i++) {
        found[count] = (uint32_t)i;
        count += rs_score_at(type, scores, i) > threshold;
    }
    *next = i;
    return count;
}

static __attribute__((noinline)) int64_t rs_plain_count(rs_type type, const uint8_t *scores, int64_t n,
                                                        float threshold) {
    int64_t count = 0;
    for (int64_t i = 0; i < n; i++) count += rs_score_at(type, scores, i) > threshold;
    return count;
}

static __attribute__((noinline)) void rs_plain_fold(rs_type type, const rs_scores *s, uint8_t *greatest) {
    for (int64_t i = 0; i < s->n; i++) {
        float best = rs_lowest_score(type);
        for (int64_t row = 0; row < s->rows; row++) {
            const float score = rs_score_at(type, s->data + row * s->pitch, i);
            best = score > best ? score : best;
        }
        rs_set_score(type, greatest, i, best);
    }
}

void rs_plain_best_in_columns(rs_type type, const rs_scores *s, int64_t first, uint8_t *best, uint8_t *labels) {
    for (int64_t row = 0; row < s->rows; row++) {
        for (int64_t i = 0; i < s->n; i++) {
            const float score = rs_score_at(type, s->data + row * s->pitch, i);
            if (!(score > rs_score_at(type, best, i))) continue;
            rs_set_score(type, best, i, score);
            rs_set_label(rs_size(type), labels, i, first + row);
        }
    }
}

void rs_plain_best_in_rows(rs_type type, const rs_scores *s, float threshold, int32_t *index) {
    for (int64_t row = 0; row < s->rows; row++) {
        float best = threshold;
        index[row] = -1;
        for (int64_t i = 0; i < s->n; i++) {
            const float score = rs_score_at(type, s->data + row * s->pitch, i);
            if (!(score > best)) continue;
            best = score;
            index[row] = (int32_t)i;
        }
    }
}

RS_FOR_SCORE_TYPES(RS_DEFINE_SCORE_KERNELS, static, rs_plain_)

/* Values */

#define READ(type, value) \
    _Pragma("GCC unroll 4") for (int64_t i = 0; i < n; i++) { \
        type x; \
        memcpy(&x, src + (offsets ? offsets[i] : i * step), sizeof x); \
        dst[i * dst_step] = (float)(value); \
    } \
    break

static void read_swapped(rs_type type, const uint8_t *src, float *dst) {
    uint8_t bytes[8];
    for (int i = 0; i < rs_size(type); i++) bytes[i] = src[rs_size(type) - 1 - i];
    rs_read_floats(type - RS_SWAPPED, bytes, 0, NULL, 1, dst, 1);
}

void rs_read_floats(rs_type type, const uint8_t *src, int64_t step, const int64_t *offsets, int64_t n, float *dst,
                    int64_t dst_step) {
    switch (type) {
    case RS_U8: READ(uint8_t, x);
    case RS_I8: READ(int8_t, x);
    case RS_U16: READ(uint16_t, x);
    case RS_I16: READ(int16_t, x);
    case RS_I32: READ(int32_t, x);
    case RS_U32: READ(uint32_t, x);
    case RS_I64: READ(int64_t, x);
    case RS_U64: READ(uint64_t, x);
    case RS_BOOL: READ(uint8_t, x != 0);
    case RS_F16: READ(uint16_t, rs_half_to_float(x));
    case RS_BF16: READ(uint16_t, rs_bfloat_to_float(x));
    case RS_F32: READ(float, x);
    case RS_F64: READ(double, x);
    default:
        for (int64_t i = 0; i < n; i++) read_swapped(type, src + (offsets ? offsets[i] : i * step), dst + i * dst_step);
    }
}

static void widen(rs_type type, const uint8_t *src, int64_t n, float *dst) {
    rs_read_floats(type, src, rs_size(type), NULL, n, dst, 1);
}

static void dequantize(float *v, int64_t n, const float *zero_point, const float *scale, int64_t step) {
    for (int64_t i = 0; i < n; i++) v[i] = (v[i] - zero_point[i * step]) * scale[i * step];
}

static void rank(const int32_t *keys, int64_t n, int32_t *ranks) {
    for (int64_t i = 0; i < n; i++) {
        ranks[i] = 0;
        for (int64_t j = 0; j < n; j++) ranks[i] += j < i ? keys[j] <= keys[i] : keys[j] < keys[i];
    }
}

/* Resizing */

static float class_at(const rs_class_rows *b, int64_t label, int row, int64_t column) {
    return rs_score_at(RS_F32, b->row[row] + label * b->pitch[row], column);
}

static float real_value(const rs_class_rows *b, int64_t label, float v) {
    return b->scale ? (v - b->zero_point[label * b->constant_step]) * b->scale[label * b->constant_step] : v;
}

static void raise_thresholds(const rs_class_rows *b, int64_t label, int64_t n, float *thresholds) {
    for (int64_t x = 0; x < n; x++) {
        float least = INFINITY, magnitude = 0;
        for (int corner = 0; corner < 4; corner++) {
            const float v = class_at(b, label, corner / 2, x + corner % 2);
            least = v < least ? v : least;
            magnitude += fabsf(v);
        }
        least = real_value(b, label, least);
        if (magnitude < 0x1p127f && least > thresholds[x]) thresholds[x] = least;
    }
}

static int64_t find_candidates(const rs_class_rows *b, rs_range classes, int64_t n, const float *thresholds,
                               rs_candidate_class *found) {
    int64_t count = 0;
    for (int64_t label = classes.first; label < classes.end; label++) {
        bool any = false;
        found[count] = (rs_candidate_class){.label = label};
        for (int64_t x = 0; x < n; x++) {
            const float top = real_value(b, label, class_at(b, label, 0, x));
            const float bottom = real_value(b, label, class_at(b, label, 1, x));
            if (top < thresholds[x] && bottom < thresholds[x]) continue;
            found[count].columns[x / 16] |= (uint16_t)(1 << x % 16);
            any = true;
        }
        count += any;
    }
    return count;
}

static float between(float a, float b, float weight) { return weight == 0 ? a : a + (b - a) * weight; }

static void label_tile(const rs_class_rows *b, const uint32_t *labels, int64_t count, const rs_output_tile *s) {
    for (int64_t y = 0; y < s->rows; y++) {
        for (int64_t x = 0; x < RS_OUTPUT_TILE_WIDTH; x++) {
            float best = -INFINITY, row[2];
            uint32_t winner = 0;
            for (int64_t k = count - 1; k >= 0; k--) {
                for (int r = 0; r < 2; r++)
                    row[r] = between(class_at(b, labels[k], r, s->column[x]),
                                     class_at(b, labels[k], r, s->column[x] + 1), s->horizontal[x]);
                const float v = real_value(b, labels[k], between(row[0], row[1], s->vertical[y]));
                if (v >= best) best = v, winner = labels[k];
            }
            s->labels[y * s->pitch + x] = winner;
        }
    }
}

/* Boxes */

RS_INLINE float overlap_length(float start, float end, float other_start, float other_end) {
    const float length = (end < other_end ? end : other_end) - (start > other_start ? start : other_start);
    return length > 0 ? length : 0;
}

RS_INLINE bool overlaps(const rs_boxes *b, int64_t i, const rs_box *box, float iou) {
    const float width = overlap_length(b->x0[i], b->x1[i], box->x0, box->x1);
    const float height = overlap_length(b->y0[i], b->y1[i], box->y0, box->y1);
    const float intersection = width * height;
    return intersection / (b->area[i] + box->area - intersection) > iou;
}

static bool any_overlaps(const rs_boxes *b, int64_t first, int64_t count, const rs_box *box, float iou) {
    for (int64_t i = first; i < first + count; i++)
        if (overlaps(b, i, box, iou)) return true;
    return false;
}

static uint32_t overlapping(const rs_boxes *b, int64_t first, const rs_box *box, float iou) {
    uint32_t bits = 0;
    for (int i = 0; i < RS_BOX_GROUP; i++) bits |= (uint32_t)overlaps(b, first + i, box, iou) << i;
    return bits;
}

static uint32_t intersecting(const rs_boxes *b, int64_t first, const rs_box *box) {
    uint32_t bits = 0;
    for (int64_t i = first + RS_BOX_GROUP - 1; i >= first; i--)
        bits = bits << 1 | (b->x0[i] < box->x1 && b->x1[i] > box->x0 && b->y0[i] < box->y1 && b->y1[i] > box->y0);
    return bits;
}

const rs_reducers rs_plain_reducers = RS_REDUCERS(32);
