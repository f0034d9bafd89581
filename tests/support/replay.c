/* Stands in for libFuzzer's main: gives each file of a corpus directory to the target once. */
#include "support/support.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv)
{
    glob_t corpus;
    if (argc != 2 || glob(text("%s/*", argv[1]), 0, NULL, &corpus) != 0) {
        fprintf(stderr, "expected a directory with at least one input\n");
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < corpus.gl_pathc; i++) {
        struct stat status;
        if (stat(corpus.gl_pathv[i], &status) != 0)
            abort();
        char *input = read_file(corpus.gl_pathv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)input, (size_t)status.st_size);
        free(input);
    }
    printf("replayed %zu inputs\n", corpus.gl_pathc);
    globfree(&corpus);
    return EXIT_SUCCESS;
}
