/* Which files of a recorded trace are read, and in what order. */
#include "load/native/source.h"

#include "load/accesses.h"
#include "load/declarations.h"
#include "load/files.h"
#include "load/native/completeness.h"
#include "load/native/contradictions.h"
#include "load/native/doubts.h"
#include "load/native/lifetimes.h"
#include "load/native/memory_rows.h"
#include "load/native/name_files.h"
#include "load/native/order.h"
#include "load/native/sync_rows.h"
#include "load/slots.h"
#include "trace/sync.h"

static void refuse_what_pypto_left(const struct trace *trace)
{
    if (folder_has(trace->dump_dir, &dv_static_file))
        fail("%s:1: this is a trace of PyPTO's, but its graph, %s, is missing; the kernel was compiled and never run, "
             "or that file was not copied",
             trace_path(trace, &dv_static_file), trace_path(trace, &dv_topo_file));
}

static void read_rows(struct native *native)
{
    struct loader *loader = &native->loader;
    struct slot_files slot_files = read_slots(loader);
    arrfree(loader->trace->front_end_slots);
    *outcome_of(native, &dv_slot_file) = slot_files.slots;
    *outcome_of(native, &dv_grid_file) = slot_files.grids;
    *outcome_of(native, &dv_shape_file) = slot_files.shapes;
    *outcome_of(native, &dv_cell_file) = read_cell_rows(loader, true);
    read_lifetimes(native);
    read_memory_rows(native);
    loader->trace->access_rows = outcome_of(native, &dv_cell_file)->rows + outcome_of(native, &dv_memory_file)->rows;
    read_task_ids(native);
    /* The order comes last so that, if the program still runs, it reaches at least as far as the accesses. */
    read_sync_rows(native);
    read_uncertain_edges(native);
    read_edges(native);
}

void report_if_empty(struct trace *trace)
{
    if (!trace->access_rows && !trace->signal_uses.row_count && !trace->lifetime_events.row_count)
        add_incomplete(trace, "the trace has no accesses, so there was nothing to check",
                       "record what each task reads and writes; a profiler's capture holds no addresses");
}

/* A wait in one batch may be met by what an earlier one did. */
static void make_one_stretch(struct trace *trace)
{
    FOR_EACH (batch, trace->batches) {
        if (batch->overlaps_previous)
            fail(
                "%s: --parallel-batches cannot be used on a trace with signals; record batches that may overlap as one",
                trace->run_dir);
        batch->lane = 0;
        batch->overlaps_previous = batch != trace->batches;
    }
}

static void load(struct trace *trace, const depv_check_options *options)
{
    struct declarations declarations = read_declarations(options);
    refuse_what_pypto_left(trace);
    struct native *native = NEW_ZEROED(struct native, 1);
    native->info = read_trace_info(trace->dump_dir);
    native->loader = (struct loader){trace, is_whole(&native->info) ? TORN_NOTHING : TORN_LAST_LINES};
    /* A write that failed late can leave damage anywhere, and nothing is certain in such a trace anyway. */
    native->loader.skips_bad_rows = native->info.dropped_rows > 0;
    native->loader.has_full_rows = native->info.exists;
    trace->loader = &native->loader;
    trace->load_names = read_name_files;
    read_rows(native);
    uint32_t cut_seq = first_cut_seq(native);
    assign_spaces(native);
    group_by_batch(trace, false, native->loader.flaw_places);
    tidy_shared_edges(trace);
    find_contradictions(trace);
    read_gaps(native);
    read_reasons(native);
    struct membership membership = read_membership(trace->dump_dir);
    *outcome_of(native, &dv_job_file) = membership.file;
    judge_completeness(native, cut_seq);
    if (membership.job)
        return;
    declare_lanes(trace, &declarations);
    if (trace->signal_uses.row_count)
        make_one_stretch(trace);
    declare_atomics(trace, &declarations, NULL);
    settle_sync_objects(trace);
    /* The OpenCL layer sees every access, so there none means none. */
    if (native->info.vocabulary != VOCABULARY_OPENCL)
        report_if_empty(trace);
}

const struct source native_source = {.load = load};
