#include "report/advice.h"

#include "report/advice_fix.h"
#include "trace/names.h"

#include <inttypes.h>

#define IF_IT_IS_SAFE "if it is safe, paste its report row into a file for --suppress FILE"

static bool reuses_memory(const struct trace *trace, const struct situation *situation)
{
    const struct named_range *first = buffer_of(trace, situation->first).range,
                             *second = buffer_of(trace, situation->second).range;
    return first && second && first->id != second->id && *situation->described->first.memory &&
           *situation->described->second.memory;
}

static void add_consequence(char **text, const struct trace *trace, const struct situation *situation)
{
    static const char *const consequences[] = {
        [DEPV_RULE_READ_BEFORE_WRITE] = "nothing orders them, so the read can see stale data",
        [DEPV_RULE_WRITE_AFTER_READ] = "nothing orders them, so the data can be overwritten before it is read",
        [DEPV_RULE_WRITE_AFTER_WRITE] = "nothing orders them, so either write can be the one that lasts"};
    const depv_finding_task *first = &situation->described->first, *second = &situation->described->second;
    if (situation->rule == DEPV_RULE_UNWRITTEN_READ)
        text_printf(text, "%s wrote there, so it %s leftovers",
                    vocabulary_of(trace)->hides_tasks ? "nothing earlier" : "no earlier task",
                    situation->second.access->kind == ACCESS_READ ? "reads" : "updates");
    else if (reuses_memory(trace, situation))
        text_printf(text, "%s reuses %s's memory while %s is still being %s", second->memory, first->memory,
                    first->memory, first->action);
    else
        text_add(text, consequences[situation->rule]);
}

static struct source_doubt words_for(const struct trace *trace, uint8_t doubt)
{
    static const struct source_doubt own[FIRST_SOURCE_DOUBT] = {
        [DOUBT_NOT_CLOSED] = {"the trace ends within this batch, so rows may be missing", "run the program to its end"},
        [DOUBT_DROPPED_ROWS] = {"the trace has lost rows, which may have settled it", "check a whole trace"},
        [DOUBT_MISSING_WRITES] = {"the trace has lost rows, and the write may be among them", "check a whole trace"},
        [DOUBT_SHARED_EDGES] = {"its edges may belong to different batches", "add the seqNo column"},
        [DOUBT_DUPLICATE_LAUNCH] = {"two tasks of this batch share an id", "give each its own"},
        [DOUBT_UNKNOWN_REGION] = {"the trace does not say which part of its region an access touches",
                                  "record the exact region or, " IF_IT_IS_SAFE},
        [DOUBT_TOO_MANY_RUNS] = {"their layouts differ and have too many runs to compare", IF_IT_IS_SAFE},
        [DOUBT_COSTLY_ORDER] = {"whether signals order them is too costly to decide", IF_IT_IS_SAFE},
    };
    return doubt < FIRST_SOURCE_DOUBT ? own[doubt] : trace->source_doubts[doubt - FIRST_SOURCE_DOUBT];
}

static void add_atomic_option(char **text, const struct trace *trace, const struct situation *situation)
{
    const depv_finding *described = situation->described;
    if (*described->tensor)
        text_printf(text, "--atomic %s", described->tensor);
    else if (described->slot != NO_SLOT)
        text_printf(text, "--atomic %d", described->slot);
    else
        text_printf(text, "--atomic 0x%" PRIx64, access_allocation(trace, situation->second.access).begin);
}

/* The first option in words of ours, with its value unless that is a placeholder. */
static void add_quoted_option(char **text, const char *words)
{
    const char *option = strstr(words, " --");
    if (!option)
        return;
    option++;
    size_t name = strcspn(option, " ,;"), value = option[name] == ' ' ? strcspn(option + name + 1, " ,;") : 0;
    if (memchr(option, '=', name))
        text_add_bytes(text, option, name);
    else if (value && !strchr("ABCDEFGHIJKLMNOPQRSTUVWXYZ", option[name + 1]))
        text_add_bytes(text, option, name + 1 + value);
}

static bool turns_on_atomics(const struct trace *trace, const struct situation *situation)
{
    return situation->first.access && situation->first.access->maybe_atomic && situation->second.access &&
           situation->doubt == trace->doubts.maybe_atomic;
}

static void add_doubt(struct advice *parts, const struct trace *trace, const struct situation *situation)
{
    if (vocabulary_of(trace)->add_doubt)
        trace->vocabulary->add_doubt(&parts->doubt, trace, situation);
    struct source_doubt words = words_for(trace, situation->doubt);
    if (!*parts->doubt)
        text_printf(&parts->doubt, words.remedy && *words.remedy ? "%s: %s" : "%s", words.reason, words.remedy);
    if (turns_on_atomics(trace, situation)) {
        add_atomic_option(&parts->option, trace, situation);
        text_printf(&parts->doubt, "; if they are atomic adds pass %s", parts->option);
    } else {
        add_quoted_option(&parts->option, parts->doubt);
    }
}

/* A source's own fix takes the place of the flaw's. */
static void split_own_words(struct advice *parts, const char *words)
{
    const char *fix = strstr(words, "; ");
    text_add_bytes(&parts->consequence, words, fix ? (size_t)(fix - words) : 0);
    if (!*parts->fix)
        text_add(&parts->fix, fix ? fix + strlen("; ") : words);
    add_quoted_option(&parts->option, words);
}

void advise(struct advice *parts, char **whole, const struct outcome *outcome, const struct finding *finding,
            depv_finding *described)
{
    const struct trace *trace = outcome->trace;
    struct topic topic = finding_topic(trace, finding);
    struct situation situation = {topic.first, topic.second, underlying_rule(finding), finding->doubt, described};
    text_reset(&parts->consequence);
    text_reset(&parts->fix);
    text_reset(&parts->doubt);
    text_reset(&parts->option);
    if (vocabulary_of(trace)->add_fix && topic.second.task != NO_TASK)
        trace->vocabulary->add_fix(&parts->fix, trace, &situation);
    if (finding_flaw(finding)) {
        split_own_words(parts, *whole);
    } else {
        add_consequence(&parts->consequence, trace, &situation);
        if (!*parts->fix)
            add_usual_fix(&parts->fix, outcome, &situation);
    }
    if (finding->doubt)
        add_doubt(parts, trace, &situation);

    text_reset(whole);
    text_printf(whole, "%s%s%s", parts->consequence, *parts->consequence && *parts->fix ? "; " : "", parts->fix);
    if (finding->doubt)
        text_printf(whole, "; only a warning because %s", parts->doubt);
    described->consequence = parts->consequence;
    described->fix = parts->fix;
    described->doubt = parts->doubt;
    described->option = parts->option;
}
