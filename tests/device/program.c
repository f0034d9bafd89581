#include "device/program.h"

#include "support/support.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BYTES = 12, TIMELINES = 100, FLAGS = 200, LOCKS = 300, FIRST_BLOCK = 0x1000, PAIRS = 0x100000 };

struct author {
    struct program program;
    uint64_t state;
    int recklessness; /* waits in a hundred that ignore whether they can be met */
    int values[2][MOST_RANKS + OBJECTS], sets[MOST_RANKS + OBJECTS], takes[MOST_RANKS + OBJECTS];
    int allocators[MOST_RANKS][BLOCKS];
    bool is_live[MOST_RANKS][BLOCKS];
    int key, parties, absent;
};

static int below(struct author *author, int bound)
{
    return (int)random_below(&author->state, (uint64_t)bound);
}

static void add_call(struct task *task, struct call call)
{
    if (task->call_count < MOST_CALLS)
        task->calls[task->call_count++] = call;
}

/* Most waits ask for all that was given so far, and some for less or for what is still to come. */
static void add_wait(struct author *author, struct task *task)
{
    struct call call = {WAIT, below(author, OBJECTS)};
    int is_timeline = below(author, 4) == 0, value = author->values[is_timeline][object_in_job(task, &call)];
    call.begin = is_timeline;
    call.value = below(author, 100) < author->recklessness ? value + 1 + below(author, 2)
                 : below(author, 3)                        ? value
                                                           : below(author, value + 1);
    add_call(task, call);
}

static void add_update(struct author *author, struct task *task)
{
    struct call call = {below(author, 4) ? ADD : RAISE, below(author, OBJECTS)};
    int *value = &author->values[call.verb == RAISE][object_in_job(task, &call)];
    call.value = call.verb == RAISE ? *value + below(author, 3) : below(author, 5) ? 1 : below(author, 4);
    *value = call.verb == RAISE ? call.value : *value + call.value;
    add_call(task, call);
}

/* One rank sets a shared flag, and one takes it. */
static void add_flag_call(struct author *author, struct task *task, enum verb verb)
{
    struct call call = {verb, below(author, OBJECTS)};
    int flag = object_in_job(task, &call), owner = (call.object + (verb == TAKE)) % author->program.rank_count;
    bool is_set = author->sets[flag] > author->takes[flag];
    if ((call.object && task->rank != owner) || (is_set != (verb == TAKE) && below(author, 40) >= author->recklessness))
        return;
    (verb == SET ? author->sets : author->takes)[flag]++;
    add_call(task, call);
}

static void add_lifetime_call(struct author *author, struct task *task)
{
    int block = below(author, BLOCKS), *allocator = &author->allocators[task->rank][block];
    bool *is_live = &author->is_live[task->rank][block];
    bool is_careless = below(author, 25) == 0, has_allocated = false;
    for (int i = 0; i < task->call_count; i++)
        has_allocated |= task->calls[i].verb == ALLOCATE;
    if (task->call_count == MOST_CALLS)
        return;
    if (*allocator != NOBODY && *is_live != is_careless) {
        enum verb verb = (enum verb[]){BLOCK_ACCESS, BLOCK_ACCESS, USE, FREE}[below(author, 4)];
        add_call(task, (struct call){verb, block, *allocator, 0, 1, below(author, 3) ? DEPV_READ : DEPV_WRITE});
        *is_live &= verb != FREE;
    } else if (!has_allocated && !*is_live) {
        add_call(task, (struct call){ALLOCATE, block, below(author, 2)});
        *allocator = (int)(task - author->program.tasks);
        *is_live = true;
    }
}

static void add_memory_calls(struct author *author, struct task *task, bool has_lifetimes)
{
    static const depv_access kinds[] = {DEPV_READ,   DEPV_READ,      DEPV_READ,      DEPV_WRITE,
                                        DEPV_ATOMIC, DEPV_READ_SOME, DEPV_WRITE_SOME};
    if (below(author, 2)) {
        int begin = below(author, BYTES - 2);
        add_call(task, (struct call){ACCESS, below(author, 2), 0, begin, begin + 1 + below(author, 3),
                                     kinds[below(author, sizeof kinds / sizeof *kinds)]});
    }
    if (below(author, 4) == 0)
        add_call(task, (struct call){HOLD, below(author, 2)});
    for (int i = has_lifetimes ? below(author, 3) : 0; i > 0; i--)
        add_lifetime_call(author, task);
}

static int earlier_task(struct author *author, const struct task *task, bool needs_stream)
{
    int number = (int)(task - author->program.tasks), other = number - 1 - below(author, 4);
    const struct task *earlier = other < 0 ? NULL : &author->program.tasks[other];
    return earlier && earlier->rank == task->rank &&
                   (needs_stream ? earlier->place <= EARLY : earlier->batch == task->batch)
               ? other
               : NOBODY;
}

/* The parties of a rendezvous come one after another, and need a stream each. */
static void place_task(struct author *author, struct task *task, int streams, int *batches)
{
    bool must_meet = author->absent > 0 && below(author, 100) >= author->recklessness;
    task->rank = below(author, author->program.rank_count);
    batches[task->rank] += !must_meet && below(author, 25) == 0;
    task->batch = batches[task->rank];
    task->stream = must_meet ? (task[-1].stream + 1) % STREAMS : below(author, streams);
    task->place = below(author, 4) || must_meet ? ON_STREAM : (enum place)below(author, BY_ITSELF + 1);
    task->event_of =
        !must_meet && task->place != BY_ITSELF && below(author, 3) == 0 ? earlier_task(author, task, true) : NOBODY;
    task->edge_from = !must_meet && below(author, 6) == 0 ? earlier_task(author, task, false) : NOBODY;
    int left = author->program.task_count - (int)(task - author->program.tasks);
    if (!author->absent && left > 3 && task->place == ON_STREAM && below(author, 12) == 0) {
        author->key++;
        author->absent = author->parties = 2 + below(author, 2);
        must_meet = true;
    }
    if (must_meet) {
        add_call(task, (struct call){MEET, author->key, author->parties});
        author->absent--;
    }
    /* As a task that receives from one rank and sends to another. */
    if (must_meet && !author->absent && left > 1 && below(author, 3) == 0) {
        add_call(task, (struct call){MEET, ++author->key, author->parties = 2});
        author->absent = 1;
    }
}

struct program random_program(uint64_t seed, bool with_memory)
{
    struct author author = {{.pairs_conflict = !with_memory}, seed};
    struct program *program = &author.program;
    program->rank_count = below(&author, 2) ? 1 : 2 + below(&author, MOST_RANKS - 1);
    program->task_count = 2 + below(&author, below(&author, 3) ? MOST_TASKS / 2 : MOST_TASKS - 1);
    author.recklessness = below(&author, 2) * below(&author, 15);
    for (int i = 0; i < MOST_RANKS * BLOCKS; i++)
        author.allocators[i / BLOCKS][i % BLOCKS] = NOBODY;
    int streams = 1 + below(&author, STREAMS), batches[MOST_RANKS] = {0}, signals = below(&author, 5);
    bool has_lifetimes = below(&author, 2), is_shuffled = below(&author, 2);
    FOR_EACH_TASK (number, program) {
        struct task *task = &program->tasks[number];
        int other = is_shuffled ? below(&author, number + 1) : number;
        task->id = program->tasks[other].id;
        program->tasks[other].id = number;
        place_task(&author, task, streams, batches);
        for (int i = 0; i < 2 && below(&author, 6) < signals && !author.absent; i++)
            add_wait(&author, task);
        if (below(&author, 8) < signals)
            add_flag_call(&author, task, TAKE);
        for (int i = 0; i < 2 && below(&author, 5) < signals; i++)
            add_update(&author, task);
        if (below(&author, 8) < signals)
            add_flag_call(&author, task, SET);
        if (with_memory)
            add_memory_calls(&author, task, has_lifetimes);
    }
    return *program;
}

static depv_task name_of(const struct task *task)
{
    return (depv_task){(uint32_t)task->batch, (uint32_t)task->id, 0, task->id};
}

static uint64_t shared_base(int rank)
{
    return 0x10000 * (uint64_t)(rank + 1);
}

static void record_call(const struct task *own, const struct call *call, uint64_t *allocation, const uint64_t *all)
{
    depv_task task = name_of(own);
    uint64_t object = (uint64_t)call->object, value = (uint64_t)call->value, block = FIRST_BLOCK * (object + 1);
    uint64_t base = call->verb == BLOCK_ACCESS ? block : object ? shared_base(own->rank) : 0;
    switch (call->verb) {
    case ACCESS:
    case BLOCK_ACCESS:
        depv_record_range(task, call->access, base + (uint64_t)call->begin, base + (uint64_t)call->end);
        break;
    case ALLOCATE:
        *allocation = depv_allocate(task, block, block + BYTES, NULL, DEPV_HOLDS_DATA | (value ? DEPV_GUARDED : 0));
        break;
    case FREE:
        depv_free(task, block);
        break;
    case USE:
        depv_task_uses(task, all[value]);
        break;
    case ADD:
        depv_signal_add(task, object, value);
        break;
    case RAISE:
        depv_signal_raise(task, TIMELINES + object, value);
        break;
    case WAIT:
        depv_signal_wait(task, (call->begin ? TIMELINES : 0) + object, value);
        break;
    case SET:
        depv_flag_set(task, FLAGS + object);
        break;
    case TAKE:
        depv_flag_take(task, FLAGS + object);
        break;
    case MEET:
        depv_rendezvous(task, object, (uint32_t)value);
        break;
    case HOLD:
        depv_task_holds(task, LOCKS + object);
        break;
    }
}

static void launch(const struct program *program, int number)
{
    const struct task *task = &program->tasks[number];
    uint64_t stream = (uint64_t)task->stream + 1;
    if (task->event_of != NOBODY && task->place == ON_HOST)
        depv_event_sync((uint64_t)task->event_of);
    else if (task->event_of != NOBODY)
        depv_stream_wait(stream, (uint64_t)task->event_of);
    if (task->edge_from != NOBODY)
        depv_record_edge(name_of(&program->tasks[task->edge_from]), name_of(task), DEPV_EDGE_DEFAULT, DEPV_NO_SLOT);
    if (task->place == ON_HOST)
        depv_host_task(name_of(task));
    if (task->place > EARLY)
        return;
    (task->place == EARLY ? depv_stream_launch_early : depv_stream_launch)(stream, name_of(task));
    depv_event_record((uint64_t)number, stream);
}

static void record_rank(const struct program *program, int rank)
{
    uint64_t allocations[MOST_TASKS], pairs = shared_base(rank) + PAIRS;
    if (program->rank_count > 1) {
        depv_join_job("job", (uint32_t)rank, (uint32_t)program->rank_count);
        depv_share_range(1, shared_base(rank), shared_base(rank) + BYTES);
        depv_share_range(2, pairs, pairs + (uint64_t)MOST_TASKS * MOST_TASKS);
        for (uint64_t id = 0; id <= LOCKS; id += TIMELINES)
            for (uint64_t object = 1; object < OBJECTS; object++)
                depv_share_signal(id + object, id + object);
    }
    /* A trace without accesses cannot pass. */
    depv_record_range((depv_task){0, MOST_TASKS, 0, 0}, DEPV_READ, BYTES, BYTES + 1);
    FOR_EACH_TASK (task, program) {
        if (program->tasks[task].rank != rank)
            continue;
        launch(program, task);
        FOR_EACH_CALL (call, program, task)
            record_call(&program->tasks[task], call, &allocations[task], allocations);
        for (int other = 0; program->pairs_conflict && other < program->task_count; other++) {
            uint64_t byte = pairs + (uint64_t)(other < task ? other * MOST_TASKS + task : task * MOST_TASKS + other);
            depv_record_range(name_of(&program->tasks[task]), DEPV_WRITE, byte, byte + 1);
        }
    }
}

void record_program(const struct program *program, const char *folder)
{
    for (int rank = 0, status; rank < program->rank_count; rank++) {
        pid_t child = fork();
        if (child == 0) {
            if (depv_open(text("%s/rank%d", folder, rank)) != 0)
                _exit(EXIT_FAILURE);
            record_rank(program, rank);
            _exit(depv_close() != 0);
        }
        CU_ASSERT_FATAL(waitpid(child, &status, 0) == child && status == 0);
    }
}
