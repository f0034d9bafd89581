#include "ops/describe/references.h"

#include "ops/describe/guest.h"
#include "ops/describe/position.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct known_model {
    struct known_model *next;
    uint32_t id;
    void *ops; /* a tsearch tree of struct known_op */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct known_model *models;

static void recover_in_child(void)
{
    if (reset_lock_in_child(&lock))
        models = NULL;
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, recover_in_child);
}

static struct known_model **link_to(uint32_t id)
{
    struct known_model **link = &models;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

static int compare_names(const void *left, const void *right)
{
    const struct known_op *a = left, *b = right;
    if (a->name_length != b->name_length)
        return a->name_length < b->name_length ? -1 : 1;
    return memcmp(a->name, b->name, a->name_length);
}

struct known_op *dv_known_op_new(const depv_op *op)
{
    if (!op->model || !op->name)
        return NULL;
    size_t count = op->input_count + op->output_count, length = strlen(op->name);
    struct known_op *known = malloc(sizeof *known + count * sizeof known->tensors[0] + length);
    if (known)
        *known = (struct known_op){memcpy(&known->tensors[count], op->name, length), length, op->input_count,
                                   op->output_count};
    return known;
}

struct storage dv_storage_of(const depv_tensor *tensor)
{
    return (struct storage){tensor->type,          tensor->format, tensor->origin_type,
                            tensor->origin_format, tensor->shape,  tensor->origin_shape,
                            tensor->address,       tensor->size,   tensor->memory};
}

static void take_storage(depv_tensor *tensor, const struct storage *storage)
{
    tensor->type = storage->type;
    tensor->format = storage->format;
    tensor->origin_type = storage->origin_type;
    tensor->origin_format = storage->origin_format;
    tensor->shape = storage->shape;
    tensor->origin_shape = storage->origin_shape;
    tensor->address = storage->address;
    tensor->size = storage->size;
    tensor->memory = storage->memory;
}

void dv_remember_op(const depv_model *model, struct known_op *known)
{
    pthread_mutex_lock(&lock);
    struct known_model **link = link_to(model->id);
    if (!*link && (*link = calloc(1, sizeof **link)))
        (*link)->id = model->id;
    struct known_op **place = *link ? tsearch(known, &(*link)->ops, compare_names) : NULL;
    struct known_op *unwanted = !place ? known : *place != known ? *place : NULL;
    if (place)
        *place = known;
    pthread_mutex_unlock(&lock);
    free(unwanted);
}

void dv_forget_model(uint32_t id)
{
    pthread_mutex_lock(&lock);
    struct known_model **link = link_to(id), *model = *link;
    if (model) {
        *link = model->next;
        tdestroy(model->ops, free);
        free(model);
    }
    pthread_mutex_unlock(&lock);
}

static const char *take_tensor(uint32_t model_id, const struct known_op *key, struct position position,
                               depv_tensor *tensor)
{
    const struct known_model *model = *link_to(model_id);
    struct known_op *const *found = model ? tfind(key, &model->ops, compare_names) : NULL;
    if (!found)
        return "it refers to an operator that its model has not recorded or declared yet";
    bool is_input = position.io == IO_INPUT;
    if (position.index >= (is_input ? (*found)->input_count : (*found)->output_count))
        return "it refers to a tensor that the other operator lacks";
    take_storage(tensor, &(*found)->tensors[(is_input ? 0 : (*found)->input_count) + position.index]);
    return NULL;
}

const char *dv_follow_reference(const depv_model *model, depv_tensor *tensor)
{
    struct known_op key = {.name = tensor->refers_to};
    struct position position;
    if (!dv_parse_reference(tensor->refers_to, &key.name_length, &position))
        return "its refers_to is not of the form OP:input:N or OP:output:N";
    if (!model)
        return "only an operator of a model can refer to another";
    pthread_mutex_lock(&lock);
    const char *problem = take_tensor(model->id, &key, position, tensor);
    pthread_mutex_unlock(&lock);
    return problem;
}
