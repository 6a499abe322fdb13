#include "found.h"

/* Lists the axes as the flat index has them, innermost first. */
static void order_axes(const rs_find_request *find, int *order) {
    const uint32_t others = rs_all_axes(&find->source) & ~find->max_over & ~find->batch_axis;
    const uint32_t sets[] = {find->max_over, others, find->batch_axis};
    for (int set = 0; set < 3; set++)
        for (int axis = find->source.rank - 1; axis >= 0; axis--)
            if (sets[set] >> axis & 1) *order++ = axis;
}

void rs_number_elements(const rs_find_request *find, int64_t *flat_step) {
    int order[RS_MAX_RANK];
    order_axes(find, order);
    for (int64_t i = 0, step = 1; i < find->source.rank; step *= find->source.shape[order[i++]])
        flat_step[order[i]] = step;
}

/* Divides each flat index by `length`, and puts the remainder in `index`. Below 2^50, which `small` promises,
 * multiplying by the reciprocal in double precision is exact. */
static void split_flat_indices(int64_t *restrict flat_indices, int64_t n, int64_t length, bool small,
                               int64_t *restrict index) {
    const double reciprocal = 1 / (double)length;
    for (int64_t i = 0; i < n; i++) {
        const int64_t rest = small ? (int64_t)(((double)flat_indices[i] + 0.5) * reciprocal) : flat_indices[i] / length;
        index[i] = flat_indices[i] - rest * length;
        flat_indices[i] = rest;
    }
}

void rs_finish_found(const rs_score_reader *r, const rs_find_request *find, int64_t first, int64_t n,
                     int64_t *flat_indices) {
    const rs_tensor *source = &find->source;
    const int64_t elements = rs_count_elements(source, rs_all_axes(source));
    if (r->as_stored && source->scales)
        r->call->kernels->dequantize(find->values + first, n, source->zero_points, source->scales, 0);
    int order[RS_MAX_RANK];
    order_axes(find, order);
    int64_t split = 1;
    for (int i = 0; i < source->rank; i++) {
        const int axis = order[i];
        int64_t *const index = find->index[axis] + first;
        split *= source->shape[axis];
        if (source->shape[axis] == 1) memset(index, 0, (size_t)n * sizeof *index);
        else if (split == elements) memcpy(index, flat_indices, (size_t)n * sizeof *index);
        else split_flat_indices(flat_indices, n, source->shape[axis], elements < (int64_t)1 << 50, index);
    }
}

void rs_write_hits(rs_call *call, const rs_score_reader *r, const rs_find_request *find) {
    enum { GROUP = 512 };
    int64_t *const flat_indices = call->worker.scratch;
    for (int64_t first = 0; first < find->count && rs_goes_on(call); first += GROUP) {
        const rs_hit *hit = find->hits + first;
        const int64_t n = rs_min(GROUP, find->count - first);
        float *const values = find->values + first;
        for (int64_t i = 0; i < n; i++) {
            values[i] = hit[i].score;
            flat_indices[i] = hit[i].flat_index;
        }
        rs_finish_found(r, find, first, n, flat_indices);
    }
}
