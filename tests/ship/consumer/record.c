/* Records a read that nothing orders after its write. */
#include <depverify/depverify.h>

int main(void)
{
    depv_task writer = {.func_idx = 0}, reader = {.func_idx = 1};
    depv_record_range(writer, DEPV_WRITE, 0, 64);
    depv_record_range(reader, DEPV_READ, 0, 64);
    return depv_close();
}
