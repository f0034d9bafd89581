#include "ops/describe/position.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *dv_parse_digits(const char *text, uint64_t *number)
{
    if (*text < '0' || *text > '9')
        return NULL;
    char *rest;
    errno = 0;
    *number = strtoull(text, &rest, 10);
    return errno ? NULL : rest;
}

static const char *parse_side(const char *text, enum tensor_io *io)
{
    for (*io = IO_INPUT; *io <= IO_OUTPUT; ++*io)
        if (strncmp(text, dv_io_words[*io], strlen(dv_io_words[*io])) == 0)
            return text + strlen(dv_io_words[*io]);
    return NULL;
}

static bool parse_index(const char *text, uint64_t *index)
{
    const char *rest = dv_parse_digits(text, index);
    return rest && *rest == '\0';
}

bool dv_parse_position(const char *text, struct position *position)
{
    const char *index = parse_side(text, &position->io);
    return index && parse_index(index, &position->index);
}

bool dv_parse_reference(const char *text, size_t *name_length, struct position *position)
{
    const char *before_index = strrchr(text, ':');
    const char *before_side = before_index ? memrchr(text, ':', (size_t)(before_index - text)) : NULL;
    if (!before_side || before_side == text)
        return false;
    *name_length = (size_t)(before_side - text);
    return parse_side(before_side + 1, &position->io) == before_index &&
           parse_index(before_index + 1, &position->index);
}
