/* Kernels on ROWS x COLUMNS floats. Each takes the flat argument table: inputs, outputs, workspaces. */
#ifndef DEPVERIFY_DEMO_OPS_KERNELS_H
#define DEPVERIFY_DEMO_OPS_KERNELS_H

#include "device.h"

enum { ROWS = 8, COLUMNS = 32, ELEMENTS = ROWS * COLUMNS };

kernel_function convolve, rectify, pool, add, exponentiate, normalise;

#endif
