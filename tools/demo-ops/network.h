/*
 * A residual block and a softmax, on two streams:
 *
 *     stream 0:  image -> conv1 -> relu1 -> conv2 -> add1 -> exp1 -> norm1
 *     stream 1:                \-> pool1 ----------/
 */
#ifndef DEPVERIFY_DEMO_OPS_NETWORK_H
#define DEPVERIFY_DEMO_OPS_NETWORK_H

#include <depverify/dump.h>

enum bug {
    BUG_NONE,
    BUG_REUSE,    /* the memory planner forgets the reader on the other stream */
    BUG_OVERFLOW, /* the input is not normalised */
};

extern const depv_model network_model;

void network_build(enum bug bug);

/* Runs one step, and returns how many of its results are wrong. */
size_t network_run(uint32_t step);

#endif
