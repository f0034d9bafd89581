#include "report/describe_data.h"

#include "check/regions/canvas.h"

#include <inttypes.h>

/* A spreadsheet cell holds 32,767 characters. */
enum { CELL_RUNS_IN_TEXT = 8, CELL_RUNS_IN_COLUMN = 1400 };

static void add_cell_runs(char **text, const struct cell_run *cells, size_t most, const char *separator)
{
    for (size_t i = 0; i < LESSER(arrlenu(cells), most); i++) {
        text_add(text, i ? separator : "");
        text_add_number(text, cells[i].first);
        if (cells[i].first != cells[i].last)
            text_printf(text, "-%u", cells[i].last);
    }
    if (arrlenu(cells) > most)
        text_printf(text, "%s... and %zu more runs", separator, arrlenu(cells) - most);
}

void add_cells_column(char **text, const struct cell_run *cells)
{
    if (!arrlenu(cells))
        return;
    text_add(text, "[");
    add_cell_runs(text, cells, CELL_RUNS_IN_COLUMN, ";");
    text_add(text, "]");
}

void add_tensor_text(char **text, const struct trace *trace, const char *tensor, int32_t slot)
{
    const struct vocabulary *vocabulary = vocabulary_of(trace);
    const char *noun = vocabulary->data_noun ? vocabulary->data_noun : slot != NO_SLOT ? "tensor" : NULL;
    if (*tensor)
        text_printf(text, "%s%s'%s'", noun ? noun : "", noun ? " " : "", tensor);
    if (slot != NO_SLOT && !(*tensor && vocabulary->hides_tasks))
        text_printf(text, *tensor ? " (slot %d)" : "slot %d", slot);
}

/* As offsets in the buffer that the party uses, if that is known, and else as addresses. */
static void add_bytes(char **text, const struct trace *trace, struct party party, struct region region)
{
    struct buffer buffer = buffer_of(trace, party);
    uint64_t offset = region.begin - buffer.origin;
    if (buffer.shared && !buffer.name)
        text_printf(text, "the range shared under key %" PRIu64 ", ", buffer.shared->key);
    else if (buffer.is_known && !tensor_of(trace, party))
        text_printf(text, "the buffer at 0x%" PRIx64 ", ", buffer.origin);
    if (buffer.is_known && buffer.origin <= region.begin)
        text_printf(text, "bytes %" PRIu64 "-%" PRIu64, offset, offset + region.run - 1);
    else
        text_printf(text, "bytes 0x%" PRIx64 "-0x%" PRIx64, region.begin, region.begin + region.run - 1);
    for (uint32_t i = 0; i < region.level_count; i++)
        text_printf(text, ", %" PRIu64 " times at a stride of %" PRIu64, region.levels[i].count,
                    region.levels[i].stride);
}

void add_elements_text(char **text, const struct trace *trace, const struct finding *finding,
                       const struct cell_run *cells)
{
    struct topic topic = finding_topic(trace, finding);
    struct region second = access_region(trace, finding->second_access), shared = second;
    struct region first = finding->first_access ? access_region(trace, finding->first_access) : second;
    bool are_equal = first.begin == second.begin && same_shape(first, second);
    if (!are_equal && finding->doubt == DOUBT_TOO_MANY_RUNS) {
        text_printf(text, "the views at 0x%" PRIx64 " and 0x%" PRIx64, first.begin, second.begin);
        return;
    }
    if (!are_equal)
        regions_overlap(first, second, MAX_COMPARED_RUNS, &shared);

    bool has_bare_parts = !finding->first_access && !finding->second_access->is_cell && finding->bare_parts;
    if (has_bare_parts)
        shared = bare_region(finding->bare_parts);
    bool has_more = has_bare_parts && arrlenu(finding->bare_parts) > 1;

    size_t before = arrlenu(*text);
    if (vocabulary_of(trace)->add_elements)
        trace->vocabulary->add_elements(text, trace, topic.first, topic.second, shared);
    if (arrlenu(*text) > before) {
        text_add(text, has_more ? " among others" : "");
    } else if (arrlenu(cells)) {
        text_add(text, arrlenu(cells) == 1 && cells->first == cells->last ? "cell " : "cells ");
        add_cell_runs(text, cells, CELL_RUNS_IN_TEXT, ", ");
    } else if (!finding->second_access->is_cell) {
        add_bytes(text, trace, tensor_of(trace, topic.first) ? topic.first : topic.second, shared);
        text_add(text, has_more || (!are_equal && (first.level_count || second.level_count)) ? " among others" : "");
    }
}
