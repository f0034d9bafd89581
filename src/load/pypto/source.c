/* Which files of a run of PyPTO's are read, and in what order. */
#include "load/pypto/source.h"

#include "load/accesses.h"
#include "load/files.h"
#include "load/pypto/pypto.h"

static bool claims(struct run_paths run)
{
    return folder_has(run.run_dir, &dv_topo_file);
}

static void read_pypto_slots(struct pypto *pypto)
{
    pypto->slot_files = read_slots(&pypto->loader);
    for (struct slot *slot = pypto->loader.trace->slots; slot; slot = slot->hh.next) {
        /* PyPTO counts 0 cells where it does not know the shape, and logs the writes of a slot cell by cell only if the
         * slot has one grid. */
        slot->is_bounded &= slot->cell_count > 0;
        slot->starts_unwritten &= slot->has_grid;
    }
}

static void load(struct trace *trace, const depv_check_options *options)
{
    (void)options;
    struct pypto *pypto = NEW_ZEROED(struct pypto, 1);
    struct loader *loader = trace->loader = &pypto->loader;
    *loader = (struct loader){trace, TORN_LAST_ROW};
    read_pypto_slots(pypto);
    read_pypto_functions(pypto);
    read_pypto_graph(pypto);
    read_pypto_stitches(pypto);
    pypto->cell_file = read_cell_rows(loader, false);
    read_pypto_memory_rows(pypto);
    trace->access_rows = pypto->cell_file.rows + pypto->memory_file.rows;
    settle_pypto_launches(pypto);
    pypto->rows_without_task += group_by_batch(trace, loader->by_launch, loader->flaw_places);
    interpret_pypto_accesses(pypto);
    judge_pypto_completeness(pypto);
    size_dynamic_elements(pypto);
}

static void add_other_files(struct run_paths run, const char ***paths)
{
    arrput(*paths, mem_printf("%s/%s", run.run_dir, dv_topo_file.name));
    arrput(*paths, mem_printf("%s/" OVERVIEW_FILE, run.dump_dir));
}

const struct source pypto_source = {claims, load, add_other_files};
