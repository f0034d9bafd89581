/* Records one of the shapes that are hard for a checker, clean or faulty. */
#include "shapes/shapes.h"

#include <stdio.h>
#include <string.h>

uint32_t task_count, stream_count = 8, tasks_made;
bool has_fault;

static const struct {
    const char *name;
    const struct shape *shapes;
} families[] = {{"graphs", graph_shapes}, {"workloads", workload_shapes}, {"further", further_shapes}};

static int record(const struct shape *shape, int argc, char **argv)
{
    task_count = (uint32_t)strtoul(argv[2], NULL, 10);
    has_fault = strcmp(argv[3], "fault") == 0;
    if (argc > 5)
        stream_count = (uint32_t)strtoul(argv[5], NULL, 10);
    if (stream_count < 2 || depv_open(argv[4]) != 0)
        return EXIT_FAILURE;
    srand48(1);
    shape->record();
    return depv_close() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        for (const struct shape *shape = families[i].shapes; shape->name; shape++)
            if (argc == 1)
                printf("%s %s %u\n", families[i].name, shape->name, shape->most_streams);
            else if (argc >= 5 && strcmp(argv[1], shape->name) == 0)
                return record(shape, argc, argv);
    if (argc > 1)
        fprintf(stderr,
                "usage: %s [SHAPE TASKS clean|fault NEW_DIR [STREAMS]]\n"
                "Without arguments, lists each shape's family, name and most streams.\n",
                argv[0]);
    return argc > 1 ? EXIT_FAILURE : EXIT_SUCCESS;
}
