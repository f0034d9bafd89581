/* Runs depverify-opencl-infer. It is a program of its own, so that nothing that clang does can harm the host. */
#ifndef DEPVERIFY_OPENCL_HELPER_H
#define DEPVERIFY_OPENCL_HELPER_H

#include <sys/uio.h>

/* Returns its output for the caller to free, or NULL if there is none. Must not be called under the lock. */
char *ask_helper(const char *request, const struct iovec *input, int part_count);

#endif
