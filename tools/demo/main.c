/* Runs each kernel on the pool and in series, and compares the numbers. */
#include "kernels.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, DEFAULT_THREADS = 4, MAX_THREADS = 256 };

/* Atomic adds come in any order, so their sums differ in the last bits. */
#define TOLERANCE 1e-3F

static const struct kernel {
    const char *name;
    struct tensor *(*submit)(struct runtime *);
} kernels[] = {{"attention", submit_attention}, {"stencil", submit_stencil}, {"splitk", submit_split_k}, {NULL, NULL}};

static const char usage[] =
    "Usage: depverify-demo [OPTION...] [attention|stencil|splitk]...\n"
    "Runs tiled kernels on a thread pool, by default all three, and compares their numbers with a serial run.\n"
    "\n"
    "  --trace DIR      record into DIR; DEPVERIFY=1 records into a fresh directory under ./output\n"
    "  --drop-edge N    leave out the N-th edge, as a faulty runtime would\n"
    "  --list-edges     print every edge with its number\n"
    "  --threads N      the size of the pool (default 4)\n"
    "\n"
    "Example: depverify-demo --trace run --drop-edge 1; depverify check run\n";

static _Noreturn void refuse(const char *what, const char *argument)
{
    fprintf(stderr, "depverify-demo: %s: %s\n", argument, what);
    exit(EXIT_USAGE);
}

static unsigned number_up_to(unsigned long most, const char *argument)
{
    char *end;
    unsigned long number = strtoul(argument, &end, 10);
    if (*end || number < 1 || number > most)
        refuse("not a number in the allowed range", argument);
    return (unsigned)number;
}

static const struct kernel *kernel_named(const char *name)
{
    for (const struct kernel *kernel = kernels; kernel->name; kernel++)
        if (strcmp(kernel->name, name) == 0)
            return kernel;
    refuse("no such kernel", name);
}

static struct runtime_options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"trace", required_argument, NULL, 'o'}, {"drop-edge", required_argument, NULL, 'd'},
        {"list-edges", no_argument, NULL, 'l'},  {"threads", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    struct runtime_options options = {.threads = DEFAULT_THREADS};
    for (int option, error; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        switch (option) {
        case 'o':
            error = depv_open(optarg);
            if (error)
                refuse(strerror(error), optarg);
            break;
        case 'd':
            options.dropped_edge = number_up_to(UINT32_MAX, optarg);
            break;
        case 'l':
            options.lists_edges = true;
            break;
        case 't':
            options.threads = number_up_to(MAX_THREADS, optarg);
            break;
        default:
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
        }
    }
    for (int i = optind; i < argc; i++)
        kernel_named(argv[i]);
    return options;
}

static bool gives_serial_numbers(struct runtime *runtime, const struct kernel *kernel)
{
    const struct tensor *result = kernel->submit(runtime);
    runtime_wait(runtime);

    struct runtime *serial = runtime_start((struct runtime_options){0});
    const struct tensor *expected = kernel->submit(serial);
    bool matches = true;
    for (unsigned i = 0; i < result->rows * result->columns; i++)
        matches &= fabsf(result->values[i] - expected->values[i]) <= TOLERANCE;
    runtime_stop(serial);
    printf("%s: the numbers %s the serial run\n", kernel->name, matches ? "match" : "DIFFER from");
    return matches;
}

int main(int argc, char **argv)
{
    struct runtime_options options = parse_options(argc, argv);
    struct runtime *runtime = runtime_start(options);
    bool all_match = true;
    for (int i = optind; i < argc; i++)
        all_match &= gives_serial_numbers(runtime, kernel_named(argv[i]));
    for (const struct kernel *kernel = kernels; optind == argc && kernel->name; kernel++)
        all_match &= gives_serial_numbers(runtime, kernel);
    unsigned edge_count = runtime_edge_count(runtime);
    runtime_stop(runtime);

    if (options.dropped_edge > edge_count) {
        fprintf(stderr, "depverify-demo: --drop-edge: there are only %u edges\n", edge_count);
        return EXIT_USAGE;
    }
    /* The recorder has said on stderr why a trace is incomplete. */
    return depv_close() == 0 && all_match ? EXIT_SUCCESS : EXIT_FAILURE;
}
