#include "record/edges.h"

#include "record/writer.h"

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

void dv_edge_row(struct row *row, struct node from, struct node to, enum edge_kind kind, int32_t slot)
{
    dv_row_begin(row, &dv_edge_file);
    dv_row_word(row, dv_edge_words[kind]);
    dv_row_int(row, slot);
    add_node(row, from);
    add_node(row, to);
    dv_row_uint(row, to.batch);
}

void depv_record_edge(depv_task producer, depv_task consumer, depv_edge_kind kind, int32_t slot)
{
    bool is_valid = dv_is_valid_task(producer) && dv_is_valid_task(consumer) && producer.batch <= consumer.batch &&
                    (unsigned)kind <= DEPV_EDGE_REUSE && slot >= NO_SLOT;
    if (!dv_accept(is_valid, __func__) || producer.batch < consumer.batch)
        return;
    struct row row;
    dv_edge_row(&row, dv_task_node(producer), dv_task_node(consumer), (enum edge_kind)kind, slot);
    dv_write(&row);
}
