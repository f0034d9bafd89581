#include "check/rules/deadlock_words.h"

#include "check/rules/cycle.h"
#include "trace/names.h"
#include "trace/naming.h"

#include <inttypes.h>

enum { SHOWN_RANKS = 8 };

static const struct hang_step *first_wait(const struct hang *hang)
{
    const struct hang_step *step = hang->steps;
    while (!step->use)
        step++;
    return step;
}

bool is_at_rendezvous(const struct deadlock *deadlock)
{
    return first_wait(deadlock->hang)->use->operation == RENDEZVOUS;
}

static void add_wait(char **text, const struct trace *trace, const struct hang_step *step)
{
    const struct signal_use *use = step->use;
    text_add(text, use->operation == RENDEZVOUS ? "waits at " : "waits for ");
    if (use->operation == FLAG_TAKE)
        text_printf(text, "set %" PRIu64 " of ", use->value + 1);
    add_sync_name(text, trace, use->object,
                  use->operation == RENDEZVOUS  ? "rendezvous"
                  : use->operation == FLAG_TAKE ? "flag"
                                                : "signal");
    if (use->operation == SIGNAL_WAIT)
        text_printf(text, " to reach %" PRIu64, use->value);
}

bool has_every_rank(const struct trace *trace, const struct signal_use *use)
{
    return trace->job && use->operation == RENDEZVOUS && use->value == arrlenu(trace->ranks);
}

uint32_t *ranks_that(const struct trace *trace, const struct hang *hang, bool arrived)
{
    uint32_t *ranks = NULL;
    for (uint32_t rank = 0, next = 0; rank < arrlenu(trace->ranks); rank++) {
        bool has_arrived = next < arrlenu(hang->arrived) && hang->arrived[next] == rank;
        next += has_arrived;
        if (has_arrived == arrived)
            arrput(ranks, rank);
    }
    return ranks;
}

static void add_ranks(char **text, const struct trace *trace, const struct hang *hang, bool arrived)
{
    uint32_t *ranks = ranks_that(trace, hang, arrived);
    size_t count = arrlenu(ranks), shown = count > SHOWN_RANKS + 1 ? SHOWN_RANKS : count;
    text_add(text, count == 1 ? "rank " : "ranks ");
    for (size_t i = 0; i < shown; i++)
        text_printf(text, "%s%" PRIu32, i == 0 ? "" : i + 1 == count ? " and " : ", ", ranks[i]);
    if (shown < count)
        text_printf(text, " and %zu more", count - shown);
    arrfree(ranks);
}

static void word_absent_parties(const struct trace *trace, const struct hang *hang, const struct wording *wording)
{
    const struct hang_step *step = hang->steps;
    text_add(wording->headline, ", where ");
    if (has_every_rank(trace, step->use)) {
        add_ranks(wording->headline, trace, hang, false);
        text_add(wording->headline, " never arrived");
    } else {
        text_printf(wording->headline, "only %" PRIu64 " of %" PRIu64 " parties arrived", step->total,
                    step->use->value);
        if (trace->job) {
            text_add(wording->headline, ", from ");
            add_ranks(wording->headline, trace, hang, true);
        }
    }
    text_add(wording->advice, "make the same call in every party, with the same key and number of parties");
}

static void word_absent_signal(const struct trace *trace, const struct deadlock *deadlock,
                               const struct wording *wording)
{
    const struct hang_step *step = deadlock->hang->steps;
    bool is_shared = trace->sync_objects[step->use->object].is_shared;
    if (step->use->operation == FLAG_TAKE)
        text_add(wording->headline, ", which never comes");
    else if (step->total == 0)
        text_add(wording->headline, ", which nothing adds to or raises");
    else
        text_printf(wording->headline, ", which stops at %" PRIu64, step->total);
    if (is_shared && deadlock->hang->arrived) {
        text_add(wording->headline, " after the signals of ");
        add_ranks(wording->headline, trace, deadlock->hang, true);
    }
    if (deadlock->behind)
        text_add(wording->advice,
                 deadlock->comes_round ? "have one of the ranks signal before it waits" : "mend that first");
    else if (step->use->operation == FLAG_TAKE)
        text_add(wording->advice, "set the flag once for each take");
    else
        text_add(wording->advice, "add the signal that is missing");
    if (step->total && !deadlock->behind)
        text_printf(wording->advice, ", or lower the wait from %" PRIu64 " to %" PRIu64, step->use->value, step->total);
    if (trace->job && !is_shared && step->total == 0)
        text_add(wording->advice, "; if another rank is to do that, both must call depv_share_signal");
}

static void list_circle_of_ranks(const struct trace *trace, const struct deadlock *first, struct flaw_step **steps)
{
    const struct deadlock *deadlock = first;
    do {
        const struct hang_step *step = deadlock->hang->steps;
        char *text = NULL;
        add_wait(&text, trace, step);
        text_printf(&text,
                    is_at_rendezvous(deadlock) ? ", where rank %" PRIu32 " never arrived"
                                               : ", which rank %" PRIu32 " gave before",
                    deadlock->owing_rank);
        arrput(*steps, ((struct flaw_step){{step->batch, step->task, NULL}, text}));
    } while ((deadlock = deadlock->behind) != first);
}

static void word_unmet_wait(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    const struct deadlock *deadlock = flaw->detail;
    const struct hang_step *step = deadlock->hang->steps;
    text_add(wording->advice, "it waits for ever");
    if (deadlock->comes_round) {
        text_add(wording->advice, ", since the ranks wait for each other in a circle");
        list_circle_of_ranks(trace, deadlock, wording->steps);
    } else if (deadlock->behind) {
        text_printf(wording->advice, ", while rank %" PRIu32 " ", deadlock->owing_rank);
        add_wait(wording->advice, trace, first_wait(deadlock->behind->hang));
    }
    text_add(wording->advice, "; ");
    add_wait(wording->headline, trace, step);
    if (step->use->operation == RENDEZVOUS)
        word_absent_parties(trace, deadlock->hang, wording);
    else
        word_absent_signal(trace, deadlock, wording);
}

static bool is_queued(const struct hang_step *step)
{
    return !step->use && step->edge == BY_STREAM;
}

/* Of the tasks that only queue behind one another, it shows the last. */
static void word_circle(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    const struct hang *hang = ((const struct deadlock *)flaw->detail)->hang;
    size_t meetings = 0;
    bool holds_host = false;
    const struct hang_step *too_high = NULL;
    FOR_EACH (step, hang->steps) {
        const struct hang_step *previous = step == hang->steps ? &arrlast(hang->steps) : step - 1;
        const struct launch *launch = task_launch(trace, step->batch, step->task);
        holds_host |= launch && launch->is_on_host;
        if (is_queued(previous) && is_queued(step))
            continue;
        char *text = NULL;
        if (step->use) {
            add_wait(&text, trace, step);
            if (step->use->operation == SIGNAL_WAIT)
                text_printf(&text, ", but without the next task it stays at %" PRIu64, step->reached);
            else
                text_add(&text, step->use->operation == FLAG_TAKE ? " by the next task" : " for the next task");
            meetings += step->use->operation == RENDEZVOUS;
            too_high = step->use->operation == SIGNAL_WAIT && step->reached && !too_high ? step : too_high;
        }
        arrput(*wording->steps, ((struct flaw_step){{step->batch, step->task, NULL}, text ? text : edge_words(step)}));
    }
    if (arrlenu(*wording->steps) == 1)
        text_add(wording->headline, "a task waits for itself");
    else
        text_printf(wording->headline, "%zu tasks wait for each other in a circle", arrlenu(*wording->steps));
    text_add(wording->advice, meetings > 1 ? "have all parties come to these rendezvous in one order, so that one side "
                                             "sends while the other receives"
                              : meetings   ? "let the parties of the rendezvous run side by side"
                              : holds_host ? "do not let the host wait until it has issued what gives the signal"
                                           : "signal before waiting, or put the two on different streams");
    if (too_high)
        text_printf(wording->advice, ", or lower the wait from %" PRIu64 " to %" PRIu64, too_high->use->value,
                    too_high->reached);
}

static struct flaw_subject subject_of(const struct trace *trace, const struct flaw *flaw)
{
    const struct deadlock *deadlock = flaw->detail;
    return (struct flaw_subject){.tensor = sync_object_name(trace, first_wait(deadlock->hang)->use->object)};
}

struct flaw flaw_of_deadlock(const struct deadlock *deadlock)
{
    static const struct flaw_kind circle = {DEPV_RULE_DEADLOCK, .advice = "none of them can ever finish; ",
                                            .subject = subject_of, .word = word_circle};
    static const struct flaw_kind unmet = {DEPV_RULE_DEADLOCK, "a task ", .file = &dv_sync_file, .subject = subject_of,
                                           .word = word_unmet_wait};
    const struct hang *hang = deadlock->hang;
    const struct hang_step *waiter = first_wait(hang),
                           *next = waiter == &arrlast(hang->steps) ? hang->steps : waiter + 1;
    struct flaw flaw = flaw_of(hang->is_circle ? &circle : &unmet, waiter->batch);
    flaw.detail = deadlock;
    flaw.second = waiter->task;
    flaw.line = waiter->use->line;
    if (hang->is_circle) {
        flaw.first = next->task;
        flaw.first_batch = next->batch;
    }
    return flaw;
}
