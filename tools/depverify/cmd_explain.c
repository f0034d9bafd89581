#include "checking.h"
#include "load/load.h"
#include "picking.h"
#include "progress.h"
#include "report/explain.h"
#include "report/safe_text.h"

#include <unistd.h>

enum {
    OPTION_BATCH = FIRST_OWN_OPTION,
    OPTION_LAUNCH,
    OPTION_RANK,
    OPTION_SLOT,
    OPTION_CELL,
    OPTION_ADDRESS,
    OPTION_TENSOR,
    OPTION_OFFSET,
};
enum { DEFAULT_MOST_LINES = 100 };

struct question {
    struct pick pick;
    const char *slot, *cell, *address, *tensor, *offset;
};

/* Of "N,M" one number, and of "N" that number for either task. */
static const char *value_for(const char *option, size_t task)
{
    const char *comma = option ? strchr(option, ',') : NULL;
    return !comma ? option : task ? comma + 1 : mem_printf("%.*s", (int)(comma - option), option);
}

static bool differ(const char *a, const char *b)
{
    return a && strcmp(a, b) != 0;
}

static void explain_tasks(struct explainer *explainer, struct pick pick, char *const *words)
{
    const struct trace *trace = explainer->trace;
    struct party parties[2];
    struct pick picks[2];
    for (size_t i = 0; i < COUNT_OF(parties); i++) {
        parties[i] = (struct party){.task = parse_task(&explain_command, trace, words[i])};
        picks[i] = (struct pick){value_for(pick.batch, i), pick.launch, value_for(pick.rank, i)};
    }
    bool are_apart = differ(picks[0].batch, picks[1].batch) || differ(picks[0].rank, picks[1].rank);
    struct batch_range range = {0};
    for (size_t i = 0; i < COUNT_OF(parties); i++) {
        int64_t *tasks = NULL;
        arrput(tasks, parties[i].task);
        if (!are_apart)
            arrput(tasks, parties[1].task);
        range = pick_batches(&explain_command, trace, picks[i]);
        parties[i].batch =
            i && !are_apart ? parties[0].batch : (uint32_t)pick_batch_with(&explainer->paths, trace, range, tasks);
    }
    if (parties[0].batch == parties[1].batch && parties[0].task == parties[1].task)
        fail_usage(&explain_command, "%s and %s are the same task", words[0], words[1]);
    check_pair(explainer, parties[0], parties[1]);
    note_defaults(trace, pick, range, parties[1].batch);
    explain_pair(explainer, parties[0], parties[1]);
}

static uint64_t parse_slot(const struct trace *trace, const char *text)
{
    if (*text && !text[strspn(text, "0123456789")])
        return parse_number(&explain_command, "--slot", text, INT32_MAX);
    const struct slot *found = NULL;
    for (const struct slot *slot = trace->slots; slot; slot = slot->next) {
        if (!slot_has_name(slot, text))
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
    const struct command *command = &explain_command;
    if (question->address)
        return (struct spot){.region = one_run(parse_number(command, "--address", question->address, UINT64_MAX), 1)};
    if (question->tensor && question->offset)
        return (struct spot){.region = one_run(parse_number(command, "--offset", question->offset, INT64_MAX), 1),
                             .tensor = question->tensor};
    if (question->tensor || !question->slot)
        return (struct spot){.tensor = question->tensor};
    uint64_t first_cell = parse_slot(trace, question->slot) << CELL_BITS;
    if (!question->cell)
        return (struct spot){one_run(first_cell, UINT64_C(1) << CELL_BITS), .is_cell = true};
    return (struct spot){one_run(first_cell | parse_number(command, "--cell", question->cell, UINT32_MAX), 1),
                         .is_cell = true};
}

static void explain_spot(struct explainer *explainer, const struct question *question)
{
    const struct trace *trace = explainer->trace;
    struct pick pick = question->pick;
    struct batch_range range = pick_batches(&explain_command, trace, pick);
    /* Slots and addresses are a rank's own, but a name may be that of a buffer which the ranks share. */
    bool takes_all_ranks = trace->job && question->tensor && !pick.rank && !pick.batch;
    struct spot spot = parse_spot(rank_trace(trace, range.first), question);
    spot.first_batch = range.first;
    spot.end_batch = takes_all_ranks ? arrlenu(trace->batches) : range.end;
    check_spot(explainer, &spot);
    pick.rank = takes_all_ranks ? "all" : pick.rank;
    note_defaults(trace, pick, (struct batch_range){0}, 0);
    if (question->address && arrlenu(trace->shared_ranges))
        print_line(stderr, "note: memory that the ranks share goes by --tensor NAME --offset N, and not by address");
    explain_history(explainer, &spot);
}

/* Returns how many of the operands are paths. The two after them, if any, are tasks. */
static int require_one_question(const struct question *question, int operands, const char *last)
{
    if (operands == 0)
        fail_usage(&explain_command, "which run? Give a run directory");
    if (question->cell && !question->slot)
        fail_usage(&explain_command, "--cell needs --slot");
    if (question->offset && !question->tensor)
        fail_usage(&explain_command, "--offset needs --tensor");
    int spots = !!question->slot + !!question->address + !!question->tensor;
    bool ends_in_task = operands > 1 && !last[strspn(last, "0123456789:")] && access(last, F_OK) != 0;
    if (spots ? spots > 1 || ends_in_task : operands < 3)
        fail_usage(&explain_command, "after the run, give either two tasks, or --tensor, or --slot, or --address");
    return spots ? operands : operands - 2;
}

static int explain(int argc, char **argv)
{
    static const struct option options[] = {{"batch", required_argument, NULL, OPTION_BATCH},
                                            {"launch", required_argument, NULL, OPTION_LAUNCH},
                                            {"rank", required_argument, NULL, OPTION_RANK},
                                            {"slot", required_argument, NULL, OPTION_SLOT},
                                            {"cell", required_argument, NULL, OPTION_CELL},
                                            {"address", required_argument, NULL, OPTION_ADDRESS},
                                            {"tensor", required_argument, NULL, OPTION_TENSOR},
                                            {"offset", required_argument, NULL, OPTION_OFFSET},
                                            {"show", required_argument, NULL, OPTION_SHOW},
                                            VERDICT_OPTIONS,
                                            {0}};
    struct checking checking = {.most_faults = DEFAULT_MOST_LINES};
    struct question question = {0};
    const char **const values[] = {&question.pick.batch, &question.pick.launch, &question.pick.rank, &question.slot,
                                   &question.cell,       &question.address,     &question.tensor,    &question.offset};
    for (int option; (option = next_option(&explain_command, argc, argv, "j:", options)) != -1;)
        if (option >= OPTION_BATCH)
            *values[option - OPTION_BATCH] = optarg;
        else
            take_checking_option(&checking, &explain_command, option);
    int paths = require_one_question(&question, argc - optind, argv[argc - 1]);
    struct explainer explainer = {.console = console_on(stdout, 0),
                                  .options = library_options(&checking),
                                  .most_lines = checking.most_faults ? checking.most_faults : SIZE_MAX};

    scope_listen(current_scope(), note_progress, NULL);
    progress_show();
    size_t others;
    struct subject subject = only_subject_of((const char *const *)argv + optind, (size_t)paths, &others);
    explainer.trace = load_subject(&subject, &explainer.options);
    trace_load_names(explainer.trace);
    if (optind + paths < argc)
        explain_tasks(&explainer, question.pick, argv + optind + paths);
    else
        explain_spot(&explainer, &question);
    return 0;
}

const struct command explain_command = {
    "explain", "show why two tasks are ordered, or who used a tensor or a byte",
    "Usage: depverify explain [OPTION]... RUN TASK TASK\n"
    "       depverify explain [OPTION]... RUN --tensor NAME [--offset N]\n"
    "       depverify explain [OPTION]... RUN --slot SLOT [--cell N]\n"
    "       depverify explain [OPTION]... RUN --address ADDRESS\n\n"
    "For two tasks, shows the shortest path of edges and signals that orders them, or\n"
    "that there is none, and the data that they share. A TASK is an id, or\n"
    "funcIdx:opIdx. For data, shows who wrote and read it, in order, and marks the\n"
    "hazards. For a job, RUN is a folder that holds its ranks, or several paths.\n\n"
    "Options:\n"
    "      --batch N             look in this batch (default: for two tasks the first\n"
    "                            that has both, else all); N,M gives one for each\n"
    "      --rank N              look in this rank of a job (default: the first, but\n"
    "                            all for --tensor); N,M gives one for each task\n"
    "      --launch N            look in this launch of a kernel that PyPTO launched\n"
    "                            several times (default 1)\n"
    "      --tensor NAME         list the accesses to this tensor or buffer, or to\n"
    "                            the range that ranks share under this key\n"
    "      --offset N            list only those to this byte of it\n"
    "      --slot SLOT|NAME      list the accesses to this slot's cells\n"
    "      --cell N              list only those to this cell of it\n"
    "      --address ADDRESS     list the accesses to this byte (decimal, or 0x...)\n"
    "      --show N              print up to N of each list (default 100; 0 for all)\n" VERDICT_OPTIONS_HELP "\n"
    "Exit status:\n"
    "  0  the question was answered, whatever the answer\n"
    "  2  wrong usage, unusable input, or no such task\n\n"
    "Examples:\n"
    "  depverify explain run/ 65538 262144\n"
    "  depverify explain run/ 1:2 4:0 --batch 3\n"
    "  depverify explain job/ 65536 131072 --rank 0,1\n"
    "  depverify explain run/ --tensor weights --offset 4096\n"
    "  depverify explain run/ --slot scores --cell 4\n",
    explain};
