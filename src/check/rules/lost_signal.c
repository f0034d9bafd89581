#include "check/rules/lost_signal.h"

#include "check/rules/needs.h"
#include "trace/names.h"
#include "trace/naming.h"

/* A flaw's detail is its first task's use: the previous take or, if there is none, the previous set. */
static struct flaw_subject subject_of(const struct trace *trace, const struct flaw *flaw)
{
    const struct signal_use *use = flaw->detail;
    return (struct flaw_subject){sync_object_name(trace, use->object), .first_file = &dv_sync_file,
                                 .first_line = use->line};
}

static const struct flaw_kind before_take;

static void word_lost_signal(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    const struct signal_use *use = flaw->detail;
    add_sync_name(wording->headline, trace, use->object, "flag");
    if (use->operation == FLAG_SET) {
        text_add(wording->headline, " is set again, and nothing takes the set before");
        text_add(wording->advice, "take the flag once for each set");
    } else if (flaw->kind == &before_take) {
        /* A wait for the take would never end. */
        text_add(wording->headline, " is set again before it is taken");
        text_printf(wording->advice, "use a second flag for %s", wording->described->second.name);
    } else {
        text_add(wording->headline, " can be set again before it is taken");
        text_printf(wording->advice, "use a second flag for %s, or have %s set one in return that it waits for",
                    wording->described->second.name, wording->described->first.name);
    }
}

#define LOST(action)                                                                                               \
    {                                                                                                              \
        DEPV_RULE_LOST_SIGNAL, NULL, "a flag holds one set, so a wake-up is lost; ", action, "set", &dv_sync_file, \
            .subject = subject_of, .word = word_lost_signal                                                        \
    }
static const struct flaw_kind after_take = LOST("taken"), before_take = LOST("taken"), after_set = LOST("set");

/* By flag, in the order in which they should happen: set, take, set, take. `extra` is the batch. */
static struct keyed *list_flag_uses(const struct trace *trace, struct stretch stretch)
{
    const struct signal_use *uses = table_rows(&trace->signal_uses, 0);
    struct keyed *turns = NULL;
    for (uint32_t batch = stretch.first_batch; batch - stretch.first_batch < stretch.batch_count; batch++)
        FOR_EACH_ROW (const struct signal_use, use, &trace->signal_uses, batch)
            if (use->operation == FLAG_SET || use->operation == FLAG_TAKE)
                arrput(turns,
                       ((struct keyed){(uint64_t)use->object << 32 | use->value << 1 | (use->operation == FLAG_TAKE),
                                       (uint32_t)(use - uses), batch}));
    sort_keyed(turns, arrlenu(turns));
    return turns;
}

/* A take may be reported long after its set. */
static uint8_t doubt_of_unseen_take(const struct trace *trace, const struct signal_use *set, uint32_t batch)
{
    bool is_shared = trace->sync_objects[set->object].is_shared;
    if (is_shared && trace->doubts.other_rank)
        return trace->doubts.other_rank;
    return (is_shared ? trace : rank_trace(trace, batch))->is_unclosed ? DOUBT_NOT_CLOSED : DOUBT_NONE;
}

static void note_reversed(struct flaw *flaw)
{
    flaw->kind = &before_take;
}

void find_lost_signals(const struct stretch_facts *facts, struct found *found)
{
    const struct trace *trace = facts->trace;
    const struct signal_use *uses = table_rows(&trace->signal_uses, 0);
    struct keyed *turns = list_flag_uses(trace, facts->graph->stretch);
    if (!turns)
        return;
    struct needs needs = {facts->reach, &found->flaws, note_reversed};
    for (size_t i = 1; i < arrlenu(turns); i++) {
        const struct signal_use *set = &uses[turns[i].index], *previous = &uses[turns[i - 1].index];
        if (set->operation != FLAG_SET || previous->object != set->object)
            continue;
        uint32_t node = graph_node(facts->graph, turns[i].extra, (int64_t)set->task);
        uint32_t from = graph_position(facts->graph, turns[i - 1].extra, (int64_t)previous->task),
                 to = facts->graph->positions[node];
        bool is_taken = previous->operation == FLAG_TAKE;
        if (!graph_finishes(facts->graph, node) || (is_taken && is_met(&needs, from, to)))
            continue;
        struct flaw flaw = flaw_of(is_taken ? &after_take : &after_set, turns[i].extra);
        flaw.first = (int64_t)previous->task;
        flaw.first_batch = turns[i - 1].extra;
        flaw.second = (int64_t)set->task;
        flaw.line = set->line;
        flaw.detail = previous;
        flaw.doubt = is_taken ? DOUBT_NONE : doubt_of_unseen_take(trace, set, flaw.batch);
        if (is_taken)
            need_order(&needs, from, to, flaw);
        else
            arrput(found->flaws, flaw);
    }
    settle_needs(&needs);
    arrfree(turns);
}
