#include "load/msprof/dictionary.h"

#include "base/text.h"
#include "ops/describe/position.h"

#include <inttypes.h>

enum { RUNTIME_LEVEL = 5000 };

static const char *look_up(const struct prof_word *words, uint64_t key)
{
    const struct prof_word *word;
    HASH_FIND(hh, words, &key, sizeof key, word);
    return word ? word->text : NULL;
}

static struct prof_word *define(struct prof_word **words, uint64_t key, const char *text)
{
    struct prof_word *word = NEW_ZEROED(struct prof_word, 1), *earlier;
    word->key = key;
    text_add(&word->text, text);
    HASH_REPLACE(hh, *words, key, sizeof key, word, earlier);
    if (earlier)
        arrfree(earlier->text);
    mem_free(earlier);
    return word;
}

/* Names are written unquoted, so a line of another form is the rest of a name that holds a line break. */
static bool take_name(struct capture *capture, const char *line)
{
    uint64_t hash;
    const char *rest = dv_parse_digits(line, &hash);
    if (rest && *rest == ':')
        capture->latest_name = define(&capture->names, hash, rest + 1);
    else if (capture->latest_name)
        text_printf(&capture->latest_name->text, "\n%s", line);
    return capture->latest_name != NULL;
}

static bool take_task_type(struct capture *capture, const char *line)
{
    uint64_t level, type;
    const char *rest = dv_parse_digits(line, &level);
    rest = rest && *rest == '_' ? dv_parse_digits(rest + 1, &type) : NULL;
    if (!rest || *rest != ':')
        return false;
    if (level == RUNTIME_LEVEL)
        define(&capture->task_types, type, rest + 1);
    return true;
}

static void decode_lines(struct capture *capture, const struct slice *slice, const char *form,
                         bool (*take)(struct capture *capture, const char *line))
{
    char *text = NEW_ARRAY(char, slice->size + 1);
    memcpy(text, slice->bytes, slice->size);
    text[slice->size] = '\0';
    if (strlen(text) < slice->size)
        fail("%s: byte %zu: a NUL in what should be text", slice->path, strlen(text));
    for (char *line = text, *end; *line; line = end + 1) {
        if (!(end = strchr(line, '\n')))
            fail("%s: byte %td: the last line is cut short", slice->path, line - text);
        *end = '\0';
        if (end > line && end[-1] == '\r')
            end[-1] = '\0';
        if (*line && !take(capture, line))
            fail("%s: byte %td: expected a line of the form %s", slice->path, line - text, form);
    }
    mem_free(text);
}

void decode_names(struct capture *capture, const struct slice *slice)
{
    decode_lines(capture, slice, "HASH:NAME", take_name);
}

void decode_task_types(struct capture *capture, const struct slice *slice)
{
    decode_lines(capture, slice, "LEVEL_TYPE:NAME", take_task_type);
}

const char *capture_name(const struct capture *capture, uint64_t hash)
{
    const char *name = look_up(capture->names, hash);
    return name ? name : hash == 0 ? "" : mem_printf("%" PRIu64, hash);
}

const char *capture_task_type(const struct capture *capture, uint64_t type)
{
    /* Any file of a capture may be absent, and without these no task would be known for a kernel. */
    static const char *const usual[] = {
        [0] = "KERNEL_AICORE",   [1] = "KERNEL_AICPU",     [4] = "KERNEL_FUSION",
        [52] = "FFTS_PLUS",      [66] = "KERNEL_AIVEC",    [98] = "FLIP_TASK",
        [107] = "KERNEL_FUSION", [108] = "KERNEL_MIX_AIC", [109] = "KERNEL_MIX_AIV",
    };
    const char *name = look_up(capture->task_types, type);
    return name ? name : type < COUNT_OF(usual) && usual[type] ? usual[type] : "";
}
