#include "ops/dump/values.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Large enough to hide the cost of a copy from a device, and small enough to stay in the cache. */
enum { PIECE_BYTES = 256 << 10, BIT_BUFFER_BYTES = 4096 };

static int copy_from_host(void *context, void *host, uint64_t address, size_t size)
{
    memcpy(host, (const void *)((uintptr_t)context + address), size); /* NOLINT(performance-no-int-to-ptr) */
    return 0;
}

const struct device dv_host = {copy_from_host, NULL};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

uint64_t dv_values_size(const struct values *values)
{
    return bytes_for_bits(dv_window_elements(&values->window) * values->window.bits);
}

static int fetch(const struct values *values, void *host, uint64_t byte, size_t size)
{
    return values->device.copy(values->device.context, host, values->window.base + byte, size) == 0 ? 0 : EIO;
}

/* Copies a first part of `count` bits and says how many that was. Within a byte, the first element is in the low bits.
 */
static int fetch_bits(const struct values *values, unsigned char *host, uint64_t to, uint64_t from, uint64_t *count)
{
    if (to % 8 == 0 && from % 8 == 0 && *count >= 8) {
        *count -= *count % 8;
        return fetch(values, host + to / 8, from / 8, *count / 8);
    }
    unsigned char buffer[BIT_BUFFER_BYTES];
    *count = least(*count, 8 * (sizeof buffer - 1));
    int error = fetch(values, buffer, from / 8, bytes_for_bits(from % 8 + *count));
    for (uint64_t bit = from % 8; !error && bit < from % 8 + *count; bit++, to++) {
        unsigned earlier = to % 8 ? host[to / 8] : 0;
        host[to / 8] = (unsigned char)(earlier | (buffer[bit / 8] >> bit % 8 & 1U) << to % 8);
    }
    return error;
}

static int read_bytes(const struct values *values, uint64_t first, size_t size, unsigned char *host)
{
    struct runs runs = dv_window_runs(&values->window);
    if (runs.bits == 0)
        return 0;
    uint64_t begin = 8 * first, end = begin + least(8 * (uint64_t)size, runs.count * runs.bits - begin);
    int error = 0;
    for (uint64_t bit = begin, count = 0; !error && bit < end; bit += count) {
        uint64_t from = dv_window_run_start(&values->window, runs, bit / runs.bits) + bit % runs.bits;
        count = least(runs.bits - bit % runs.bits, end - bit);
        error = fetch_bits(values, host, bit - begin, from, &count);
    }
    return error;
}

int dv_values_visit(const struct values *values, visit_piece *visit, void *context)
{
    uint64_t total = dv_values_size(values);
    if (total == 0)
        return 0;
    unsigned char *piece = malloc(least(total, PIECE_BYTES));
    int error = piece ? 0 : ENOMEM;
    for (uint64_t done = 0; !error && done < total; done += PIECE_BYTES) {
        size_t size = least(total - done, PIECE_BYTES);
        error = read_bytes(values, done, size, piece);
        if (!error)
            error = visit(context, piece, size);
    }
    free(piece);
    return error;
}

int dv_values_copy(const struct values *values, struct values *copy)
{
    uint64_t size = dv_values_size(values);
    unsigned char *bytes = malloc(size + 1);
    int error = bytes ? read_bytes(values, 0, size, bytes) : ENOMEM;
    if (error) {
        free(bytes);
        return error;
    }
    *copy = (struct values){{copy_from_host, bytes}, values->window};
    copy->window.base = 0;
    copy->window.bytes = size;
    memcpy(copy->window.whole, copy->window.shape, sizeof copy->window.whole);
    memset(copy->window.offset, 0, sizeof copy->window.offset);
    return 0;
}

void dv_values_free(struct values *copy)
{
    free(copy->device.context);
    *copy = (struct values){0};
}

uint64_t dv_values_address(const struct values *values, uint64_t byte)
{
    struct runs runs = dv_window_runs(&values->window);
    uint64_t bit = dv_window_run_start(&values->window, runs, 8 * byte / runs.bits) + 8 * byte % runs.bits;
    return values->window.base + bit / 8;
}
