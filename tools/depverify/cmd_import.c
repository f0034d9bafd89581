#include "cli.h"
#include "load/msprof/import.h"
#include "report/operators/op_views.h"
#include "report/safe_text.h"

#include <stdlib.h>

static int import(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'}, {0}};
    const char *run = NULL;
    while (next_option(&import_command, argc, argv, "o:", options) != -1)
        run = optarg;
    if (optind < argc && strcmp(argv[optind], "msprof") != 0)
        fail_usage(&import_command, "the one kind of capture is msprof, not '%s'", argv[optind]);
    if (argc - optind != 2)
        fail_usage(&import_command, "give the word msprof and one PROF_DIR");
    if (!run || !*run)
        fail_usage(&import_command, "where to? Give a new run directory with -o");

    struct import_counts counts = import_msprof(argv[optind + 1], run);
    char *found = NULL;
    text_add_count(&found, counts.operators, "operator", "operators");
    text_add(&found, " and ");
    text_add_count(&found, counts.tensors, "tensor", "tensors");
    print_line(stdout, "Imported %s into %s.", found, run);
    if (counts.without_task)
        printf("The capture does not say which task ran %zu of the operators.\n", counts.without_task);
    FOR_EACH (unread, counts.unread)
        print_line(stdout, "Not imported: %s (%zu %s%s)", unread->kind, unread->count,
                   unread->counts_bytes ? "byte" : "record", unread->count == 1 ? "" : "s");
    puts(NO_ADDRESSES_NOTE);
    return EXIT_SUCCESS;
}

const struct command import_command = {
    "import", "turn a profiler's capture into operator tables",
    "Usage: depverify import msprof PROF_DIR -o RUN\n\n"
    "Decodes the host records of an msprof capture into a run directory, for\n"
    "'depverify ops'. PROF_DIR is the PROF_* directory, or a folder with one in it.\n" NO_ADDRESSES_NOTE "\n\n"
    "Options:\n"
    "  -o, --output RUN  the run directory to write, which must hold no trace yet\n\n"
    "Examples:\n"
    "  depverify import msprof PROF_000001_20240418172104566_PNHMCFKD -o run/\n"
    "  depverify ops run/ --format summary\n",
    import};
