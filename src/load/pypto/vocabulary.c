/* Findings in a kernel author's words: tensors, rows and columns, Python lines and iterations. */
#include "base/text.h"
#include "load/pypto/fixes.h"
#include "load/pypto/pypto.h"

#include <inttypes.h>

static void load(struct trace *trace)
{
    index_cell_rows(pypto_of(trace));
}

static bool has_memory_row(struct party party)
{
    return party.access && !party.access->is_cell;
}

static int32_t slot_of_party(const struct trace *trace, struct party party)
{
    return has_memory_row(party) ? slot_of_row(trace, party.access)
           : party.access        ? access_slot(party.access)
                                 : NO_SLOT;
}

static const char *tensor_name(const struct trace *trace, struct party party)
{
    const struct call_operand *operand = has_memory_row(party) ? operand_of_row(trace, party.access) : NULL;
    if (operand && operand->symbol)
        return operand->symbol;
    const struct slot *slot = trace_slot(trace, slot_of_party(trace, party));
    return slot ? slot->name : NULL;
}

static struct source_line source_line(const struct trace *trace, struct party party)
{
    const struct call_operand *operand = has_memory_row(party) ? operand_of_row(trace, party.access) : NULL;
    const struct call *call = operand ? NULL : call_of_task(pypto_of(trace), task_of_party(trace, party));
    return operand ? operand->use.line : call ? call->line : (struct source_line){0};
}

static const char *kernel(const struct trace *trace, uint32_t batch)
{
    (void)batch;
    const struct pypto *pypto = pypto_of(trace);
    if (pypto->program && pypto->program->kernel)
        return pypto->program->kernel;
    return pypto->iterations.flow ? pypto->iterations.flow->kernel : NULL;
}

/* Outer loops first. A serial loop is left out if it has one trip, or if nothing is known of this one. */
static void add_trips(char **text, size_t start, const struct iterations *iterations, uint32_t place)
{
    if (place == NO_TRIP)
        return;
    const struct trip *trip = &iterations->trips[place];
    const struct statement *loop = &iterations->flow->statements[trip->loop];
    bool is_known = trip->is_counted && loop->has_literal_start;
    add_trips(text, start, iterations, trip->outer);
    if (!loop->is_parallel && (!is_known || (loop->trips == 1 && loop->unroll <= 1)))
        return;
    int64_t index = loop->start + trip->number * loop->step;
    text_add(text, arrlenu(*text) > start ? ", " : "");
    if (!is_known)
        text_add(text, "an iteration");
    else if (loop->unroll > 1)
        text_printf(text, "iterations %" PRId64 "-%" PRId64, index, index + loop->step - loop->step / loop->unroll);
    else
        text_printf(text, "iteration %" PRId64, index);
    text_add(text, " of ");
    add_loop_name(text, loop);
}

static void add_iteration(char **text, const struct trace *trace, struct party party)
{
    const struct pypto_task *task = task_of_party(trace, party);
    if (task && pypto_of(trace)->iterations.flow)
        add_trips(text, arrlenu(*text), &pypto_of(trace)->iterations, task->trip);
}

struct index_box {
    int64_t first[MAX_DIMS], last[MAX_DIMS];
};

static void index_of(const struct tensor_key *tensor, uint64_t element, int64_t *index)
{
    for (size_t d = tensor->rank; d-- > 1; element /= (uint64_t)tensor->shape[d])
        index[d] = (int64_t)(element % (uint64_t)tensor->shape[d]);
    index[0] = (int64_t)element;
}

/* The first and the last element of a region, as the tensor of `shaped` indexes them. */
static struct index_box box_of(const struct trace *trace, const struct access *shaped, struct region region)
{
    const struct view *view = access_view(trace, shaped);
    const struct tensor_key *tensor = &tensor_of_row(trace, shaped)->key;
    struct index_box box = {0};
    index_of(tensor, (region.begin - view->base) / view->element_bytes, box.first);
    index_of(tensor, (region.begin + region.span - 1 - view->base) / view->element_bytes, box.last);
    return box;
}

static bool has_indices(const struct trace *trace, struct party party)
{
    if (!has_memory_row(party) || party.access->unknown || party.access->touches_nothing)
        return false;
    const struct tensor_key *tensor = &tensor_of_row(trace, party.access)->key;
    return tensor->rank > 0 && access_view(trace, party.access)->element_bytes > 0;
}

static bool are_shaped_alike(const struct trace *trace, const struct access *a, const struct access *b)
{
    const struct tensor_key *one = &tensor_of_row(trace, a)->key, *other = &tensor_of_row(trace, b)->key;
    const struct view *first = access_view(trace, a), *second = access_view(trace, b);
    return first->base == second->base && first->element_bytes == second->element_bytes && one->rank == other->rank &&
           !memcmp(one->shape + 1, other->shape + 1, (one->rank - 1) * sizeof *one->shape);
}

static void add_index_range(char **text, const char *noun, int64_t first, int64_t last)
{
    if (first == last)
        text_printf(text, "%s %" PRId64, noun, first);
    else
        text_printf(text, "%ss %" PRId64 "-%" PRId64, noun, first, last);
}

static void add_box(char **text, const struct tensor_key *tensor, const struct index_box *box)
{
    if (tensor->rank > 2) {
        for (size_t d = 0; d < tensor->rank; d++)
            text_printf(text, "%s%" PRId64 ":%" PRId64, d ? ", " : "elements [", box->first[d], box->last[d] + 1);
        text_add(text, "]");
        return;
    }
    add_index_range(text, tensor->rank == 2 ? "row" : "element", box->first[0], box->last[0]);
    if (tensor->rank == 2 && box->last[1] - box->first[1] + 1 < tensor->shape[1])
        add_index_range(text, ", column", box->first[1], box->last[1]);
}

/* What both sides touch if they shape the tensor alike, and else what one of them does. */
static void add_elements(char **text, const struct trace *trace, struct party first, struct party second,
                         struct region shared)
{
    const struct access *shown = has_indices(trace, first)    ? first.access
                                 : has_indices(trace, second) ? second.access
                                                              : NULL;
    if (!shown) {
        text_add(text, has_memory_row(second) && second.access->unknown ? "elements that the core picks" : "");
        return;
    }
    const struct tensor_key *tensor = &tensor_of_row(trace, shown)->key;
    struct index_box box = box_of(trace, shown, first.access ? access_region(trace, shown) : shared);
    bool are_alike =
        has_indices(trace, first) && has_indices(trace, second) && are_shaped_alike(trace, first.access, second.access);
    if (are_alike) {
        struct index_box other = box_of(trace, shown, access_region(trace, second.access));
        for (size_t d = 0; d < tensor->rank; d++) {
            box.first[d] = GREATER(box.first[d], other.first[d]);
            box.last[d] = LESSER(box.last[d], other.last[d]);
        }
    }
    text_add(text, are_alike || !first.access ? "" : "within ");
    add_box(text, tensor, &box);
}

static uint64_t row_bytes(const struct trace *trace, struct party party)
{
    if (!has_indices(trace, party))
        return 0;
    const struct tensor_key *tensor = &tensor_of_row(trace, party.access)->key;
    return tensor->rank < 2
               ? 0
               : (uint64_t)tensor->shape[tensor->rank - 1] * access_view(trace, party.access)->element_bytes;
}

const struct vocabulary *pypto_vocabulary(const struct pypto *pypto)
{
    static const struct vocabulary for_csv_alone = {.load = load,
                                                    .tensor = tensor_name,
                                                    .slot = slot_of_party,
                                                    .add_cells = add_cells_of_parties,
                                                    .kernel = kernel,
                                                    .row_bytes = row_bytes,
                                                    .add_iteration = add_iteration};
    struct vocabulary *vocabulary = NEW_ARRAY(struct vocabulary, 1);
    *vocabulary = for_csv_alone;
    if (pypto->program) {
        vocabulary->source_line = source_line;
        vocabulary->add_elements = add_elements;
        vocabulary->add_fix = add_pypto_fix;
        vocabulary->add_doubt = add_pypto_doubt;
        vocabulary->data_noun = "tensor";
        vocabulary->hides_tasks = true;
    }
    return vocabulary;
}
