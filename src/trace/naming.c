#include "trace/naming.h"

#include "format/op_format.h"

#include <inttypes.h>
#include <stdio.h>

const struct vocabulary *vocabulary_of(const struct trace *trace)
{
    static const struct vocabulary none;
    return trace->vocabulary ? trace->vocabulary : &none;
}

struct identity identify(const struct trace *trace, struct party party)
{
    if (party.task == NO_TASK)
        return (struct identity){0};
    const struct vocabulary *vocabulary = vocabulary_of(trace);
    const struct task_label *label = task_label(trace, party.batch, party.task);
    struct identity identity = {.function = vocabulary->function ? vocabulary->function(trace, party) : NULL,
                                .label = label && *label->text ? label->text : NULL,
                                .operator_name = operator_name(trace, party.batch, party.task),
                                .function_key = task_function_key(trace, party.batch, party.task),
                                .op_idx = (int64_t)task_op_idx(trace, party.task)};
    if (!identity.function)
        identity.function = function_name(rank_trace(trace, party.batch), (int32_t)identity.function_key);
    if (vocabulary->source_line)
        identity.source = vocabulary->source_line(trace, party);
    if (!identity.source.file && label && *label->file)
        identity.source = (struct source_line){label->file, label->line};
    return identity;
}

static const char *label_or_operator(const struct identity *identity)
{
    return identity->label ? identity->label : identity->operator_name;
}

const char *function_of(const struct identity *identity, char made_up[MADE_UP_NAME_SIZE])
{
    const char *name = identity->function ? identity->function : label_or_operator(identity);
    if (name)
        return name;
    if (identity->function_key == 0)
        return "func0";
    snprintf(made_up, MADE_UP_NAME_SIZE, "func%" PRId64, identity->function_key);
    return made_up;
}

const char *kernel_of(const struct trace *trace, uint32_t batch)
{
    return vocabulary_of(trace)->kernel ? trace->vocabulary->kernel(trace, batch) : NULL;
}

int32_t slot_of(const struct trace *trace, struct party party)
{
    if (!party.access)
        return NO_SLOT;
    bool asks = !party.access->is_cell && vocabulary_of(trace)->slot;
    return asks ? trace->vocabulary->slot(trace, party) : access_slot(party.access);
}

struct buffer buffer_of(const struct trace *trace, struct party party)
{
    if (!party.access || party.access->is_cell)
        return (struct buffer){0};
    const struct shared_range *shared = access_shared_range(trace, party.access);
    if (shared)
        return (struct buffer){true, shared->name, 0, shared};
    const struct named_range *range = access_range(rank_trace(trace, party.batch), party.access);
    if (range)
        return (struct buffer){true, range->name, range->base, NULL, range};
    const struct allocation *allocation = allocation_of(trace, party.access);
    if (!allocation)
        return (struct buffer){0};
    return (struct buffer){true, allocation->name, allocation->begin, .allocation = allocation};
}

const char *tensor_of(const struct trace *trace, struct party party)
{
    if (!party.access)
        return NULL;
    const char *name = vocabulary_of(trace)->tensor ? trace->vocabulary->tensor(trace, party) : NULL;
    int32_t slot = name ? NO_SLOT : slot_of(trace, party);
    if (slot != NO_SLOT)
        name = slot_name(rank_trace(trace, party.batch), slot);
    if (!name)
        name = buffer_of(trace, party).name;
    return name && *name ? name : NULL;
}

void add_source_line(char **text, struct source_line source)
{
    if (source.file)
        text_add(text, source.file);
    if (source.file && source.line)
        text_printf(text, ":%" PRId64, source.line);
}

/* Returns whether the source had words of its own. */
static bool ask(void (*callback)(char **text, const struct trace *trace, struct party party), char **text,
                const struct trace *trace, struct party party)
{
    size_t before = arrlenu(*text);
    if (callback)
        callback(text, trace, party);
    return arrlenu(*text) > before;
}

void add_task_name(char **text, const struct trace *trace, uint32_t batch, int64_t task)
{
    struct party party = {batch, task, NULL};
    if (ask(vocabulary_of(trace)->add_task, text, trace, party))
        return;
    struct identity identity = identify(trace, party);
    char made_up[MADE_UP_NAME_SIZE];
    const char *label = label_or_operator(&identity);
    text_add(text, function_of(&identity, made_up));
    if (label && !identity.function)
        return;
    text_printf(text, "[%" PRIu64 "] op %" PRId64, task_func_idx(trace, task), identity.op_idx);
    if (label)
        text_printf(text, " '%s'", label);
}

void add_argument_name(char **text, const struct trace *trace, struct party party)
{
    if (!party.access || ask(vocabulary_of(trace)->add_argument, text, trace, party))
        return;
    const char *operand = operand_name(trace, party.batch, party.access);
    const struct operator_argument *argument = operand ? NULL : access_argument(trace, party.batch, party.access);
    text_add(text, operand ? operand : "");
    if (!argument)
        return;
    const char *owner = operator_name(trace, party.batch, party.task);
    text_printf(text, "%s %u%s%s", dv_io_words[argument->io], argument->index, owner ? " of " : "", owner ? owner : "");
}

/* Small ids are numbers that a caller chose, and large ones are handles. */
static void add_id(char **text, const char *noun, uint64_t id)
{
    text_printf(text, id <= UINT16_MAX ? "%s %" PRIu64 : "%s 0x%" PRIx64, noun, id);
}

void add_task_stream(char **text, const struct trace *trace, uint32_t batch, int64_t task)
{
    if (ask(vocabulary_of(trace)->add_queue, text, trace, (struct party){batch, task, NULL}))
        return;
    const struct launch *launch = task_launch(trace, batch, task);
    const struct stream *stream = task_stream(trace, batch, task);
    if (!launch)
        return;
    if (stream && *stream->name)
        text_printf(text, "stream '%s'", stream->name);
    else if (stream && stream->kind == STREAM_DEFAULT)
        text_printf(text, "the default stream of device %" PRId64, stream->device);
    else if (stream && stream->kind == STREAM_PER_THREAD)
        text_printf(text, "thread %" PRId64 "'s stream of device %" PRId64, stream->thread, stream->device);
    else if (launch->is_on_host)
        text_printf(text, stream ? "host thread %" PRId64 : "the host", stream ? stream->thread : 0);
    else
        add_id(text, "stream", launch->stream);
}

void add_allocation_name(char **text, const struct trace *trace, uint32_t allocation)
{
    const struct allocation *named = &trace->allocations[allocation];
    if (named->name && *named->name)
        text_printf(text, "'%s'", named->name);
    else
        text_printf(text, "the allocation at 0x%" PRIx64, named->begin);
}

void add_sync_name(char **text, const struct trace *trace, uint32_t object, const char *noun)
{
    const char *name = sync_object_name(trace, object);
    if (name && *name)
        text_printf(text, "%s '%s'", noun, name);
    else
        add_id(text, noun, trace->sync_objects[object].id);
}
