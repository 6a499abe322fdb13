#include "prepare.h"

#include <math.h>
#include <stdlib.h>

#include "../plan/costs.h"
#include "../shortcut/shortcut.h"

static void free_job(void *job) { rs_job_free(job); }

/* Together these are the 4 MiB that the manual states. */
void rs_caches_begin(rs_caches *caches) {
    caches->jobs = (rs_cache){.most_bytes = 3 << 20, .free_value = free_job};
    caches->shortcuts = (rs_cache){.most_bytes = 1 << 20, .free_value = free};
}

void rs_caches_clear(rs_caches *caches) {
    rs_cache_clear(&caches->jobs);
    rs_cache_clear(&caches->shortcuts);
}

rs_entry *rs_cached_shortcut(const rs_formula **formula, double elements, rs_settings settings) {
    const rs_formula *f = *formula;
    const double break_even = rs_shortcut_break_even(f, settings.kernels, elements);
    if (!break_even) return NULL;
    int64_t lengths[RS_MAX_COLUMNS];
    const rs_formula_shape shape = rs_shape_of(f);
    const uint64_t context[] = {(uintptr_t)settings.kernels, f->away};
    rs_key_part part[3 + RS_MAX_COLUMNS];
    int parts = 0;
    part[parts++] = (rs_key_part){context, sizeof context};
    part[parts++] = (rs_key_part){&shape, sizeof shape};
    part[parts++] = (rs_key_part){lengths, (size_t)f->columns * sizeof *lengths};
    for (int k = 0; k < f->columns; k++) {
        lengths[k] = f->column[k].length;
        part[parts++] = (rs_key_part){f->column[k].values, (size_t)lengths[k] * sizeof(float)};
    }
    const rs_key key = rs_make_key(part, parts);

    rs_cache *cache = &settings.caches->shortcuts;
    rs_entry *entry = rs_cache_find(cache, &key);
    if (entry) entry->work += elements;
    const double work = entry ? entry->work : elements;
    if ((work >= break_even || settings.eager) && !(entry && entry->value)) {
        rs_entry_release(entry);
        rs_shortcut *found = rs_find_shortcut(f, settings.kernels);
        entry = found ? rs_cache_add(cache, &key, found, found->bytes, work) : NULL;
    } else if (!entry) {
        entry = rs_cache_add(cache, &key, NULL, 0, work);
    }
    if (entry && entry->value) *formula = &((const rs_shortcut *)entry->value)->formula;
    return entry;
}

rs_entry *rs_cached_job(const rs_request *request, const rs_formula *formula, rs_settings settings, rs_use use) {
    const struct {
        rs_formula_shape shape;
        uint64_t kernels;
    } context = {formula ? rs_shape_of(formula) : (rs_formula_shape){0}, (uintptr_t)settings.kernels};
    const rs_key_part part[] = {{&context, sizeof context}, {request, rs_request_bytes(request)}};
    const rs_key key = rs_make_key(part, 2);

    /* An entry's `work` is the cycles that its runs have taken so far. The full search is made once they exceed its
     * cost. */
    rs_cache *cache = &settings.caches->jobs;
    rs_entry *entry = rs_cache_find(cache, &key);
    const rs_job *known = entry ? entry->value : NULL;
    if (known && known->settled) return entry;
    const bool settle = settings.eager || (entry && entry->work >= RS_FULL_SEARCH_COST);
    if (!settle && (known || use.unplanned_cost)) {
        if (!entry) return rs_cache_add(cache, &key, NULL, 0, use.unplanned_cost);
        entry->work += known ? known->cost * use.runs : use.unplanned_cost;
        return entry;
    }
    rs_entry_release(entry);
    rs_job *job = rs_job_new(request, formula, settings.kernels, settle ? INFINITY : use.runs);
    return job ? rs_cache_add(cache, &key, job, job->bytes, job->cost * use.runs) : NULL;
}
