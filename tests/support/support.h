/* What every C test shares: the runner, scratch files and seeded random numbers. */
#ifndef DEPVERIFY_TESTS_SUPPORT_H
#define DEPVERIFY_TESTS_SUPPORT_H

#include <CUnit/CUnit.h>
#include <stdint.h>

/* clang-format off */
#define TEST(function) {#function, function}
/* clang-format on */
#define RUN_TESTS(...) run_tests(__FILE__, (CU_TestInfo[]){__VA_ARGS__, CU_TEST_INFO_NULL})
int run_tests(const char *suite_name, const CU_TestInfo *tests);

/* Formats into one of 64 buffers that are used in turn, so the caller frees nothing. Not for threads. */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* An empty directory that is removed when the process that asked for it exits. */
const char *scratch_root(void);
void remove_tree(const char *path);

/* The caller frees the result, which is NULL if there is no such file. */
char *read_file(const char *path);
void write_file(const char *path, const void *bytes, size_t size);

/* Path of NAME in the third-party data beside the checkout. Without it the test is skipped, or in CI fails. */
const char *shared_path(const char *name);

uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
