#include "cli.h"
#include "report/operators/op_views.h"

#include <stdlib.h>

enum { BY_FORMAT = 256, BY_NAME, BY_TYPE, BY_MODEL, BY_BATCH, BY_TASK, BY_STREAM, BY_ADDRESS };

static op_view *view_named(const char *name)
{
    static const struct {
        const char *name;
        op_view *view;
    } views[] = {{"table", show_table},
                 {"tensors", show_tensors},
                 {"task-info", show_task_info},
                 {"attributes", show_attributes},
                 {"summary", show_summary}};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (strcmp(name, views[i].name) == 0)
            return views[i].view;
    fail_usage(&ops_command, "--format takes table, tensors, task-info, attributes or summary, not '%s'", name);
}

static void take_filter(struct op_filter *filter, int option)
{
    if (option == BY_NAME)
        filter->name = optarg;
    else if (option == BY_TYPE)
        filter->type = optarg;
    else if (option == BY_MODEL)
        filter->model = optarg;
    else if (option == BY_BATCH)
        filter->batch = (int64_t)parse_number(&ops_command, "--batch", optarg, UINT32_MAX);
    else if (option == BY_TASK)
        filter->task = (int64_t)parse_number(&ops_command, "--task", optarg, MAX_TASK_ID);
    else if (option == BY_STREAM)
        filter->stream = (int64_t)parse_number(&ops_command, "--stream", optarg, UINT32_MAX);
    else if (!(filter->address = parse_number(&ops_command, "--address", optarg, UINT64_MAX)))
        fail_usage(&ops_command, "no tensor is at --address 0");
}

static int list_operators(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, BY_FORMAT},
        {"name", required_argument, NULL, BY_NAME},
        {"type", required_argument, NULL, BY_TYPE},
        {"model", required_argument, NULL, BY_MODEL},
        {"batch", required_argument, NULL, BY_BATCH},
        {"task", required_argument, NULL, BY_TASK},
        {"stream", required_argument, NULL, BY_STREAM},
        {"address", required_argument, NULL, BY_ADDRESS},
        {0},
    };
    struct op_filter filter = EVERY_OPERATOR;
    op_view *view = show_table;
    for (int option; (option = next_option(&ops_command, argc, argv, "", options)) != -1;) {
        if (option == BY_FORMAT)
            view = view_named(optarg);
        else
            take_filter(&filter, option);
    }
    if (argc - optind != 1)
        fail_usage(&ops_command, "give one RUN directory");
    struct op_tables tables = read_op_tables(argv[optind], &filter);
    view(stdout, &tables);
    return EXIT_SUCCESS;
}

const struct command ops_command = {"ops", "list a run's operators, overflows and overwrites",
                                    "Usage: depverify ops [OPTION]... RUN\n\n"
                                    "Lists the operators that a run recorded or an import found, and then what its\n"
                                    "dumps saw: overflows, overwritten outputs and faults.\n\n"
                                    "Options:\n"
                                    "      --format FORM   table (the default): a line for each operator\n"
                                    "                      tensors: also one for each input, output and workspace\n"
                                    "                      task-info: the line that GE logs for a task\n"
                                    "                      attributes: as GE logs them, with L1 and L2 fusion data\n"
                                    "                      summary: CSV in the columns of msprof's op_summary\n"
                                    "      --name GLOB     only operators of such a name\n"
                                    "      --type GLOB     only those of such a type\n"
                                    "      --model GLOB    only those of such a model\n"
                                    "      --batch N       only those of this batch\n"
                                    "      --task ID       only this task, as a finding numbers it\n"
                                    "      --stream N      only those with this stream id\n"
                                    "      --address BYTE  only those that read or write this byte\n\n"
                                    "Examples:\n"
                                    "  depverify ops run/ --name 'conv*' --format tensors\n"
                                    "  depverify ops run/ --batch 0 --task 65536 --format attributes\n"
                                    "  depverify ops run/ --address 0x124000000800\n",
                                    list_operators};
