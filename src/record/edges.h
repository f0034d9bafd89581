/* Edge rows, between tasks and between the join points of stream order. */
#ifndef DEPVERIFY_RECORD_EDGES_H
#define DEPVERIFY_RECORD_EDGES_H

#include "record/row.h"
#include "record/task.h"

/* A task, or with a negative id a join point. */
struct node {
    int64_t id;
    uint32_t batch;
    int32_t func_key;
};

static inline struct node dv_task_node(depv_task task)
{
    return (struct node){dv_task_id(task), task.batch, task.func_key};
}

void dv_edge_row(struct row *row, struct node from, struct node to, enum edge_kind kind, int32_t slot);

#endif
