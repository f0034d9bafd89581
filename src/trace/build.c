#include "trace/build.h"

#include "base/parallel.h"

#include <inttypes.h>

enum { MAX_EDGE_KINDS = 256, LONGEST_REASON = 1000 };

#define UNPLACED (NO_BATCH - 1)

struct trace *trace_new(unsigned jobs)
{
    struct trace *trace = NEW_ARRAY(struct trace, 1);
    *trace = (struct trace){.jobs = job_count(jobs), .op_bits = OP_BITS, .batch_keys.low_bits = 32};
    trace->pool = NEW_ZEROED(struct pool, 1);
    for (const char *const *word = dv_edge_words; *word; word++)
        arrput(trace->edge_kinds, *word);
    return trace;
}

struct slot *declare_slot(struct trace *trace, int32_t id)
{
    struct slot_page *page = slot_page_of(trace, id);
    if (!page) {
        *(page = pool_take(trace->pool, sizeof *page)) = (struct slot_page){(int32_t)((uint32_t)id / SLOTS_PER_PAGE)};
        HASH_ADD_BYHASHVALUE(hh, trace->slot_pages, number, sizeof page->number, hash_of_id(page->number), page);
    }
    struct slot **slot = &page->slots[(uint32_t)id % SLOTS_PER_PAGE];
    if (!*slot) {
        *(*slot = pool_take(trace->pool, sizeof **slot)) = (struct slot){.id = id, .role = NO_ROLE};
        *(trace->last_slot ? &trace->last_slot->next : &trace->slots) = *slot;
        trace->last_slot = *slot;
    }
    return *slot;
}

void add_slot_name(struct slot *slot, const char *name)
{
    if (!slot->name)
        slot->name = name;
    else if (strcmp(slot->name, name) != 0 && !(slot->other_names && !strcmp(arrlast(slot->other_names), name)))
        arrput(slot->other_names, name);
}

/* Kinds only label edges, so those past the limit may share a label. */
uint64_t edge_kind_number(const char ***kinds, const char *word)
{
    size_t count = arrlenu(*kinds);
    for (size_t i = 0; i < count; i++)
        if (word[0] == (*kinds)[i][0] && !strcmp(word, (*kinds)[i]))
            return i;
    if (count >= MAX_EDGE_KINDS && strcmp(word, "other") != 0)
        return edge_kind_number(kinds, "other");
    arrput(*kinds, mem_printf("%s", word));
    return count;
}

/* The checker's own doubt about unknown regions gives way to a source's, which says more. */
void add_reason(struct trace *trace, uint8_t *notion, uint8_t doubt)
{
    if (*notion < FIRST_SOURCE_DOUBT || doubt < FIRST_SOURCE_DOUBT) {
        *notion = GREATER(*notion, doubt);
        return;
    }
    struct source_doubt old = trace->source_doubts[*notion - FIRST_SOURCE_DOUBT];
    struct source_doubt added = trace->source_doubts[doubt - FIRST_SOURCE_DOUBT];
    if (!strstr(old.reason, added.reason) && strlen(old.reason) < LONGEST_REASON)
        *notion = add_source_doubt(
            trace, mem_printf("%s, or %s", old.reason, added.reason),
            strstr(old.remedy, added.remedy) ? old.remedy : mem_printf("%s, or %s", old.remedy, added.remedy));
}

void add_incomplete(struct trace *trace, const char *headline, const char *advice)
{
    arrput(trace->flaws, flaw_saying(DEPV_RULE_INCOMPLETE_TRACE, NO_BATCH, headline, advice));
}

void doubt_all_batches(struct trace *trace, enum doubt doubt)
{
    trace->lacks_order = true;
    FOR_EACH (batch, trace->batches)
        batch->doubt = (uint8_t)doubt;
}

static void require_room_for_views(size_t words)
{
    if (words > INT32_MAX)
        fail("the trace's views are past the limit of 16 GiB");
}

uint32_t add_view(uint64_t **views, struct view view, struct region region)
{
    size_t place = arrlenu(*views), level_bytes = region.level_count * sizeof *region.levels;
    require_room_for_views(place);
    view.run = region.run;
    view.span = region.span;
    view.level_count = (uint16_t)region.level_count;
    struct view *added = (struct view *)arraddnptr(*views, (sizeof view + level_bytes) / sizeof **views);
    *added = view;
    if (level_bytes)
        memcpy(added + 1, region.levels, level_bytes);
    return (uint32_t)place;
}

/* Tiles of one tensor differ only in where they begin, so most rows find their view among the recent ones. */
static uint32_t share_view(struct view_store *views, const struct view *view, struct region region)
{
    uint64_t hash = (view->base + region.span * 31 + view->range_id) * HASH_FACTOR;
    uint32_t *cached = &views->recent[hash >> (64 - VIEW_CACHE_BITS)];
    if (*cached < arrlenu(views->words)) {
        const struct view *old = (const struct view *)(views->words + *cached);
        if (old->base == view->base && old->end == view->end && old->range_id == view->range_id &&
            old->element_bytes == view->element_bytes &&
            same_shape(region, (struct region){0, old->run, old->span, old->level_count, view_levels(old)}))
            return *cached;
    }
    return *cached = add_view(&views->words, *view, region);
}

void place_access(struct view_store *views, struct access *access, const struct view *view, struct region region,
                  bool keeps_view)
{
    access->begin = region.begin;
    access->has_view = keeps_view || region.begin != view->base || region.run != view->end - view->base ||
                       region.run > UINT32_MAX || view->range_id;
    access->extent = access->has_view ? share_view(views, view, region) : (uint32_t)(region.run - 1);
}

void append_views(struct trace *trace, const uint64_t *views)
{
    require_room_for_views(arrlenu(trace->views) + arrlenu(views));
    arrappend(trace->views, views, arrlenu(views));
}

void add_instance(struct part *part, uint64_t id_prefix, int64_t key)
{
    const uint64_t *last = table_last_of_run(&part->instances);
    uint64_t instance = id_prefix << 32 | (uint32_t)key;
    if (!last || *last != instance)
        TABLE_ADD(&part->instances, uint64_t) = instance;
}

void add_use_of_access(struct table *events, const struct access *access, uint32_t allocation,
                       enum lifetime_operation operation)
{
    const struct lifetime_event *last = table_last_of_run(events);
    if (last && last->task == access->task && last->allocation == allocation && last->operation == operation)
        return;
    TABLE_ADD(events, struct lifetime_event) = (struct lifetime_event){.task = access->task,
                                                                       .operation = operation,
                                                                       .is_access = true,
                                                                       .allocation = allocation,
                                                                       .line = access->line};
}

static const char *sharer_of(const struct trace *trace, const struct shared_range *range)
{
    return trace->job ? mem_printf("rank %u (%s)", range->rank, trace->ranks[range->rank]->run_dir) : trace->run_dir;
}

void merge_shared_ranges(struct trace *trace, uint32_t first_space)
{
    struct shared_range *ranges = trace->shared_ranges, *kept = NULL;
    sort_records(ranges, arrlenu(ranges), sizeof *ranges, leading_key, NULL);
    FOR_EACH (range, ranges) {
        if (!kept || kept->key != range->key)
            *(kept = kept ? kept + 1 : ranges) = *range;
        if (kept->size != range->size)
            fail("the range shared as 0x%" PRIx64 " has %" PRIu64 " bytes in %s, but %" PRIu64
                 " in %s; ranges with one key must be of one size",
                 kept->key, kept->size, sharer_of(trace, kept), range->size, sharer_of(trace, range));
        if (kept->holder == NO_ALLOCATION)
            *kept = *range;
        kept->space = first_space + (uint32_t)(kept - ranges);
    }
    arrtruncate(ranges, kept ? (size_t)(kept - ranges) + 1 : 0);
}

void add_row_flaw(struct part *part, struct flaw flaw)
{
    flaw.batch = UNPLACED;
    TABLE_ADD(&part->flaw_places, uint32_t) = (uint32_t)arrlenu(part->flaws);
    arrput(part->flaws, flaw);
}

void shift_views(struct table *accesses, uint32_t offset)
{
    FOR_ALL_ROWS (struct access, access, accesses)
        access->extent += access->has_view ? offset : 0;
}

static void merge_views(struct trace *trace, struct part *part)
{
    if (!arrlenu(part->views.words))
        return;
    shift_views(&part->cells, (uint32_t)arrlenu(trace->views));
    shift_views(&part->memory, (uint32_t)arrlenu(trace->views));
    append_views(trace, part->views.words);
    arrclear(part->views.words);
    memset(part->views.recent, 0, sizeof part->views.recent);
}

void adopt_edge_kinds(struct trace *trace, const char **kinds, struct table *edges, struct edge *more)
{
    uint16_t numbers[MAX_EDGE_KINDS + 1];
    for (size_t i = 0; i < arrlenu(kinds); i++)
        numbers[i] = (uint16_t)edge_kind_number(&trace->edge_kinds, kinds[i]);
    FOR_ALL_ROWS (struct edge, edge, edges)
        edge->kind = numbers[edge->kind];
    FOR_EACH (edge, more)
        edge->kind = numbers[edge->kind];
}

void merge_part(struct trace *trace, struct part *part, struct table *flaw_places)
{
    merge_views(trace, part);
    /* A part without kinds of its own uses the trace's. */
    if (part->edge_kinds)
        adopt_edge_kinds(trace, part->edge_kinds, &part->edges, part->shared_edges);
    trace->edge_rows += part->edges.row_count + arrlenu(part->shared_edges);
    arrappend(trace->shared_edges, part->shared_edges, arrlenu(part->shared_edges));
    arrclear(part->shared_edges);

    FOR_ALL_ROWS (uint32_t, place, &part->flaw_places)
        *place += (uint32_t)arrlenu(trace->flaws);
    table_merge(flaw_places, &part->flaw_places);
    arrappend(trace->flaws, part->flaws, arrlenu(part->flaws));
    arrclear(part->flaws);
#define MERGE_TABLE(name) table_merge(&trace->name, &part->name);
    TRACE_TABLES(MERGE_TABLE)
}

void free_part(struct part *part)
{
#define FREE_TABLE(name) table_free(&part->name);
    TRACE_TABLES(FREE_TABLE)
    table_free(&part->flaw_places);
    arrfree(part->flaws);
    arrfree(part->shared_edges);
    arrfree(part->views.words);
}

static void list_batches(struct trace *trace, bool by_launch)
{
#define LIST_BATCHES(name)                                    \
    if (!trace->lists_tasks || &trace->name == &trace->tasks) \
        table_list_batches(&trace->name, by_launch, &trace->batch_keys);
    TRACE_TABLES(LIST_BATCHES)
    if (!arrlenu(trace->batch_keys.keys) && arrlenu(trace->shared_edges))
        key_index_add(&trace->batch_keys, batch_key(0, 0));
    key_index_seal(&trace->batch_keys);
    FOR_EACH (key, trace->batch_keys.keys)
        arrput(trace->batches, ((struct batch){.launch = (uint32_t)(*key >> 32), .seq = (uint32_t)*key}));
    trace->launch_count = arrlenu(trace->batches) ? arrlast(trace->batches).launch + 1 : 0;
}

static void place_flaws(struct trace *trace, bool by_launch, struct table *flaw_places)
{
    FOR_EACH (places, flaw_places) {
        table_group(places, by_launch, &trace->batch_keys);
        for (uint32_t batch = 0; places->row_count && batch < arrlenu(trace->batches); batch++)
            FOR_EACH_ROW (const uint32_t, place, places, batch)
                trace->flaws[*place].first_batch = trace->flaws[*place].batch = batch;
        table_free(places);
    }
    size_t kept = 0;
    FOR_EACH (flaw, trace->flaws)
        if (flaw->batch != UNPLACED)
            trace->flaws[kept++] = *flaw;
    arrtruncate(trace->flaws, kept);
}

void group_tables(struct trace *trace, bool by_launch, const struct key_index *batches)
{
    table_group_column(&trace->memory, &trace->memory_spaces, by_launch, batches);
    table_group_column(&trace->memory, &trace->memory_allocations, by_launch, batches);
#define GROUP_TABLE(name) table_group(&trace->name, by_launch, batches);
    TRACE_TABLES(GROUP_TABLE)
}

size_t group_by_batch(struct trace *trace, bool by_launch, struct table *flaw_places)
{
    size_t accesses = trace->cells.row_count + trace->memory.row_count;
    list_batches(trace, by_launch);
    group_tables(trace, by_launch, &trace->batch_keys);
    table_sort(&trace->tasks, arrlenu(trace->batches));
    place_flaws(trace, by_launch, flaw_places);
    return accesses - trace->cells.row_count - trace->memory.row_count;
}
