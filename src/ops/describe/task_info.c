#include "ops/describe/task_info.h"

#include "ops/describe/arguments.h"
#include "ops/describe/data_type.h"
#include "ops/describe/tensor_format.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct line {
    char *buffer;
    size_t size, length;
};

__attribute__((format(printf, 2, 3))) static void add(struct line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t room = line->length < line->size ? line->size - line->length : 0;
    line->length += (size_t)vsnprintf(room ? line->buffer + line->length : NULL, room, format, arguments);
    va_end(arguments);
}

static const char *logged_type(uint32_t type)
{
    return type == DEPV_DT_BF16 ? "DT_BFLOAT16" : dv_type_name(type) ? dv_type_name(type) : "UNDEFINED";
}

static void add_logged_format(struct line *line, uint32_t word)
{
    const char *name = dv_format_name(word);
    if (!name || strcmp(name, "FRACTAL_ZZ") == 0)
        name = "RESERVED";
    else if (strcmp(name, "RESERVED") == 0)
        name = "FORMAT_RESERVED";
    else if (strstr(name, "HASHTABLE_") || strstr(name, "STRIDE8"))
        name = strchr(name, '_') + 1;
    add(line, "%s", name);
    if (format_sub(word))
        add(line, ":%" PRIu32, format_sub(word));
}

static bool is_present_on(const struct argument *argument, enum tensor_io io)
{
    return argument->position.io == io && (io != IO_INPUT || argument->tensor->parameter != DEPV_PARAMETER_ABSENT);
}

static void add_side(struct line *line, const depv_op *op, enum tensor_io io)
{
    struct argument argument;
    size_t present = 0;
    bool has_addresses = false;
    for (struct argument_walk walk = {.op = op}; dv_next_argument(&walk, &argument);) {
        present += is_present_on(&argument, io);
        has_addresses |= is_present_on(&argument, io) && argument.tensor->address != 0;
    }

    for (struct argument_walk walk = {.op = op}; dv_next_argument(&walk, &argument);) {
        if (!is_present_on(&argument, io))
            continue;
        add(line, "%s ", logged_type(argument.tensor->type));
        add_logged_format(line, argument.tensor->format);
        add(line, "[");
        for (size_t i = 0; i < argument.tensor->shape.rank; i++)
            add(line, "%s%" PRId64, i ? ", " : "", argument.tensor->shape.dims[i]);
        add(line, "] ");
        if (has_addresses)
            add(line, "%#" PRIx64, argument.tensor->address);
        /* As in GE, the index counts absent inputs and the limit does not, so a comma after a gap can be missing. */
        if (argument.position.index + 1 < present)
            add(line, ",");
    }
}

/* A graph's inputs and its output run no task. */
static bool has_task(const char *type)
{
    static const char *const taskless[] = {"Data", "RefData", "AippData", "AnnData", "NetOutput"};
    for (size_t i = 0; i < sizeof taskless / sizeof *taskless; i++)
        if (strcmp(type, taskless[i]) == 0)
            return false;
    return true;
}

size_t dv_task_info(const depv_op *op, char *buffer, size_t size)
{
    struct line line = {buffer, size, 0};
    const char *type = or_empty(op->type);
    if (!has_task(type))
        return 0;
    add(&line, "%s IN[", type);
    add_side(&line, op, IO_INPUT);
    add(&line, "] OUT[");
    add_side(&line, op, IO_OUTPUT);
    add(&line, "]\n");
    return line.length;
}
