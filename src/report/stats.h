/* What `depverify stats` prints and writes. */
#ifndef DEPVERIFY_REPORT_STATS_H
#define DEPVERIFY_REPORT_STATS_H

#include "check/slack.h"

#include <stdio.h>

#define SPARE_EDGES_FILE "dep_spare_edges.csv"

/* A row for each of the first `most_batches` batches (0 for all), and the total. Returns the number of spare edges. */
uint64_t print_stats(FILE *file, const struct trace *trace, const struct slack *slacks, size_t most_batches);
/* Needs the trace's names if there is a spare edge. */
void write_spare_edges(FILE *file, const struct trace *trace, const struct slack *slacks);

#endif
