#include "check/model.h"

#include "support/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { ADDRESS = 4096, SLOT_CELLS = 24 };

int model_below(struct model *model, int bound)
{
    return (int)random_below(&model->random, (uint64_t)bound);
}

void model_start(struct model *model, uint64_t seed, int task_count, bool shuffles_ids)
{
    model->random = seed;
    model->task_count = task_count;
    model->edge_count = model->access_count = 0;
    int per_instance = 1 + model_below(model, 8);
    int64_t instance_step = model_below(model, 4) ? 1 : 1000003;
    for (int i = 0; i < task_count; i++) {
        int place = shuffles_ids ? model_below(model, i + 1) : i;
        model->locks[i] = 0;
        model->labels[i] = 0;
        model->ids[i] = model->ids[place];
        model->ids[place] = (i / per_instance * instance_step) << 16 | i % per_instance;
    }
}

struct model_edge *model_add_edge(struct model *model, int from, int to, bool on_stream)
{
    if (model->edge_count == MODEL_EDGES)
        abort();
    model->edges[model->edge_count] = (struct model_edge){from, to, on_stream};
    return &model->edges[model->edge_count++];
}

static struct model_access *add_access(struct model *model, int task, char kind, int slot)
{
    if (model->access_count == MODEL_ACCESSES)
        abort();
    struct model_access *access = &model->accesses[model->access_count++];
    *access = (struct model_access){.task = task, .slot = slot, .kind = kind};
    return access;
}

static void mark(struct model_access *access, int place)
{
    if (place >= MODEL_PLACES)
        abort();
    access->places[place / 64] |= UINT64_C(1) << place % 64;
}

static const char *list_of(const int *items, int count)
{
    const char *list = "";
    for (int i = 0; i < count; i++)
        list = text("%s%s%d", list, i ? ";" : "", items[i]);
    return text("[%s]", list);
}

struct model_access *model_add_cells(struct model *model, int task, char kind, int slot, const int *cells, int count)
{
    struct model_access *access = add_access(model, task, kind, slot);
    for (int i = 0; i < count; i++)
        mark(access, cells[i]);
    snprintf(access->region, sizeof access->region, "%s", list_of(cells, count));
    return access;
}

struct model_access *model_add_view(struct model *model, int task, char kind, int base, int bits, int rank,
                                    const int *offset, const int *shape, const int *raw_shape)
{
    struct model_access *access = add_access(model, task, kind, MODEL_MEMORY);
    int elements = 1;
    for (int d = 0; d < rank; d++)
        elements *= raw_shape[d];
    int bytes = (elements * bits + 7) / 8;
    access->is_plain = bits % 8 == 0 || (bytes % elements == 0);
    /* The most whole bits that fill the bytes but for the last one's spare bits. */
    for (int wider = 8; wider > bits; wider--)
        bits = bits < 8 && (elements * wider + 7) / 8 == bytes ? wider : bits;
    for (int element = 0; element < elements; element++) {
        bool inside = true;
        for (int d = rank - 1, rest = element; d >= 0; rest /= raw_shape[d--])
            inside &= rest % raw_shape[d] >= offset[d] && rest % raw_shape[d] < offset[d] + shape[d];
        for (int bit = 0; inside && bit < bits; bit++)
            mark(access, base + (element * bits + bit) / 8);
    }
    snprintf(access->region, sizeof access->region, "%d,%d,%s,%s,%s,", ADDRESS + base, ADDRESS + base + bytes,
             list_of(offset, rank), list_of(shape, rank), list_of(raw_shape, rank));
    return access;
}

struct model_access *model_add_tensor(struct model *model, int task, char kind, int base, int bytes, int rank,
                                      const int *shape, const int *strides)
{
    struct model_access *access = add_access(model, task, kind, MODEL_MEMORY);
    int elements = 1, last = 0;
    for (int d = 0; d < rank; d++)
        elements *= shape[d];
    for (int element = 0; element < elements; element++) {
        last = 0;
        for (int d = 0, rest = element; d < rank; rest /= shape[d++])
            last += rest % shape[d] * strides[d];
        for (int byte = 0; byte < bytes; byte++)
            mark(access, base + last * bytes + byte);
    }
    snprintf(access->region, sizeof access->region, "%d,%d,[],%s,[],%s", ADDRESS + base,
             ADDRESS + base + (last + 1) * bytes, list_of(shape, rank), list_of(strides, rank));
    return access;
}

static struct model_access *add_random_tensor(struct model *model, int task, char kind)
{
    int rank = 1 + model_below(model, 3), shape[3], strides[3];
    for (int d = 0; d < rank; d++) {
        shape[d] = 1 + model_below(model, 4);
        strides[d] = model_below(model, 17);
    }
    return model_add_tensor(model, task, kind, model_below(model, 200), 1 + model_below(model, 2), rank, shape,
                            strides);
}

static struct model_access *add_random_view(struct model *model, int task, char kind, bool unknown)
{
    static const int layouts[][3] = {{8, 8}, {4, 16}, {16, 4}, {64}, {4, 4, 4}, {7, 9}, {3, 5, 3}, {2, 3, 10}, {20, 3}};
    static const int widths[] = {8, 16, 16, 32, 4, 1};
    /* Early layouts come up most, so that equal ones meet often. */
    const int *raw_shape = layouts[model_below(model, 1 + model_below(model, sizeof layouts / sizeof *layouts))];
    int rank = raw_shape[2] ? 3 : raw_shape[1] ? 2 : 1, offset[3], shape[3];
    for (int d = 0; d < rank; d++) {
        bool whole = model_below(model, 4) == 0;
        offset[d] = whole ? 0 : model_below(model, raw_shape[d]);
        shape[d] = whole ? raw_shape[d]
                   : unknown || model_below(model, 30)
                       ? 1 + model_below(model, 1 + model_below(model, raw_shape[d] - offset[d]))
                       : 0;
    }
    int base = model_below(model, 3) ? 128 * model_below(model, 2) : model_below(model, 200);
    int bits = unknown ? 8 : widths[model_below(model, 1 + model_below(model, sizeof widths / sizeof *widths))];
    return model_add_view(model, task, kind, base, bits, rank, offset, shape, raw_shape);
}

static struct model_access *add_random_cells(struct model *model, int task, char kind, bool unknown)
{
    int cells[6], count = model_below(model, 6);
    bool is_one_run = true;
    for (int i = 0; i < count; i++) {
        bool goes_on = i && (unknown || model_below(model, 3));
        cells[i] = goes_on ? cells[i - 1] + 1 : model_below(model, 1 + model_below(model, SLOT_CELLS));
        is_one_run &= goes_on || i == 0;
    }
    struct model_access *access = model_add_cells(model, task, kind, model_below(model, MODEL_SLOTS), cells, count);
    access->is_plain = is_one_run;
    if (unknown && count == 0)
        memset(access->places, 0xFF, sizeof access->places);
    return access;
}

void model_add_random_access(struct model *model, int task, bool may_be_in_doubt)
{
    char kind = "RRRWWA"[model_below(model, 6)];
    bool unknown = may_be_in_doubt && model_below(model, 6) == 0;
    int form = model_below(model, 8);
    struct model_access *access = form == 0  ? add_random_tensor(model, task, kind)
                                  : form < 5 ? add_random_view(model, task, kind, unknown)
                                             : add_random_cells(model, task, kind, unknown);
    access->unknown = unknown;
    access->uncertain = may_be_in_doubt && access->slot == MODEL_MEMORY && model_below(model, 12) == 0;
}

static FILE *start_file(const char *run_dir, const char *name, const char *header)
{
    FILE *file = fopen(text("%s/dep_verify_dump/%s", run_dir, name), "w");
    if (!file)
        abort();
    fprintf(file, "%s\n", header);
    return file;
}

static void write_order(const struct model *model, const char *run_dir)
{
    FILE *edges = start_file(run_dir, "dyn_stitch_edges.csv", "stitchKind,producerTaskId,consumerTaskId,seqNo");
    FILE *uncertain = start_file(run_dir, "uncertain_edges.csv", "doubt,producerTaskId,consumerTaskId,seqNo");
    for (const struct model_edge *edge = model->edges; edge < model->edges + model->edge_count; edge++)
        fprintf(edge->uncertain ? uncertain : edges, "%s,%" PRId64 ",%" PRId64 ",7\n",
                edge->uncertain   ? "1"
                : edge->on_stream ? "stream"
                                  : "default",
                model->ids[edge->from], model->ids[edge->to]);
    fclose(edges);
    fclose(uncertain);
}

static void write_tasks(const struct model *model, const char *run_dir)
{
    FILE *locks = start_file(run_dir, "sync_operations.csv", "seqNo,taskId,operation,object,value,ordinal");
    FILE *labels = start_file(run_dir, "task_labels.csv", "seqNo,taskId,label");
    for (int task = 0; task < model->task_count; task++) {
        for (int lock = 0; lock < MODEL_LOCKS; lock++)
            if (model->locks[task] >> lock & 1)
                fprintf(locks, "7,%" PRId64 ",hold,%d,,\n", model->ids[task], lock);
        if (model->labels[task])
            fprintf(labels, "7,%" PRId64 ",%c\n", model->ids[task], model->labels[task]);
    }
    fclose(locks);
    fclose(labels);
}

void model_write(struct model *model, const char *run_dir)
{
    mkdir(text("%s/dep_verify_dump", run_dir), 0777);
    fclose(start_file(run_dir, "slot_mapping.csv", "runtimeSlotIdx,slotRole\n0,INTERNAL\n1,INPUT"));
    fclose(start_file(run_dir, "trace_doubts.csv", "doubt,reason,remedy\n1,it is in doubt,find out"));
    write_order(model, run_dir);
    write_tasks(model, run_dir);
    FILE *cells = start_file(run_dir, "dyn_slot_access.csv",
                             "seqNo,funcIdx,opIdx,taskId,accessType,allConcrete,cellIdxList,slotIdx");
    FILE *memory =
        start_file(run_dir, "mem_rawtensor_access.csv",
                   "seqNo,funcIdx,opIdx,taskId,accessType,allConcrete,base,end,offset,shape,rawShape,strides,doubt");
    for (int i = 0; i < model->access_count; i++) {
        struct model_access *chosen = &model->accesses[i + model_below(model, model->access_count - i)],
                            access = *chosen;
        *chosen = model->accesses[i];
        model->accesses[i] = access;
        int64_t id = model->ids[access.task];
        fprintf(access.slot == MODEL_MEMORY ? memory : cells, "7,%" PRId64 ",%" PRId64 ",%" PRId64 ",%c,%d,%s%s\n",
                id >> 16, id & 0xFFFF, id, access.kind, !access.unknown, access.region,
                access.slot == MODEL_MEMORY ? access.uncertain ? ",1" : "," : text(",%d", access.slot));
    }
    fclose(cells);
    fclose(memory);
}

void model_solve(struct model *model)
{
    static int waiting[MODEL_TASKS];
    int words = model->task_count / 64 + 1;
    for (int task = 0; task < model->task_count; task++) {
        waiting[task] = 0;
        for (int all = 0; all < 2; all++) {
            memset(model->reached[all][task], 0, (size_t)words * sizeof(uint64_t));
            model->reached[all][task][task / 64] = UINT64_C(1) << task % 64;
        }
    }
    for (int i = 0; i < model->edge_count; i++)
        waiting[model->edges[i].to]++;
    for (int position = 0; position < model->task_count; position++) {
        int next = -1;
        for (int task = 0; task < model->task_count; task++)
            if (waiting[task] == 0 && (next < 0 || model->ids[task] < model->ids[next]))
                next = task;
        if (next < 0)
            abort();
        waiting[next] = -1;
        model->positions[next] = position;
        for (int i = 0; i < model->edge_count; i++) {
            if (model->edges[i].from != next)
                continue;
            waiting[model->edges[i].to]--;
            for (int all = model->edges[i].uncertain; all < 2; all++)
                for (int word = 0; word < words; word++)
                    model->reached[all][model->edges[i].to][word] |= model->reached[all][next][word];
        }
    }
}

bool model_ordered(const struct model *model, int a, int b, bool by_uncertain_edges)
{
    const uint64_t(*reached)[MODEL_TASKS / 64 + 1] = model->reached[by_uncertain_edges];
    return (reached[b][a / 64] >> a % 64 | reached[a][b / 64] >> b % 64) & 1;
}

bool model_covers(const struct model_access *outer, const struct model_access *inner)
{
    for (int word = 0; word < MODEL_PLACES / 64; word++)
        if (inner->places[word] & ~outer->places[word])
            return false;
    return true;
}

bool model_conflict(const struct model *model, const struct model_access *a, const struct model_access *b)
{
    if (a->task == b->task || a->slot != b->slot || (a->kind == b->kind && a->kind != 'W') ||
        model->locks[a->task] & model->locks[b->task])
        return false;
    for (int word = 0; word < MODEL_PLACES / 64; word++)
        if (a->places[word] & b->places[word])
            return true;
    return false;
}

static bool is_unwritten(const struct model *model, const struct model_access *read)
{
    bool has_bare_place = false, has_written_place = false;
    for (int word = 0; word < MODEL_PLACES / 64; word++) {
        uint64_t written = 0;
        for (const struct model_access *write = model->accesses; write < model->accesses + model->access_count; write++)
            if (write->slot == read->slot &&
                (write->task == read->task
                     ? write->kind == 'W'
                     : write->kind != 'R' && model->positions[write->task] < model->positions[read->task]))
                written |= write->places[word];
        has_bare_place |= (read->places[word] & ~written) != 0;
        has_written_place |= (read->places[word] & written) != 0;
    }
    return has_bare_place && !(read->unknown && has_written_place);
}

bool model_reads_unwritten(const struct model *model, int task)
{
    for (const struct model_access *read = model->accesses; read < model->accesses + model->access_count; read++)
        if (read->slot == 0 && read->task == task && read->kind != 'W' && is_unwritten(model, read))
            return true;
    return false;
}

int model_task(const struct model *model, int64_t id)
{
    for (int task = 0; task < model->task_count; task++)
        if (model->ids[task] == id)
            return task;
    abort();
}
