/* rs_kernels.find_formula_kernels. Common formulas get specializations, which are compiled for their types and
 * operations. The rest share a general kernel, which reads those at run time and is never fused with a shuffle. */

/* The templates that specializations.inc names. Each is a function, which gcc simplifies once for all its
 * specializations. With `call` pasted into each of those, the kernels would take about a sixth longer to compile. */
#define TEMPLATE(name, style, call) \
    enum { name##_style = style }; \
    INLINE void name##_rows(value_form f, const rs_loop2d p, const rs_constants *c, rs_prefetch_distance ahead) { \
        call; \
    }

/* clang-format off */
TEMPLATE(uniform, RS_UNIFORM, value_rows(f, false, p, c, ahead))
TEMPLATE(periodic, RS_PERIODIC, value_rows(f, true, p, c, ahead))
/* From interleaved bytes to planar output. */
TEMPLATE(picked, RS_TO_PLANAR, fused_blocks((fusing){f, ahead, .picks = true}, c->channels.count, p, c))
/* From three planar channels to interleaved output. The types of rs_fuses_any_channels must use the next two
 * instead. */
TEMPLATE(interleaved, RS_TO_INTERLEAVED, fused_blocks((fusing){f, ahead, .interleaves = true}, 3, p, c))
TEMPLATE(deinterleaved_floats, RS_TO_PLANAR, fused_floats((fusing){f, ahead, .interleaves = false}, p, c))
TEMPLATE(interleaved_floats, RS_TO_INTERLEAVED, fused_floats((fusing){f, ahead, .interleaves = true}, p, c))
/* Between three planar channels of bytes and interleaved wider elements. */
TEMPLATE(deinterleaved_bytes, RS_TO_PLANAR, fused_blocks((fusing){f, ahead, .converts_interleaved = true}, 3, p, c))
TEMPLATE(interleaved_bytes, RS_TO_INTERLEAVED, fused_blocks((fusing){f, ahead, .interleaves = true, .converts_interleaved = true}, 3, p, c))

#define SPECIALIZE(template, from, to, first, second, third) \
    KERNEL void template##_##from##_##to##_##first##_##second##_##third( \
        const rs_loop2d *p, const rs_constants *c, rs_prefetch_distance ahead) { \
        template##_rows(fixed_form(RS_##from, RS_##to, RS_OPS(RS_##first, RS_##second, RS_##third)), *p, c, ahead); \
    }
#include "specializations.inc"
#undef SPECIALIZE

#define FORM_CODE(style, from, to, ops) ((rs_ops)(ops) << 10 | (from) << 6 | (to) << 2 | (style))

static rs_value_kernel *find_specialization(const rs_formula *f, rs_value_style style) {
    const bool flips = f->ops == RS_FLIP; /* flipping is its own inverse */
    switch (FORM_CODE(style, flips ? RS_U8 : f->src, flips ? RS_I8 : f->dst, f->ops)) {
#define SPECIALIZE(template, from, to, first, second, third) \
    case FORM_CODE(template##_style, RS_##from, RS_##to, RS_OPS(RS_##first, RS_##second, RS_##third)): \
        return template##_##from##_##to##_##first##_##second##_##third;
#include "specializations.inc"
    default: return NULL;
    }
}
/* clang-format on */

KERNEL void any_formula(const rs_loop2d *p, const rs_constants *c, rs_prefetch_distance ahead) {
    if (c->period) periodic_rows(any_form(c->formula, false), *p, c, ahead);
    else uniform_rows(any_form(c->formula, false), *p, c, ahead);
}

#if defined(NARROWER)

/* The narrower instruction set takes short rows and the checked conversions. */
static rs_formula_kernels find_formula_kernels(const rs_formula *f, rs_value_style style) {
    rs_formula_kernels found = NARROWER.find_formula_kernels(f, style);
    if (!rs_vectors_take(f->src, f->dst)) return found;
    found.wide_kernel = found.is_general ? any_formula : find_specialization(f, style);
    if (found.wide_kernel) found.name = NAME;
    return found;
}

#else

KERNEL void any_formula_checked(const rs_loop2d *p, const rs_constants *c, rs_prefetch_distance ahead) {
    value_rows(any_form(c->formula, true), c->period != 0, *p, c, ahead);
}

static rs_formula_kernels find_formula_kernels(const rs_formula *f, rs_value_style style) {
    if (!rs_vectors_take(f->src, f->dst)) return rs_find_scalar_formula_kernels(f, style);
    rs_formula_kernels found = {NAME, style, .kernel = find_specialization(f, style)};
    found.is_general = !found.kernel && (style == RS_UNIFORM || style == RS_PERIODIC);
    if (found.is_general) found.kernel = any_formula;
    const bool may_overflow = rs_is_integer(f->dst) && !rs_formula_has(f, RS_ABOVE);
    if (CONVERSION_CAN_FAIL && may_overflow) found.checked_kernel = any_formula_checked;
    return found;
}

#endif
