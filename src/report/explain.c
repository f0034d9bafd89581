#include "report/explain.h"

#include <inttypes.h>

void check_only(struct explainer *explainer,
                bool (*is_asked_about)(const struct trace *trace, struct party party, const void *question),
                const void *question)
{
    struct trace *trace = explainer->trace;
    const struct table *tables[] = {&trace->cells, &trace->memory};
    struct access **others = NULL;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (uint32_t batch = 0; batch < arrlenu(trace->batches); batch++)
            FOR_EACH_ROW (struct access, access, tables[i], batch)
                /* Cell rows that only name data are still needed for the names. */
                if (!(access->is_cell && trace->cells_only_name_data) &&
                    !is_asked_about(trace, (struct party){batch, (int64_t)access->task, access}, question))
                    arrput(others, access);
    FOR_EACH (other, others)
        (*other)->touches_nothing = true;
    arrfree(others);
    explainer->outcome = check_trace(trace, &explainer->options, (struct check_mode){.keeps_edges = true});
}

void print_party(struct explainer *explainer, const char *lead, struct party party)
{
    struct task_texts *texts = &explainer->describer.first;
    depv_finding_task task = describe_task(texts, explainer->trace, party.batch, party.task, party.access);
    print_task(explainer->console, lead, &task, describe_place(texts, explainer->trace, party, &task));
}

char *task_text(const struct trace *trace, struct party party, struct party other)
{
    char *text = NULL;
    text_printf(&text, "task %" PRId64 "%s", party.task, party.batch != other.batch ? " in " : "");
    if (party.batch != other.batch)
        add_batch_text(&text, trace, party.batch);
    return text;
}
