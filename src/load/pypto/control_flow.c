/* PyPTO writes one statement to a line, so the lines that matter are known by how they start. */
#include "load/pypto/control_flow.h"

#include "csv/csv_field.h"
#include "load/pypto/text_file.h"

#include <ctype.h>

enum { MAX_FILE_MIB = 64, MAX_NESTING = 256 };

struct parser {
    struct control_flow *flow;
    const char *path;
    uint32_t line, open, nesting; /* `open` is the innermost statement that has not ended */
    uint32_t parallel_loop;
    uint64_t last_hash;
    bool has_begun, has_finished, has_ended;
};

static _Noreturn void refuse(const struct parser *parser, const char *cause)
{
    fail("%s:%u: %s; the file is damaged, so copy it again or run the kernel again", parser->path, parser->line, cause);
}

static bool skip_prefix(const char **text, const char *prefix)
{
    bool is_there = !strncmp(*text, prefix, strlen(prefix));
    *text += is_there ? strlen(prefix) : 0;
    return is_there;
}

static bool scan_number(const char **text, const char *terminator, int64_t *number)
{
    uint64_t digits;
    if (scan_digits(text, &digits) != FIELD_OK || digits > INT32_MAX)
        return false;
    *number = (int64_t)digits;
    return skip_prefix(text, terminator);
}

static struct statement *add_statement(struct parser *parser, enum statement_kind kind)
{
    struct statement **statements = &parser->flow->statements;
    uint32_t place = (uint32_t)arrlenu(*statements);
    arrput(*statements, ((struct statement){kind, parser->open, place + 1, .may_launch_nothing = kind != STATEMENT_ROOT,
                                            .holds_barrier = kind == STATEMENT_BARRIER}));
    return &arrlast(*statements);
}

static struct statement *open_statement(struct parser *parser, enum statement_kind kind)
{
    if (++parser->nesting > MAX_NESTING)
        fail("%s:%u: loops and branches are nested past the limit of %d", parser->path, parser->line, MAX_NESTING);
    struct statement *statement = add_statement(parser, kind);
    parser->open = statement->end - 1;
    return statement;
}

static void close_statement(struct parser *parser)
{
    struct statement *all = parser->flow->statements, *closed = &all[parser->open];
    closed->end = (uint32_t)arrlenu(all);
    bool all_may = true, any_may = false;
    for (uint32_t child = parser->open + 1; child < closed->end; child = all[child].end) {
        all_may &= all[child].may_launch_nothing;
        any_may |= all[child].may_launch_nothing;
        closed->holds_barrier |= all[child].holds_barrier;
    }
    closed->trip_may_launch_nothing = all_may;
    closed->may_launch_nothing = closed->kind == STATEMENT_BRANCH ? any_may || all[parser->open + 1].end == closed->end
                                 : closed->kind == STATEMENT_LOOP ? all_may || closed->trips <= 0
                                                                  : all_may;
    if (parser->parallel_loop && parser->open == parser->parallel_loop)
        refuse(parser, "the parallel loop ends without RUNTIME_FUNCKEY_PARALLEL_FOR_END");
    parser->has_ended = --parser->nesting == 0;
    parser->open = closed->parent;
}

/* The text is "variable, start, end, step) {", each of which may be any expression. */
static void open_loop(struct parser *parser, const char *text)
{
    struct statement *loop = open_statement(parser, STATEMENT_LOOP);
    const char *bounds = text + strcspn(text, ","), *step = strrchr(text, ',');
    int64_t end;
    skip_prefix(&text, "VAR_");
    skip_prefix(&text, "loop_idx_");
    loop->variable = mem_printf("%.*s", (int)(bounds - text), text);
    loop->trips = UNKNOWN_TRIPS;
    loop->has_literal_start = skip_prefix(&bounds, ", ") && scan_number(&bounds, ", ", &loop->start) &&
                              skip_prefix(&step, ", ") && scan_number(&step, ") {", &loop->step) && loop->step > 0;
    if (loop->has_literal_start && scan_number(&bounds, ", ", &end))
        loop->trips = end > loop->start ? (end - loop->start + loop->step - 1) / loop->step : 0;
}

static void close_brace(struct parser *parser, bool has_else)
{
    const struct statement *all = parser->flow->statements;
    bool ends_arm = parser->open && all[parser->open].kind == STATEMENT_BLOCK;
    if (has_else && !ends_arm)
        refuse(parser, "this else follows no if");
    close_statement(parser);
    if (has_else)
        open_statement(parser, STATEMENT_BLOCK);
    else if (ends_arm)
        close_statement(parser);
}

static void take_marker(struct parser *parser, bool begins)
{
    struct statement *loop = &parser->flow->statements[parser->open];
    if (loop->kind != STATEMENT_LOOP || loop->is_parallel == begins)
        refuse(parser, "this marker does not pair with another around a loop's body");
    loop->is_parallel = parser->flow->has_parallel_loop = true;
    parser->parallel_loop = begins ? parser->open : NO_STATEMENT;
    add_statement(parser, STATEMENT_MARKER);
}

static void take_launch(struct parser *parser, const char *text)
{
    int64_t index;
    if (skip_prefix(&text, "RUNTIME_FUNCKEY_PARALLEL_FOR_BEGIN)")) {
        take_marker(parser, true);
    } else if (skip_prefix(&text, "RUNTIME_FUNCKEY_PARALLEL_FOR_END)")) {
        take_marker(parser, false);
    } else if (skip_prefix(&text, "RUNTIME_FUNCKEY_LOOP_BARRIER)")) {
        add_statement(parser, parser->parallel_loop ? STATEMENT_CUT : STATEMENT_BARRIER);
    } else if (skip_prefix(&text, "RUNTIME_FUNCKEY_FINISH)")) {
        parser->has_finished = true;
    } else if (scan_number(&text, "ULL)", &index)) {
        struct statement *root = add_statement(parser, STATEMENT_ROOT);
        root->hash = parser->last_hash;
        root->parallel_loop = parser->parallel_loop;
        arrput(parser->flow->roots, ((struct keyed){(uint64_t)index, root->end - 1, 0}));
    } else if (!skip_prefix(&text, "RUNTIME_FUNCKEY_CACHESTOP)")) {
        refuse(parser, "RUNTIME_RootStitch is given neither a root's index nor a known key");
    }
}

static void take_allocation(struct parser *parser, const char *text)
{
    int64_t slot;
    if (!scan_number(&text, ")", &slot))
        refuse(parser, "RUNTIME_SlotMarkNeedAlloc is given no slot");
    key_index_add(&parser->flow->assembled_slots, (uint64_t)slot);
    if (parser->parallel_loop)
        key_index_add(&parser->flow->iteration_slots, (uint64_t)slot);
}

static struct statement *innermost_loop(const struct parser *parser)
{
    struct statement *all = parser->flow->statements;
    uint32_t place = parser->open;
    while (place && all[place].kind != STATEMENT_LOOP)
        place = all[place].parent;
    return place ? &all[place] : NULL;
}

/* "NAME #hash: 123 #magic: 4" stands before each function: the kernel, a loop's body or a root. */
static void take_name(struct parser *parser, const char *text)
{
    const char *hash = strstr(text, " #hash: "), *unroll = NULL;
    struct statement *loop = innermost_loop(parser);
    if (!parser->has_begun)
        parser->flow->kernel = mem_printf("%.*s", (int)strcspn(text, " "), text);
    if (!hash || !skip_prefix(&hash, " #hash: ") || scan_digits(&hash, &parser->last_hash) != FIELD_OK)
        parser->last_hash = 0;
    while ((text = strstr(text, "_Unroll")) && skip_prefix(&text, "_Unroll"))
        unroll = text;
    if (loop && !loop->unroll && unroll)
        scan_number(&unroll, "_", &loop->unroll);
}

/* The first "FILE:LINE:COLUMN" in a loop is the loop's own. */
static void take_position(struct parser *parser, const char *text)
{
    struct statement *loop = innermost_loop(parser);
    const char *column = strrchr(text, ':'), *colon = column ? memrchr(text, ':', (size_t)(column - text)) : NULL;
    const char *digits = colon ? colon + 1 : "";
    int64_t line;
    if (loop && !loop->line.file && scan_number(&digits, ":", &line))
        loop->line = (struct source_line){mem_printf("%.*s", (int)(colon - text), text), line};
}

static void take_line(struct parser *parser, const char *text)
{
    bool opens = *text && text[strlen(text) - 1] == '{';
    if (skip_prefix(&text, "// #name: ")) {
        take_name(parser, text);
    } else if (skip_prefix(&text, "// ")) {
        take_position(parser, text);
    } else if (!parser->has_begun) {
        parser->has_begun = opens && strstr(text, "ControlFlowEntry(");
        if (parser->has_begun)
            open_statement(parser, STATEMENT_BLOCK);
    } else if (skip_prefix(&text, "LOOP(")) {
        open_loop(parser, text);
    } else if (skip_prefix(&text, "}")) {
        close_brace(parser, opens);
    } else if (opens) {
        open_statement(parser, STATEMENT_BRANCH);
        open_statement(parser, STATEMENT_BLOCK);
    } else if (skip_prefix(&text, "RUNTIME_RootStitch(")) {
        take_launch(parser, text);
    } else if (skip_prefix(&text, "RUNTIME_SlotMarkNeedAlloc(")) {
        take_allocation(parser, text);
    }
}

static char *trimmed(char *line)
{
    for (size_t length = strlen(line); length > 0 && isspace((unsigned char)line[length - 1]);)
        line[--length] = '\0';
    return line + strspn(line, " \t");
}

struct control_flow *read_control_flow(const char *path)
{
    struct control_flow *flow = NEW_ZEROED(struct control_flow, 1);
    struct parser parser = {.flow = flow, .path = path};
    char *text = read_whole_text(path, MAX_FILE_MIB);
    for (char *rest = text; rest && !parser.has_ended;) {
        parser.line++;
        take_line(&parser, trimmed(strsep(&rest, "\n")));
    }
    if (!parser.has_ended || !parser.has_finished)
        refuse(&parser, parser.has_begun ? "ControlFlowEntry stops before its end" : "there is no ControlFlowEntry");
    arrfree(text);
    sort_keyed(flow->roots, arrlenu(flow->roots));
    key_index_seal(&flow->assembled_slots);
    key_index_seal(&flow->iteration_slots);
    return flow;
}

uint32_t root_statement(const struct control_flow *flow, int32_t root_index)
{
    size_t count = arrlenu(flow->roots),
           place = lower_bound(flow->roots, count, sizeof *flow->roots, (uint64_t)root_index);
    return place < count && flow->roots[place].key == (uint64_t)root_index ? flow->roots[place].index : NO_STATEMENT;
}
