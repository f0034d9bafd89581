#include "trace/names.h"

#include "format/op_format.h"
#include "load/loader.h"

struct function_name {
    int32_t key;
    const char *name;
    UT_hash_handle hh;
};

struct shared_text {
    UT_hash_handle hh;
    char text[];
};

struct names {
    struct table labels, operators; /* struct task_label */
    struct table arguments;
    struct named_range *ranges;
    struct shared_text *texts;
};

static struct function_name *find_function_name(const struct trace *trace, int32_t key)
{
    struct function_name *entry;
    HASH_FIND_BYHASHVALUE(hh, trace->function_names, &key, sizeof key, hash_of_id(key), entry);
    return entry;
}

void name_function(struct trace *trace, int32_t key, const char *name)
{
    struct function_name *entry = find_function_name(trace, key);
    /* Of several names the same one wins, however the rows are sorted. */
    if (!*name || (entry && strcmp(entry->name, name) <= 0))
        return;
    if (!entry) {
        entry = NEW_ZEROED(struct function_name, 1);
        entry->key = key;
        HASH_ADD_BYHASHVALUE(hh, trace->function_names, key, sizeof key, hash_of_id(key), entry);
    }
    entry->name = mem_printf("%s", name);
}

void add_instance(struct part *part, uint64_t id_prefix, int64_t key)
{
    struct table *table = &part->instances;
    bool run_has_rows = table->row_count > arrlast(table->runs).first_row;
    if (!run_has_rows || ((struct instance *)table->bytes)[table->row_count - 1].id_prefix != id_prefix)
        TABLE_ADD(table, struct instance) = (struct instance){id_prefix, key};
}

static struct trace *trace_of(const struct csv_row *row)
{
    return ((struct loader *)row->context)->trace;
}

/* A million tasks may share a handful of labels. */
static const char *shared_text(const struct csv_row *row, int column)
{
    struct names *names = trace_of(row)->names;
    const char *text = row->values[column].text;
    size_t length = strlen(text);
    struct shared_text *entry;
    HASH_FIND(hh, names->texts, text, length, entry);
    if (!entry) {
        entry = mem_zeroed(1, sizeof *entry + length + 1);
        memcpy(entry->text, text, length + 1);
        HASH_ADD_KEYPTR(hh, names->texts, entry->text, length, entry);
    }
    return entry->text;
}

static void take_function_row(struct csv_row *row)
{
    name_function(trace_of(row), (int32_t)row->values[FUNCTION_KEY].number, row->values[FUNCTION_NAME].text);
}

static void take_instance_row(struct csv_row *row)
{
    struct part *part = row->part;
    table_mark(&part->instances, (uint32_t)row->values[INSTANCE_SEQ].number, 0);
    if (row->values[INSTANCE_KEY].number)
        add_instance(part, row->values[INSTANCE_FUNC].bits, row->values[INSTANCE_KEY].number);
}

static void take_label_row(struct csv_row *row)
{
    struct table *labels = &trace_of(row)->names->labels;
    table_mark(labels, (uint32_t)row->values[LABEL_SEQ].number, 0);
    TABLE_ADD(labels, struct task_label) =
        (struct task_label){row->values[LABEL_TASK].bits, shared_text(row, LABEL_TEXT), shared_text(row, LABEL_FILE),
                            row->values[LABEL_LINE].number};
}

static void take_operator_row(struct csv_row *row)
{
    struct table *operators = &trace_of(row)->names->operators;
    table_mark(operators, (uint32_t)row->values[OP_SEQ].number, 0);
    TABLE_ADD(operators, struct task_label) =
        (struct task_label){row->values[OP_TASK].bits, shared_text(row, OP_NAME), "", 0};
}

static void take_argument_row(struct csv_row *row)
{
    struct table *arguments = &trace_of(row)->names->arguments;
    const struct csv_value *values = row->values;
    table_mark(arguments, (uint32_t)values[TENSOR_SEQ].number, 0);
    TABLE_ADD(arguments, struct operator_argument) =
        (struct operator_argument){values[TENSOR_TASK].bits, values[TENSOR_ADDRESS].bits,
                                   (uint32_t)values[TENSOR_INDEX].number, (uint8_t)values[TENSOR_IO].number};
}

static void take_range_row(struct csv_row *row)
{
    struct named_range range = {row->values[RANGE_ID].bits, shared_text(row, RANGE_NAME)};
    arrput(trace_of(row)->names->ranges, range);
}

static void read_name_files(struct loader *loader)
{
    static const struct column functions[] = {[FUNCTION_KEY] = KEY_COLUMN(false), [FUNCTION_NAME] = OPTIONAL_TEXT};
    static const struct column instances[] = {
        [INSTANCE_SEQ] = SEQ_COLUMN, [INSTANCE_FUNC] = FUNC_COLUMN, [INSTANCE_KEY] = KEY_COLUMN(false)};
    static const struct column labels[] = {[LABEL_SEQ] = SEQ_COLUMN,
                                           [LABEL_TASK] = TASK_COLUMN,
                                           [LABEL_TEXT] = OPTIONAL_TEXT,
                                           [LABEL_FILE] = OPTIONAL_TEXT,
                                           [LABEL_LINE] = {COLUMN_INTEGER, true, INT32_MIN, UINT32_MAX}};
    static const struct column ranges[] = {[RANGE_ID] = SEQ_COLUMN, [RANGE_NAME] = OPTIONAL_TEXT};
    static const struct column operators[MAX_COLUMNS] = {
        [OP_SEQ] = SEQ_COLUMN, [OP_TASK] = TASK_COLUMN, [OP_NAME] = OPTIONAL_TEXT};
    static const struct column arguments[MAX_COLUMNS] = {[TENSOR_SEQ] = SEQ_COLUMN,
                                                         [TENSOR_TASK] = TASK_COLUMN,
                                                         [TENSOR_IO] = {COLUMN_WORD, .words = dv_io_words},
                                                         [TENSOR_INDEX] = SEQ_COLUMN,
                                                         [TENSOR_ADDRESS] = {COLUMN_UNSIGNED, true}};
    read_launches(loader, true);
    read_small_file(loader, &dv_function_file, functions, take_function_row);
    read_large_file(loader, &dv_instance_file, instances, take_instance_row);
    read_small_file(loader, &dv_label_file, labels, take_label_row);
    read_small_file(loader, &dv_range_file, ranges, take_range_row);
    read_small_file(loader, &dv_op_file, operators, take_operator_row);
    read_small_file(loader, &dv_tensor_file, arguments, take_argument_row);
}

static int compare_labels(const struct task_label *a, const struct task_label *b)
{
    int order = strcmp(a->text, b->text);
    if (!order)
        order = strcmp(a->file, b->file);
    return order ? order : COMPARE(a->line, b->line);
}

/* Of a task's labels the same one is found, however the rows are sorted. */
static void settle_labels(struct table *labels, size_t batch_count)
{
    for (size_t batch = 0; labels->row_count && batch < batch_count; batch++) {
        struct task_label *found = table_rows(labels, batch);
        FOR_EACH_ROW (struct task_label, label, labels, batch)
            if (label->task != found->task)
                found = label;
            else if (label != found && compare_labels(label, found) < 0)
                *found = *label;
    }
}

void trace_load_names(struct trace *trace)
{
    if (trace->names)
        return;
    struct names *names = trace->names = NEW_ZEROED(struct names, 1);
    if (!trace->loader->is_pypto)
        read_name_files(trace->loader);
    struct table *tables[] = {&trace->instances, &trace->launches, &names->labels, &names->operators,
                              &names->arguments};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        table_group(tables[i], trace->loader->by_launch, &trace->batch_keys);
        table_sort(tables[i], arrlenu(trace->batches));
    }
    settle_labels(&names->labels, arrlenu(trace->batches));
    settle_labels(&names->operators, arrlenu(trace->batches));
    sort_records(names->ranges, arrlenu(names->ranges), sizeof *names->ranges, leading_key, NULL);
}

int32_t task_function_key(const struct trace *trace, size_t batch, int64_t task)
{
    const struct instance *instance = table_find(&trace->instances, batch, (uint64_t)task >> OP_BITS);
    return instance ? (int32_t)instance->key : 0;
}

const char *function_name(const struct trace *trace, int32_t key)
{
    const struct function_name *entry = find_function_name(trace, key);
    return entry ? entry->name : NULL;
}

const char *slot_name(const struct trace *trace, int32_t id)
{
    const struct slot *slot = trace_slot(trace, id);
    return slot && slot->names ? slot->names[0] : NULL;
}

const char *operator_name(const struct trace *trace, size_t batch, int64_t task)
{
    const struct task_label *entry = table_find(&trace->names->operators, batch, (uint64_t)task);
    return entry && *entry->text ? entry->text : NULL;
}

const struct task_label *task_label(const struct trace *trace, size_t batch, int64_t task)
{
    return table_find(&trace->names->labels, batch, (uint64_t)task);
}

const struct launch *task_launch(const struct trace *trace, size_t batch, int64_t task)
{
    return table_find(&trace->launches, batch, (uint64_t)task);
}

const struct named_range *access_range(const struct trace *trace, const struct access *access)
{
    const struct view *view = access_view(trace, access);
    const struct named_range *ranges = trace->names->ranges;
    if (!view || !ranges)
        return NULL;
    size_t place = lower_bound(ranges, arrlenu(ranges), sizeof *ranges, view->range_id);
    return place < arrlenu(ranges) && ranges[place].id == view->range_id ? &ranges[place] : NULL;
}

const struct operator_argument *access_argument(const struct trace *trace, size_t batch, const struct access *access)
{
    const struct table *table = &trace->names->arguments;
    const struct operator_argument *argument = table_find(table, batch, access->task), *found = NULL;
    const struct operator_argument *end =
        (struct operator_argument *)table_rows(table, batch) + table_count(table, batch);
    for (; !access->is_cell && argument && argument < end && argument->task == access->task; argument++)
        if (argument->address == access_allocation(trace, access).begin &&
            (argument->io == IO_INPUT) == (access->kind == ACCESS_READ) && (!found || argument->index < found->index))
            found = argument;
    return found;
}
