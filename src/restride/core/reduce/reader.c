#include "reader.h"

/* Whether stored integers rank as their real values do. Those of up to 16 bits differ by more than float32 rounds away,
 * so a single scale keeps them distinct and in order, unless it is 0 or makes them overflow. */
static bool keeps_order(const rs_tensor *source) {
    if (!source->scales) return true;
    return source->scaled_axis < 0 && *source->scales > 0 && *source->scales * UINT16_MAX < INFINITY;
}

rs_score_reader rs_open_score_reader(const rs_call *call, const rs_tensor *source) {
    const rs_type type = source->type;
    if (call->plain || !rs_is_score(type) || !keeps_order(source)) return rs_open_real_reader(call, source);
    return (rs_score_reader){call, source, type, rs_size(type), true, RS_SCORE_TILE_BYTES / rs_size(type)};
}

float rs_threshold_for(const rs_score_reader *r, float threshold) {
    if (r->type == RS_F32) return threshold;
    const int64_t least = rs_info(r->type).least;
    int64_t fails = least - 1, passes = rs_info(r->type).greatest + 1;
    while (passes - fails > 1) {
        const int64_t middle = fails + (passes - fails) / 2;
        if (rs_real_value(r, (float)middle) > threshold) passes = middle;
        else fails = middle;
    }
    return fails < least ? RS_NO_THRESHOLD : (float)fails;
}

/* Rows shorter than this are mostly the overhead of a loop. */
enum { SHORT_ROW = 8 };

static void move_to_tile(const rs_kernels *moves, rs_loop2d p) {
    const int64_t size = p.itemsize, pixel = p.src_step / size;
    const bool swaps =
        moves->move_vector && p.rows > 1 && p.src_pitch == size && p.n * size > moves->move_vector && p.src_step != 0;
    if (p.src_step == size) {
        moves->rows(&(rs_loop2d){p.src, p.dst, p.n * size, 1, 1, p.rows, p.src_pitch, p.dst_pitch, 1});
    } else if (swaps && p.src_step == pixel * size && pixel >= p.rows && pixel <= RS_MAX_CHANNELS) {
        moves->deinterleave(&p);
    } else if (swaps) {
        moves->transpose(&p);
    } else if (p.n < SHORT_ROW && p.rows > p.n) {
        moves->elements(&(rs_loop2d){p.src, p.dst, p.rows, p.src_pitch, p.dst_pitch, p.n, p.src_step, size, size});
    } else {
        moves->elements(&p);
    }
}

static void dequantize_tile(const rs_score_reader *r, const rs_slice2d *slice, int64_t width, float *real) {
    const rs_loop horizontal = slice->horizontal, vertical = slice->vertical;
    const float *zero_point = r->source->zero_points + slice->start.constant;
    const float *scale = r->source->scales + slice->start.constant;
    if (!horizontal.step[RS_CONSTANTS] && !vertical.step[RS_CONSTANTS] && width == horizontal.n) {
        r->call->kernels->dequantize(real, width * vertical.n, zero_point, scale, 0);
    } else if (horizontal.step[RS_CONSTANTS] <= 1 && horizontal.n >= SHORT_ROW) {
        for (int64_t row = 0; row < vertical.n; row++) {
            const int64_t k = row * vertical.step[RS_CONSTANTS];
            r->call->kernels->dequantize(real + row * width, horizontal.n, zero_point + k, scale + k,
                                         horizontal.step[RS_CONSTANTS]);
        }
    } else {
        for (int64_t i = 0; i < horizontal.n; i++) {
            for (int64_t row = 0; row < vertical.n; row++) {
                const int64_t k = i * horizontal.step[RS_CONSTANTS] + row * vertical.step[RS_CONSTANTS];
                real[row * width + i] = (real[row * width + i] - zero_point[k]) * scale[k];
            }
        }
    }
}

rs_scores rs_scores_in_tile(const rs_score_reader *r, const rs_slice2d *slice, int64_t width, rs_score_tile *tile) {
    const rs_type type = r->source->type;
    const int64_t size = rs_size(type), n = slice->horizontal.n, rows = slice->vertical.n,
                  pitch = slice->vertical.step[RS_SRC];
    const uint8_t *src = r->source->data + slice->start.offset;
    const bool dense_rows = !r->as_stored && slice->horizontal.step[RS_SRC] == size;
    assert(n <= width && width * rows <= r->capacity);

    if (dense_rows && pitch == n * size && width == n) {
        r->call->kernels->widen(type, src, n * rows, tile->real);
    } else if (dense_rows && n >= RS_WIDEST_VECTOR) {
        for (int64_t row = 0; row < rows; row++)
            r->call->kernels->widen(type, src + row * pitch, n, tile->real + row * width);
    } else {
        move_to_tile(r->call->moves, (rs_loop2d){src, tile->stored, n, slice->horizontal.step[RS_SRC], size, rows,
                                                 pitch, width * size, size});
        if (r->as_stored) return (rs_scores){tile->stored, n, rows, width * size};
        r->call->kernels->widen(type, tile->stored, width * (rows - 1) + n, tile->real);
    }
    if (r->source->scales) dequantize_tile(r, slice, width, tile->real);
    return (rs_scores){(const uint8_t *)tile->real, n, rows, width * (int64_t)sizeof(float)};
}

void rs_describe_reading(const rs_score_reader *r, const char *path, bool in_place, int threads) {
    const char *how = in_place ? "in place" : r->as_stored ? "gathered" : "widened";
    rs_append(r->call->plan, "%s of %c%d %s, threads %d", path, rs_info(r->type).kind, 8 * r->size, how, threads);
}
