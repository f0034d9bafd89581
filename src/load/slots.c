#include "load/slots.h"

static struct slot *slot_in(const struct csv_row *row, int column)
{
    return declare_slot(((struct loader *)row->context)->trace, (int32_t)row->values[column].number);
}

/* Findings show the latest name. Among those without an ordinal, which one must not depend on the order of the rows. */
static void add_name(struct slot *slot, const char *name, uint64_t ordinal)
{
    const char *other = name;
    if (!slot->name || ordinal > slot->name_ordinal ||
        (ordinal == slot->name_ordinal && strcmp(name, slot->name) < 0)) {
        other = slot->name;
        slot->name = name;
        slot->name_ordinal = ordinal;
    }
    if (other)
        add_slot_name(slot, other);
}

static void take_slot_row(struct csv_row *row)
{
    struct slot *slot = slot_in(row, SLOT_RUNTIME);
    struct trace *trace = ((struct loader *)row->context)->trace;
    int8_t role = (int8_t)row->values[SLOT_ROLE].number;
    if (role == ROLE_INHERITED) {
        trace->doubts.inherited_slot = add_source_doubt(trace, "the process that forked this one wrote to the slot",
                                                        "name the slot again in the child, as INOUT");
        slot->is_inherited = true;
        role = ROLE_INTERNAL;
    }
    if (role != NO_ROLE && slot->role != NO_ROLE)
        slot->has_two_roles |= (role == ROLE_INTERNAL) != (slot->role == ROLE_INTERNAL);
    /* If any tensor in the slot brings data, the slot does. */
    if (role != NO_ROLE && (slot->role == NO_ROLE || role < slot->role))
        slot->role = role;
    slot->starts_unwritten = slot->role == ROLE_INTERNAL;
    if (csv_given(row, SLOT_FRONTEND))
        arrput(trace->front_end_slots, ((struct keyed){row->values[SLOT_FRONTEND].bits, (uint32_t)slot->id, 0}));
    if (csv_given(row, SLOT_TENSOR))
        add_name(slot, pool_keep_text(trace->pool, row->values[SLOT_TENSOR].text), 0);
}

static void take_rename_row(struct csv_row *row)
{
    struct trace *trace = ((struct loader *)row->context)->trace;
    if (csv_given(row, RENAME_TENSOR))
        add_name(slot_in(row, RENAME_SLOT), pool_keep_text(trace->pool, row->values[RENAME_TENSOR].text),
                 row->values[RENAME_ORDINAL].bits);
}

static bool contradicts(const int64_t *kept, const int64_t *items)
{
    size_t count = arrlenu(kept);
    return count && arrlenu(items) && (arrlenu(items) != count || memcmp(kept, items, count * sizeof *kept) != 0);
}

static void keep_list(int64_t **kept, const int64_t *items)
{
    arrclear(*kept);
    arrappend(*kept, items, arrlenu(items));
}

static void take_grid_row(struct csv_row *row)
{
    struct slot *slot = slot_in(row, GRID_SLOT);
    const int64_t *cell_shape = row->values[GRID_CELL_SHAPE].items;
    int64_t cell_count = row->values[GRID_CELL_COUNT].number;
    slot->has_policy = true;
    if (row->values[GRID_POLICY].number != POLICY_PARTIAL)
        return;
    slot->has_two_grids |= contradicts(slot->cell_shape, cell_shape) ||
                           (slot->is_bounded && cell_count >= 0 && cell_count != slot->cell_count);
    slot->has_grid = true;
    slot->is_bounded |= cell_count >= 0;
    if (cell_count >= slot->cell_count) {
        slot->cell_count = cell_count;
        keep_list(&slot->cell_shape, cell_shape);
    }
}

static void take_shape_row(struct csv_row *row)
{
    struct slot *slot = slot_in(row, SHAPE_SLOT);
    slot->has_two_grids |= contradicts(slot->tensor_shape, row->values[SHAPE_TENSOR].items);
    keep_list(&slot->tensor_shape, row->values[SHAPE_TENSOR].items);
}

struct slot_files read_slots(struct loader *loader)
{
    static const struct column slot_columns[] = {
        [SLOT_FRONTEND] = KEY_COLUMN(true),
        [SLOT_RUNTIME] = KEY_COLUMN(false),
        [SLOT_ROLE] = {COLUMN_WORD, .words = dv_role_words, .may_be_empty = true, .fallback = NO_ROLE},
        [SLOT_TENSOR] = OPTIONAL_TEXT,
        [SLOT_FUNC_NAME] = {COLUMN_UNUSED},
    };
    static const struct column rename_columns[] = {
        [RENAME_SLOT] = KEY_COLUMN(false), [RENAME_TENSOR] = OPTIONAL_TEXT, [RENAME_ORDINAL] = ORDINAL_COLUMN};
    static const struct column grid_columns[] = {
        [GRID_SLOT] = KEY_COLUMN(false),
        [GRID_POLICY] = {COLUMN_WORD, .words = dv_policy_words},
        [GRID_CELL_SHAPE] = DIMS_COLUMN(true),
        [GRID_CELL_COUNT] = {COLUMN_INTEGER, .min = -INT64_MAX, .max = INT64_MAX},
        [GRID_OUTCASTS] = {COLUMN_UNUSED},
    };
    static const struct column shape_columns[] = {
        [SHAPE_SLOT] = KEY_COLUMN(false), [SHAPE_TENSOR] = DIMS_COLUMN(false)};
    struct slot_files files;
    files.slots = read_small_file(loader, &dv_slot_file, slot_columns, take_slot_row);
    read_small_file(loader, &dv_slot_rename_file, rename_columns, take_rename_row);
    files.grids = read_small_file(loader, &dv_grid_file, grid_columns, take_grid_row);
    files.shapes = read_small_file(loader, &dv_shape_file, shape_columns, take_shape_row);
    return files;
}
