#include "record/edges.h"

#include "record/doubts.h"

_Static_assert((int)DEPV_EDGE_DEFAULT == KIND_DEFAULT && (int)DEPV_EDGE_PARTIAL == KIND_PARTIAL &&
                   (int)DEPV_EDGE_FULL_COVER == KIND_FULL_COVER && (int)DEPV_EDGE_REUSE == KIND_REUSE,
               "a depv_edge_kind indexes the format's words");

static void add_node(struct row *row, struct node node)
{
    if (node.id < 0)
        ROW_INTS(row, -1, -1, -1, node.id);
    else
        ROW_INTS(row, node.func_key, node.id >> OP_BITS, node.id % (1 << OP_BITS), node.id);
}

static void edge_row(struct row *row, struct node from, struct node to, enum edge_kind kind, int32_t slot)
{
    dv_row_begin(row, &dv_edge_file);
    dv_row_word(row, dv_edge_words[kind]);
    dv_row_int(row, slot);
    add_node(row, from);
    add_node(row, to);
    dv_row_uint(row, to.batch);
}

void dv_append_edge(struct run *run, struct mark from, struct node to)
{
    struct row row;
    edge_row(&row, from.node, to, from.kind, NO_SLOT);
    dv_append(run, &row);
}

void dv_append_uncertain_edge(struct run *run, struct node from, struct node to, const depv_doubt *doubt)
{
    struct row row;
    dv_row_begin(&row, &dv_uncertain_edge_file);
    ROW_INTS(&row, to.batch, from.id, to.id);
    dv_row_doubt(run, &row, doubt);
    dv_append(run, &row);
}

static inline const char *edge_fault(depv_task producer, depv_task consumer)
{
    return FIRST_FAULT(dv_task_fault(producer), dv_task_fault(consumer),
                       UNLESS(producer.batch <= consumer.batch, "the edge leads into an earlier batch"));
}

void depv_record_edge(depv_task producer, depv_task consumer, depv_edge_kind kind, int32_t slot)
{
    if (!ACCEPT(edge_fault(producer, consumer),
                UNLESS((unsigned)kind <= DEPV_EDGE_REUSE, "the kind is not a depv_edge_kind"),
                UNLESS(slot >= NO_SLOT, "the slot is negative, and not DEPV_NO_SLOT")) ||
        producer.batch < consumer.batch)
        return;
    struct row row;
    edge_row(&row, dv_task_node(producer), dv_task_node(consumer), (enum edge_kind)kind, slot);
    dv_write(&row);
}

void depv_record_uncertain_edge(depv_task producer, depv_task consumer, const depv_doubt *doubt)
{
    bool is_needed = ACCEPT(edge_fault(producer, consumer), dv_doubt_fault(doubt)) && producer.batch == consumer.batch;
    struct run *run = is_needed ? dv_lock() : NULL;
    if (run) {
        dv_append_uncertain_edge(run, dv_task_node(producer), dv_task_node(consumer), doubt);
        dv_unlock();
    }
}
