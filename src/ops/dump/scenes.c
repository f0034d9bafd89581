#include "ops/dump/scenes.h"

#include "ops/describe/notices.h"
#include "ops/dump/output.h"
#include "ops/dump/selection.h"
#include "ops/dump/session.h"
#include "ops/dump/watcher.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const struct dump_config *config_of(const struct execution *execution)
{
    return &execution->session->config;
}

static bool dumps(const struct dump_config *config, enum tensor_io io)
{
    if (io == IO_WORKSPACE)
        return config->scene == SCENE_EXCEPTION;
    return config->mode == MODE_ALL || (config->mode == MODE_INPUT) == (io == IO_INPUT);
}

static bool needs_values(const struct execution *execution, struct position position)
{
    const struct dump_config *config = config_of(execution);
    bool wanted = config->scene == SCENE_WATCHER
                      ? dv_watches_op(config, execution->op->name) && position.io == IO_OUTPUT
                  : config->scene == SCENE_OVERFLOW ? position.io != IO_WORKSPACE
                                                    : dumps(config, position.io);
    return wanted && !dv_blacklists(config, execution->op, position);
}

static bool list_subjects(struct execution *execution)
{
    size_t count = argument_count(execution->op);
    execution->arguments = calloc(count + 1, sizeof *execution->arguments);
    execution->subjects = calloc(count + 1, sizeof *execution->subjects);
    if (!execution->arguments || !execution->subjects)
        return false;
    struct argument *argument = execution->arguments;
    for (struct argument_walk walk = {.op = execution->op}; dv_next_argument(&walk, argument); argument++) {
        if (!needs_values(execution, argument->position))
            continue;
        if (argument->window.kind == WINDOW_BOX)
            execution->subjects[execution->subject_count++] = (struct subject){
                argument->position, argument->tensor->format, {execution->device, argument->window}, false};
        else if (argument->problem || argument->window.kind != WINDOW_NONE)
            dv_dump_failed(EINVAL, "cannot read %s %" PRIu64 " of %s, as %s", dv_io_words[argument->position.io],
                           argument->position.index, or_empty(execution->op->name),
                           argument->problem ? argument->problem : "its slice is no box within its shape");
    }
    return true;
}

static void close_execution(struct execution *execution)
{
    for (size_t i = 0; i < execution->subject_count; i++)
        if (execution->subjects[i].held)
            dv_values_free(&execution->subjects[i].values);
    dv_session_leave(execution->session);
    free(execution->arguments);
    free(execution->subjects);
    free(execution);
}

static struct execution *open_execution(const depv_op *op)
{
    struct execution entered = {.op = op};
    if (!dv_session_enter(&entered))
        return NULL;
    bool wanted = entered.selected || config_of(&entered)->scene == SCENE_WATCHER;
    struct execution *execution = wanted ? malloc(sizeof *execution) : NULL;
    if (execution) {
        *execution = entered;
        execution->time = dv_unique_time();
        if (list_subjects(execution))
            return execution;
        close_execution(execution);
    } else {
        dv_session_leave(entered.session);
    }
    if (wanted)
        dv_dump_failed(ENOMEM, "cannot dump %s", or_empty(op->name));
    return NULL;
}

static void dump_side(const struct execution *execution, enum tensor_io io)
{
    for (size_t i = 0; i < execution->subject_count; i++)
        if (execution->subjects[i].position.io == io && dumps(config_of(execution), io))
            dv_dump_subject(execution, or_empty(execution->op->name), &execution->subjects[i]);
}

static void dump_all(const struct execution *execution)
{
    for (enum tensor_io io = IO_INPUT; io < IO_COUNT; io++)
        dump_side(execution, io);
}

/* Whether the inputs are wanted shows only after the run, which may have overwritten them. */
static void hold_inputs(struct execution *execution)
{
    for (size_t i = 0; i < execution->subject_count && execution->subjects[i].position.io == IO_INPUT; i++) {
        struct subject *input = &execution->subjects[i];
        int error = dv_values_copy(&input->values, &input->values);
        input->held = !error;
        if (error)
            dv_subject_failed(execution, input->position, error);
    }
}

static const struct subject *first_not_finite(const struct execution *execution, enum tensor_io io,
                                              struct statistics *found)
{
    for (size_t i = 0; i < execution->subject_count; i++) {
        const struct subject *subject = &execution->subjects[i];
        if (subject->position.io == io && dv_measure(execution, subject, found) &&
            found->nans + found->negative_infs + found->positive_infs > 0)
            return subject;
    }
    return NULL;
}

static void check_for_overflow(const struct execution *execution)
{
    struct statistics found, of_input;
    const struct subject *output = first_not_finite(execution, IO_OUTPUT, &found);
    if (!output)
        return;
    const struct subject *input = first_not_finite(execution, IO_INPUT, &of_input);
    char origin[NOTICE_BYTES] = "it arose there";
    if (input)
        sprintf(origin, "its input %" PRIu64 " was not finite either", input->position.index);
    dv_alert(execution, ALERT_OVERFLOW,
             "output %" PRIu64 " of %s holds %" PRIu64 " NaN and %" PRIu64 " Inf in %" PRIu64 " values; %s",
             output->position.index, or_empty(execution->op->name), found.nans,
             found.negative_infs + found.positive_infs, found.count, origin);
    dump_all(execution);
}

static void take_outputs(const struct execution *execution)
{
    if (config_of(execution)->scene == SCENE_NORMAL)
        dump_side(execution, IO_OUTPUT);
    else if (config_of(execution)->scene == SCENE_OVERFLOW)
        check_for_overflow(execution);
    else if (config_of(execution)->scene == SCENE_WATCHER)
        dv_watcher_adopt(execution);
}

/* A graph input has no task, so it appears as the output of a Data operator with its consumer's ids. */
static void take_graph_inputs(const depv_op *consumer)
{
    struct argument input;
    for (struct argument_walk walk = {.op = consumer};
         dv_next_argument(&walk, &input) && input.position.io == IO_INPUT;) {
        if (!*or_empty(input.tensor->graph_input))
            continue;
        depv_op data = {.task = consumer->task,
                        .name = input.tensor->graph_input,
                        .type = "Data",
                        .model = consumer->model,
                        .ids = consumer->ids,
                        .outputs = input.tensor,
                        .output_count = 1};
        struct execution *execution = open_execution(&data);
        if (execution) {
            take_outputs(execution);
            close_execution(execution);
        }
    }
}

struct execution *dv_execution_begin(const depv_op *op)
{
    take_graph_inputs(op);
    struct execution *execution = open_execution(op);
    if (!execution)
        return NULL;
    if (config_of(execution)->scene == SCENE_NORMAL)
        dump_side(execution, IO_INPUT);
    else if (config_of(execution)->scene == SCENE_WATCHER)
        dv_watcher_before(execution);
    else
        hold_inputs(execution);
    return execution;
}

void dv_execution_end(struct execution *execution, int status)
{
    if (config_of(execution)->scene == SCENE_WATCHER)
        dv_watcher_after(execution);
    if (config_of(execution)->scene == SCENE_EXCEPTION && status != 0) {
        dv_alert(execution, ALERT_FAULT, "%s failed with status %d", or_empty(execution->op->name), status);
        dump_all(execution);
    }
    take_outputs(execution);
    close_execution(execution);
}
