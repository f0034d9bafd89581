#include "report/console.h"

#include "report/result.h"
#include "report/safe_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"
#define CYAN "1;36"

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

void print_task(struct console console, const char *lead, const depv_finding_task *task, int name_width)
{
    char *action = mem_printf("%s%s", task->action, *task->action ? " by" : "task"), *details = NULL;
    text_printf(&details, "task %" PRId64, task->id);
    if (task->on_stream) {
        text_add(&details, " on ");
        add_stream_text(&details, task->stream);
    }
    const char *others[] = {task->argument, task->source, task->trace_row};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (*others[i])
            text_printf(&details, ", %s", others[i]);
    print_line(console.file, "  %-11s %-*s   (%s)", lead ? lead : action, name_width, task->name, details);
    mem_free(action);
    arrfree(details);
}

static void print_finding(struct console console, const depv_finding *finding)
{
    print_word(console, finding->level == DEPV_LEVEL_ERROR ? RED : YELLOW, depv_level_name(finding->level));
    print_line(console.file, ": %s", finding->headline);
    bool shows_second = finding->second.present && finding->rule != DEPV_RULE_DANGLING_EDGE;
    size_t width = GREATER(strlen(finding->first.name), shows_second ? strlen(finding->second.name) : 0);
    if (finding->first.present)
        print_task(console, NULL, &finding->first, (int)width);
    if (shows_second)
        print_task(console, NULL, &finding->second, (int)width);
    print_line(console.file, "  %s", finding->advice);
    if (finding->group_size > 1)
        print_line(console.file, "  the same fault recurs in %zu more instance%s", finding->group_size - 1,
                   finding->group_size > 2 ? "s" : "");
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
                print_finding(console, describe_finding(&result->describer, outcome, i));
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
