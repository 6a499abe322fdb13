/* Kernels for argmax after a "linear" resize: see resized.c. */

INLINE vfloat chosen(ints where, vfloat yes, vfloat no) { return (vfloat)((where & (ints)yes) | (~where & (ints)no)); }
INLINE vfloat magnitudes(vfloat v) { return (vfloat)((ints)v & INT32_MAX); }

/* One class of an rs_class_rows. */
typedef struct {
    const uint8_t *row[2];
    bool scaled;
    vfloat zero_point, scale;
} plane;

INLINE plane plane_at(const rs_class_rows *b, int64_t label) {
    const int64_t k = label * b->constant_step;
    return (plane){{b->row[0] + label * b->pitch[0], b->row[1] + label * b->pitch[1]},
                   b->scale != NULL,
                   f_splat(b->scale ? b->zero_point[k] : 0),
                   f_splat(b->scale ? b->scale[k] : 1)};
}

INLINE vfloat columns_at(const plane *p, int row, int64_t x) {
    return (vfloat)v_load(p->row[row] + x * (int64_t)sizeof(float));
}
INLINE vfloat real_values(const plane *p, vfloat v) { return p->scaled ? (vfloat)((v - p->zero_point) * p->scale) : v; }

/* An output stays between its corners only if their differences do not overflow, so huge ones raise no threshold. */
KERNEL void raise_thresholds(const rs_class_rows *b, int64_t label, int64_t n, float *thresholds) {
    const plane p = plane_at(b, label);
    for (int64_t x = 0; x < n; x += FLOATS) {
        vfloat least = columns_at(&p, 0, x), magnitude = magnitudes(least);
        EACH(k, 3) {
            const vfloat v = columns_at(&p, (k + 1) / 2, x + (k + 1) % 2);
            least = f_min(least, v);
            magnitude += magnitudes(v);
        }
        const vfloat threshold = f_load(thresholds + x), raised = f_max(real_values(&p, least), threshold);
        v_store((uint8_t *)(thresholds + x), (vec)chosen((ints)(magnitude < f_splat(0x1p127f)), raised, threshold));
    }
}

/* Gives a bit for each of 16 columns: whether both rows are below its threshold. */
INLINE uint32_t below_thresholds(const plane *p, int64_t x, const float *thresholds) {
    uint32_t bits = 0;
    EACH(k, 16 / FLOATS) {
        const int64_t i = x + k * FLOATS;
        const vfloat threshold = f_load(thresholds + i);
        bits |= (f_greater_bits(threshold, real_values(p, columns_at(p, 0, i))) &
                 f_greater_bits(threshold, real_values(p, columns_at(p, 1, i))))
                << k * FLOATS;
    }
    return bits;
}

KERNEL int64_t find_candidates(const rs_class_rows *b, rs_range classes, int64_t n, const float *thresholds,
                               rs_candidate_class *found) {
    enum { CLASSES_AHEAD = 4 }; /* rows are too short for a prefetcher to find */
    const int64_t ahead = CLASSES_AHEAD * b->pitch[1];
    int64_t count = 0;
    for (int64_t label = classes.first; label < classes.end; label++) {
        const plane p = plane_at(b, label);
        /* Most classes are below the thresholds everywhere, and testing that is cheaper than finding the columns. */
        ints below = (ints)i_splat(-1);
        for (int64_t x = 0; x < n; x += 16) {
            prefetch_bytes(p.row[1] + x * (int64_t)sizeof(float), ahead, 16 * sizeof(float));
            EACH(k, 16 / FLOATS)
                EACH(row, 2)
                    below &= (ints)(real_values(&p, columns_at(&p, row, x + k * FLOATS)) <
                                    f_load(thresholds + x + k * FLOATS));
        }
        if (!v_differ((vec)below, (vec)i_splat(-1))) continue;
        found[count] = (rs_candidate_class){.label = label};
        for (int64_t x = 0; x < n; x += 16)
            found[count].columns[x / 16] = (uint16_t)~below_thresholds(&p, x, thresholds);
        count++;
    }
    return count;
}

/* Gives a vector of outputs their left source columns, or with `next` their right ones. In an enlargement, one load
 * holds them all. */
INLINE vfloat taps_of(const plane *p, int row, const int32_t *column, int next) {
    const ints index = (ints)v_load((const uint8_t *)column) - column[0];
    if (column[FLOATS - 1] - column[0] < FLOATS) return f_permute(columns_at(p, row, column[0] + next), (vint)index);
    vfloat v = f_splat(0);
    EACH(i, FLOATS) v[i] = rs_score_at(RS_F32, p->row[row], column[i] + next);
    return v;
}

/* Classes are taken from last to first, and a tie replaces the winner. So the lower label wins ties, and -inf beats
 * NaN. */
KERNEL void label_tile(const rs_class_rows *b, const uint32_t *labels, int64_t count,
                       const rs_output_tile *output_tile) {
    const rs_output_tile s = *output_tile;
    for (int x = 0; x < RS_OUTPUT_TILE_WIDTH; x += FLOATS) {
        const vfloat horizontal = f_load(s.horizontal + x);
        vfloat best[8], winner[8];
        EACH(y, 8) best[y] = f_splat(-INFINITY), winner[y] = f_splat(0);
        for (int64_t k = count - 1; k >= 0; k--) {
            const plane p = plane_at(b, labels[k]);
            vfloat row[2];
            EACH(r, 2) {
                const vfloat left = taps_of(&p, r, s.column + x, 0), right = taps_of(&p, r, s.column + x, 1);
                row[r] = chosen((ints)(horizontal == f_splat(0)), left, left + (right - left) * horizontal);
            }
            const vfloat slope = row[1] - row[0], label = (vfloat)i_splat((int32_t)labels[k]);
            for (int64_t y = 0; y < s.rows; y++) {
                const vfloat v =
                    real_values(&p, s.vertical[y] == 0 ? row[0] : (vfloat)(row[0] + slope * s.vertical[y]));
                winner[y] = chosen((ints)(v >= best[y]), label, winner[y]);
                best[y] = (vfloat)s_larger(RS_F32, (vec)v, (vec)best[y]);
            }
        }
        for (int64_t y = 0; y < s.rows; y++) v_store((uint8_t *)(s.labels + y * s.pitch + x), (vec)winner[y]);
    }
}
