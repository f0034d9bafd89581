#include "cli.h"

#include "csv/csv_field.h"
#include "progress.h"
#include "report/safe_text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_WORD = 32 };

void print_error(const char *message)
{
    progress_hide();
    fflush(stdout);
    print_line(stderr, "depverify: %s", message);
}

void fail_usage(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = mem_vprintf(format, arguments);
    va_end(arguments);
    fail("%s; see 'depverify %s --help'", cause, command->name);
}

uint64_t parse_number(const struct command *command, const char *what, const char *text, uint64_t max)
{
    struct csv_value value;
    if (!*text || convert_field(&(struct column){COLUMN_UNSIGNED}, text, strlen(text), &value) != FIELD_OK ||
        value.bits > max)
        fail_usage(command, "%s takes a whole number from 0 to %" PRIu64 ", not '%s'", what, max, text);
    return value.bits;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD),
           cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (i && j)
                cost[i][j] =
                    LESSER(cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]), LESSER(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = LESSER(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

const char *closest_word(const char *word, const char **candidates)
{
    const char *closest = NULL;
    size_t least = LESSER(3, strlen(word));
    FOR_EACH (candidate, candidates) {
        size_t distance =
            strlen(word) > 1 && !strncasecmp(*candidate, word, strlen(word)) ? 0 : edit_distance(word, *candidate);
        if (distance < least) {
            least = distance;
            closest = *candidate;
        }
    }
    return closest;
}

static _Noreturn void fail_on_option(const struct command *command, const char *given, const struct option *options)
{
    const char **names = NULL;
    for (; options->name; options++)
        arrput(names, options->name);
    const char *closest = closest_word(mem_printf("%.*s", (int)strcspn(given, "="), given) + strspn(given, "-"), names);
    if (closest)
        fail("unknown option '%s'; did you mean --%s?", given, closest);
    fail_usage(command, "unknown option '%s'", given);
}

int next_option(const struct command *command, int argc, char **argv, const char *letters, const struct option *options)
{
    bool stops_at_operand = letters[0] == '+';
    char all_letters[LONGEST_WORD];
    snprintf(all_letters, sizeof all_letters, "%s:%s", stops_at_operand ? "+" : "", letters + stops_at_operand);
    int option = getopt_long(argc, argv, all_letters, options, NULL);
    if (option == ':')
        fail_usage(command, "%s needs a value", argv[optind - 1]);
    if (option != '?')
        return option;
    if (optopt != 'h' && strcmp(argv[optind - 1], "--help") != 0)
        fail_on_option(command, optopt > ' ' && optopt < 127 ? mem_printf("-%c", optopt) : argv[optind - 1], options);
    fputs(command->help, stdout);
    exit(EXIT_SUCCESS);
}
