#include "report/console.h"

#include "report/result.h"
#include "report/safe_text.h"

#include <stdlib.h>
#include <unistd.h>

#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"
#define CYAN "1;36"

enum { LEAD_WIDTH = 11, WIDEST_PADDING = 72, MOST_STEPS = 16 };

struct console console_on(FILE *file, size_t most_faults)
{
    const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool is_forbidden = (no_color && *no_color) || (terminal && !strcmp(terminal, "dumb"));
    return (struct console){file, isatty(fileno(file)) && !is_forbidden, most_faults};
}

static void print_word(struct console console, const char *colour, const char *word)
{
    if (console.in_colour)
        fprintf(console.file, "\033[%sm%s\033[0m", colour, word);
    else
        fputs(word, console.file);
}

static void print_in_columns(struct console console, const char *lead, const depv_finding_task *task,
                             const depv_finding_place *place, size_t lead_width, size_t title_width)
{
    print_line(console.file, "  %-*s %-*s   (%s%s%s)", (int)GREATER(lead_width, LEAD_WIDTH), lead, (int)title_width,
               place->title, place->details, *task->trace_row ? ", " : "", task->trace_row);
}

void print_task(struct console console, const char *lead, const depv_finding_task *task,
                const depv_finding_place *place)
{
    print_in_columns(console, lead ? lead : place->lead, task, place, 0, 0);
}

void print_both_tasks(struct console console, const depv_finding *finding)
{
    const depv_finding_place *first = finding->first_place, *second = finding->second_place;
    size_t lead_width = GREATER(strlen(first->lead), strlen(second->lead));
    size_t title_width = LESSER(GREATER(strlen(first->title), strlen(second->title)), WIDEST_PADDING);
    if (*first->title)
        print_in_columns(console, first->lead, &finding->first, first, lead_width, title_width);
    if (*second->title)
        print_in_columns(console, second->lead, &finding->second, second, lead_width, title_width);
}

static void print_steps(struct console console, const depv_finding *finding)
{
    size_t shown = console.most_faults ? LESSER(finding->step_count, MOST_STEPS) : finding->step_count;
    for (const depv_finding_step *step = finding->steps; step < finding->steps + shown; step++)
        print_line(console.file, "  %s %s   (%s)", step->place->title, step->text, step->place->details);
    if (shown < finding->step_count)
        print_line(console.file, LEFT_OUT, finding->step_count - shown);
}

static void print_finding(struct console console, const depv_finding *finding, uint32_t rank_count)
{
    print_word(console, finding->level == DEPV_LEVEL_ERROR ? RED : YELLOW, depv_level_name(finding->level));
    print_line(console.file, ": %s", finding->headline);
    (finding->step_count ? print_steps : print_both_tasks)(console, finding);
    if (*finding->creation)
        print_line(console.file, "  %-*s %s", LEAD_WIDTH, "created at", finding->creation);
    print_line(console.file, "  %s", finding->advice);
    if (finding->group_size > 1)
        print_line(console.file, "  the same fault recurs in %zu more instance%s%s", finding->group_size - 1,
                   finding->group_size > 2 ? "s" : "", rank_count > 1 ? mem_printf(", on %u ranks", rank_count) : "");
    fputc('\n', console.file);
}

void print_findings(struct console console, depv_result *result)
{
    const struct outcome *outcome = result ? &result->outcome : &(struct outcome){0};
    size_t shown = 0, faults = arrlenu(outcome->groups.sizes),
           most = console.most_faults ? console.most_faults : faults;
    for (depv_level level = DEPV_LEVEL_ERROR; level <= DEPV_LEVEL_WARNING; level++) {
        /* What is wrong with the trace itself is never left out. */
        FOR_EACH (first, outcome->groups.firsts) {
            size_t i = *first;
            if (finding_level(&outcome->findings[i]) == level &&
                (shown < most || outcome->findings[i].rule == DEPV_RULE_INCOMPLETE_TRACE)) {
                print_finding(console, describe_finding(&result->describer, outcome, i),
                              outcome->groups.rank_counts[first - outcome->groups.firsts]);
                shown++;
            }
        }
    }
    if (shown < faults)
        print_line(console.file, "%zu more faults are in the report; --show 0 prints them all", faults - shown);
    for (size_t i = 0; depv_result_note(result, i); i++) {
        print_word(console, CYAN, "note");
        print_line(console.file, ": %s", depv_result_note(result, i));
    }
}

void print_verdict(struct console console, depv_verdict verdict, const char *run, const char *text)
{
    static const char *const colours[] = {
        [DEPV_PASS] = GREEN, [DEPV_FAIL] = RED, [DEPV_UNUSABLE] = RED, [DEPV_INCONCLUSIVE] = YELLOW};
    print_word(console, colours[verdict], depv_verdict_name(verdict));
    print_line(console.file, "%s%s: %s", run ? " " : "", run ? run : "", text);
}
