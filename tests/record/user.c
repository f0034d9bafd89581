/* A user's program, in C or C++. With DEPVERIFY_DISABLE, none of its variables may count as unused. */
#include <depverify/depverify.h>

static void record_last_rows(void)
{
    depv_task task = {1, 0, 0, 0};
    depv_record_range(task, DEPV_READ, 0, 8);
}

#ifdef __cplusplus
static struct Outlives {
    ~Outlives()
    {
        record_last_rows();
    }
} outlives;
#else
__attribute__((destructor)) static void at_exit(void)
{
    record_last_rows();
}
#endif

int main(void)
{
    depv_task writer = {0, 1, 0, 0}, reader = {0, 2, 0, 0};
    uint32_t cells[] = {4, 5};
    uint64_t stream = 7;
    int launches = 0;
    depv_set_device(1);
    DEPV_LABEL_TASK(writer, "writer");
    depv_record_cells(writer, DEPV_WRITE, 0, cells, 2);
    depv_record_cells(reader, DEPV_READ, 0, cells, 2);
    depv_stream_launch(stream, (launches++, writer));
    depv_device_sync();
    depv_stream_launch(stream + 1, reader);
    depv_task host = depv_next_task(1);
    depv_host_task(host);
    uint64_t allocation = depv_allocate(host, 64, 128, "block", DEPV_HOLDS_DATA | DEPV_GUARDED);
    depv_task_uses(host, allocation);
    /* Arguments are evaluated whether or not verify mode is on. */
    return launches == 1 ? depv_enabled() : 2;
}
