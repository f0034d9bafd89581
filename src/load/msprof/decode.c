/* The layouts of msprof's binary records, which are little-endian and packed. Offsets count from a record's start. */
#include "load/msprof/dictionary.h"

#include <endian.h>
#include <inttypes.h>

enum { MAGIC = 0x5A5A, HEADER_BYTES = 24, TENSOR_BYTES = 44 };
enum { NODE_LEVEL = 10000, MODEL_LEVEL = 15000 };
enum { LAUNCH_TYPE = 5, MODEL_EXECUTE_TYPE = 1, MODEL_LOAD_TYPE = 2, WIDE_TASK_TYPE = 808 };

struct record {
    const struct slice *slice;
    size_t start, size;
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

static struct prof_tensor tensor_at(struct record record, size_t at, struct prof_origin origin)
{
    struct prof_tensor tensor = {.origin = origin, .format = U32(at + 4), .type = U32(at + 8)};
    tensor.output = at_most(record, at, 1, "a tensor's kind (0 input, 1 output)");
    /* Unused places hold 0 too, so msprof leaves out every 0. */
    for (size_t i = 0; i < PROF_MAX_DIMS; i++)
        if (U32(at + 12 + 4 * i) != 0)
            tensor.dims[tensor.rank++] = U32(at + 12 + 4 * i);
    return tensor;
}

static void decode_tensors(struct capture *capture, struct record record)
{
    for (size_t i = 0, count = at_most(record, 32, 5, "the count of tensors"); i < count; i++)
        arrput(capture->tensors, tensor_at(record, 36 + TENSOR_BYTES * i, origin_of(record, U64(24))));
}

static void decode_captured(struct capture *capture, struct record record)
{
    /* The first layout lacks the 16 bytes from offset 64, which shows only in the length. */
    bool is_first_layout =
        record.size >= 72 && HEADER_BYTES + (uint64_t)U32(12) == 72 + (uint64_t)U32(68) * TENSOR_BYTES;
    size_t tensors = is_first_layout ? 72 : 88;
    if (record.size < tensors)
        fail("%s: byte %zu: a record of %zu bytes is too short", record.slice->path, record.start, record.size);
    struct prof_captured captured = {.model = U32(24), .device = U32(28), .stream = U32(32), .task = U32(36)};
    captured.node = (struct prof_node){.origin = origin_of(record, U64(48)),
                                       .core = U32(40),
                                       .blocks = U32(44),
                                       .type_name = U64(56),
                                       .hf32 = U32(tensors - 8),
                                       .dynamic = record.slice->aging};
    uint32_t room = (uint32_t)((record.size - tensors) / TENSOR_BYTES);
    for (size_t i = 0, count = at_most(record, tensors - 4, room, "the count of tensors"); i < count; i++)
        arrput(captured.tensors, tensor_at(record, tensors + TENSOR_BYTES * i, captured.node.origin));
    arrput(capture->captured, captured);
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
    else if (U16(2) == MODEL_LEVEL && (U32(4) == MODEL_EXECUTE_TYPE || U32(4) == MODEL_LOAD_TYPE))
        arrput(capture->model_spans, span);
    else
        capture_count_unread(capture, (struct prof_unread){"API calls other than launches", 1});
}

static const struct layout {
    const char *kind;
    void (*decode_record)(struct capture *capture, struct record record);
    void (*decode_text)(struct capture *capture, const struct slice *slice);
} layouts[] = {
    {"additional.hash_dic", NULL, decode_names},
    {"additional.type_info_dic", NULL, decode_task_types},
    {"additional.tensor_info", decode_tensors},
    {"additional.context_id_info", decode_contexts},
    {"additional.fusion_op_info", decode_fusion},
    {"additional.graph_id_map", decode_graph_id},
    {"additional.memory_application", decode_memory_application},
    {"additional.task_memory_info", decode_task_memory},
    {"additional.Multi_Thread", decode_workers},
    {"additional.capture_op_info", decode_captured},
    {"variable.capture_op_info", decode_captured},
    {"compact.node_basic_info", decode_node},
    {"compact.task_track", decode_task},
    {"compact.task_track_v2", decode_task},
    {"api_event.data", decode_api},
};

/* The first word of a kind gives the size of its records; 0 if they vary, or the word is unknown. */
static size_t record_bytes_of(const char *kind)
{
    static const struct {
        const char *word;
        size_t bytes;
    } classes[] = {{"additional.", 256}, {"compact.", 64}, {"api_event.", 40}};
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (strncmp(kind, classes[i].word, strlen(classes[i].word)) == 0)
            return classes[i].bytes;
    return 0;
}

static void decode_records(struct capture *capture, const struct slice *slice, const struct layout *layout)
{
    size_t fixed_size = record_bytes_of(slice->kind);
    for (struct record record = {slice}; record.start < slice->size; record.start += record.size) {
        size_t left = slice->size - record.start;
        record.size = fixed_size ? fixed_size : HEADER_BYTES + (left < HEADER_BYTES ? 0 : (size_t)U32(12));
        if (left < record.size)
            fail("%s: byte %zu: the last record is cut short, at %zu of its %zu bytes", slice->path, record.start, left,
                 record.size);
        if (U16(0) != MAGIC)
            fail("%s: byte %zu: a record must start with 0x%04X, but this starts with 0x%04" PRIX32, slice->path,
                 record.start, MAGIC, U16(0));
        layout->decode_record(capture, record);
    }
}

void capture_count_unread(struct capture *capture, struct prof_unread more)
{
    FOR_EACH (unread, capture->unread) {
        if (unread->counts_bytes == more.counts_bytes && strcmp(unread->kind, more.kind) == 0) {
            unread->count += more.count;
            return;
        }
    }
    if (more.count)
        arrput(capture->unread, more);
}

void capture_decode(struct capture *capture, const struct slice *slice)
{
    const struct layout *layout = layouts;
    while (layout < layouts + COUNT_OF(layouts) && strcmp(layout->kind, slice->kind) != 0)
        layout++;
    if (layout == layouts + COUNT_OF(layouts)) {
        size_t each = record_bytes_of(slice->kind);
        bool in_bytes = !each || slice->size % each != 0;
        capture_count_unread(capture,
                             (struct prof_unread){slice->kind, in_bytes ? slice->size : slice->size / each, in_bytes});
    } else if (layout->decode_text) {
        layout->decode_text(capture, slice);
    } else {
        decode_records(capture, slice, layout);
    }
}
