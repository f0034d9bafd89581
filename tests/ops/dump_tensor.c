/* Usage: dump_tensor RUN FILE TYPE RANK SHAPE... OFFSET... VALID_SHAPE...
 * Runs an operator whose output is the file's bytes; DEPVERIFY_DUMP says what is dumped. */
#include "recording.h"

#include <stdlib.h>

enum { FIRST_DIMENSION = 5 };

int main(int argc, char **argv)
{
    uint32_t rank = argc >= FIRST_DIMENSION ? (uint32_t)strtoul(argv[4], NULL, 10) : 0;
    if (argc != FIRST_DIMENSION + 3 * (int)rank || depv_open(argv[1]) != 0)
        return EXIT_FAILURE;
    char *bytes = read_file(argv[2]);
    depv_tensor tensor = {
        .type = (uint32_t)strtoul(argv[3], NULL, 10), .format = DEPV_FORMAT_ND, .address = ADDRESS(bytes)};
    depv_dims *lists[] = {&tensor.shape, &tensor.slice_offset, &tensor.valid_shape};
    for (uint32_t i = 0; i < 3 * rank; i++)
        lists[i / rank]->dims[lists[i / rank]->rank++] = strtoll(argv[FIRST_DIMENSION + i], NULL, 10);

    depv_op op = {.name = "op", .outputs = &tensor, .output_count = 1};
    depv_record_op(&op);
    depv_dump_end(depv_dump_begin(&op), 0);
    free(bytes);
    return depv_dump_stop() || depv_close() ? EXIT_FAILURE : EXIT_SUCCESS;
}
