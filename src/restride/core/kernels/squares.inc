/* What all transposes build on: squares whose rows are 16 bytes long. Each 128-bit block of a vector holds a row of a
 * different square. */
#pragma once

/* Loads each 128-bit block from `step` bytes after the one before. */
INLINE vec load_spaced(const uint8_t *p, int64_t step) {
    const uint8_t *start[BLOCKS128];
    EACH(block, BLOCKS128) start[block] = p + block * step;
    return v_load_blocks128(start);
}

/* One round of a transpose: interleaves each vector of the first half of the array with its partner in the second
 * half. */
INLINE void interleave_round(int itemsize, int count, vec *v) {
    vec interleaved[RS_BLOCK128];
    EACH(i, count) interleaved[i] = v_interleave(i % 2, itemsize, v[i / 2], v[(i + count) / 2]);
    EACH(i, count) v[i] = interleaved[i];
}

/* Transposes the square that each 128-bit block of v[0 .. RS_BLOCK128 / itemsize) holds. */
INLINE void transpose_blocks128(int itemsize, vec *v) {
    EACH(round, __builtin_ctz((unsigned)(RS_BLOCK128 / itemsize)))
        interleave_round(itemsize, RS_BLOCK128 / itemsize, v);
}
