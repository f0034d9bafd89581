/* What the subcommands share. Each runs inside a scope, and may fail() for exit status 2. */
#ifndef DEPVERIFY_TOOLS_CLI_H
#define DEPVERIFY_TOOLS_CLI_H

#include "base/containers.h"

#include <getopt.h>

struct command {
    const char *name;
    const char *summary;
    const char *help;                  /* "Usage:", "Options:" and "Examples:" */
    int (*run)(int argc, char **argv); /* argv[0] is the subcommand's name; returns the exit status */
};

extern const struct command check_command;
extern const struct command run_command;
extern const struct command stats_command;
extern const struct command explain_command;
extern const struct command export_command;
extern const struct command ops_command;
extern const struct command import_command;

/* Like getopt_long, but it answers --help itself and fails on a wrong option. `letters` is as for getopt. */
int next_option(const struct command *command, int argc, char **argv, const char *letters,
                const struct option *options);
_Noreturn void fail_usage(const struct command *command, const char *format, ...) PRINTF_LIKE(2);
/* A whole number, in decimal or as 0x and hex digits. `what` names it in the message if it is not one up to `max`. */
uint64_t parse_number(const struct command *command, const char *what, const char *text, uint64_t max);
/* The candidate that `word` is most likely a slip for, or NULL. The list is an stb_ds array. */
const char *closest_word(const char *word, const char **candidates);

void print_error(const char *message);

#endif
