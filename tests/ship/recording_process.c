/* Does what its arguments say, in order: `clean`, `racy`, `open=DIR`, `rank=N`, `fork`, `close` and `abort`. */
#include <depverify/depverify.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void record_pair(uint32_t batch, bool is_ordered)
{
    depv_task writer = {batch, 0, 0, 0}, reader = {batch, 1, 0, 1};
    depv_record_range(writer, DEPV_WRITE, 0, 64);
    depv_record_range(reader, DEPV_READ, 0, 64);
    if (is_ordered)
        depv_record_edge(writer, reader, DEPV_EDGE_DEFAULT, DEPV_NO_SLOT);
}

static bool take_step(const char *step, uint32_t batch)
{
    if (!strncmp(step, "open=", strlen("open=")))
        return depv_open(strchr(step, '=') + 1) == 0;
    if (!strncmp(step, "rank=", strlen("rank="))) {
        depv_join_job("pair", (uint32_t)strtoul(strchr(step, '=') + 1, NULL, 10), 2);
        depv_share_range(1, 0, 64);
        return true;
    }
    if (!strcmp(step, "fork"))
        return fork() >= 0;
    if (!strcmp(step, "close"))
        return depv_close() == 0;
    if (!strcmp(step, "abort"))
        abort();
    record_pair(batch, !strcmp(step, "clean"));
    return true;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (!take_step(argv[i], (uint32_t)i))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
