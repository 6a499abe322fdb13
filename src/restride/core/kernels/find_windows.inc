/* rs_kernels.find_windows, which makes the shuffle tables of gathers and picks. A window is one load of SHUFFLE_SPAN
 * bytes, and this finds the fewest windows that hold all the wanted bytes. */

/* A shuffle's index is one byte, so it reaches only four windows of 64 bytes. */
enum { MOST_WINDOWS = SHUFFLE_SPAN == 64 ? 4 : RS_MAX_WINDOWS };

/* Places windows greedily over `vectors` vectors of offsets, from the lowest upwards. It sets each byte's `index` among
 * the windows, and returns their number, or MOST_WINDOWS + 1 if there are too many. */
INLINE int find_group_windows(int vectors, const int32_t *offset, int32_t last_start, int32_t *start, vint *index) {
    ints wanted[BLOCK_VECTORS];
    EACH(i, vectors) {
        wanted[i] = (ints)v_load((const uint8_t *)(offset + i * FLOATS));
        index[i] = i_splat(0);
    }
    /* A window that this group does not need loads bytes that the group reads anyway. */
    const int32_t idle = offset[0] < last_start ? offset[0] : last_start;
    EACH(i, MOST_WINDOWS) start[i] = idle;
    int32_t covered = -RS_FARTHEST_PICK;
    for (int windows = 0;; windows++) {
        /* Bytes that are already in a window have negative distances, which as unsigned numbers exceed all others. */
        vint distance[BLOCK_VECTORS];
        EACH(i, vectors) distance[i] = (vint)(wanted[i] - covered);
        const uint32_t nearest = i_least_unsigned(vectors, distance);
        if (nearest > INT32_MAX) return windows;
        if (windows == MOST_WINDOWS) return windows + 1;
        const int32_t lowest = covered + (int32_t)nearest, first = lowest < last_start ? lowest : last_start;
        EACH(i, vectors) {
            const ints done = wanted[i] < covered;
            index[i] = (vint)((done & (ints)index[i]) | (~done & (wanted[i] + (windows * SHUFFLE_SPAN - first))));
        }
        start[windows] = first;
        covered = first + SHUFFLE_SPAN;
    }
}

INLINE int find_all_windows(int group, const rs_window_search c) {
    int most = 0;
    for (int64_t i = 0; i < c.bytes && most <= MOST_WINDOWS; i += BLOCK) {
        vint index[BLOCK_VECTORS];
        EACH(k, BLOCK / group) {
            int32_t *start = c.start + (i / group + k) * RS_MAX_WINDOWS;
            const int windows = find_group_windows(group / FLOATS, c.wanted + i + k * group, c.last_start, start,
                                                   index + k * group / FLOATS);
            most = (int)rs_max(most, windows);
        }
        i_store_block(RS_U8, c.index + i, index);
    }
    return most <= MOST_WINDOWS ? most : 0;
}

KERNEL int find_windows(const rs_window_search *c) {
    assert(c->bytes % BLOCK == 0 && (c->group == SHUFFLE_SPAN || c->group == VEC));
    return c->group == SHUFFLE_SPAN || SHUFFLE_SPAN == VEC ? find_all_windows(SHUFFLE_SPAN, *c)
                                                           : find_all_windows(VEC, *c);
}
