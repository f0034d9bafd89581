/*
 * What kernels do with their arguments, as depverify-opencl-infer tells the layer. It writes a line for each pointer or
 * image argument of each kernel, and one for the program's own variables:
 *
 *     KERNEL INDEX NAME POSSIBLE READ WRITE ATOMIC          scale 1 out 2 0 7 0
 *
 * The last three are steps (see steps.h): the effect is certain if its step is true for some work-item. A line for each
 * of the kernel's steps follows:
 *
 *     KERNEL STEP_LINE OPERATION BITS OPERAND OPERAND OPERAND
 *
 * Its standard input holds fields, of which all but the last end with a NUL. Its one argument says which:
 *
 *     source     the device's macros, the build options, the source
 *     remember   the lines for a binary, the binary
 *     binary     the binary
 */
#ifndef DEPVERIFY_OPENCL_EFFECTS_H
#define DEPVERIFY_OPENCL_EFFECTS_H

#include <depverify/depverify.h>

#define REQUEST_SOURCE "source"
#define REQUEST_REMEMBER "remember"
#define REQUEST_BINARY "binary"

enum {
    EFFECT_READ = 1 << DEPV_READ,
    EFFECT_WRITE = 1 << DEPV_WRITE,
    EFFECT_ATOMIC = 1 << DEPV_ATOMIC,
    EFFECT_ANY = EFFECT_READ | EFFECT_WRITE | EFFECT_ATOMIC,
    PROGRAM_VARIABLES = -1, /* as an INDEX */
    STEP_LINE = -2,
};

#endif
