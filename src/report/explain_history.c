#include "check/order/reach.h"
#include "check/regions/footprints.h"
#include "report/explain.h"
#include "report/safe_text.h"
#include "trace/names.h"

#include <inttypes.h>

/* Of the pairs between two groups of accesses, at least one for each access is looked at. */
enum { MOST_PAIRS = 1 << 20 };

struct use {
    uint64_t order;
    const struct access *access;
    const struct access *rival; /* an earlier one that it conflicts with in no order */
    uint32_t position;
};

struct history {
    struct explainer *explainer;
    struct spot spot;
    struct use *uses;
    struct reach reach;
    struct link *questions; /* between places in `uses` */
    size_t count, unordered;
};

static uint64_t by_task(const void *use, const void *context)
{
    (void)context;
    return ((const struct use *)use)->access->task;
}

static void collect_uses(struct history *history, size_t batch)
{
    const struct trace *trace = history->explainer->trace;
    arrclear(history->uses);
    FOR_EACH_ROW (const struct access, access, history->spot.is_cell ? &trace->cells : &trace->memory, batch)
        if (!access->touches_nothing &&
            regions_overlap(access_region(trace, access), history->spot.region, MAX_COMPARED_RUNS, NULL) != APART)
            arrput(history->uses, ((struct use){.access = access}));
}

/* As in a check, a task's reads come before its writes. The runs of one row count once. */
static void order_uses(struct history *history, size_t batch)
{
    struct use *uses = history->uses;
    FOR_EACH (use, uses) {
        use->position = graph_position(&history->explainer->paths->graph, batch, (int64_t)use->access->task);
        use->order = (uint64_t)use->position << 2 | use->access->kind;
    }
    sort_records(uses, arrlenu(uses), sizeof *uses, by_task, NULL);
    sort_records(uses, arrlenu(uses), sizeof *uses, leading_key, NULL);
    size_t kept = 0;
    FOR_EACH (use, uses)
        if (!kept || use->access->line != uses[kept - 1].access->line)
            uses[kept++] = *use;
    arrresize(history->uses, kept);
}

static void ask(struct history *history, size_t batch, uint32_t from, uint32_t to)
{
    const struct use *first = &history->uses[from], *second = &history->uses[to];
    if (second->position == NO_POSITION || first->position == second->position ||
        are_wrap_mates(history->explainer->trace, batch, (int64_t)first->access->task, (int64_t)second->access->task))
        return;
    reach_ask(&history->reach, first->position, second->position);
    arrput(history->questions, ((struct link){from, to}));
}

/* A group is one write, or reads or atomic updates in a row. Each must wait for the whole group before it. */
static void find_rivals(struct history *history, size_t batch)
{
    struct use *uses = history->uses;
    reach_start(&history->reach, &history->explainer->paths->graph, history->explainer->trace->jobs);
    arrclear(history->questions);
    for (uint32_t previous = 0, first = 0, end; first < arrlenu(uses); previous = first, first = end) {
        for (end = first + 1; end < arrlenu(uses) && !kinds_conflict(uses[first].access, uses[end].access);)
            end++;
        uint32_t depth = end - first == 1 ? first - previous : LESSER(first - previous, MOST_PAIRS / (end - first) + 1);
        for (uint32_t to = first; to < end; to++)
            for (uint32_t from = first - depth; from < first; from++)
                ask(history, batch, from, to);
    }
    if (!arrlenu(history->questions))
        return;
    const bool *reaches = reach_answer(&history->reach);
    FOR_EACH (question, history->questions)
        if (!*reaches++)
            uses[question->to].rival = uses[question->from].access;
}

static void print_use(struct history *history, size_t batch, const struct use *use)
{
    struct explainer *explainer = history->explainer;
    FILE *file = explainer->console.file;
    if (use == history->uses) {
        char *where = NULL;
        add_batch_text(&where, explainer->trace, batch);
        print_line(file, "%s", where);
        arrfree(where);
    }
    depv_finding_task task =
        describe_task(&explainer->describer.first, explainer->trace, batch, (int64_t)use->access->task, use->access);
    struct party party = {(uint32_t)batch, task.id, use->access};
    print_task(explainer->console, NULL, &task,
               describe_place(&explainer->describer.first, explainer->trace, party, &task), 0);
    if (use->access->unknown)
        fputs("              perhaps: its region was not known\n", file);
    if (use->position == NO_POSITION)
        fputs("              on or after a cycle, so in no order\n", file);
    if (use->rival)
        print_line(file, "              UNORDERED: nothing makes it wait for task %" PRIu64,
                   (uint64_t)use->rival->task);
}

static void add_spot_text(char **text, const struct trace *trace, struct spot spot)
{
    if (!spot.is_cell) {
        text_printf(text, "byte 0x%" PRIx64, spot.region.begin);
        return;
    }
    if (spot.region.span == 1)
        text_printf(text, "cell %u of ", (uint32_t)spot.region.begin);
    int32_t slot = (int32_t)(spot.region.begin >> CELL_BITS);
    add_tensor_text(text, trace, slot_name(trace, slot) ? slot_name(trace, slot) : "", slot);
}

void explain_history(struct explainer *explainer, struct spot spot, size_t first, size_t end)
{
    FILE *file = explainer->console.file;
    struct history history = {explainer, spot};
    for (size_t batch = first; batch < end; batch++) {
        collect_uses(&history, batch);
        if (!arrlenu(history.uses))
            continue;
        paths_place(explainer->paths, explainer->trace, batch);
        order_uses(&history, batch);
        if (spot.region.span == 1)
            find_rivals(&history, batch);
        FOR_EACH (use, history.uses) {
            if (history.count++ < explainer->most_lines)
                print_use(&history, batch, use);
            history.unordered += use->rival != NULL;
        }
    }
    if (history.count > explainer->most_lines)
        print_line(file, LEFT_OUT, history.count - explainer->most_lines);
    if (spot.is_cell && explainer->trace->cells_only_name_data)
        fputs("note: PyPTO's cell rows miss many reads, and log others as writes; --address shows its memory rows\n",
              file);

    char *summary = NULL;
    text_add_count(&summary, history.count, "access to ", "accesses to ");
    add_spot_text(&summary, explainer->trace, spot);
    if (history.unordered)
        text_printf(&summary, ", %zu of them unordered", history.unordered);
    print_line(file, "%s", summary);
}
