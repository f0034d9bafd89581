#include "load/pypto/text_file.h"

#include "base/text.h"
#include "csv/csv_header.h"

#include <errno.h>
#include <stdio.h>

enum { MIB = 1 << 20 };

struct reading {
    const char *path;
    FILE *file;
    void (*take)(void *context, const char *bytes, size_t size);
    void *context;
};

static void pass_blocks_on(void *context)
{
    const struct reading *reading = context;
    char *block = NEW_ARRAY(char, MIB);
    size_t size = fread(block, 1, MIB, reading->file);
    refuse_other_formats(reading->path, block, size);
    for (size_t start = byte_order_mark_size(block, size); size > 0; start = 0) {
        reading->take(reading->context, block + start, size - start);
        size = fread(block, 1, MIB, reading->file);
    }
    if (ferror(reading->file))
        fail("%s: %s", reading->path, strerror(errno));
    mem_free(block);
}

void read_text_blocks(const char *path, void (*take)(void *context, const char *bytes, size_t size), void *context)
{
    struct reading reading = {path, fopen(path, "re"), take, context};
    if (!reading.file)
        fail("%s: %s", path, strerror(errno));
    const char *failure = scope_try(current_scope(), pass_blocks_on, &reading);
    fclose(reading.file);
    if (failure)
        fail("%s", failure);
}

struct whole_text {
    const char *path;
    size_t most_mib;
    char *text;
};

static void append_block(void *context, const char *bytes, size_t size)
{
    struct whole_text *whole = context;
    if (arrlenu(whole->text) + size > whole->most_mib * MIB)
        fail("%s:1: the file is past the limit of %zu MiB", whole->path, whole->most_mib);
    text_add_bytes(&whole->text, bytes, size);
}

char *read_whole_text(const char *path, size_t most_mib)
{
    struct whole_text whole = {path, most_mib, NULL};
    text_reset(&whole.text);
    read_text_blocks(path, append_block, &whole);
    return whole.text;
}
