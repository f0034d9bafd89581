/*
 * Makes the calls that its input lists, one to a line, so that Python tests can drive the public API in any build.
 * A line is a command and its arguments: numbers, or text as x and hex digits. A task is BATCH FUNC_IDX.
 * A command is its call without `depv_` or `depv_record_`, and takes the call's arguments in their order.
 */
#include <depverify/depverify.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, MAX_CELLS = 64, MAX_ALLOCATIONS = 4096 };

static char *line, *rest;
static size_t line_capacity;
static bool is_over, is_child;
static sem_t turn[THREADS];
static unsigned current_thread;

static char *word(void)
{
    return strtok_r(NULL, " \n", &rest);
}

static char *required_word(void)
{
    char *found = word();
    if (!found)
        abort();
    return found;
}

static uint64_t number(void)
{
    return strtoull(required_word(), NULL, 10);
}

static const char *hex_text(void)
{
    char *text = required_word();
    size_t length = strlen(text) / 2;
    for (size_t i = 0; i < length; i++)
        text[i] = (char)strtoul((char[]){text[2 * i + 1], text[2 * i + 2], '\0'}, NULL, 16);
    text[length] = '\0';
    return text;
}

static depv_task task(void)
{
    uint32_t batch = (uint32_t)number(), func_idx = (uint32_t)number();
    return (depv_task){batch, func_idx, 0, (int32_t)func_idx};
}

static void read_numbers(uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = number();
}

static const depv_doubt doubt = {"the player doubts it", "play it for certain"};

/* ADDRESS ELEMENT_BYTES RANK, then the shape and the strides. */
static void play_tensor(depv_task who, depv_access access)
{
    uint64_t n[3], shape[DEPV_MAX_TENSOR_DIMS], strides[DEPV_MAX_TENSOR_DIMS];
    read_numbers(n, 3);
    if (n[2] > DEPV_MAX_TENSOR_DIMS)
        abort();
    read_numbers(shape, n[2]);
    read_numbers(strides, n[2]);
    depv_record_tensor(who, access, n[0], n[1], (uint32_t)n[2], shape, (const int64_t *)strides);
}

static bool play_access(const char *command, depv_task who, depv_access access)
{
    uint64_t n[8];
    if (!strcmp(command, "cells")) {
        int32_t slot = (int32_t)number();
        uint32_t cells[MAX_CELLS];
        size_t count = 0;
        for (const char *cell; count < MAX_CELLS && (cell = word());)
            cells[count++] = (uint32_t)strtoul(cell, NULL, 10);
        depv_record_cells(who, access, slot, cells, count);
    } else if (!strcmp(command, "region")) {
        read_numbers(n, 8);
        depv_record_region(who, access, 0, &(depv_grid){2, {n[0], n[1]}, {n[2], n[3]}}, &n[4], &n[6]);
    } else if (!strcmp(command, "range")) {
        read_numbers(n, 2);
        depv_record_range(who, access, n[0], n[1]);
    } else if (!strcmp(command, "strided")) {
        read_numbers(n, 4);
        depv_record_strided(who, access, n[0], n[1], n[2], n[3]);
    } else if (!strcmp(command, "tensor")) {
        play_tensor(who, access);
    } else if (!strcmp(command, "uncertain_range")) {
        read_numbers(n, 2);
        depv_record_uncertain_range(who, access, n[0], n[1], &doubt);
    } else if (!strcmp(command, "name_operand")) {
        read_numbers(n, 2);
        depv_name_operand(who, access, n[0], n[1], hex_text());
    } else if (!strcmp(command, "unknown_cells")) {
        depv_record_unknown_cells(who, access, (int32_t)number());
    } else if (!strcmp(command, "unknown_range")) {
        read_numbers(n, 2);
        depv_record_unknown_range(who, access, n[0], n[1]);
    } else {
        return false;
    }
    return true;
}

static uint64_t allocations[MAX_ALLOCATIONS];
static size_t allocation_count;

static void use_allocation(depv_task who, uint64_t place)
{
    depv_task_uses(who, allocations[place % MAX_ALLOCATIONS]);
}

/* The calls that begin with a task. `task_uses` counts the allocations since the last `open`, from 0. */
static bool play_on_task(const char *command, depv_task who)
{
    static const struct {
        const char *name;
        void (*with_one)(depv_task, uint64_t);
        void (*with_two)(depv_task, uint64_t, uint64_t);
    } calls[] = {
        {"free", depv_free},
        {"task_uses", use_allocation},
        {"task_holds", depv_task_holds},
        {"flag_set", depv_flag_set},
        {"flag_take", depv_flag_take},
        {"signal_add", NULL, depv_signal_add},
        {"signal_raise", NULL, depv_signal_raise},
        {"signal_wait", NULL, depv_signal_wait},
    };
    uint64_t n[2];
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (strcmp(command, calls[i].name) != 0)
            continue;
        read_numbers(n, calls[i].with_one ? 1 : 2);
        if (calls[i].with_one)
            calls[i].with_one(who, n[0]);
        else
            calls[i].with_two(who, n[0], n[1]);
        return true;
    }
    if (!strcmp(command, "host_task")) {
        depv_host_task(who);
    } else if (!strcmp(command, "allocate")) {
        read_numbers(n, 2);
        const char *name = hex_text();
        allocations[allocation_count++ % MAX_ALLOCATIONS] = depv_allocate(who, n[0], n[1], name, (unsigned)number());
    } else if (!strcmp(command, "rendezvous")) {
        read_numbers(n, 2);
        depv_rendezvous(who, n[0], (uint32_t)n[1]);
    } else if (!strcmp(command, "uncertain_edge")) {
        depv_record_uncertain_edge(who, task(), &doubt);
    } else {
        return play_access(command, who, (depv_access)number());
    }
    return true;
}

static bool play_on_trace(const char *command)
{
    uint64_t n[3];
    if (!strcmp(command, "join_job")) {
        const char *job = hex_text();
        read_numbers(n, 2);
        depv_join_job(job, (uint32_t)n[0], (uint32_t)n[1]);
    } else if (!strcmp(command, "share_range")) {
        read_numbers(n, 3);
        depv_share_range(n[0], n[1], n[2]);
    } else if (!strcmp(command, "share_signal")) {
        read_numbers(n, 2);
        depv_share_signal(n[0], n[1]);
    } else if (!strcmp(command, "gap")) {
        read_numbers(n, 1);
        depv_record_gap((depv_gap)n[0], hex_text());
    } else if (!strcmp(command, "set_vocabulary")) {
        depv_set_vocabulary((depv_vocabulary)number());
    } else if (!strcmp(command, "promise_order_first")) {
        depv_promise_order_first();
    } else {
        return false;
    }
    return true;
}

static bool play_name(const char *command)
{
    uint64_t n[2];
    if (!strcmp(command, "name_slot")) {
        read_numbers(n, 2);
        depv_name_slot((int32_t)n[0], hex_text(), (depv_role)n[1]);
    } else if (!strcmp(command, "name_function")) {
        read_numbers(n, 1);
        depv_name_function((int32_t)n[0], hex_text());
    } else if (!strcmp(command, "name_range")) {
        read_numbers(n, 2);
        depv_name_range(n[0], n[1], hex_text());
    } else if (!strcmp(command, "name_stream")) {
        read_numbers(n, 1);
        depv_name_stream(n[0], hex_text());
    } else if (!strcmp(command, "name_signal")) {
        read_numbers(n, 1);
        depv_name_signal(n[0], hex_text());
    } else if (!strcmp(command, "set_slot_grid")) {
        uint64_t grid[4];
        read_numbers(grid, 4);
        depv_set_slot_grid(0, &(depv_grid){2, {grid[0], grid[1]}, {grid[2], grid[3]}});
    } else if (!strcmp(command, "label")) {
        depv_task who = task();
        DEPV_LABEL_TASK(who, hex_text());
    } else {
        return false;
    }
    return true;
}

static bool play_order(const char *command)
{
    static const struct {
        const char *name;
        void (*call)(uint64_t);
    } with_one_id[] = {
        {"stream_create", depv_stream_create},   {"stream_sync", depv_stream_sync},
        {"stream_retire", depv_stream_retire},   {"event_sync", depv_event_sync},
        {"event_retire", depv_event_retire},     {"handoff_send", depv_handoff_send},
        {"handoff_retire", depv_handoff_retire}, {"handoff_receive", depv_handoff_receive},
    };
    for (size_t i = 0; i < sizeof with_one_id / sizeof *with_one_id; i++) {
        if (!strcmp(command, with_one_id[i].name)) {
            with_one_id[i].call(number());
            return true;
        }
    }
    uint64_t n[2];
    if (!strcmp(command, "edge")) {
        depv_task producer = task();
        depv_record_edge(producer, task(), DEPV_EDGE_DEFAULT, DEPV_NO_SLOT);
    } else if (!strcmp(command, "stream_launch")) {
        read_numbers(n, 1);
        depv_stream_launch(n[0], task());
    } else if (!strcmp(command, "stream_launch_early")) {
        read_numbers(n, 1);
        depv_stream_launch_early(n[0], task());
    } else if (!strcmp(command, "event_record")) {
        read_numbers(n, 2);
        depv_event_record(n[0], n[1]);
    } else if (!strcmp(command, "stream_wait")) {
        read_numbers(n, 2);
        depv_stream_wait(n[0], n[1]);
    } else if (!strcmp(command, "set_device")) {
        depv_set_device((int32_t)number());
    } else if (!strcmp(command, "device_sync")) {
        depv_device_sync();
    } else {
        return false;
    }
    return true;
}

static bool play_process(const char *command)
{
    if (!strcmp(command, "open")) {
        allocation_count = 0;
        return depv_open(hex_text()) == 0;
    }
    if (!strcmp(command, "try_open"))
        return depv_open(hex_text()) >= 0;
    if (!strcmp(command, "thread"))
        return (current_thread = (unsigned)number()) < THREADS;
    if (!strcmp(command, "limit_file_size"))
        return setrlimit(RLIMIT_FSIZE, &(struct rlimit){number(), RLIM_INFINITY}) == 0;
    if (!strcmp(command, "fork")) { /* the child plays the rest */
        pid_t child = fork();
        if (child > 0)
            is_over = waitpid(child, NULL, 0) == child;
        is_child = child == 0;
        return child >= 0;
    }
    if (!strcmp(command, "kill"))
        raise(SIGKILL);
    if (!strcmp(command, "close"))
        depv_close();
    return !strcmp(command, "close");
}

static bool play_line(void)
{
    const char *command = strtok_r(line, " \n", &rest);
    if (!command || play_process(command) || play_order(command) || play_name(command) || play_on_trace(command))
        return true;
    return play_on_task(command, task());
}

/* A thread reads and plays lines until one names another thread. */
static void *play_turns(void *own_turn)
{
    while (sem_wait(own_turn) == 0 && !is_over) {
        while (&turn[current_thread] == own_turn && !is_over &&
               !(is_over = getline(&line, &line_capacity, stdin) <= 0)) {
            if (!play_line()) {
                fprintf(stderr, "cannot play %s\n", line);
                abort();
            }
        }
        if (is_child)
            _exit(depv_close());
        bool wakes_all = is_over;
        unsigned next = current_thread;
        for (unsigned i = 0; i < THREADS; i++)
            if (wakes_all || i == next)
                sem_post(&turn[i]);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        sem_init(&turn[i], 0, 0);
        pthread_create(&threads[i], NULL, play_turns, &turn[i]);
    }
    sem_post(&turn[0]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    free(line);
    return EXIT_SUCCESS;
}
