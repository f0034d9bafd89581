/* Edge rows, between tasks and between the join points of stream order. The caller holds the writer's lock. */
#ifndef DEPVERIFY_RECORD_EDGES_H
#define DEPVERIFY_RECORD_EDGES_H

#include "record/writer.h"

static inline struct node dv_task_node(depv_task task)
{
    return (struct node){dv_task_id(task), task.batch, task.func_key};
}

void dv_append_edge(struct run *run, struct mark from, struct node to);
void dv_append_uncertain_edge(struct run *run, struct node from, struct node to, const depv_doubt *doubt);

#endif
