#include "load/msprof/join.h"

#include "base/sort.h"
#include "load/msprof/dictionary.h"

#include <stdlib.h>

/* Every record that is joined starts with its origin, so one routine serves the lists of all kinds. */
struct list {
    char *records;
    size_t count, size;
};
#define LIST(array) ((struct list){(char *)(array), arrlenu(array), sizeof *(array)})

#define NO_SPAN UINT32_MAX

/* A record, keyed by the launch that it belongs to and by its name. */
struct member {
    uint64_t launch, name;
    const void *record;
};

struct placed_task {
    struct prof_kernel kernel;
    uint32_t launch;
};

struct join {
    struct capture *capture;
    struct member *nodes, *tensors, *contexts;
    uint64_t *captured_keys;
    bool *given_nodes, *given_tensors, *given_captured; /* for each record of those lists */
    void (*take)(const struct prof_kernel *kernel, void *context);
    void *context;
};

/* No device has 2^12 ids, or 2^20 streams. */
static uint64_t task_key(uint32_t device, uint32_t stream, uint32_t task)
{
    return (uint64_t)device << 52 ^ (uint64_t)stream << 32 ^ task;
}

#define SORT_KEY(function, type, expression)                           \
    static uint64_t function(const void *untyped, const void *context) \
    {                                                                  \
        (void)context;                                                 \
        const type *record = untyped;                                  \
        return expression;                                             \
    }
SORT_KEY(by_name, struct prof_origin, record->name)
SORT_KEY(by_time, struct prof_origin, record->time)
SORT_KEY(by_thread, struct prof_origin, record->thread)
SORT_KEY(longest_first, struct prof_span, ~record->end)
SORT_KEY(by_model_id, struct prof_model, record->id)
SORT_KEY(by_launch, struct member, record->launch)
SORT_KEY(by_member_name, struct member, record->name)
SORT_KEY(by_captured_task, struct prof_captured, task_key(record->device, record->stream, record->task))
SORT_KEY(by_task_time, struct placed_task, record->kernel.task->origin.time)

static void sort_list(struct list list, uint64_t (*key_of)(const void *record, const void *context))
{
    sort_records(list.records, list.count, list.size, key_of, NULL);
}

static void sort_by_thread_and_time(struct list list)
{
    sort_list(list, by_time);
    sort_list(list, by_thread);
}

static const struct prof_origin *origin_at(struct list list, size_t index)
{
    return (const void *)(list.records + index * list.size);
}

static bool starts_before(const struct prof_span *span, const struct prof_origin *origin)
{
    return span->origin.thread != origin->thread ? span->origin.thread < origin->thread
                                                 : span->origin.time < origin->time;
}

/* For each record, the innermost span of its thread with begin < time <= end. Both lists are sorted. */
static uint32_t *enclosing_spans(struct list list, const struct prof_span *spans)
{
    uint32_t *enclosing = NEW_ARRAY(uint32_t, list.count), *open = NEW_ARRAY(uint32_t, arrlenu(spans));
    size_t depth = 0;
    for (size_t i = 0, next = 0; i < list.count; i++) {
        const struct prof_origin *origin = origin_at(list, i);
        while (next < arrlenu(spans) && starts_before(&spans[next], origin))
            open[depth++] = (uint32_t)next++;
        while (depth &&
               (spans[open[depth - 1]].origin.thread != origin->thread || spans[open[depth - 1]].end < origin->time))
            depth--;
        enclosing[i] = depth ? open[depth - 1] : NO_SPAN;
    }
    mem_free(open);
    return enclosing;
}

/* The sorts are stable, so the continuation records of an operator end up together and in file order. */
static struct member *members_of_launches(struct list list, const struct prof_span *launches)
{
    sort_list(list, by_name);
    sort_by_thread_and_time(list);
    uint32_t *enclosing = enclosing_spans(list, launches);
    struct member *members = NULL;
    for (size_t i = 0; i < list.count; i++)
        if (enclosing[i] != NO_SPAN)
            arrput(members, ((struct member){enclosing[i], origin_at(list, i)->name, origin_at(list, i)}));
    mem_free(enclosing);
    sort_list(LIST(members), by_member_name);
    sort_list(LIST(members), by_launch);
    return members;
}

struct members {
    const struct member *first;
    size_t count;
};

static struct members members_in(const struct member *members, uint64_t launch)
{
    if (!members)
        return (struct members){0};
    size_t first = lower_bound(members, arrlenu(members), sizeof *members, launch);
    size_t end = lower_bound(members, arrlenu(members), sizeof *members, launch + 1);
    return (struct members){members + first, end - first};
}

/* The launch's record of that name or, if any will do, another. */
static const void *find_record(const struct member *members, uint64_t launch, uint64_t name, bool any)
{
    struct members found = members_in(members, launch);
    if (found.count == 0)
        return NULL;
    size_t index = lower_bound(&found.first->name, found.count, sizeof *found.first, name);
    if (index < found.count && found.first[index].name == name)
        return found.first[index].record;
    return any ? found.first->record : NULL;
}

static int compare_origins(const void *left, const void *right)
{
    const struct prof_origin *a = left, *b = right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
           : a->time != b->time   ? COMPARE(a->time, b->time)
                                  : COMPARE(a->name, b->name);
}

static void add_tensors(const struct join *join, struct prof_kernel *kernel, const struct prof_tensor *first)
{
    const struct prof_tensor *all = join->capture->tensors;
    kernel->tensors = first;
    for (size_t i = (size_t)(first - all); i < arrlenu(all) && compare_origins(&all[i], first) == 0; i++) {
        join->given_tensors[i] = true;
        kernel->tensor_count++;
    }
}

static void give_launched(const struct join *join, struct prof_kernel kernel, uint32_t launch)
{
    uint64_t launch_name = join->capture->launches[launch].origin.name;
    kernel.node = kernel.context ? find_record(join->nodes, launch, kernel.context->origin.name, false) : NULL;
    if (!kernel.node)
        kernel.node = find_record(join->nodes, launch, launch_name, true);
    kernel.name = kernel.node ? kernel.node->origin.name : launch_name ? launch_name : kernel.name;
    if (kernel.node)
        join->given_nodes[kernel.node - join->capture->nodes] = true;

    bool only_operator = members_in(join->nodes, launch).count <= 1;
    const struct prof_tensor *tensors = find_record(join->tensors, launch, kernel.name, only_operator);
    if (tensors)
        add_tensors(join, &kernel, tensors);
    join->take(&kernel, join->context);
}

static void give_captured(const struct join *join, struct prof_kernel kernel, const struct prof_captured *captured)
{
    join->given_captured[captured - join->capture->captured] = true;
    kernel.name = captured->node.origin.name;
    kernel.node = &captured->node;
    kernel.model_id = captured->model;
    kernel.tensors = captured->tensors;
    kernel.tensor_count = arrlenu(captured->tensors);
    join->take(&kernel, join->context);
}

/* Ids are used again once a graph is destroyed, so of the records that have them, the nearest in time is the task's. */
static const struct prof_captured *captured_as(const struct join *join, const struct prof_task *task)
{
    const struct prof_captured *all = join->capture->captured;
    uint64_t key = task_key(task->device, task->stream, task->id), time = task->origin.time;
    size_t first = lower_bound(join->captured_keys, arrlenu(all), sizeof key, key);
    size_t end = lower_bound(join->captured_keys, arrlenu(all), sizeof key, key + 1);
    if (first >= end)
        return NULL;
    size_t later = first + lower_bound(&all[first].node.origin.time, end - first, sizeof *all, time);
    bool takes_earlier =
        later == end || (later > first && time - all[later - 1].node.origin.time < all[later].node.origin.time - time);
    return &all[later - takes_earlier];
}

static void give_without_launch(const struct join *join, struct prof_kernel kernel)
{
    const struct prof_captured *captured = captured_as(join, kernel.task);
    kernel.is_bare = !captured;
    if (captured)
        give_captured(join, kernel, captured);
    else
        join->take(&kernel, join->context);
}

static bool runs_a_kernel(const char *type)
{
    return strncmp(type, "KERNEL", strlen("KERNEL")) == 0 || strcmp(type, "STARS_COMMON") == 0 ||
           strcmp(type, "FFTS_PLUS") == 0;
}

static void give_kernels_of_task(const struct join *join, struct placed_task task)
{
    struct members contexts = members_in(join->contexts, task.launch);
    if (!runs_a_kernel(capture_task_type(join->capture, task.kernel.task->type))) {
        capture_count_unread(join->capture, (struct prof_unread){"tasks that run no kernel", 1});
        return;
    }
    if (task.launch == NO_SPAN)
        give_without_launch(join, task.kernel);
    else if (contexts.count == 0)
        give_launched(join, task.kernel, task.launch);
    for (size_t i = 0; i < contexts.count; i++) {
        task.kernel.context = contexts.first[i].record;
        give_launched(join, task.kernel, task.launch);
    }
}

/* Records that belong to no task still describe an operator. Its node and its tensors have one origin. */
static void give_the_rest(const struct join *join)
{
    const struct capture *capture = join->capture;
    for (size_t i = 0; i < arrlenu(capture->tensors); i++) {
        if (join->given_tensors[i])
            continue;
        struct prof_kernel kernel = {.name = capture->tensors[i].origin.name, .model_id = NO_MODEL};
        add_tensors(join, &kernel, &capture->tensors[i]);
        if (capture->nodes)
            kernel.node =
                bsearch(kernel.tensors, capture->nodes, arrlenu(capture->nodes), sizeof *kernel.node, compare_origins);
        if (kernel.node)
            join->given_nodes[kernel.node - capture->nodes] = true;
        join->take(&kernel, join->context);
    }
    FOR_EACH (node, capture->nodes)
        if (!join->given_nodes[node - capture->nodes])
            join->take(&(struct prof_kernel){.name = node->origin.name, .node = node, .model_id = NO_MODEL},
                       join->context);
    FOR_EACH (captured, capture->captured) {
        struct prof_task task = {
            {captured->node.origin.thread}, captured->device, captured->stream, captured->task, NO_TASK_TYPE};
        if (!join->given_captured[captured - capture->captured])
            give_captured(join, (struct prof_kernel){.task = &task}, captured);
    }
}

/* GE marks the loading or running of a model with two point events. One that is never ended stays open. */
static void pair_point_events(struct prof_span *spans)
{
    struct prof_span *open = NULL;
    FOR_EACH (span, spans) {
        if (span->end != PROF_POINT_EVENT)
            continue;
        bool ends_open = open && open->origin.thread == span->origin.thread && open->origin.name == span->origin.name;
        if (ends_open)
            open->end = span->end = span->origin.time;
        open = ends_open ? NULL : span;
    }
}

static const struct prof_model *model_with_id(const struct prof_model *models, uint64_t id)
{
    size_t index = lower_bound(models, arrlenu(models), sizeof *models, id);
    return index < arrlenu(models) && models[index].id == id ? &models[index] : NULL;
}

static struct placed_task *place_tasks(struct capture *capture)
{
    sort_by_thread_and_time(LIST(capture->tasks));
    uint32_t *launches = enclosing_spans(LIST(capture->tasks), capture->launches);
    uint32_t *model_spans = enclosing_spans(LIST(capture->tasks), capture->model_spans);
    struct placed_task *tasks = NULL;
    for (size_t i = 0; i < arrlenu(capture->tasks); i++) {
        struct prof_kernel kernel = {
            .task = &capture->tasks[i], .name = capture->tasks[i].origin.name, .model_id = NO_MODEL};
        if (model_spans[i] != NO_SPAN) {
            kernel.model_id = (uint32_t)capture->model_spans[model_spans[i]].origin.name;
            kernel.model = model_with_id(capture->models, (uint64_t)kernel.model_id);
        }
        arrput(tasks, ((struct placed_task){kernel, launches[i]}));
    }
    sort_list(LIST(tasks), by_task_time);
    return tasks;
}

static void count_wraps(const struct capture *capture, struct placed_task *tasks)
{
    struct keyed *by_stream = NEW_ARRAY(struct keyed, arrlenu(tasks));
    for (size_t i = 0; i < arrlenu(tasks); i++) {
        const struct prof_task *task = tasks[i].kernel.task;
        by_stream[i] = (struct keyed){.key = (uint64_t)task->device << 32 | task->stream, .index = (uint32_t)i};
    }
    sort_keyed(by_stream, arrlenu(tasks));
    for (size_t i = 1; i < arrlenu(tasks); i++) {
        const struct prof_kernel *previous = &tasks[by_stream[i - 1].index].kernel;
        if (by_stream[i].key == by_stream[i - 1].key)
            tasks[by_stream[i].index].kernel.wraps =
                previous->wraps + (strcmp(capture_task_type(capture, previous->task->type), "FLIP_TASK") == 0);
    }
    mem_free(by_stream);
}

void capture_join(struct capture *capture, void (*take)(const struct prof_kernel *kernel, void *context), void *context)
{
    sort_list(LIST(capture->launches), longest_first);
    sort_by_thread_and_time(LIST(capture->launches));
    sort_by_thread_and_time(LIST(capture->model_spans));
    pair_point_events(capture->model_spans);
    sort_list(LIST(capture->models), by_model_id);

    struct join join = {.capture = capture, .take = take, .context = context};
    join.nodes = members_of_launches(LIST(capture->nodes), capture->launches);
    join.tensors = members_of_launches(LIST(capture->tensors), capture->launches);
    join.contexts = members_of_launches(LIST(capture->contexts), capture->launches);
    capture_count_unread(capture, (struct prof_unread){"context ids outside a launch",
                                                       arrlenu(capture->contexts) - arrlenu(join.contexts)});
    sort_list(LIST(capture->captured), by_time);
    sort_list(LIST(capture->captured), by_captured_task);
    FOR_EACH (captured, capture->captured)
        arrput(join.captured_keys, by_captured_task(captured, NULL));
    join.given_nodes = NEW_ZEROED(bool, arrlenu(capture->nodes));
    join.given_tensors = NEW_ZEROED(bool, arrlenu(capture->tensors));
    join.given_captured = NEW_ZEROED(bool, arrlenu(capture->captured));

    struct placed_task *tasks = place_tasks(capture);
    count_wraps(capture, tasks);
    FOR_EACH (task, tasks)
        give_kernels_of_task(&join, *task);
    give_the_rest(&join);
}
