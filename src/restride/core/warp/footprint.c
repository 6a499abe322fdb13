/* The footprint is a convex quadrilateral. It is found in float32, since a wrong cache line costs only time. */
#include "footprint.h"

#include "../floats.h"
#include "window.h"

enum { CORNERS = 4, ROWS_AT_A_TIME = 64 };

typedef struct {
    float at[CORNERS][2]; /* in order around it */
    float low[2], high[2];
    bool clockwise;
} quadrilateral;

typedef int32_t four_offsets __attribute__((vector_size(16), aligned(4), may_alias));

bool rs_has_footprints(const rs_image *image, bool cubic) {
    enum { WIDEST_PIXEL = 16, LONGEST_PITCH = 1 << 18 }; /* so that a block's offsets fit in 32 bits */
    return image->channels <= RS_WARP_GROUP && rs_suits_kernels(image, cubic) &&
           rs_abs(image->spacing[RS_HORIZONTAL].stride) <= WIDEST_PIXEL &&
           rs_abs(image->spacing[RS_VERTICAL].stride) <= LONGEST_PITCH;
}

/* `reach` is how far the taps lie from a position. It returns false if the block has no useful footprint. */
static bool map_corners(const rs_locator *l, rs_tile block, float reach, quadrilateral *q) {
    /* Beyond this, so many lines hold no tap that fetching them all costs more than it gains. Measured on Ice Lake. */
    const float most_shrinking = 2 * reach + 1;
    const float far = RS_FARTHEST_POSITION;
    *q = (quadrilateral){.low = {far, far}, .high = {-far, -far}};
    for (int i = 0; i < CORNERS; i++) {
        const double corner[] = {(double)(block.left + (i == 1 || i == 2) * block.width),
                                 (double)(block.top + i / 2 * block.height)};
        rs_map_point(l->inverse, l->matrix_rows, corner, q->at[i]);
        for (int k = RS_X; k <= RS_Y; k++) {
            if (!(fabsf(q->at[i][k]) < far)) return false;
            q->low[k] = rs_lesser(q->low[k], q->at[i][k] - reach);
            q->high[k] = rs_greater(q->high[k], q->at[i][k] + reach);
        }
    }
    float twice_area = 0;
    for (int i = 0; i < CORNERS; i++) {
        const float *from = q->at[i], *to = q->at[(i + 1) % CORNERS];
        const float dx = to[RS_X] - from[RS_X], dy = to[RS_Y] - from[RS_Y];
        const float longest = most_shrinking * (float)(i % 2 ? block.height : block.width);
        if (dx * dx + dy * dy > longest * longest) return false;
        twice_area += (from[RS_X] - q->at[0][RS_X]) * dy - (from[RS_Y] - q->at[0][RS_Y]) * dx;
    }
    q->clockwise = twice_area > 0;
    return true;
}

/* Finds the first and the last column of `count` rows from `top`. Each edge that is not level bounds one of the two. */
static void find_spans(const quadrilateral *q, float reach, int64_t top, int count, float *left, float *right) {
    for (int y = 0; y < count; y++) left[y] = q->low[RS_X], right[y] = q->high[RS_X];
    for (int i = 0; i < CORNERS; i++) {
        const float *from = q->at[i], *to = q->at[(i + 1) % CORNERS], dy = to[RS_Y] - from[RS_Y];
        if (fabsf(dy) < 1) continue;
        const float slope = (to[RS_X] - from[RS_X]) / dy, start = from[RS_X] + ((float)top - from[RS_Y]) * slope;
        const float margin = reach * (1 + fabsf(slope));
        if ((dy > 0) == q->clockwise)
            for (int y = 0; y < count; y++) right[y] = rs_lesser(right[y], start + margin + (float)y * slope);
        else
            for (int y = 0; y < count; y++) left[y] = rs_greater(left[y], start - margin + (float)y * slope);
    }
}

rs_prefetch_queue rs_list_footprint(const rs_image *image, const rs_locator *l, bool cubic, rs_tile block,
                                    int32_t *lines) {
    const int32_t step = (int32_t)image->spacing[RS_HORIZONTAL].stride,
                  pitch = (int32_t)image->spacing[RS_VERTICAL].stride;
    const float reach = (float)rs_taps_of(cubic) / 2;
    quadrilateral q;
    if (!map_corners(l, block, reach, &q)) return (rs_prefetch_queue){0};
    q.low[RS_X] = rs_greater(q.low[RS_X], 0);
    q.high[RS_X] = rs_lesser(q.high[RS_X], (float)(image->length[RS_HORIZONTAL] - 1));
    const int64_t top = rs_max((int64_t)q.low[RS_Y] + (q.low[RS_Y] > 0), 0);
    const int64_t end = rs_min((int64_t)q.high[RS_Y] + 1, image->length[RS_VERTICAL]);
    if (top >= end) return (rs_prefetch_queue){0};

    const uint8_t *corner = image->data + top * pitch;
    int32_t row = 0, *next = lines;
    for (int64_t first = top; first < end; first += ROWS_AT_A_TIME) {
        const int count = (int)rs_min(end - first, ROWS_AT_A_TIME);
        float left[ROWS_AT_A_TIME], right[ROWS_AT_A_TIME];
        find_spans(&q, reach, first, count, left, right);
        for (int y = 0; y < count; y++, row += pitch) {
            if (left[y] > right[y]) continue;
            const int32_t low = row + (int32_t)(step > 0 ? left[y] : right[y]) * step;
            const int32_t high = row + (int32_t)(step > 0 ? right[y] : left[y]) * step;
            const int64_t later_lines =
                (int64_t)((uintptr_t)(corner + high) / RS_CACHE_LINE - (uintptr_t)(corner + low) / RS_CACHE_LINE);
            if (next - lines + later_lines >= RS_FOOTPRINT_LINES) break;
            /* Four at a time, so that the number of iterations seldom changes from row to row. */
            four_offsets offsets = low + (four_offsets){0, 1, 2, 3} * RS_CACHE_LINE;
            for (int64_t i = 0; i < later_lines; i += 4, offsets += 4 * RS_CACHE_LINE)
                *(four_offsets *)(next + i) = offsets;
            next += later_lines;
            *next++ = high;
        }
    }
    return (rs_prefetch_queue){corner, lines, next - lines, 0};
}

/* An x86 core waits for many loads at once. With loads here in place of prefetches, cold crops take a tenth less time
 * on Zen 3, and the same on Ice Lake. An in-order ARM core would stall at the loads. */
void rs_fetch_queue(rs_prefetch_queue *queue) {
#if defined(__x86_64__)
    for (int64_t i = 0; i < queue->count; i++) (void)*(const volatile uint8_t *)(queue->base + queue->offset[i]);
    queue->count = 0;
#else
    rs_prefetch_lines(queue, queue->count);
#endif
}
