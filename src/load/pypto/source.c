/* Which files of a run of PyPTO's are read, and in what order. */
#include "load/pypto/source.h"

#include "load/accesses.h"
#include "load/files.h"
#include "load/pypto/pypto.h"

#include <fnmatch.h>

static bool claims(struct run_paths run)
{
    return folder_has(run.run_dir, &dv_topo_file);
}

static void read_pypto_slots(struct pypto *pypto)
{
    pypto->slot_files = read_slots(&pypto->loader);
    for (struct slot *slot = pypto->loader.trace->slots; slot; slot = slot->next) {
        /* PyPTO counts 0 cells where it does not know the shape, and logs the writes of a slot cell by cell only if the
         * slot has one grid. */
        slot->is_bounded &= slot->cell_count > 0;
        slot->starts_unwritten &= slot->has_grid;
    }
}

static const char **control_flow_paths(const char *run_dir)
{
    const char *folder = mem_printf("%s/" CONTROL_FLOW_FOLDER, run_dir), **paths = NULL;
    char **names = names_in(folder, alphasort, true);
    FOR_EACH (name, names)
        if (fnmatch(CONTROL_FLOW_PATTERN, *name, 0) == 0)
            arrput(paths, mem_printf("%s/%s", folder, *name));
    return paths;
}

static void read_compiled_kernel(struct pypto *pypto)
{
    const char *run_dir = pypto->loader.trace->run_dir, *program = mem_printf("%s/" PROGRAM_FILE, run_dir);
    if (has_file(program))
        pypto->program = read_program(program);
    const char **paths = control_flow_paths(run_dir);
    FOR_EACH (path, paths)
        if (has_file(*path))
            arrput(pypto->flow_files, read_control_flow(*path));
    read_pypto_slots(pypto);
    read_pypto_functions(pypto);
}

static void read_rows(struct pypto *pypto)
{
    struct loader *loader = &pypto->loader;
    struct trace *trace = loader->trace;
    read_pypto_graph(pypto);
    read_pypto_stitches(pypto);
    pypto->cell_file = read_cell_rows(loader, false);
    read_pypto_memory_rows(pypto);
    trace->access_rows = pypto->cell_file.rows + pypto->memory_file.rows;
    settle_pypto_launches(pypto);
    pypto->rows_without_task += group_by_batch(trace, loader->by_launch, loader->flaw_places);
    table_group(&pypto->tasks, loader->by_launch, &trace->batch_keys);
    table_sort(&pypto->tasks, arrlenu(trace->batches));
    read_pypto_workspaces(pypto);
    read_pypto_overview(pypto);
}

static void state_doubts(struct pypto *pypto)
{
    struct trace *trace = pypto->loader.trace;
    trace->doubts.maybe_atomic =
        add_source_doubt(trace, "only " PROGRAM_FILE " says whether these writes are atomic adds",
                         "keep it with the run or, if the kernel has none, pass --atomic none");
    trace->doubts.shared_work = add_source_doubt(
        trace,
        "one of them runs as a wrap, which joins a cube task to vector tasks; another task of that wrap is ordered, "
        "and only " PROGRAM_FILE " says which made the access",
        "keep it with the run or, " IF_IT_IS_SAFE);
    trace->doubts.uncertain_access =
        add_source_doubt(trace, "cell rows alone can mislead, and this trace has no memory rows", IF_IT_IS_SAFE);
    pypto->ai_cpu_doubt =
        add_source_doubt(trace, "this batch has AI CPU tasks, whose signals the trace lacks", IF_IT_IS_SAFE);
}

/* An option stands in for a file, and never overrules one. */
static void settle_atomics(struct pypto *pypto)
{
    const struct declarations *declarations = &pypto->declarations;
    if (!pypto->program)
        declare_atomics(pypto->loader.trace, declarations, slot_of_row);
    else if (declarations->atomic || declarations->no_atomics)
        arrput(pypto->loader.trace->notes,
               "--atomic was not used, since " PROGRAM_FILE " says which writes are atomic");
}

static void load(struct trace *trace, const depv_check_options *options)
{
    struct pypto *pypto = NEW_ARRAY(struct pypto, 1);
    *pypto = (struct pypto){.loader = {trace, TORN_LAST_ROW},
                            .declarations = read_declarations(options),
                            .tensors.lock = PTHREAD_MUTEX_INITIALIZER};
    trace->loader = &pypto->loader;
    read_compiled_kernel(pypto);
    read_rows(pypto);
    state_doubts(pypto);

    match_rows_to_tasks(pypto);
    size_dynamic_elements(pypto);
    if (pypto->program)
        apply_program(pypto);
    drop_reads_of_updates(pypto);
    find_tensors_slots(pypto);
    weigh_cell_rows(pypto);
    put_batches_on_lanes(pypto);
    settle_atomics(pypto);
    follow_storage(pypto);
    judge_pypto_completeness(pypto);
    trace->vocabulary = pypto_vocabulary(pypto);
}

static void add_other_files(struct run_paths run, const char ***paths)
{
    const char **flow_paths = control_flow_paths(run.run_dir);
    arrappend(*paths, flow_paths, arrlenu(flow_paths));
    arrput(*paths, mem_printf("%s/" PROGRAM_FILE, run.run_dir));
    arrput(*paths, mem_printf("%s/%s", run.run_dir, dv_topo_file.name));
    arrput(*paths, mem_printf("%s/" OVERVIEW_FILE, run.dump_dir));
}

const struct source pypto_source = {claims, load, add_other_files};
