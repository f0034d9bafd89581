#include "checking.h"
#include "outputs.h"
#include "picking.h"
#include "progress.h"
#include "report/dot.h"
#include "report/safe_text.h"
#include "report/workbook.h"
#include "trace/names.h"

enum {
    OPTION_XLSX = FIRST_OWN_OPTION,
    OPTION_DOT,
    OPTION_BATCH,
    OPTION_LAUNCH,
    OPTION_RANK,
    OPTION_DEPTH,
    OPTION_TASK
};
enum { DEFAULT_DEPTH = 2, MOST_TO_LAY_OUT = 2000 };

struct exporting {
    const char *xlsx, *dot, *depth;
    struct pick pick;
    const char **tasks;
    struct output *workbook, *graph;
    depv_result *result;
};

static void draw(struct output *output, void *drawing)
{
    if (output->is_terminal)
        progress_hide();
    write_dot(output->file, drawing);
}

/* With nothing else to go by, the first batch with a finding is the one of interest. */
static struct batch_range prefer_faults(const struct outcome *outcome, struct batch_range range)
{
    FOR_EACH (finding, outcome->findings) {
        const size_t both[] = {finding->batch, finding->first_batch};
        for (size_t i = 0; i < COUNT_OF(both); i++)
            if (both[i] >= range.first && both[i] < range.end)
                return (struct batch_range){both[i], both[i] + 1};
    }
    return range;
}

static struct pick prefer_faulty_rank(const struct outcome *outcome, struct pick pick)
{
    struct batch_range all = {0, arrlenu(outcome->trace->batches)};
    if (!outcome->trace->job || pick.rank || !all.end)
        return pick;
    pick.rank = mem_printf("%u", outcome->trace->batches[prefer_faults(outcome, all).first].rank);
    progress_hide();
    print_line(stderr, "note: this is rank %s; --rank N picks another", pick.rank);
    return pick;
}

static void export_graph(const struct exporting *exporting)
{
    const struct outcome *outcome = &exporting->result->outcome;
    int64_t *tasks = NULL;
    FOR_EACH (word, exporting->tasks)
        arrput(tasks, parse_task(&export_command, outcome->trace, *word));
    struct pick pick = prefer_faulty_rank(outcome, exporting->pick);
    struct batch_range range = pick_batches(&export_command, outcome->trace, pick);
    struct paths paths = {0};
    size_t batch = pick_batch_with(&paths, outcome->trace, tasks ? range : prefer_faults(outcome, range), tasks);
    paths_link(&paths);

    uint32_t *centres = NULL;
    FOR_EACH (task, tasks)
        arrput(centres, graph_node(&paths.graph, batch, *task));
    size_t depth =
        exporting->depth ? parse_number(&export_command, "--depth", exporting->depth, UINT32_MAX) : DEFAULT_DEPTH;
    struct drawing drawing = {outcome, &paths, centres, depth, 0};
    output_write(exporting->graph, draw, &drawing);
    note_defaults(outcome->trace, pick, range, batch);
    if (drawing.task_count > MOST_TO_LAY_OUT)
        print_line(stderr, "note: Graphviz will be slow to lay out %zu tasks; --task TASK draws only those around one",
                   drawing.task_count);
}

static void export_result(void *context)
{
    const struct exporting *exporting = context;
    depv_result *result = exporting->result;
    if (result->verdict == DEPV_UNUSABLE)
        fail("%s", result->summary);
    scope_listen(result->scope, note_progress, NULL);
    trace_load_names(result->outcome.trace);
    if (exporting->dot)
        export_graph(exporting);
    progress_show();
    if (exporting->xlsx)
        output_write(exporting->workbook, write_workbook, result);
    progress_hide();
}

static void require_sense(const struct exporting *exporting, int operands)
{
    if (!operands)
        fail_usage(&export_command, "which run? Give a run directory, or the folder of a job");
    if (!exporting->xlsx && !exporting->dot)
        fail_usage(&export_command, "to what? Give --xlsx FILE or --dot FILE");
    if (!exporting->dot &&
        (exporting->tasks || exporting->pick.batch || exporting->pick.launch || exporting->pick.rank))
        fail_usage(&export_command,
                   "--batch, --launch, --rank and --task are for --dot; a workbook holds the whole run");
    if (exporting->depth && !exporting->tasks)
        fail_usage(&export_command, "--depth needs --task");
}

static struct subject claim_files(struct exporting *exporting, const struct checking *checking,
                                  const char *const *paths, size_t count)
{
    struct plan plan = {0};
    plan_traces(&plan, paths, count);
    arrappend(plan.inputs, checking->suppress, arrlenu(checking->suppress));
    if (exporting->dot)
        exporting->graph = plan_output(&plan, exporting->dot);
    if (exporting->xlsx && !(exporting->workbook = plan_output(&plan, exporting->xlsx))->draft)
        fail("cannot write %s: a workbook needs a regular file", exporting->xlsx);
    claim_outputs(&plan);
    size_t others = arrlenu(plan.subjects) - 1;
    struct subject subject = others ? only_subject_of(paths, count, &others) : plan.subjects[0];
    if (others)
        print_line(stderr, "note: %s also holds %zu other run%s, which can be exported one by one", paths[0], others,
                   others > 1 ? "s" : "");
    return subject;
}

static int export(int argc, char **argv)
{
    static const struct option options[] = {{"xlsx", required_argument, NULL, OPTION_XLSX},
                                            {"dot", required_argument, NULL, OPTION_DOT},
                                            {"batch", required_argument, NULL, OPTION_BATCH},
                                            {"launch", required_argument, NULL, OPTION_LAUNCH},
                                            {"rank", required_argument, NULL, OPTION_RANK},
                                            {"depth", required_argument, NULL, OPTION_DEPTH},
                                            {"task", required_argument, NULL, OPTION_TASK},
                                            VERDICT_OPTIONS,
                                            {0}};
    struct checking checking = default_checking();
    struct exporting exporting = {0};
    const char **const values[] = {&exporting.xlsx,        &exporting.dot,       &exporting.pick.batch,
                                   &exporting.pick.launch, &exporting.pick.rank, &exporting.depth};
    for (int option; (option = next_option(&export_command, argc, argv, "j:", options)) != -1;)
        if (option == OPTION_TASK)
            arrput(exporting.tasks, optarg);
        else if (option >= OPTION_XLSX)
            *values[option - OPTION_XLSX] = optarg;
        else
            take_checking_option(&checking, &export_command, option);
    require_sense(&exporting, argc - optind);
    struct subject subject =
        claim_files(&exporting, &checking, (const char *const *)argv + optind, (size_t)(argc - optind));
    depv_check_options check_options = library_options(&checking);

    progress_show();
    if (!(exporting.result = check_for_report(&subject, &check_options, (struct check_mode){.keeps_edges = true})))
        fail(OUT_OF_MEMORY);
    const char *failure = scope_try(exporting.result->scope, export_result, &exporting);
    failure = failure ? mem_printf("%s", failure) : NULL;
    depv_result_free(exporting.result);
    if (failure)
        fail("%s", failure);
    return 0;
}

const struct command export_command = {
    "export", "write a run as a workbook, or its graph for Graphviz",
    "Usage: depverify export [OPTION]... RUN...\n\n"
    "Checks one run, or the ranks of one job, and writes it with its findings in a\n"
    "form for other programs. RUN is a run directory, or a folder of a job's ranks.\n\n"
    "Options:\n"
    "      --xlsx FILE           write a workbook, with a sheet for the findings and\n"
    "                            one for each trace file\n"
    "      --dot FILE            write one batch for Graphviz (- for stdout), with\n"
    "                            edges coloured by the dependence that they carry\n"
    "      --batch N             draw this batch (default: the first that has the\n"
    "                            tasks, or else a finding)\n"
    "      --launch N            draw this launch of a kernel that PyPTO launched\n"
    "                            several times (default 1)\n"
    "      --rank N              draw this rank of a job (default: the first that\n"
    "                            has a finding)\n"
    "      --task TASK           draw only the tasks around this one, given as an id\n"
    "                            or as funcIdx:opIdx; may be repeated\n"
    "      --depth N             draw those up to N edges away from it (default 2)\n" VERDICT_OPTIONS_HELP "\n"
    "Exit status:\n"
    "  0  the files were written, whatever the verdict\n"
    "  2  wrong usage, unusable input, or a file that cannot be written\n\n"
    "Examples:\n"
    "  depverify export run/ --xlsx run.xlsx\n"
    "  depverify export run/ --dot - --batch 3 | dot -Tsvg -o batch3.svg\n"
    "  depverify export run/ --dot pair.dot --task 1:2 --task 4:0 --depth 1\n",
    export};
