/* Prints the findings of a run, and exits with its verdict. */
#include <depverify/check.h>
#include <stdio.h>

/* The library has an internal function of this name. */
int fail(void)
{
    return DEPV_UNUSABLE;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return fail();
    depv_result *result = depv_check(argv[1], NULL);
    for (size_t i = 0; i < depv_result_count(result); i++)
        puts(depv_result_finding(result, i)->message);
    depv_verdict verdict = depv_result_verdict(result);
    depv_result_free(result);
    return (int)verdict;
}
