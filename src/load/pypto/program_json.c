#include "load/pypto/program_json.h"

#include "base/text.h"
#include "load/pypto/text_file.h"
#include "trace/pool.h"

#include <yajl/yajl_parse.h>

/* clang-format off */
#define KEYS(KEY)                                                                                          \
    KEY(entryhash) KEY(functions)                                                                          \
    KEY(graphtype) KEY(hash) KEY(rawname) KEY(file) KEY(line) KEY(funcmagic) KEY(root_func_magic)          \
    KEY(operations) KEY(incasts) KEY(outcasts) KEY(tensors) KEY(rawtensors)                                \
    KEY(opmagic) KEY(subgraphid) KEY(calleehash) KEY(opcode) KEY(ioperands) KEY(ooperands) KEY(attr)       \
    KEY(op_attr) KEY(op_attr_atomic_add) KEY(op_attr_atomic_min) KEY(op_attr_atomic_max)                   \
    KEY(accumulate) KEY(in_param_loc) KEY(out_param_loc)                                                   \
    KEY(magic) KEY(rawtensor) KEY(rawmagic) KEY(symbol)
/* clang-format on */
#define KEY_NUMBER(name) KEY_##name,
#define KEY_NAME(name) {#name, sizeof #name - 1},
enum key { KEYS(KEY_NUMBER) KEY_OTHER };

/* How many brackets are open: {"functions": [{"operations": [{"ioperands": [ is at IN_DETAIL. */
enum depth { IN_PROGRAM = 1, IN_FUNCTIONS, IN_FUNCTION, IN_LIST, IN_ITEM, IN_DETAIL };

/* A number or a string. PyPTO writes hashes as strings of digits. */
struct value {
    const char *text;
    size_t length;
};

struct reader {
    const char *path;
    yajl_handle parser;
    size_t bytes_done, depth, function_count;
    enum key keys[IN_DETAIL + 1]; /* by depth, the last one met there */
    struct json_function function;
    uint64_t function_keys; /* a bit for each that it has had */
    const char *missing_key;
    uint64_t entry_hash;
    char *scratch;
    struct pool texts;
    void (*take)(void *context, struct json_function *function);
    void *context;
};

static uint64_t number_of(struct value value)
{
    bool is_negative = value.length > 0 && value.text[0] == '-';
    uint64_t number = 0;
    for (size_t i = is_negative; i < value.length && value.text[i] >= '0' && value.text[i] <= '9'; i++)
        number = number * 10 + (uint64_t)(value.text[i] - '0');
    return is_negative ? -number : number;
}

static const char *text_of(struct reader *reader, struct value value)
{
    text_reset(&reader->scratch);
    text_add_bytes(&reader->scratch, value.text, value.length);
    return pool_keep_text(&reader->texts, reader->scratch);
}

static void take_line_part(struct reader *reader, enum key key, struct value value, struct source_line *line)
{
    if (key == KEY_file)
        line->file = text_of(reader, value);
    else if (key == KEY_line)
        line->line = (int64_t)number_of(value);
}

static void take_function_value(struct reader *reader, struct value value)
{
    enum key key = reader->keys[IN_FUNCTION];
    if (key == KEY_graphtype)
        reader->function.graph_type = (int64_t)number_of(value);
    else if (key == KEY_hash)
        reader->function.hash = number_of(value);
    else if (key == KEY_funcmagic)
        reader->function.magic = (int64_t)number_of(value);
    else if (key == KEY_root_func_magic)
        reader->function.root_magic = (int64_t)number_of(value);
    else if (key == KEY_rawname)
        reader->function.name = text_of(reader, value);
    else
        take_line_part(reader, key, value, &reader->function.line);
}

static void take_operation_value(struct reader *reader, struct value value)
{
    static const char on_core[] = "RUNTIME_GetTensorData";
    struct json_function *function = &reader->function;
    struct json_operation *operation = &arrlast(function->operations);
    enum key key = reader->keys[IN_ITEM], detail = reader->keys[IN_DETAIL];
    switch (key) {
    case KEY_opmagic:
        operation->magic = (int64_t)number_of(value);
        break;
    case KEY_subgraphid:
        operation->subgraph = (int64_t)number_of(value);
        break;
    case KEY_calleehash:
        operation->callee_hash = number_of(value);
        break;
    case KEY_opcode:
        operation->opcode = text_of(reader, value);
        break;
    case KEY_ioperands:
    case KEY_ooperands:
        arrput(function->operands[key == KEY_ooperands],
               ((struct json_operand){(int64_t)number_of(value), (uint32_t)arrlenu(function->operations) - 1}));
        break;
    case KEY_in_param_loc:
    case KEY_out_param_loc:
        operation->parameters[key == KEY_out_param_loc] = (int64_t)number_of(value);
        break;
    case KEY_attr:
        operation->is_placed_on_core |=
            value.length >= strlen(on_core) && !memcmp(value.text, on_core, strlen(on_core));
        break;
    case KEY_op_attr:
        operation->accumulates |= detail == KEY_accumulate && number_of(value);
        if (detail >= KEY_op_attr_atomic_add && detail <= KEY_op_attr_atomic_max && number_of(value))
            operation->atomic = (enum atomic_kind)(detail - KEY_op_attr_atomic_add);
        break;
    default:
        take_line_part(reader, key, value, &operation->line);
    }
}

/* A cast is [tensor, [slot, ...]]. */
static void take_cast_value(struct reader *reader, struct json_cast *cast, struct value value)
{
    if (reader->depth == IN_ITEM) {
        cast->tensor = (int64_t)number_of(value);
    } else {
        arrput(reader->function.cast_slots, (int64_t)number_of(value));
        cast->slot_count++;
    }
}

static void take_item_value(struct reader *reader, struct value value)
{
    struct json_function *function = &reader->function;
    enum key list = reader->keys[IN_FUNCTION], key = reader->keys[IN_ITEM];
    if (list == KEY_operations)
        take_operation_value(reader, value);
    else if (list == KEY_incasts || list == KEY_outcasts)
        take_cast_value(reader, &arrlast(function->casts[list == KEY_outcasts]), value);
    else if (list == KEY_tensors && key == KEY_magic)
        arrlast(function->tensors).magic = number_of(value);
    else if (list == KEY_tensors && key == KEY_rawtensor)
        arrlast(function->tensors).raw_magic = number_of(value);
    else if (list == KEY_rawtensors && key == KEY_rawmagic)
        arrlast(function->raw_tensors).magic = number_of(value);
    else if (list == KEY_rawtensors && key == KEY_symbol)
        arrlast(function->raw_tensors).symbol = text_of(reader, value);
}

static int take_number(void *context, const char *text, size_t length)
{
    struct reader *reader = context;
    struct value value = {text, length};
    if (reader->keys[IN_PROGRAM] == KEY_entryhash)
        reader->entry_hash = number_of(value);
    else if (reader->keys[IN_PROGRAM] == KEY_functions && reader->depth == IN_FUNCTION)
        take_function_value(reader, value);
    else if (reader->keys[IN_PROGRAM] == KEY_functions && reader->depth >= IN_ITEM)
        take_item_value(reader, value);
    return true;
}

static int take_string(void *context, const unsigned char *text, size_t length)
{
    return take_number(context, (const char *)text, length);
}

static int take_boolean(void *context, int is_true)
{
    return take_number(context, is_true ? "1" : "0", 1);
}

static const struct value key_names[] = {KEYS(KEY_NAME)};

static int take_key(void *context, const unsigned char *text, size_t length)
{
    struct reader *reader = context;
    if (reader->depth > IN_DETAIL || (reader->depth == IN_DETAIL && reader->keys[IN_ITEM] != KEY_op_attr))
        return true;
    enum key key = 0;
    while (key < KEY_OTHER && (key_names[key].length != length || memcmp(key_names[key].text, text, length) != 0))
        key++;
    reader->keys[reader->depth] = key;
    reader->function_keys |= reader->depth == IN_FUNCTION ? UINT64_C(1) << key : 0;
    return true;
}

static void start_item(struct json_function *function, enum key list)
{
    struct json_cast cast = {.first_slot = (uint32_t)arrlenu(function->cast_slots)};
    if (list == KEY_operations)
        arrput(function->operations, ((struct json_operation){.opcode = "", .atomic = NOT_ATOMIC}));
    else if (list == KEY_incasts || list == KEY_outcasts)
        arrput(function->casts[list == KEY_outcasts], cast);
    else if (list == KEY_tensors)
        arrput(function->tensors, (struct json_tensor){0});
    else if (list == KEY_rawtensors)
        arrput(function->raw_tensors, (struct json_raw_tensor){0});
}

static int open_bracket(void *context)
{
    struct reader *reader = context;
    if (++reader->depth <= IN_DETAIL)
        reader->keys[reader->depth] = KEY_OTHER;
    if (reader->depth == IN_ITEM && reader->keys[IN_PROGRAM] == KEY_functions)
        start_item(&reader->function, reader->keys[IN_FUNCTION]);
    return true;
}

static void clear_function(struct json_function *function)
{
    function->graph_type = function->magic = function->root_magic = 0;
    function->hash = 0;
    function->name = NULL;
    function->line = (struct source_line){0};
    arrclear(function->operations);
    arrclear(function->cast_slots);
    arrclear(function->tensors);
    arrclear(function->raw_tensors);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        arrclear(function->operands[side]);
        arrclear(function->casts[side]);
    }
}

static int close_bracket(void *context)
{
    struct reader *reader = context;
    if (reader->depth-- != IN_FUNCTION || reader->keys[IN_PROGRAM] != KEY_functions)
        return true;
    static const enum key needed[] = {KEY_graphtype, KEY_hash, KEY_operations, KEY_incasts, KEY_outcasts};
    reader->missing_key = reader->function.name ? NULL : key_names[KEY_rawname].text;
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        reader->missing_key = reader->function_keys >> needed[i] & 1 ? reader->missing_key : key_names[needed[i]].text;
    if (reader->missing_key)
        return false;
    reader->function_keys = 0;
    reader->take(reader->context, &reader->function);
    reader->function_count++;
    clear_function(&reader->function);
    return true;
}

struct place {
    size_t bytes_left, line, column;
};

static void advance_place(void *context, const char *bytes, size_t size)
{
    struct place *place = context;
    for (size_t i = 0; i < size && place->bytes_left > 0; i++, place->bytes_left--) {
        place->line += bytes[i] == '\n';
        place->column = bytes[i] == '\n' ? 1 : place->column + 1;
    }
}

/* Lines are counted only now, since a whole file has millions. */
static _Noreturn void refuse_at(const struct reader *reader, size_t offset, const char *cause)
{
    struct place place = {offset, 1, 1};
    read_text_blocks(reader->path, advance_place, &place);
    fail("%s:%zu: column %zu: %.*s; the file is damaged, so copy it again or run the kernel again", reader->path,
         place.line, place.column, (int)strcspn(cause, ".\n"), cause);
}

static void require_success(const struct reader *reader, yajl_status status, size_t offset)
{
    if (status == yajl_status_client_canceled)
        refuse_at(reader, offset, mem_printf("the function that ends here has no \"%s\"", reader->missing_key));
    if (status != yajl_status_ok)
        refuse_at(reader, offset, (const char *)yajl_get_error(reader->parser, false, NULL, 0));
}

static void parse_block(void *context, const char *bytes, size_t size)
{
    struct reader *reader = context;
    yajl_status status = yajl_parse(reader->parser, (const unsigned char *)bytes, size);
    require_success(reader, status, reader->bytes_done + yajl_get_bytes_consumed(reader->parser));
    reader->bytes_done += size;
}

static void *reallocate(void *context, void *memory, size_t size)
{
    (void)context;
    return mem_realloc(memory, size);
}

static void *allocate(void *context, size_t size)
{
    return reallocate(context, NULL, size);
}

static void release(void *context, void *memory)
{
    (void)context;
    mem_free(memory);
}

uint64_t read_program_json(const char *path, void (*take)(void *context, struct json_function *function), void *context)
{
    static const yajl_callbacks callbacks = {.yajl_boolean = take_boolean,
                                             .yajl_number = take_number,
                                             .yajl_string = take_string,
                                             .yajl_start_map = open_bracket,
                                             .yajl_map_key = take_key,
                                             .yajl_end_map = close_bracket,
                                             .yajl_start_array = open_bracket,
                                             .yajl_end_array = close_bracket};
    struct reader reader = {.path = path, .keys[IN_PROGRAM] = KEY_OTHER, .take = take, .context = context};
    reader.parser = yajl_alloc(&callbacks, &(yajl_alloc_funcs){allocate, reallocate, release, NULL}, &reader);
    /* A path need not be UTF-8. */
    yajl_config(reader.parser, yajl_dont_validate_strings, true);
    read_text_blocks(path, parse_block, &reader);
    require_success(&reader, yajl_complete_parse(reader.parser), reader.bytes_done);
    if (!reader.function_count)
        refuse_at(&reader, 0, "it lists no functions");
    yajl_free(reader.parser);
    return reader.entry_hash;
}
