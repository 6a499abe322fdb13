/* rs_kernels.filter, as a copy of the including file's `filter_lines` for each rs_filter_arithmetic. */

/* clang-format off */
#define ARITHMETICS(X) \
    X(SPLIT_WEIGHTS) X(SHORT_WEIGHTS) X(BYTES_TO_FLOATS) X(FLOATS_TO_BYTES) X(FLOATS_TO_FLOATS) \
    X(BYTES_TO_SUMS) X(SUMS_TO_BYTES)
#define DEFINE_FILTER(name) KERNEL void filter_##name(const rs_filtering *f) { filter_lines(RS_##name, false, *f); }
#define LIST_FILTER(name) [RS_##name] = filter_##name,

ARITHMETICS(DEFINE_FILTER)

static void filter(const rs_filtering *f) {
    static void (*const by_arithmetic[])(const rs_filtering *) = {ARITHMETICS(LIST_FILTER)};
    by_arithmetic[f->arithmetic](f);
}
/* clang-format on */
