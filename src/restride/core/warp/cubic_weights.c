/* OpenCV's table of cubic weights. */
#include <stdatomic.h>

#include "../floats.h"
#include "../system.h"
#include "kernels.h"

_Alignas(RS_CACHE_LINE) int16_t rs_cubic_weights[RS_WHOLE * RS_WHOLE][4][4];

/* Keys' curve with a = -0.75. At 32nds, float32 holds every step exactly. */
static float weight_at(int fraction, int tap) {
    const float d = fabsf((float)(tap - 1) - (float)fraction / RS_WHOLE);
    return d <= 1 ? (1.25f * d - 2.25f) * d * d + 1 : -0.75f * (((d - 5) * d + 8) * d - 4);
}

/* Makes the weights add up to 1 as OpenCV does. A shortfall is added to the largest of the lower right four, and an
 * excess is taken from the least of them. */
static void make_whole(int16_t (*weights)[4], int lack) {
    int16_t *chosen = &weights[2][2];
    for (int i = 1; i < 4; i++) {
        int16_t *other = &weights[2 + i / 2][2 + i % 2];
        if (lack > 0 ? *other > *chosen : *other < *chosen) chosen = other;
    }
    *chosen = (int16_t)(*chosen + lack);
}

static void fill_table(void) {
    enum { ONE = 1 << RS_CUBIC_BITS };
    for (int fraction = 0; fraction < RS_WHOLE * RS_WHOLE; fraction++) {
        int lack = ONE;
        for (int y = 0; y < 4; y++)
            for (int x = 0; x < 4; x++) {
                const float weight = weight_at(fraction / RS_WHOLE, y) * weight_at(fraction % RS_WHOLE, x);
                rs_cubic_weights[fraction][y][x] = (int16_t)rs_min(rs_round_small(weight * ONE), INT16_MAX);
                lack -= rs_cubic_weights[fraction][y][x];
            }
        make_whole(rs_cubic_weights[fraction], lack);
    }
}

void rs_make_cubic_weights(void) {
    static atomic_bool made;
    if (made) return;
    rs_lock();
    if (!made) fill_table();
    made = true;
    rs_unlock();
}
