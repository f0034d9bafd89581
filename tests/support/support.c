#include "support/support.h"

#include <CUnit/Basic.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77, TEXT_BUFFERS = 64 };

static char scratch[PATH_MAX];
static pid_t scratch_owner;

int run_tests(const char *suite_name, const CU_TestInfo *tests)
{
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    CU_pSuite suite = CU_add_suite(suite_name, NULL, NULL);
    for (; tests->pName; tests++)
        CU_add_test(suite, tests->pName, tests->pTestFunc);
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    unsigned failures = CU_get_number_of_failures();
    CU_cleanup_registry();
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

const char *text(const char *format, ...)
{
    static char buffers[TEXT_BUFFERS][PATH_MAX];
    static unsigned next;
    char *buffer = buffers[next++ % TEXT_BUFFERS];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer, PATH_MAX, format, arguments);
    va_end(arguments);
    return buffer;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        remove_tree(scratch);
}

const char *scratch_root(void)
{
    if (!scratch[0]) {
        const char *parent = getenv("TMPDIR");
        snprintf(scratch, sizeof scratch, "%s/depverify-test-XXXXXX", parent ? parent : "/tmp");
        if (!mkdtemp(scratch))
            abort();
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return scratch;
}

char *read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    rewind(file);
    char *bytes = calloc(size + 1, 1);
    if (!bytes || fread(bytes, 1, size, file) != size)
        abort();
    fclose(file);
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
}

const char *shared_path(const char *name)
{
    const char *path = text("%s/../shared/%s", getenv("DEPVERIFY_SOURCE"), name);
    if (access(path, R_OK) != 0) {
        perror(path);
        exit(getenv("CI") ? EXIT_FAILURE : EXIT_SKIPPED);
    }
    return path;
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    uint64_t mixed = *state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return (mixed ^ mixed >> 31) % bound;
}
