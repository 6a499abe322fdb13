#define _POSIX_C_SOURCE 200809L
#include "print.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const OPERATIONS[] = {
    [RS_ADD] = "add",       [RS_SUB] = "sub",           [RS_MUL] = "mul",
    [RS_DIV] = "div",       [RS_QUANTIZE] = "quantize", [RS_SPLIT_MUL] = "split_mul",
    [RS_AFFINE] = "affine", [RS_FLIP] = "flip",         [RS_SPLIT_QUANTIZE] = "split_quantize",
    [RS_SAME] = "same",
};

static void print_plan(FILE *out, const rs_plan *plan) {
    if (!plan->stages) fputs(plan->name, out);
    for (int i = 0; i < plan->stages; i++) fprintf(out, "%s%s", i ? "+" : "", plan->stage[i]->name);
    fputs(" |", out);
    for (int i = 0; i < plan->nest.count; i++)
        fprintf(out, " %" PRId64 "/%" PRId64, plan->nest.loop[i].n, plan->tile[i]);
    fprintf(out, " | %.0f cycles\n", plan->cost);
}

static void print_stages(FILE *out, const rs_stage *stage) {
    if (stage->input) print_stages(out, stage->input);
    fprintf(out, "%s%s", stage->input ? "+" : "", stage->name);
}

static char *print(const rs_job *job, const rs_formula *formula, const rs_stage *last, int64_t bytes) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    fputs(job && job->settled ? "settled" : "quick", out);
    for (rs_ops ops = formula ? formula->ops : RS_END; ops; ops >>= 4)
        fprintf(out, " %s", OPERATIONS[rs_first_op(ops)]);
    fputc('\n', out);
    for (int64_t i = 0; job && i < job->parts; i++) print_plan(out, job->part[i].plan);
    if (last) {
        print_stages(out, last);
        fprintf(out, " | %" PRId64 " bytes\n", bytes);
    }
    fclose(out);
    return text;
}

char *rs_print_job(const rs_job *job, const rs_formula *formula) { return print(job, formula, NULL, 0); }

char *rs_print_frames(const rs_frames_job *job, const rs_formula *formula) {
    const rs_job *band;
    int64_t bytes;
    const rs_stage *last = rs_frames_last_chain(job, &band, &bytes);
    return print(band, formula, last, bytes);
}
