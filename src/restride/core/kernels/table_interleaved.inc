/* rs_kernels.look_up_interleaved. It deinterleaves VEC pixels, looks each channel up in a table of its own, which stays
 * in registers, and stores the channels planar or interleaved. */

enum { PIXEL_WINDOWS = RS_WIDEST_LOOKED_UP_PIXEL };

/* Where each load starts, relative to the first pixel, and for each channel the shuffle that takes it from those
 * loads. */
typedef struct {
    int64_t start[PIXEL_WINDOWS];
    vec index[RS_MAX_CHANNELS];
} channel_shuffle;

/* The loads follow each other from the lowest byte, but are moved back so as not to pass the highest. */
INLINE channel_shuffle channel_shuffle_of(int count, int64_t pixel_step, int64_t channel_step) {
    const int64_t along_row = (VEC - 1) * pixel_step, along_pixel = (count - 1) * channel_step;
    const int64_t low = rs_min(along_row, 0) + rs_min(along_pixel, 0);
    const int64_t last_start = rs_abs(along_row) + rs_abs(along_pixel) + 1 - VEC;
    const uint8_t moved_from = (uint8_t)(last_start / VEC * VEC + (VEC - 1)),
                  moved = (uint8_t)(-last_start % VEC + VEC);
    channel_shuffle shuffle;
    EACH(k, PIXEL_WINDOWS) shuffle.start[k] = low + rs_min(k * VEC, last_start);
    EACH(c, count) {
        const octets offset = INDEX_IN_VECTOR * (uint8_t)pixel_step + (uint8_t)(c * channel_step - low);
        shuffle.index[c] = (vec)(offset + ((octets)(offset > moved_from) & moved));
    }
    return shuffle;
}

INLINE void look_up_channels(int count, bool interleaves, const rs_loop2d p, const rs_tables t) {
    const channel_shuffle shuffle = channel_shuffle_of(count, p.src_step, t.channels.src_step);
    const rs_prefetch_distance ahead = prefetch_distance_of(p, p.src_step, p.dst_step);
    vec table[RS_MAX_CHANNELS][TABLE_VECTORS];
    EACH(c, count) v_load_many(TABLE_VECTORS, t.entries + c * t.pitch, table[c]);
    for (int64_t row = 0; row < p.rows; row++) {
        const uint8_t *src = p.src + row * p.src_pitch;
        uint8_t *dst = p.dst + row * p.dst_pitch;
        OVERLAPPING_STEPS(i, p.n, VEC) {
            vec in[PIXEL_WINDOWS], plane[RS_MAX_CHANNELS];
            EACH(k, PIXEL_WINDOWS) prefetch_read(src + i * p.src_step + shuffle.start[k], ahead.loads, VEC);
            EACH(c, count)
                prefetch_write(interleaves ? dst + i * count + c * VEC : dst + i + c * t.channels.dst_step,
                               ahead.stores, VEC);
            EACH(k, PIXEL_WINDOWS) in[k] = v_load(src + i * p.src_step + shuffle.start[k]);
            EACH(c, count) plane[c] = v_look_up_table(table[c], v_look_up(PIXEL_WINDOWS, in, shuffle.index[c]));
            if (interleaves) v_store_interleaved(1, count, dst + i * count, plane);
            else
                EACH(c, count) v_store(dst + i + c * t.channels.dst_step, plane[c]);
        }
    }
}

KERNEL void look_up_interleaved(const rs_loop2d *p, const rs_tables *t) {
    const int64_t count = t->channels.count;
    const bool interleaves = p->dst_step > 1;
    assert(p->n >= VEC && rs_can_look_up_interleaved(p->src_step, p->dst_step, t->channels));
    if (count == 1) look_up_channels(1, false, *p, *t);
    else if (count == 2) interleaves ? look_up_channels(2, true, *p, *t) : look_up_channels(2, false, *p, *t);
    else if (count == 3) interleaves ? look_up_channels(3, true, *p, *t) : look_up_channels(3, false, *p, *t);
    else interleaves ? look_up_channels(4, true, *p, *t) : look_up_channels(4, false, *p, *t);
}
