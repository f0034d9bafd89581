/*
 * Extensions' functions bypass the loader, so the program gets a stand-in for each address that it asks for. Asking is
 * harmless. The first call leaves a gap in order, since the layer sees neither what it touches nor what it waits for.
 */
#include "opencl/calls.h"
#include "opencl/order.h"

#include <stdio.h>

/* OpenCL's functions take and return only integers and pointers, so one type can pass on a call to any of them. */
typedef void *word;
#define WORD_PARAMETERS                                                                                             \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n, \
        word o, word p
#define WORD_ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p
typedef word any_function(WORD_PARAMETERS);

enum { LONGEST_NAME = 80 };

struct extension {
    any_function *function;
    char name[LONGEST_NAME];
    unsigned reported_in;
};

static void report_unseen(const char *name)
{
    char why[2 * LONGEST_NAME];
    snprintf(why, sizeof why, "the program uses %s, an extension that the layer cannot follow", name);
    depv_record_gap(DEPV_GAP_ORDER, why);
}

static word call_extension(struct extension *extension, WORD_PARAMETERS)
{
    if (!strcmp(extension->name, "clCreateCommandQueueWithPropertiesKHR"))
        return track_queue(extension->function(WORD_ARGUMENTS));
    if (is_first_in_process(&extension->reported_in))
        report_unseen(extension->name);
    return extension->function(WORD_ARGUMENTS);
}

/* X(0000) to X(0177), in octal. */
#define TIMES_8(X, prefix) \
    X(prefix##0) X(prefix##1) X(prefix##2) X(prefix##3) X(prefix##4) X(prefix##5) X(prefix##6) X(prefix##7)
#define TIMES_64(X, prefix) \
    TIMES_8(X, prefix##0)   \
    TIMES_8(X, prefix##1)   \
    TIMES_8(X, prefix##2)   \
    TIMES_8(X, prefix##3) TIMES_8(X, prefix##4) TIMES_8(X, prefix##5) TIMES_8(X, prefix##6) TIMES_8(X, prefix##7)
#define EACH_STAND_IN(X) TIMES_64(X, 00) TIMES_64(X, 01)
enum { STAND_IN_COUNT = 128 };

static struct extension extensions[STAND_IN_COUNT];

#define DEFINE_STAND_IN(number)                                     \
    static word stand_in_##number(WORD_PARAMETERS)                  \
    {                                                               \
        return call_extension(&extensions[number], WORD_ARGUMENTS); \
    }
EACH_STAND_IN(DEFINE_STAND_IN)

#define LIST_STAND_IN(number) stand_in_##number,
static any_function *const stand_ins[STAND_IN_COUNT] = {EACH_STAND_IN(LIST_STAND_IN)};

/* These neither enqueue nor wait. A program that one of them creates counts as one without source. */
static bool is_harmless(const char *name)
{
    static const char *const prefixes[] = {"clGet",    "clIcd",    "clCreateProgram", "clCreateSubDevices",
                                           "clRetain", "clRelease"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

static void *stand_in_for(const char *name, void *function)
{
    if (!function || is_harmless(name))
        return function;
    lock_layer();
    size_t i = 0;
    while (i < STAND_IN_COUNT && extensions[i].function && extensions[i].function != function)
        i++;
    if (i < STAND_IN_COUNT && !extensions[i].function) {
        extensions[i].function = function;
        snprintf(extensions[i].name, sizeof extensions[i].name, "%s", name);
    }
    unlock_layer();
    if (i < STAND_IN_COUNT)
        return stand_ins[i];
    report_unseen(name);
    return function;
}

static void *get_address(const char *name)
{
    return stand_in_for(name, real.clGetExtensionFunctionAddress(name));
}

static void *get_address_for_platform(cl_platform_id platform, const char *name)
{
    return stand_in_for(name, real.clGetExtensionFunctionAddressForPlatform(platform, name));
}

void intercept_extensions(cl_icd_dispatch *layer)
{
    layer->clGetExtensionFunctionAddress = get_address;
    layer->clGetExtensionFunctionAddressForPlatform = get_address_for_platform;
    /* The loader exports these extensions' commands itself. */
#define STAND_IN(name) layer->name = stand_in_for(#name, real.name)
    STAND_IN(clEnqueueAcquireGLObjects);
    STAND_IN(clEnqueueReleaseGLObjects);
    STAND_IN(clEnqueueAcquireEGLObjectsKHR);
    STAND_IN(clEnqueueReleaseEGLObjectsKHR);
}
