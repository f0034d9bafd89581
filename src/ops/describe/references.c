#include "ops/describe/references.h"

#include "ops/describe/guest.h"
#include "ops/describe/position.h"
#include "record/hash.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct kept_tensor {
    uint64_t address, size;
    uint32_t type, format, origin_type, origin_format;
    uint8_t memory, rank, origin_rank;
    uint32_t first_dim; /* its shape starts there, and its origin shape follows */
};

struct kept_tensors {
    size_t input_count, count, dim_count;
    int64_t *dims; /* behind the tensors */
    struct kept_tensor tensors[];
};

struct known_op {
    UT_hash_handle hh;
    struct known_op *prev, *next; /* in `recent`; `prev` is NULL if it was declared */
    struct known_model *model;
    struct kept_tensors *kept;
    char name[];
};

/* It lasts while it has an operator. */
struct known_model {
    UT_hash_handle hh;
    uint32_t id;
    struct known_op *ops;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct known {
    struct known_model *models;
    struct known_op *recent; /* from the one that was recorded longest ago */
    size_t recent_count;
} known;

static void recover_in_child(void)
{
    if (reset_lock_in_child(&lock))
        known = (struct known){0};
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, recover_in_child);
}

static size_t most_dims_of(const depv_tensor *tensors, size_t count)
{
    size_t dims = 0;
    for (size_t i = 0; i < count; i++)
        dims += tensors[i].refers_to ? 2 * DEPV_OP_MAX_RANK : tensors[i].shape.rank + tensors[i].origin_shape.rank;
    return dims;
}

struct kept_tensors *dv_kept_tensors_new(const depv_op *op)
{
    if (!op->model || !op->name)
        return NULL;
    size_t count = op->input_count + op->output_count;
    size_t dims = most_dims_of(op->inputs, op->input_count) + most_dims_of(op->outputs, op->output_count);
    struct kept_tensors *kept = malloc(sizeof *kept + count * sizeof kept->tensors[0] + dims * sizeof *kept->dims);
    if (kept)
        *kept = (struct kept_tensors){.input_count = op->input_count, .dims = (int64_t *)&kept->tensors[count]};
    return kept;
}

static void keep_dims(struct kept_tensors *kept, const depv_dims *dims)
{
    for (size_t i = 0; i < dims->rank; i++)
        kept->dims[kept->dim_count++] = dims->dims[i];
}

void dv_keep_tensor(struct kept_tensors *kept, const depv_tensor *tensor)
{
    kept->tensors[kept->count++] = (struct kept_tensor){.address = tensor->address,
                                                        .size = tensor->size,
                                                        .type = tensor->type,
                                                        .format = tensor->format,
                                                        .origin_type = tensor->origin_type,
                                                        .origin_format = tensor->origin_format,
                                                        .memory = (uint8_t)tensor->memory,
                                                        .rank = (uint8_t)tensor->shape.rank,
                                                        .origin_rank = (uint8_t)tensor->origin_shape.rank,
                                                        .first_dim = (uint32_t)kept->dim_count};
    keep_dims(kept, &tensor->shape);
    keep_dims(kept, &tensor->origin_shape);
}

static depv_dims dims_at(const int64_t *first, uint32_t rank)
{
    depv_dims dims = {rank};
    memcpy(dims.dims, first, rank * sizeof *first);
    return dims;
}

static void take_over(depv_tensor *tensor, const struct kept_tensors *kept, size_t index)
{
    const struct kept_tensor *from = &kept->tensors[index];
    tensor->address = from->address;
    tensor->size = from->size;
    tensor->type = from->type;
    tensor->format = from->format;
    tensor->origin_type = from->origin_type;
    tensor->origin_format = from->origin_format;
    tensor->memory = from->memory;
    tensor->shape = dims_at(kept->dims + from->first_dim, from->rank);
    tensor->origin_shape = dims_at(kept->dims + from->first_dim + from->rank, from->origin_rank);
}

static struct known_model *find_model(uint32_t id)
{
    struct known_model *model;
    HASH_FIND(hh, known.models, &id, sizeof id, model);
    return model;
}

static struct known_model *add_model(uint32_t id)
{
    struct known_model *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    model->id = id;
    HASH_ADD(hh, known.models, id, sizeof id, model);
    if (WAS_ADDED(model))
        return model;
    free(model);
    return NULL;
}

static struct known_op *find_op(const struct known_model *model, const char *name, size_t length)
{
    struct known_op *op = NULL;
    if (model)
        HASH_FIND(hh, model->ops, name, length, op);
    return op;
}

static struct known_op *add_op(uint32_t model_id, const char *name, size_t length)
{
    struct known_model *model = find_model(model_id);
    if (!model)
        model = add_model(model_id);
    struct known_op *op = model ? calloc(1, sizeof *op + length) : NULL;
    if (!op)
        return NULL;
    op->model = model;
    memcpy(op->name, name, length);
    HASH_ADD_KEYPTR(hh, op->model->ops, op->name, length, op);
    if (WAS_ADDED(op))
        return op;
    free(op);
    return NULL;
}

static void leave_recent(struct known_op *op)
{
    if (!op->prev)
        return;
    DL_DELETE(known.recent, op);
    op->prev = NULL;
    known.recent_count--;
}

static void forget_op(struct known_op *op)
{
    leave_recent(op);
    HASH_DELETE(hh, op->model->ops, op);
    if (!op->model->ops) {
        HASH_DELETE(hh, known.models, op->model);
        free(op->model);
    }
    free(op->kept);
    free(op);
}

void dv_remember_op(const depv_op *given, struct kept_tensors *kept, bool is_declared)
{
    size_t length = strlen(given->name);
    pthread_mutex_lock(&lock);
    struct known_op *op = find_op(find_model(given->model->id), given->name, length);
    bool stays = is_declared || (op && !op->prev);
    if (!op)
        op = add_op(given->model->id, given->name, length);
    struct kept_tensors *unwanted = op ? op->kept : kept;
    if (op) {
        op->kept = kept;
        leave_recent(op);
    }
    if (op && !stays) {
        DL_APPEND(known.recent, op);
        if (++known.recent_count > DEPV_RECENT_OPS)
            forget_op(known.recent);
    }
    pthread_mutex_unlock(&lock);
    free(unwanted);
}

void dv_forget_model(uint32_t id)
{
    pthread_mutex_lock(&lock);
    const struct known_model *model = find_model(id);
    for (struct known_op *op = model ? model->ops : NULL, *next; op; op = next) {
        next = op->hh.next;
        forget_op(op);
    }
    pthread_mutex_unlock(&lock);
}

static const char *take_tensor(const struct known_op *op, struct position position, depv_tensor *tensor)
{
    if (!op)
        return "it refers to an operator that its model has neither declared nor recorded lately";
    size_t first = position.io == IO_INPUT ? 0 : op->kept->input_count;
    size_t end = position.io == IO_INPUT ? op->kept->input_count : op->kept->count;
    if (position.index >= end - first)
        return "it refers to a tensor that the other operator lacks";
    take_over(tensor, op->kept, first + position.index);
    return NULL;
}

const char *dv_follow_reference(const depv_model *model, depv_tensor *tensor)
{
    size_t length;
    struct position position;
    if (!dv_parse_reference(tensor->refers_to, &length, &position))
        return "its refers_to is not of the form OP:input:N or OP:output:N";
    if (!model)
        return "only an operator of a model can refer to another";
    pthread_mutex_lock(&lock);
    const char *problem = take_tensor(find_op(find_model(model->id), tensor->refers_to, length), position, tensor);
    pthread_mutex_unlock(&lock);
    return problem;
}
