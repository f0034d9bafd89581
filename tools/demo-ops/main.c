#include "kernels.h"
#include "network.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, MAX_STEPS = 1000000 };

static const char usage[] =
    "Usage: depverify-demo-ops [--bug reuse|overflow] [--steps N] [--record RUN] [--dump ACL_JSON]\n"
    "Runs a small operator graph on two streams of a pretend device.\n"
    "\n"
    "  --bug reuse      give conv2 the memory of conv1's output, which pool1 may still read\n"
    "  --bug overflow   feed an input so large that exp1 overflows\n"
    "  --steps N        run the graph N times (default 1)\n"
    "  --record RUN     record into this directory; DEPVERIFY=1 also switches recording on\n"
    "  --dump ACL_JSON  dump values as this file says, while recording\n"
    "\n"
    "Example:\n"
    "  depverify-demo-ops --bug reuse --record run && depverify check run\n";

struct options {
    enum bug bug;
    unsigned long steps;
    const char *run, *dump;
};

static bool take_option(struct options *options, int letter, const char *value)
{
    char *rest;
    switch (letter) {
    case 'b':
        options->bug = strcmp(value, "reuse") == 0      ? BUG_REUSE
                       : strcmp(value, "overflow") == 0 ? BUG_OVERFLOW
                                                        : BUG_NONE;
        return options->bug != BUG_NONE;
    case 's':
        options->steps = strtoul(value, &rest, 10);
        return !*rest && options->steps >= 1 && options->steps <= MAX_STEPS;
    case 'r':
        options->run = value;
        return true;
    case 'd':
        options->dump = value;
        return true;
    case 'h':
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    default:
        return false;
    }
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"bug", required_argument, NULL, 'b'},    {"steps", required_argument, NULL, 's'},
        {"record", required_argument, NULL, 'r'}, {"dump", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    struct options options = {.steps = 1};
    bool valid = true;
    for (int letter; valid && (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;)
        valid = take_option(&options, letter, optarg);
    if (!valid || optind < argc) {
        fputs(usage, stderr);
        exit(EXIT_USAGE);
    }
    return options;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    int error = options.run ? depv_open(options.run) : 0;
    if (error) {
        fprintf(stderr, "depverify-demo-ops: cannot record into %s: %s\n", options.run, strerror(error));
        return EXIT_USAGE;
    }
    if (options.dump && !depv_enabled()) {
        fputs("depverify-demo-ops: --dump needs --record or DEPVERIFY=1\n", stderr);
        return EXIT_USAGE;
    }
    if (options.dump && depv_dump_configure_file(options.dump) != 0)
        return EXIT_USAGE;

    depv_dump_set_copy(device_copy, NULL);
    network_build(options.bug);
    depv_model_load(&network_model);
    size_t wrong = 0;
    for (uint32_t step = 0; step < options.steps; step++)
        wrong += network_run(step);
    depv_model_unload(&network_model);
    printf("%s: %zu of %lu results are wrong\n", network_model.name, wrong, options.steps * ELEMENTS);

    int dump_error = depv_dump_stop();
    return depv_close() != 0 || dump_error ? EXIT_FAILURE : EXIT_SUCCESS;
}
