#include "ops/dump/npy.h"

#include "ops/describe/data_type.h"
#include "ops/dump/numbers.h"
#include "record/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "device memory is read as the host's own numbers");

enum { PREFIX_BYTES = 10, HEADER_ALIGNMENT = 64, MAX_HEADER_BYTES = 5 * HEADER_ALIGNMENT };

static const char *numpy_type(uint32_t type)
{
    static const char *const types[DATA_TYPE_COUNT] = {
        [DEPV_DT_FLOAT16] = "<f2", [DEPV_DT_FLOAT] = "<f4",     [DEPV_DT_BF16] = "<f4",        [DEPV_DT_DOUBLE] = "<f8",
        [DEPV_DT_INT8] = "|i1",    [DEPV_DT_INT16] = "<i2",     [DEPV_DT_INT32] = "<i4",       [DEPV_DT_INT64] = "<i8",
        [DEPV_DT_UINT8] = "|u1",   [DEPV_DT_UINT16] = "<u2",    [DEPV_DT_UINT32] = "<u4",      [DEPV_DT_UINT64] = "<u8",
        [DEPV_DT_BOOL] = "|b1",    [DEPV_DT_COMPLEX64] = "<c8", [DEPV_DT_COMPLEX128] = "<c16",
    };
    return type < DATA_TYPE_COUNT ? types[type] : NULL;
}

struct npy_file {
    struct own_file file;
    uint64_t size;
};

static int write_piece(void *context, const void *piece, size_t size)
{
    struct npy_file *npy = context;
    npy->size += size;
    return dv_file_write_all(&npy->file, npy->size - size, piece, size);
}

static int write_header(struct npy_file *file, const struct values *values)
{
    const char *type = numpy_type(values->window.type);
    uint64_t size = dv_values_size(values);
    const uint64_t *shape = type ? values->window.shape : &size;

    char header[MAX_HEADER_BYTES] = "\x93NUMPY\x01";
    char *end = header + PREFIX_BYTES;
    end += sprintf(end, "{'descr': '%s', 'fortran_order': False, 'shape': (", type ? type : "|u1");
    for (size_t i = 0; i < (type ? values->window.rank : 1); i++)
        end += sprintf(end, "%" PRIu64 ",", shape[i]);
    end += sprintf(end, ")}");
    while ((end + 1 - header) % HEADER_ALIGNMENT != 0)
        *end++ = ' ';
    *end++ = '\n';

    uint16_t length = (uint16_t)(end - header - PREFIX_BYTES);
    memcpy(header + PREFIX_BYTES - sizeof length, &length, sizeof length);
    return write_piece(file, header, (size_t)(end - header));
}

static int write_widened_piece(void *file, const void *piece, size_t size)
{
    uint32_t *floats = malloc(2 * size);
    if (!floats)
        return ENOMEM;
    for (size_t i = 0; i < size / 2; i++)
        floats[i] = bfloat16_to_float_bits(((const uint16_t *)piece)[i]);
    int error = write_piece(file, floats, 2 * size);
    free(floats);
    return error;
}

int dv_write_npy(const char *folder, const char *name, const struct values *values)
{
    struct npy_file npy = {0};
    int error = dv_file_create(&npy.file, folder, name);
    if (error)
        return error;
    error = write_header(&npy, values);
    if (!error)
        error = dv_values_visit(values, values->window.type == DEPV_DT_BF16 ? write_widened_piece : write_piece, &npy);
    if (error)
        unlink(npy.file.path);
    dv_file_forget(&npy.file);
    return error;
}
