#include "check/rules/lifetime_words.h"

#include "trace/naming.h"

#include <inttypes.h>

static enum lifetime_fault fault_of(const struct flaw *flaw)
{
    return (enum lifetime_fault)(flaw->kind - lifetime_kinds);
}

static const struct lifetime_event *event_at(const struct trace *trace, uint32_t row)
{
    return (const struct lifetime_event *)table_rows(&trace->lifetime_events, 0) + row;
}

/* The event that says which allocation it is about. */
static const struct lifetime_event *event_of(const struct trace *trace, const struct flaw *flaw)
{
    union lifetime_rows rows = {flaw->number};
    return event_at(trace, fault_of(flaw) == ACCESS_BEFORE_ALLOCATION ? rows.first : rows.second);
}

static struct flaw_subject subject_of(const struct trace *trace, const struct flaw *flaw)
{
    union lifetime_rows rows = {flaw->number};
    const struct access *accesses = table_rows(&trace->memory, 0);
    uint32_t allocation = event_of(trace, flaw)->allocation;
    struct flaw_subject subject = {.tensor = allocation == NO_ALLOCATION ? NULL : trace->allocations[allocation].name};
    if (fault_of(flaw) == ACCESS_BEFORE_ALLOCATION)
        subject.second_access = &accesses[rows.second];
    if (fault_of(flaw) == ACCESS_AFTER_FREE) {
        subject.first_access = &accesses[rows.first];
    } else if (flaw->first != NO_FLAW_TASK) {
        subject.first_file = event_at(trace, rows.first)->is_access ? &dv_memory_file : &dv_lifetime_file;
        subject.first_line = event_at(trace, rows.first)->line;
    }
    return subject;
}

/* Where the two tasks run; both NULL unless the trace says it of both, and they differ. */
struct places {
    char *first, *second;
    bool is_first_on_stream, is_second_on_stream;
};

static struct places places_of(const struct trace *trace, const struct flaw *flaw, const depv_finding *described)
{
    struct places places = {NULL, NULL, described->first.on_stream, described->second.on_stream};
    uint32_t first_rank = trace->batches[flaw->first_batch].rank, second_rank = trace->batches[flaw->batch].rank;
    if (first_rank != second_rank)
        return (struct places){mem_printf("rank %" PRIu32, first_rank), mem_printf("rank %" PRIu32, second_rank)};
    add_task_stream(&places.first, trace, flaw->first_batch, flaw->first);
    add_task_stream(&places.second, trace, flaw->batch, flaw->second);
    if (places.first && places.second && strcmp(places.first, places.second) != 0)
        return places;
    arrfree(places.first);
    arrfree(places.second);
    return (struct places){0};
}

static void add_wait_advice(const struct wording *wording, struct places places)
{
    const depv_finding *described = wording->described;
    if (places.first)
        text_printf(wording->advice, "make %s wait for %s before %s", places.second, places.first,
                    described->second.name);
    else
        text_printf(wording->advice, "make %s wait for %s", described->second.name, described->first.name);
}

static void word_use_after_free(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    add_allocation_name(wording->headline, trace, event_of(trace, flaw)->allocation);
    struct places places = places_of(trace, flaw, wording->described);
    if ((union lifetime_rows){flaw->number}.is_reversed) {
        text_printf(wording->advice,
                    "it is freed first, so its bytes may be another's by then; free it only after %s has finished, or "
                    "give that task the address that is current",
                    wording->described->first.name);
        return;
    }
    text_add(wording->advice, "nothing keeps the free from coming first, so its bytes may be another's by then; ");
    if (places.is_first_on_stream && places.is_second_on_stream)
        text_printf(wording->advice, "free it on %s, or ", places.first);
    if (places.first)
        text_printf(wording->advice, "wait for %s first", places.first);
    else
        add_wait_advice(wording, places);
}

static void word_use_before_allocation(const struct trace *trace, const struct flaw *flaw,
                                       const struct wording *wording)
{
    add_allocation_name(wording->headline, trace, event_of(trace, flaw)->allocation);
    if ((union lifetime_rows){flaw->number}.is_reversed) {
        text_printf(wording->advice, "it is allocated only afterwards; allocate it before %s",
                    wording->described->second.name);
        return;
    }
    text_add(wording->advice, "nothing puts the allocation first, so its bytes may still be another's; ");
    struct places places = places_of(trace, flaw, wording->described);
    if (places.is_first_on_stream && places.is_second_on_stream)
        text_printf(wording->advice, "allocate it on %s, or ", places.second);
    add_wait_advice(wording, places);
}

static void word_reuse(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    const struct lifetime_event *event = event_of(trace, flaw);
    add_allocation_name(wording->headline, trace, event->successor);
    text_add(wording->headline, " takes over bytes of ");
    add_allocation_name(wording->headline, trace, event->allocation);
    if (fault_of(flaw) == REUSE_WITHOUT_FREE)
        return;
    text_add(wording->advice, "nothing puts the free first, so both can be in use at once; ");
    if ((union lifetime_rows){flaw->number}.is_reversed)
        text_add(wording->advice, "free the one before the other is allocated");
    else
        add_wait_advice(wording, places_of(trace, flaw, wording->described));
    text_add(wording->advice, ", or pass DEPV_GUARDED if the allocator sees to that itself");
}

static void word_bad_free(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    const struct lifetime_event *event = event_of(trace, flaw);
    if (event->allocation == NO_ALLOCATION)
        text_printf(wording->headline, "0x%" PRIx64 ", where no allocation starts", event->address);
    else
        add_allocation_name(wording->headline, trace, event->allocation);
}

#define AFTER_FREE(action)                                                                        \
    {                                                                                             \
        DEPV_RULE_USE_AFTER_FREE, "use after free of ", NULL, action, "freed", &dv_lifetime_file, \
            .subject = subject_of, .word = word_use_after_free                                    \
    }
#define BEFORE_ALLOCATION(action, file)                                                                \
    {                                                                                                  \
        DEPV_RULE_USE_BEFORE_ALLOCATION, "use before allocation of ", NULL, "allocated", action, file, \
            .subject = subject_of, .word = word_use_before_allocation                                  \
    }

const struct flaw_kind lifetime_kinds[] = {
    [ACCESS_AFTER_FREE] = AFTER_FREE(NULL),
    [USE_AFTER_FREE] = AFTER_FREE("used"),
    [ACCESS_BEFORE_ALLOCATION] = BEFORE_ALLOCATION(NULL, NULL),
    [USE_BEFORE_ALLOCATION] = BEFORE_ALLOCATION("used", &dv_lifetime_file),
    [SHARED_ACCESS_BEFORE_ALLOCATION] = BEFORE_ALLOCATION("used", &dv_memory_file),
    [FREE_BEFORE_ALLOCATION] = BEFORE_ALLOCATION("freed", &dv_lifetime_file),
    [REUSE_BEFORE_FREE] = {DEPV_RULE_WRITE_AFTER_WRITE, "write after write: ", NULL, "freed", "allocated",
                           &dv_lifetime_file, .subject = subject_of, .word = word_reuse},
    [REUSE_WITHOUT_FREE] = {DEPV_RULE_WRITE_AFTER_WRITE, "write after write: ",
                            "that one is never freed, so both are in use at once; report its free or, if it is a pool, "
                            "report only the blocks that are cut from it",
                            "allocated", "allocated", &dv_lifetime_file, .subject = subject_of, .word = word_reuse},
    [SECOND_FREE] = {DEPV_RULE_USE_AFTER_FREE, "second free of ",
                     "its bytes may be another's by then; free it only once", "freed", "freed", &dv_lifetime_file,
                     .subject = subject_of, .word = word_bad_free},
    [FREE_OF_NOTHING] = {DEPV_RULE_USE_AFTER_FREE, "free of ",
                         "it is freed already, or was never allocated; pass the first byte of a live allocation, and "
                         "report each allocation",
                         NULL, "freed", &dv_lifetime_file, .subject = subject_of, .word = word_bad_free},
    [USE_OF_NOTHING] = {DEPV_RULE_USE_AFTER_FREE, "use of an allocation that was freed before this trace began",
                        "its bytes may be another's by now; keep it until its last use, or give the task the address "
                        "that is current",
                        NULL, "used", &dv_lifetime_file},
};
