#include "check/site.h"

#include <ctype.h>
#include <inttypes.h>

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || (letter & 0x80);
}

/* A number that stands alone counts rounds or is an address: "row 17" becomes "row #", and "conv1" stays. */
static void add_without_numbers(char **text, const char *label)
{
    while (*label) {
        size_t length = 1;
        while (is_in_word(*label) && is_in_word(label[length]))
            length++;
        if (isdigit((unsigned char)*label))
            text_add(text, "#");
        else
            text_add_bytes(text, label, length);
        label += length;
    }
}

static void start_part(char **text, size_t start)
{
    text_add(text, arrlenu(*text) > start ? " " : "");
}

static void add_names(char **text, const struct identity *identity, bool keeps_numbers)
{
    size_t start = arrlenu(*text);
    if (identity->function)
        text_add(text, identity->function);
    else if (!has_own_name(identity))
        text_printf(text, "func%" PRId64, identity->function_key);
    if (!has_own_name(identity) && identity->op_idx)
        text_printf(text, " op %" PRId64, identity->op_idx);
    if (identity->operator_name) {
        start_part(text, start);
        text_add(text, identity->operator_name);
    }
    if (identity->label) {
        start_part(text, start);
        (keeps_numbers ? text_add : add_without_numbers)(text, identity->label);
    }
    if (identity->source.file) {
        const char *slash = strrchr(identity->source.file, '/');
        start_part(text, start);
        add_source_line(text, (struct source_line){slash ? slash + 1 : identity->source.file, identity->source.line});
    }
}

void add_common_site(char **text, const struct identity *identity)
{
    add_names(text, identity, false);
}

void add_site(char **text, const struct trace *trace, struct party party, const struct identity *identity)
{
    if (party.task == NO_TASK)
        return;
    if (!identity->function && !identity->function_key && !has_own_name(identity))
        text_printf(text, "task %" PRId64, party.task);
    else
        add_names(text, identity, !identity->function && !identity->source.file);
    size_t bare = arrlenu(*text);
    text_add(text, ", ");
    add_argument_name(text, trace, party);
    if (arrlenu(*text) == bare + strlen(", ")) {
        arrtruncate(*text, bare);
        text_add(text, "");
    }
}

void add_second_site(char **text, const struct trace *trace, const struct topic *topic, const struct identity *identity)
{
    if (topic->second.task != NO_TASK)
        add_site(text, trace, topic->second, identity);
    else
        text_add(text, topic->function ? topic->function : "no task");
}
