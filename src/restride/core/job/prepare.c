#include "prepare.h"

#include <math.h>
#include <stdlib.h>

#include "../fpmode.h"
#include "../plan/costs.h"
#include "../shortcut/shortcut.h"

static void free_job(void *job) { rs_job_free(job); }

/* Together, the 4 MiB that the manual states. */
rs_cache rs_jobs = {.most_bytes = 3 << 20, .free_value = free_job};
rs_cache rs_shortcuts = {.most_bytes = 1 << 20, .free_value = free};

rs_entry *rs_recall_shortcut(const rs_formula **formula, double elements, rs_settings settings) {
    const rs_formula *f = *formula;
    const double price = rs_shortcut_price(f, settings.kernels, elements);
    if (!price) return NULL;
    int64_t lengths[RS_MAX_COLUMNS];
    const rs_formula_shape shape = rs_shape_of(f);
    const uint64_t context[] = {(uintptr_t)settings.kernels, f->away};
    rs_piece piece[3 + RS_MAX_COLUMNS];
    int pieces = 0;
    piece[pieces++] = (rs_piece){context, sizeof context};
    piece[pieces++] = (rs_piece){&shape, sizeof shape};
    piece[pieces++] = (rs_piece){lengths, (size_t)f->columns * sizeof *lengths};
    for (int k = 0; k < f->columns; k++) {
        lengths[k] = f->column[k].length;
        piece[pieces++] = (rs_piece){f->column[k].values, (size_t)lengths[k] * sizeof(float)};
    }
    const rs_key key = rs_make_key(piece, pieces);

    rs_entry *entry = rs_cache_find(&rs_shortcuts, &key);
    if (entry) entry->work += elements;
    const double work = entry ? entry->work : elements;
    if ((work >= price || settings.eager) && !(entry && entry->value)) {
        rs_entry_release(entry);
        rs_shortcut *found = rs_find_shortcut(f, settings.kernels);
        entry = found ? rs_cache_add(&rs_shortcuts, &key, found, found->bytes, work) : NULL;
    } else if (!entry) {
        entry = rs_cache_add(&rs_shortcuts, &key, NULL, 0, work);
    }
    if (entry && entry->value) *formula = &((const rs_shortcut *)entry->value)->formula;
    return entry;
}

rs_entry *rs_recall_job(const rs_request *request, const rs_formula *formula, rs_settings settings, rs_use use) {
    const struct {
        rs_formula_shape shape;
        uint64_t kernels;
    } context = {formula ? rs_shape_of(formula) : (rs_formula_shape){0}, (uintptr_t)settings.kernels};
    const rs_piece piece[] = {{&context, sizeof context}, {request, rs_request_bytes(request)}};
    const rs_key key = rs_make_key(piece, 2);

    /* An entry's work is the cycles spent without the full search. That is made once they exceed its cost. */
    rs_entry *entry = rs_cache_find(&rs_jobs, &key);
    const rs_job *known = entry ? entry->value : NULL;
    if (known && known->settled) return entry;
    const bool settle = settings.eager || (entry && entry->work >= RS_FULL_SEARCH_COST);
    if (!settle && (known || use.walk_cost)) {
        if (!entry) return rs_cache_add(&rs_jobs, &key, NULL, 0, use.walk_cost);
        entry->work += known ? known->cost * use.runs : use.walk_cost;
        return entry;
    }
    rs_entry_release(entry);
    rs_job *job = rs_job_new(request, formula, settings.kernels, settle ? INFINITY : use.runs);
    return job ? rs_cache_add(&rs_jobs, &key, job, job->bytes, job->cost * use.runs) : NULL;
}

const uint8_t *rs_convert_border(rs_request *r, const rs_formula *formula, const uint8_t *border, rs_swatch *swatch) {
    if (!r->converts_border) return border;
    int64_t axis = r->border_axis;
    for (int s = 0; s < RS_CONSTANT_STREAMS; s++) {
        if (axis == RS_NO_AXIS) axis = r->constants[s].axis;
        if (r->constants[s].axis != RS_NO_AXIS && r->constants[s].axis != axis) return border;
    }
    const int64_t count = axis == RS_NO_AXIS ? 1 : rs_full_length(&r->axis[axis]), itemsize = r->itemsize[RS_DST];
    if (count > (int64_t)sizeof swatch->bytes / itemsize) return border;

    /* Each value is a row of one element, which has its own constants. */
    rs_constants constants = {.formula = formula};
    for (int k = 0; k < formula->columns; k++) {
        constants.column[k] = formula->column[k].values;
        constants.pitch[k] = formula->column[k].length > 1;
    }
    const int64_t pitch = r->border_axis == RS_NO_AXIS ? 0 : r->border_stride;
    const rs_fpmode mode = rs_fpmode_enter();
    rs_scalar_value(
        &(rs_patch){border, swatch->bytes, .n = 1, .rows = count, .src_pitch = pitch, .dst_pitch = itemsize},
        &constants);
    rs_fpmode_leave(mode);
    r->border_axis = axis;
    r->border_stride = itemsize;
    r->converts_border = false;
    return swatch->bytes;
}
