#include "cli.h"

#include <depverify/check.h>
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

static const struct command *const commands[] = {
    &check_command, &run_command, &explain_command, &export_command, &stats_command, &ops_command, &import_command,
};

struct invocation {
    int argc;
    char **argv;
    int status;
};

static void print_help(FILE *file)
{
    fputs("Usage: depverify COMMAND [ARGUMENT]...\n\n"
          "Finds the missing dependency edges in a recorded run of a task runtime.\n\nCommands:\n",
          file);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(file, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nOptions:\n"
          "  -h, --help     show this help; 'depverify COMMAND --help' shows a command's\n"
          "      --version  show the version\n\n"
          "Examples:\n"
          "  depverify run -- ./my_tests\n"
          "  depverify check output/\n",
          file);
}

static const struct command *find_command(const char *name)
{
    const char **names = NULL;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!strcmp(name, commands[i]->name))
            return commands[i];
        arrput(names, commands[i]->name);
    }
    const char *closest = closest_word(name, names);
    if (closest)
        fail("unknown command '%s'; did you mean '%s'?", name, closest);
    fail("unknown %s '%s'; see 'depverify --help'", name[0] == '-' ? "option" : "command", name);
}

static void dispatch(void *context)
{
    struct invocation *invocation = context;
    const char *word = invocation->argv[1];
    bool wants_help = word && (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help"));
    if (!word) {
        print_help(stderr);
        invocation->status = DEPV_UNUSABLE;
    } else if (wants_help && invocation->argc > 2) {
        fputs(find_command(invocation->argv[2])->help, stdout);
    } else if (wants_help) {
        print_help(stdout);
    } else if (!strcmp(word, "--version")) {
        puts("depverify " DEPVERIFY_VERSION);
    } else {
        invocation->status = find_command(word)->run(invocation->argc - 1, invocation->argv + 1);
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write to standard output: %s", strerror(errno));
}

static void print_failure(void *message)
{
    print_error(message);
}

int main(int argc, char **argv)
{
    /* Large arrays go back to the system when they are freed, and threads reserve no address space of their own. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_ARENA_MAX, 1);

    /* It is left to the system to free, which is quicker. */
    static struct scope *scope;
    struct invocation invocation = {argc, argv, EXIT_SUCCESS};
    const char *failure = (scope = scope_new()) ? scope_try(scope, dispatch, &invocation) : OUT_OF_MEMORY;
    if (!failure)
        return invocation.status;
    if (!scope || scope_try(scope, print_failure, (void *)failure))
        fputs("depverify: " OUT_OF_MEMORY "\n", stderr);
    return DEPV_UNUSABLE;
}
