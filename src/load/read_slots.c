/* Each slot's names, role and cell grid. */
#include "load/loader.h"

struct slot *trace_slot(const struct trace *trace, int32_t id)
{
    struct slot *slot;
    HASH_FIND_BYHASHVALUE(hh, trace->slots, &id, sizeof id, hash_of_id(id), slot);
    return slot;
}

static struct slot *declare_slot(const struct csv_row *row, int column)
{
    struct trace *trace = ((struct loader *)row->context)->trace;
    int32_t id = (int32_t)row->values[column].number;
    struct slot *slot = trace_slot(trace, id);
    if (!slot) {
        slot = NEW_ZEROED(struct slot, 1);
        slot->id = id;
        slot->role = NO_ROLE;
        HASH_ADD_BYHASHVALUE(hh, trace->slots, id, sizeof id, hash_of_id(id), slot);
    }
    return slot;
}

static void add_name(struct slot *slot, const char *name)
{
    arrput(slot->names, mem_printf("%s", name));
    /* The one that findings show must not depend on the order of the rows. */
    if (strcmp(name, slot->names[0]) < 0) {
        const char *shown = arrlast(slot->names);
        arrlast(slot->names) = slot->names[0];
        slot->names[0] = shown;
    }
}

static void take_slot_row(struct csv_row *row)
{
    struct slot *slot = declare_slot(row, SLOT_RUNTIME);
    int role = (int)row->values[SLOT_ROLE].number;
    /* If any tensor in the slot brings data, the slot does. */
    if (role != NO_ROLE && (slot->role == NO_ROLE || role < slot->role))
        slot->role = role;
    if (csv_given(row, SLOT_TENSOR))
        add_name(slot, row->values[SLOT_TENSOR].text);
}

static void keep_list(int64_t **kept, const struct csv_value *value)
{
    arrclear(*kept);
    arrappend(*kept, value->items, arrlenu(value->items));
}

static void take_grid_row(struct csv_row *row)
{
    struct slot *slot = declare_slot(row, GRID_SLOT);
    if (row->values[GRID_POLICY].number != POLICY_PARTIAL)
        return;
    slot->has_grid = true;
    /* PyPTO counts 0 cells where it does not know the shape. */
    slot->is_bounded |= row->values[GRID_CELL_COUNT].number >= ((struct loader *)row->context)->is_pypto;
    if (row->values[GRID_CELL_COUNT].number >= slot->cell_count) {
        slot->cell_count = row->values[GRID_CELL_COUNT].number;
        keep_list(&slot->cell_shape, &row->values[GRID_CELL_SHAPE]);
    }
}

static void take_shape_row(struct csv_row *row)
{
    keep_list(&declare_slot(row, SHAPE_SLOT)->tensor_shape, &row->values[SHAPE_TENSOR]);
}

void read_slots(struct loader *loader)
{
    static const struct column slot_columns[] = {
        [SLOT_RUNTIME] = KEY_COLUMN(false),
        [SLOT_ROLE] = {COLUMN_WORD, .words = dv_role_words, .may_be_empty = true, .fallback = NO_ROLE},
        [SLOT_TENSOR] = OPTIONAL_TEXT,
        [SLOT_FUNC_NAME] = {COLUMN_UNUSED},
    };
    static const struct column grid_columns[] = {
        [GRID_SLOT] = KEY_COLUMN(false),
        [GRID_POLICY] = {COLUMN_WORD, .words = dv_policy_words},
        [GRID_CELL_SHAPE] = DIMS_COLUMN(true),
        [GRID_CELL_COUNT] = {COLUMN_INTEGER, .min = -INT64_MAX, .max = INT64_MAX},
        [GRID_OUTCASTS] = {COLUMN_UNUSED},
    };
    static const struct column shape_columns[] = {
        [SHAPE_SLOT] = KEY_COLUMN(false), [SHAPE_TENSOR] = DIMS_COLUMN(false)};
    loader->slot_file = read_small_file(loader, &dv_slot_file, slot_columns, take_slot_row);
    loader->grid_file = read_small_file(loader, &dv_grid_file, grid_columns, take_grid_row);
    read_small_file(loader, &dv_shape_file, shape_columns, take_shape_row);
    /* PyPTO logs the writes of a slot cell by cell only if the slot has one grid. */
    for (struct slot *slot = loader->trace->slots; slot; slot = slot->hh.next)
        slot->starts_unwritten = slot->role == ROLE_INTERNAL && (slot->has_grid || !loader->is_pypto);
}
