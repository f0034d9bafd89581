#include "cli.h"
#include "load/load.h"
#include "outputs.h"
#include "progress.h"
#include "report/safe_text.h"
#include "report/stats.h"
#include "trace/names.h"

enum { OPTION_EDGES = 256, OPTION_SHOW, DEFAULT_MOST_BATCHES = 20 };

struct listing {
    const struct trace *trace;
    const struct slack *slacks;
    struct output *output;
};

static void write_edges(struct output *output, void *context)
{
    const struct listing *listing = context;
    write_spare_edges(output->file, listing->trace, listing->slacks);
}

static void write_listing(void *listing)
{
    output_write(((struct listing *)listing)->output, write_edges, listing);
}

static struct output *claim_listing(const char *const *runs, size_t count, const char *path)
{
    struct plan plan = {0};
    plan_traces(&plan, runs, count);
    struct output *output = path ? plan_output(&plan, path) : NULL;
    /* Unless there is one subject, loading will fail. */
    if (!path && arrlenu(plan.subjects) == 1)
        output = plan_default_output(&plan, plan.subjects, SPARE_EDGES_FILE);
    claim_outputs(&plan);
    return output;
}

static int stats(int argc, char **argv)
{
    static const struct option options[] = {{"edges", required_argument, NULL, OPTION_EDGES},
                                            {"show", required_argument, NULL, OPTION_SHOW},
                                            {"jobs", required_argument, NULL, 'j'},
                                            {0}};
    const char *path = NULL;
    size_t most_batches = DEFAULT_MOST_BATCHES;
    unsigned jobs = 0;
    for (int option; (option = next_option(&stats_command, argc, argv, "j:", options)) != -1;)
        if (option == OPTION_EDGES)
            path = optarg;
        else if (option == OPTION_SHOW)
            most_batches = parse_number(&stats_command, "--show", optarg, UINT32_MAX);
        else
            jobs = (unsigned)parse_number(&stats_command, "--jobs", optarg, UINT16_MAX);
    if (argc == optind)
        fail_usage(&stats_command, "give a run directory, or those of one job");

    const char *const *runs = (const char *const *)argv + optind;
    struct output *output = claim_listing(runs, (size_t)(argc - optind), path);
    scope_listen(current_scope(), note_progress, NULL);
    progress_show();
    size_t others;
    struct subject subject = only_subject_of(runs, (size_t)(argc - optind), &others);
    struct trace *trace = load_subject(&subject, &(depv_check_options){.jobs = jobs});
    struct listing listing = {trace, measure_slack(trace), output};
    progress_hide();
    FILE *console = output->is_standard_output ? stderr : stdout;
    uint64_t spare_count = print_stats(console, trace, listing.slacks, most_batches);
    if (spare_count)
        trace_load_names(trace);
    const char *failure = scope_try(current_scope(), write_listing, &listing);
    if (failure && path)
        fail("%s", failure);
    if (failure)
        print_error(mem_printf("%s; --edges FILE puts the list elsewhere", failure));
    else if (spare_count)
        print_line(console,
                   "%s lists the edges that can go; one may still exist for a reason that the trace does not show",
                   output->is_standard_output ? "the CSV" : output->path);
    return 0;
}

const struct command stats_command = {
    "stats", "measure each batch's parallelism, and list the edges that it could spare",
    "Usage: depverify stats [OPTION]... RUN...\n\n"
    "Shows for each batch its tasks, its edges by kind, its critical path in tasks\n"
    "and its average parallelism; how many edges other paths imply, and how many no\n"
    "recorded conflict needs; and the critical path with only the needed order.\n"
    "Removing all the edges that it lists, together, leaves the verdict unchanged.\n\n"
    "Options:\n"
    "      --edges FILE          write the CSV of those edges here ('-' for standard\n"
    "                            output), and not to " SPARE_EDGES_FILE " in RUN\n"
    "      --show N              print at most N batches (default 20; 0 for all)\n"
    "  -j, --jobs N              use N threads (default: one for each core)\n\n"
    "Examples:\n"
    "  depverify stats output/run\n"
    "  depverify stats output/run --show 0 --edges spare.csv\n",
    stats};
