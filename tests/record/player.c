/*
 * Makes the calls that its input lists, one to a line, so that Python tests can drive the public API in any build.
 * A line is a command and its arguments: numbers, or text as x and hex digits. A task is BATCH FUNC_IDX.
 */
#include <depverify/depverify.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { THREADS = 4, MAX_CELLS = 64 };

static char *line, *rest;
static sem_t turn[THREADS], done;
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
    if (!strcmp(command, "open"))
        return depv_open(hex_text()) == 0;
    if (!strcmp(command, "thread"))
        return (current_thread = (unsigned)number()) < THREADS;
    if (!strcmp(command, "limit_file_size"))
        return setrlimit(RLIMIT_FSIZE, &(struct rlimit){number(), RLIM_INFINITY}) == 0;
    if (!strcmp(command, "kill"))
        raise(SIGKILL);
    if (!strcmp(command, "close"))
        depv_close();
    return !strcmp(command, "close");
}

static bool play_line(void)
{
    const char *command = strtok_r(line, " \n", &rest);
    if (!command || play_process(command) || play_order(command) || play_name(command))
        return true;
    depv_task who = task();
    return play_access(command, who, (depv_access)number());
}

static void *play_turns(void *own_turn)
{
    while (sem_wait(own_turn) == 0 && line) {
        if (!play_line()) {
            fprintf(stderr, "cannot play %s\n", line);
            abort();
        }
        sem_post(&done);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    sem_init(&done, 0, 0);
    for (int i = 0; i < THREADS; i++) {
        sem_init(&turn[i], 0, 0);
        pthread_create(&threads[i], NULL, play_turns, &turn[i]);
    }
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        sem_post(&turn[current_thread]);
        sem_wait(&done);
    }
    free(line);
    line = NULL;
    for (int i = 0; i < THREADS; i++) {
        sem_post(&turn[i]);
        pthread_join(threads[i], NULL);
    }
    return EXIT_SUCCESS;
}
