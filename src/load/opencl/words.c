#include "load/opencl/words.h"

#include "format/opencl_format.h"
#include "load/opencl/places.h"
#include "trace/names.h"
#include "trace/naming.h"

static struct places *places_of(const struct trace *trace)
{
    return trace->vocabulary->context;
}

static void load(struct trace *trace)
{
    read_places(places_of(trace), trace);
}

static const char *call_of(const struct trace *trace, struct party party)
{
    const char *name = function_name(trace, task_function_key(trace, party.batch, party.task));
    return name ? name : "a wait";
}

static bool is_call(const struct trace *trace, struct party party, const char *name)
{
    return !strcmp(call_of(trace, party), name);
}

static const char *queue_of(const struct trace *trace, struct party party)
{
    const struct task_label *label = task_label(trace, party.batch, party.task);
    return label ? label->text : "";
}

static bool is_on_host(const struct trace *trace, struct party party)
{
    return !strcmp(queue_of(trace, party), OPENCL_HOST);
}

static const char *function(const struct trace *trace, struct party party)
{
    const char *call = call_of(trace, party);
    return strncmp(call, OPENCL_KERNEL, strlen(OPENCL_KERNEL)) ? call : call + strlen(OPENCL_KERNEL);
}

static const char *tensor(const struct trace *trace, struct party party)
{
    if (buffer_of(trace, party).is_known)
        return NULL;
    return party.access->begin < FIRST_MADE_UP_ADDRESS ? "host memory" : "a variable at program scope";
}

static struct place place_of(const struct trace *trace, struct party party)
{
    return find_place(places_of(trace), task_function_key(trace, party.batch, party.task));
}

static struct source_line source_line(const struct trace *trace, struct party party)
{
    return place_of(trace, party).line;
}

static struct source_line creation(const struct trace *trace, struct party party)
{
    const char *name = buffer_of(trace, party).name;
    struct place place = name ? find_creation(places_of(trace), name) : (struct place){0};
    return place.callers ? (struct source_line){place.in_full} : place.line;
}

static void add_task(char **text, const struct trace *trace, struct party party)
{
    text_add(text, call_of(trace, party));
}

static void add_queue(char **text, const struct trace *trace, struct party party)
{
    text_add(text, queue_of(trace, party));
}

/* Programs enqueue through helpers, so the line of the call alone often says little. */
static void add_callers(char **text, const struct trace *trace, struct party party)
{
    const char *callers = place_of(trace, party).callers;
    text_add(text, callers ? callers : "");
}

static void add_mapping_fix(char **text, const struct trace *trace, const struct situation *situation)
{
    if (is_call(trace, situation->first, OPENCL_MAPPING))
        text_add(text, "unmap it first, and add the unmap's event to the second command's wait list");
    else
        text_add(text, "add the first command's event to the map's wait list");
}

static void add_fix(char **text, const struct trace *trace, const struct situation *situation)
{
    struct party first = situation->first, second = situation->second;
    if (situation->rule == DEPV_RULE_DEADLOCK) {
        text_add(text, "set every user event that a command waits for, with clSetUserEventStatus");
    } else if (first.task == NO_TASK || situation->rule == DEPV_RULE_USE_BEFORE_ALLOCATION) {
        return;
    } else if (is_call(trace, first, OPENCL_MAPPING) || is_call(trace, second, OPENCL_MAPPING)) {
        add_mapping_fix(text, trace, situation);
    } else if (situation->rule == DEPV_RULE_USE_AFTER_FREE) {
        text_add(text, "a free of SVM waits for nothing: free the block after its last command, with clEnqueueSVMFree "
                       "and that command's event in the wait list, or with clSVMFree after clWaitForEvents");
    } else if (is_on_host(trace, second)) {
        text_printf(text, "wait for the first command's event with clWaitForEvents before %s", call_of(trace, second));
    } else {
        text_add(text, "add the first command's event to the second's wait list");
    }
}

static void add_doubt(char **text, const struct trace *trace, const struct situation *situation)
{
    (void)trace;
    if (situation->doubt == DOUBT_UNKNOWN_REGION)
        text_add(text, "it is not known which part of its argument a kernel touches: " OPENCL_EXACT_REMEDY);
}

const struct vocabulary *opencl_vocabulary(void)
{
    struct vocabulary *vocabulary = NEW_ARRAY(struct vocabulary, 1);
    *vocabulary = (struct vocabulary){.context = new_places(),
                                      .load = load,
                                      .tensor = tensor,
                                      .function = function,
                                      .source_line = source_line,
                                      .creation = creation,
                                      .add_task = add_task,
                                      .add_queue = add_queue,
                                      .add_iteration = add_callers,
                                      .add_fix = add_fix,
                                      .add_doubt = add_doubt,
                                      .line_verb = "enqueued",
                                      .hides_tasks = true};
    return vocabulary;
}
