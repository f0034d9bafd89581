#include "load/native/doubts.h"

#include "load/native/name_files.h"

enum { SHOWN_GAPS = 100 };

static void take_gap_row(struct csv_row *row)
{
    struct native *native = row->context;
    struct trace *trace = native->loader.trace;
    const char *why = csv_given(row, GAP_WHY) ? row->values[GAP_WHY].text : "no reason was given";
    bool is_in_order = row->values[GAP_KIND].number == GAP_IN_ORDER;
    char *headline = mem_printf("some %s not recorded: %s", is_in_order ? "order was" : "accesses were", why);
    trace->writes_are_missing |= !is_in_order;
    if (is_in_order && !native->has_gap_in_order)
        doubt_all_batches(trace, add_source_doubt(trace, mem_printf("%s", headline), "record that order too"));
    native->has_gap_in_order |= is_in_order;

    bool is_new = arrlenu(native->gaps) < SHOWN_GAPS;
    FOR_EACH (known, native->gaps)
        is_new = is_new && strcmp(*known, headline) != 0;
    if (!is_new) {
        mem_free(headline);
        return;
    }
    arrput(native->gaps, headline);
    add_incomplete(trace, headline,
                   is_in_order ? "a hazard may be a false alarm; record that order, or run without what hides it"
                               : "hazards among them cannot be seen; record them, or run without what hides them");
}

void read_gaps(struct native *native)
{
    static const struct column columns[] = {
        [GAP_KIND] = {COLUMN_WORD, .words = dv_gap_words}, [GAP_WHY] = OPTIONAL_TEXT};
    *outcome_of(native, &dv_gap_file) = read_small_file(&native->loader, &dv_gap_file, columns, take_gap_row);
}

static void take_reason_row(struct csv_row *row)
{
    struct native *native = row->context;
    struct trace *trace = native->loader.trace;
    uint64_t bit = doubt_bit(row->values[REASON_DOUBT].bits);
    if (!((native->doubts_of_accesses | native->doubts_of_edges) & bit))
        return;
    uint8_t doubt = add_source_doubt(trace, mem_printf("%s", row->values[REASON_TEXT].text),
                                     mem_printf("%s", row->values[REASON_REMEDY].text));
    if (native->doubts_of_accesses & bit)
        add_reason(trace, &trace->doubts.uncertain_access, doubt);
    if (native->doubts_of_edges & bit)
        add_reason(trace, &trace->doubts.uncertain_edge, doubt);
}

static bool has_uncertain_access(const struct table *accesses)
{
    bool found = false;
    FOR_ALL_ROWS (const struct access, access, accesses)
        found |= access->uncertain;
    return found;
}

void read_reasons(struct native *native)
{
    static const struct column columns[] = {
        [REASON_DOUBT] = DOUBT_COLUMN(false), [REASON_TEXT] = {COLUMN_TEXT}, [REASON_REMEDY] = OPTIONAL_TEXT};
    struct trace *trace = native->loader.trace;
    if (native->doubts_of_accesses || native->doubts_of_edges)
        read_name_file(&native->loader, small_file_job(&native->loader, &dv_doubt_file, columns, take_reason_row));
    if (!trace->doubts.uncertain_access &&
        (has_uncertain_access(&trace->cells) || has_uncertain_access(&trace->memory)))
        trace->doubts.uncertain_access = DOUBT_UNKNOWN_REGION;
    if (!trace->doubts.uncertain_edge && native->doubts_of_edges)
        trace->doubts.uncertain_edge =
            add_source_doubt(trace, "only an uncertain edge orders them", "record an edge that is certain");
}
