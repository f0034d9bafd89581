/* The layouts of msprof's binary records, which are little-endian and packed. Offsets count from a record's start. */
#include "load/msprof/dictionary.h"

#include <endian.h>
#include <inttypes.h>

enum { MAGIC = 0x5A5A, ADDITIONAL_BYTES = 256, COMPACT_BYTES = 64, API_BYTES = 40 };
enum { NODE_LEVEL = 10000, MODEL_LEVEL = 15000 };
enum { LAUNCH_TYPE = 5, MODEL_EXECUTE_TYPE = 1, MODEL_LOAD_TYPE = 2, WIDE_TASK_TYPE = 808 };

struct record {
    const struct slice *slice;
    size_t start;
};

static uint64_t number_at(struct record record, size_t offset, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, record.slice->bytes + record.start + offset, size);
    return le64toh(number);
}

#define U8(offset) ((uint32_t)number_at(record, offset, 1))
#define U16(offset) ((uint32_t)number_at(record, offset, 2))
#define U32(offset) ((uint32_t)number_at(record, offset, 4))
#define U64(offset) number_at(record, offset, 8)

static uint32_t at_most(struct record record, size_t offset, uint32_t most, const char *what)
{
    if (U32(offset) > most)
        fail("%s: byte %zu: %s is %" PRIu32 ", but can be at most %" PRIu32, record.slice->path, record.start + offset,
             what, U32(offset), most);
    return U32(offset);
}

static struct prof_origin origin_of(struct record record, uint64_t name)
{
    return (struct prof_origin){U32(8), U64(16), name};
}

static void decode_tensors(struct capture *capture, struct record record)
{
    for (size_t i = 0, count = at_most(record, 32, 5, "the count of tensors"); i < count; i++) {
        size_t at = 36 + 44 * i;
        struct prof_tensor tensor = {.origin = origin_of(record, U64(24)), .format = U32(at + 4), .type = U32(at + 8)};
        tensor.output = at_most(record, at, 1, "a tensor's kind (0 input, 1 output)");
        while (tensor.rank < PROF_MAX_DIMS && (tensor.dims[tensor.rank] = U32(at + 12 + 4 * tensor.rank)) != 0)
            tensor.rank++;
        arrput(capture->tensors, tensor);
    }
}

static void decode_contexts(struct capture *capture, struct record record)
{
    for (size_t i = 0, count = at_most(record, 32, 55, "the count of context ids"); i < count; i++)
        arrput(capture->contexts, ((struct prof_context){origin_of(record, U64(24)), U32(36 + 4 * i)}));
}

static void decode_fusion(struct capture *capture, struct record record)
{
    struct prof_fusion fusion = {.name = U64(24),
                                 .input = U64(36),
                                 .output = U64(44),
                                 .weight = U64(52),
                                 .workspace = U64(60),
                                 .total = U64(68)};
    for (size_t i = 0, count = at_most(record, 32, PROF_MAX_FUSED, "the count of fused operators"); i < count; i++) {
        fusion.original = U64(76 + 8 * i);
        arrput(capture->fusions, fusion);
    }
}

static void decode_graph_id(struct capture *capture, struct record record)
{
    arrput(capture->models, ((struct prof_model){.name = U64(24), .graph = U32(32), .id = U32(36)}));
}

static void decode_memory_application(struct capture *capture, struct record record)
{
    struct prof_allocation allocation = {.name = U64(24),
                                         .address = U64(32),
                                         .size = (int64_t)U64(40),
                                         .reserved = U64(48),
                                         .allocated = U64(56),
                                         .device_type = U8(64),
                                         .device = U8(65)};
    arrput(capture->allocations, allocation);
}

static void decode_task_memory(struct capture *capture, struct record record)
{
    struct prof_allocation allocation = {.address = U64(24),
                                         .size = (int64_t)U64(32),
                                         .name = U64(40),
                                         .allocated = U64(48),
                                         .reserved = U64(56),
                                         .device = U32(64),
                                         .device_type = U32(68)};
    arrput(capture->allocations, allocation);
}

static void decode_workers(struct capture *capture, struct record record)
{
    for (size_t i = 0, count = at_most(record, 24, 25, "the count of threads"); i < count; i++)
        arrput(capture->workers, ((struct prof_worker){.parent = U32(8), .thread = U32(28 + 4 * i)}));
}

static void decode_node(struct capture *capture, struct record record)
{
    struct prof_node node = {.origin = origin_of(record, U64(24)),
                             .core = U32(32),
                             .type_name = U64(36),
                             .blocks = U32(44),
                             .hf32 = U32(48),
                             .dynamic = record.slice->aging};
    arrput(capture->nodes, node);
}

static void decode_task(struct capture *capture, struct record record)
{
    bool wide = U32(4) == WIDE_TASK_TYPE;
    struct prof_task task = {.origin = origin_of(record, U64(40)),
                             .device = U16(24) & 0xFFF,
                             .stream = wide ? U32(28) : U16(26),
                             .id = wide ? U32(32) : U16(28),
                             .type = wide ? U32(36) : U64(32)};
    arrput(capture->tasks, task);
}

static void decode_api(struct capture *capture, struct record record)
{
    struct prof_span span = {origin_of(record, U64(32)), U64(24)};
    if (U16(2) == NODE_LEVEL && U32(4) == LAUNCH_TYPE && span.end != PROF_POINT_EVENT)
        arrput(capture->launches, span);
    if (U16(2) == MODEL_LEVEL && (U32(4) == MODEL_EXECUTE_TYPE || U32(4) == MODEL_LOAD_TYPE))
        arrput(capture->model_spans, span);
}

static const struct layout {
    const char *kind;
    size_t record_bytes;
    void (*decode_record)(struct capture *capture, struct record record);
    void (*decode_text)(struct capture *capture, const struct slice *slice);
} layouts[] = {
    {"additional.hash_dic", 0, NULL, decode_names},
    {"additional.type_info_dic", 0, NULL, decode_task_types},
    {"additional.tensor_info", ADDITIONAL_BYTES, decode_tensors, NULL},
    {"additional.context_id_info", ADDITIONAL_BYTES, decode_contexts, NULL},
    {"additional.fusion_op_info", ADDITIONAL_BYTES, decode_fusion, NULL},
    {"additional.graph_id_map", ADDITIONAL_BYTES, decode_graph_id, NULL},
    {"additional.memory_application", ADDITIONAL_BYTES, decode_memory_application, NULL},
    {"additional.task_memory_info", ADDITIONAL_BYTES, decode_task_memory, NULL},
    {"additional.Multi_Thread", ADDITIONAL_BYTES, decode_workers, NULL},
    {"compact.node_basic_info", COMPACT_BYTES, decode_node, NULL},
    {"compact.task_track", COMPACT_BYTES, decode_task, NULL},
    {"compact.task_track_v2", COMPACT_BYTES, decode_task, NULL},
    {"api_event.data", API_BYTES, decode_api, NULL},
};

static const struct layout *layout_of(const char *kind)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (strcmp(layouts[i].kind, kind) == 0)
            return &layouts[i];
    return NULL;
}

bool capture_reads_kind(const char *kind)
{
    return layout_of(kind) != NULL;
}

void capture_decode(struct capture *capture, const struct slice *slice)
{
    const struct layout *layout = layout_of(slice->kind);
    if (layout->decode_text) {
        layout->decode_text(capture, slice);
        return;
    }
    for (struct record record = {slice, 0}; record.start < slice->size; record.start += layout->record_bytes) {
        if (slice->size - record.start < layout->record_bytes)
            fail("%s: byte %zu: the last record is cut short, at %zu of its %zu bytes", slice->path, record.start,
                 slice->size - record.start, layout->record_bytes);
        if (U16(0) != MAGIC)
            fail("%s: byte %zu: a record must start with 0x%04X, but this starts with 0x%04" PRIX32, slice->path,
                 record.start, MAGIC, U16(0));
        layout->decode_record(capture, record);
    }
}
