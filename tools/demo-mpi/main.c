#include "ring.h"

#include <depverify/depverify.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 2, EXIT_USAGE = 2 };

static const char usage[] = "Usage: mpirun -n RANKS depverify-demo-mpi [OPTION]...\n\n"
                            "Sums a vector over two or more ranks of one host, twice, and compares the result\n"
                            "with a serial run. Each round takes 2 x (RANKS - 1) steps, which count from 0.\n\n"
                            "  --drop-wait data:RANK:STEP   receive without waiting for the data\n"
                            "  --drop-wait space:RANK:STEP  send without waiting for the slot to be free (STEP >= 2)\n"
                            "  --receive-first              every rank receives before it sends, and the job hangs\n"
                            "  --skip-barrier               the last rank skips the barriers, and the job hangs\n"
                            "  --patience SECONDS           end a job that hangs after this long (default: 10)\n";

struct options {
    struct bugs bugs;
    int patience;
};

static const char *read_number(const char *text, int *number)
{
    char *rest;
    long value = strtol(text, &rest, 10);
    *number = (int)value;
    return rest != text && value >= 0 && value == *number ? rest : "?";
}

static bool read_dropped_wait(const char *text, int ranks, struct bugs *bugs)
{
    bugs->dropped = strncmp(text, "data:", strlen("data:")) == 0     ? WAIT_FOR_DATA
                    : strncmp(text, "space:", strlen("space:")) == 0 ? WAIT_FOR_SPACE
                                                                     : WAIT_NONE;
    const char *rest = bugs->dropped ? read_number(strchr(text, ':') + 1, &bugs->dropped_rank) : "";
    return *rest == ':' && !*read_number(rest + 1, &bugs->dropped_step) && bugs->dropped_rank < ranks &&
           bugs->dropped_step < ROUNDS * steps_per_round(ranks) &&
           (bugs->dropped == WAIT_FOR_DATA || bugs->dropped_step >= INBOX_SLOTS);
}

static bool read_options(int argc, char **argv, int ranks, struct options *options)
{
    static const struct option known[] = {{"drop-wait", required_argument, NULL, 'd'},
                                          {"receive-first", no_argument, NULL, 'r'},
                                          {"skip-barrier", no_argument, NULL, 's'},
                                          {"patience", required_argument, NULL, 'p'},
                                          {0}};
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        options->bugs.receive_first |= option == 'r';
        options->bugs.skip_barrier |= option == 's';
        if (option == '?' || (option == 'd' && !read_dropped_wait(optarg, ranks, &options->bugs)) ||
            (option == 'p' && *read_number(optarg, &options->patience)))
            return false;
    }
    return optind == argc && ranks >= 2;
}

static int64_t value_of(int rank, int round, int index)
{
    return (int64_t)(rank + 1) * (index + 1) + round;
}

static int64_t serial_sum(int ranks, int round, int index)
{
    int64_t sum = 0;
    for (int rank = 0; rank < ranks; rank++)
        sum += value_of(rank, round, index);
    return sum;
}

/* How many of this rank's results are wrong. */
static int run_rounds(const struct options *options, int ranks)
{
    int count = ranks * CHUNK_VALUES, wrong = 0;
    int64_t *values = malloc((size_t)count * sizeof *values);
    if (!values)
        abort();
    struct ring ring;
    ring_open(&ring, values, options->bugs);
    alarm((unsigned)options->patience);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < count; i++)
            values[i] = value_of(ring.rank, round, i);
        ring_all_reduce(&ring, round);
        for (int i = 0; i < count; i++)
            wrong += values[i] != serial_sum(ranks, round, i);
    }
    alarm(0);
    ring_close(&ring);
    free(values);
    return wrong;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    struct options options = {.patience = 10};
    if (!read_options(argc, argv, ranks, &options)) {
        if (rank == 0)
            fputs(usage, stderr);
        MPI_Finalize();
        return EXIT_USAGE;
    }

    int wrong = run_rounds(&options, ranks), all_wrong = 0;
    /* Once one rank has failed, mpirun kills the others, so each closes its trace before any can end. */
    int error = depv_close();
    MPI_Reduce(&wrong, &all_wrong, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0 && all_wrong)
        printf("all-reduce over %d ranks: %d numbers differ from the serial run\n", ranks, all_wrong);
    else if (rank == 0)
        printf("all-reduce over %d ranks: the numbers match the serial run\n", ranks);
    MPI_Finalize();
    return all_wrong || error ? EXIT_FAILURE : EXIT_SUCCESS;
}
