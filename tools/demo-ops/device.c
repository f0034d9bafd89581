#include "device.h"

#include <stdlib.h>
#include <string.h>

enum { MEMORY_BYTES = 1 << 16, ALIGNMENT = 512, QUEUE_LENGTH = 16 };
#define FIRST_ADDRESS UINT64_C(0x124000000000)

struct command {
    enum { LAUNCH, RECORD, WAIT } kind;
    unsigned event;
    const depv_op *op;
    kernel_function *kernel;
};

static float memory[MEMORY_BYTES / sizeof(float)];
static size_t allocated;
static bool happened[EVENTS];
static struct queue {
    struct command commands[QUEUE_LENGTH];
    size_t done, count;
} queues[STREAMS];

uint64_t device_allocate(size_t size)
{
    uint64_t address = FIRST_ADDRESS + allocated;
    allocated += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (allocated > MEMORY_BYTES)
        abort();
    return address;
}

void *device_memory(uint64_t address)
{
    return (char *)memory + (address - FIRST_ADDRESS);
}

int device_copy(void *context, void *host, uint64_t address, size_t size)
{
    (void)context;
    if (address < FIRST_ADDRESS || address + size > FIRST_ADDRESS + allocated)
        return -1;
    memcpy(host, device_memory(address), size);
    return 0;
}

static void enqueue(unsigned stream, struct command command)
{
    if (queues[stream].count == QUEUE_LENGTH)
        abort();
    queues[stream].commands[queues[stream].count++] = command;
}

void device_launch(unsigned stream, const depv_op *op, kernel_function *kernel)
{
    depv_stream_launch(stream, op->task);
    depv_record_op(op);
    enqueue(stream, (struct command){.kind = LAUNCH, .op = op, .kernel = kernel});
}

void device_record(unsigned stream, unsigned event)
{
    depv_event_record(event, stream);
    enqueue(stream, (struct command){.kind = RECORD, .event = event});
}

void device_wait(unsigned stream, unsigned event)
{
    depv_stream_wait(stream, event);
    enqueue(stream, (struct command){.kind = WAIT, .event = event});
}

static bool try_command(const struct command *command)
{
    if (command->kind == WAIT)
        return happened[command->event];
    if (command->kind == RECORD)
        return happened[command->event] = true;
    depv_dump *dump = depv_dump_begin(command->op);
    command->kernel(command->op->args);
    depv_dump_end(dump, 0);
    return true;
}

void device_synchronise(void)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (struct queue *queue = queues; queue < queues + STREAMS; queue++)
            for (; queue->done < queue->count && try_command(&queue->commands[queue->done]); queue->done++)
                moved = true;
    }
    memset(queues, 0, sizeof queues);
    memset(happened, 0, sizeof happened);
    depv_device_sync();
}
