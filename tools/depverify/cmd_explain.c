#include "check/declarations.h"
#include "checking.h"
#include "picking.h"
#include "progress.h"
#include "report/explain.h"
#include "trace/names.h"

enum { OPTION_BATCH = FIRST_OWN_OPTION, OPTION_LAUNCH, OPTION_SLOT, OPTION_CELL, OPTION_ADDRESS };
enum { DEFAULT_MOST_LINES = 100 };

struct question {
    struct pick pick;
    const char *slot, *cell, *address;
};

static struct placed_task find_task(struct explainer *explainer, struct pick pick, int64_t id)
{
    int64_t *tasks = NULL;
    arrput(tasks, id);
    struct batch_range range = pick_batches(&explain_command, explainer->trace, pick);
    return (struct placed_task){pick_batch_with(explainer->paths, explainer->trace, range, tasks), id};
}

static void explain_tasks(struct explainer *explainer, struct pick pick, char *const *words)
{
    const struct trace *trace = explainer->trace;
    int64_t *tasks = NULL;
    arrput(tasks, parse_task(&explain_command, trace, words[0]));
    arrput(tasks, parse_task(&explain_command, trace, words[1]));
    const char *comma = pick.batch ? strchr(pick.batch, ',') : NULL;
    if (comma) {
        struct placed_task b = find_task(explainer, (struct pick){comma + 1, pick.launch}, tasks[1]);
        pick.batch = mem_printf("%.*s", (int)(comma - pick.batch), pick.batch);
        struct placed_task a = find_task(explainer, pick, tasks[0]);
        if (a.batch != b.batch) {
            note_defaults(trace, pick, (struct batch_range){0}, 0);
            explain_batch_order(explainer, a.batch < b.batch ? a : b, a.batch < b.batch ? b : a);
            return;
        }
    }
    if (tasks[0] == tasks[1])
        fail_usage(&explain_command, "%s and %s are the same task", words[0], words[1]);
    struct batch_range range = pick_batches(&explain_command, trace, pick);
    note_defaults(trace, pick, range, pick_batch_with(explainer->paths, trace, range, tasks));
    explain_order(explainer, tasks[0], tasks[1]);
}

static uint64_t parse_slot(const struct trace *trace, const char *text)
{
    if (*text && !text[strspn(text, "0123456789")])
        return parse_number(&explain_command, "--slot", text, INT32_MAX);
    const struct slot *found = NULL;
    for (const struct slot *slot = trace->slots; slot; slot = slot->hh.next)
        FOR_EACH (name, slot->names) {
            if (strcmp(*name, text) != 0 || found == slot)
                continue;
            if (found)
                fail("slots %d and %d are both called '%s'; give the number", found->id, slot->id, text);
            found = slot;
        }
    if (!found)
        fail("no slot has a tensor called '%s'", text);
    return (uint64_t)found->id;
}

static struct spot parse_spot(const struct trace *trace, const struct question *question)
{
    if (question->address)
        return (struct spot){false,
                             one_run(parse_number(&explain_command, "--address", question->address, UINT64_MAX), 1)};
    uint64_t first_cell = parse_slot(trace, question->slot) << CELL_BITS;
    if (!question->cell)
        return (struct spot){true, one_run(first_cell, UINT64_C(1) << CELL_BITS)};
    return (struct spot){true,
                         one_run(first_cell | parse_number(&explain_command, "--cell", question->cell, UINT32_MAX), 1)};
}

static void require_one_question(const struct question *question, int operands)
{
    if (operands == 0)
        fail_usage(&explain_command, "which run? Give a run directory");
    if (question->cell && !question->slot)
        fail_usage(&explain_command, "--cell needs --slot");
    if ((operands != 1 && operands != 3) || (operands == 3) + !!question->slot + !!question->address != 1)
        fail_usage(&explain_command, "after the run, give either two tasks, or --slot, or --address");
}

static int explain(int argc, char **argv)
{
    static const struct option options[] = {{"batch", required_argument, NULL, OPTION_BATCH},
                                            {"launch", required_argument, NULL, OPTION_LAUNCH},
                                            {"slot", required_argument, NULL, OPTION_SLOT},
                                            {"cell", required_argument, NULL, OPTION_CELL},
                                            {"address", required_argument, NULL, OPTION_ADDRESS},
                                            {"show", required_argument, NULL, OPTION_SHOW},
                                            {"parallel-batches", required_argument, NULL, OPTION_PARALLEL_BATCHES},
                                            {"jobs", required_argument, NULL, 'j'},
                                            {0}};
    struct checking checking = {.most_faults = DEFAULT_MOST_LINES};
    struct question question = {0};
    const char **const values[] = {&question.pick.batch, &question.pick.launch, &question.slot, &question.cell,
                                   &question.address};
    for (int option; (option = next_option(&explain_command, argc, argv, "j:", options)) != -1;)
        if (option >= OPTION_BATCH)
            *values[option - OPTION_BATCH] = optarg;
        else
            take_checking_option(&checking, &explain_command, option);
    require_one_question(&question, argc - optind);
    depv_check_options check_options = library_options(&checking);
    struct declarations declarations = read_declarations(&check_options);

    scope_listen(current_scope(), note_progress, NULL);
    progress_show();
    struct trace *trace = trace_load(pick_run(argv[optind]), checking.jobs);
    prepare_naming(trace);
    const char **unwanted_notes = NULL;
    struct paths paths = {0};
    struct explainer explainer = {console_on(stdout, 0), trace, &paths,
                                  plan_stretches(trace, &declarations, &unwanted_notes),
                                  checking.most_faults ? checking.most_faults : SIZE_MAX};
    if (argc - optind == 3) {
        explain_tasks(&explainer, question.pick, argv + optind + 1);
        return 0;
    }
    struct spot spot = parse_spot(trace, &question);
    struct batch_range range = pick_batches(&explain_command, trace, question.pick);
    note_defaults(trace, question.pick, (struct batch_range){0}, 0);
    explain_history(&explainer, spot, range.first, range.end);
    return 0;
}

const struct command explain_command = {
    "explain", "show why two tasks are ordered, or who used a cell or an address",
    "Usage: depverify explain [OPTION]... RUN TASK TASK\n"
    "       depverify explain [OPTION]... RUN --slot SLOT [--cell N]\n"
    "       depverify explain [OPTION]... RUN --address ADDRESS\n\n"
    "For two tasks, shows the shortest path of edges that orders them, or that there\n"
    "is none, and the data that they share. A TASK is an id, or funcIdx:opIdx. For a\n"
    "cell or an address, shows who wrote and read it, in order.\n\n"
    "Options:\n"
    "      --batch N             look in this batch (default: for two tasks the first\n"
    "                            that has both, else all); N,M gives one for each\n"
    "      --launch N            look in this launch of a kernel that PyPTO launched\n"
    "                            several times (default 1)\n"
    "      --slot SLOT|NAME      list the accesses to this slot or tensor\n"
    "      --cell N              list only those to this cell of it\n"
    "      --address ADDRESS     list the accesses to this byte (decimal, or 0x...)\n"
    "      --show N              print up to N of each list (default 100; 0 for all)\n"
    "      --parallel-batches FIRST-LAST:LANES\n"
    "                            these batches ran side by side on that many lanes\n"
    "  -j, --jobs N              use N threads (default: one for each core)\n\n"
    "Exit status:\n"
    "  0  the question was answered, whatever the answer\n"
    "  2  wrong usage, unusable input, or no such task\n\n"
    "Examples:\n"
    "  depverify explain run/ 65538 262144\n"
    "  depverify explain run/ 1:2 4:0 --batch 3\n"
    "  depverify explain run/ --slot scores --cell 4\n"
    "  depverify explain run/ --address 0x7f2a00001000\n",
    explain};
