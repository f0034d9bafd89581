/* Random accesses among random allocations and shared ranges. Once loaded, each byte of each access must be in the
 * space that a plain replay, byte by byte, puts it in. */
#include "load/load.h"
#include "support/support.h"

#include <depverify/depverify.h>
#include <stdio.h>

enum { PROGRAMS = 1500, BYTES = 96, STEPS = 24, MAX_SHARES = 3, BASE = 4096, NOBODY = -1 };

struct program {
    uint64_t random;
    int holders[BYTES], first_holders[BYTES], allocation_count;
    struct span {
        uint64_t begin, end;
    } shares[MAX_SHARES], live[STEPS];
    size_t share_count;
    bool takes_over[STEPS][STEPS];
    struct step {
        bool touches[BYTES];
        int holders[BYTES];
    } steps[STEPS];
    const char *run;
};

static uint64_t below(struct program *program, uint64_t bound)
{
    return random_below(&program->random, bound);
}

static struct span random_span(struct program *program)
{
    uint64_t begin = below(program, BYTES);
    return (struct span){begin, begin + 1 + below(program, LESSER(BYTES - begin, BYTES / 2))};
}

static void allocate(struct program *program, depv_task task)
{
    int made = program->allocation_count++;
    struct span span = program->live[made] = random_span(program);
    depv_allocate(task, BASE + span.begin, BASE + span.end, "buffer", 0);
    for (uint64_t byte = span.begin; byte < span.end; byte++) {
        if (program->holders[byte] == NOBODY)
            program->first_holders[byte] = made;
        else
            program->takes_over[made][program->holders[byte]] = true;
        program->holders[byte] = made;
    }
}

static void mark_elements(bool *touches, int64_t at, int64_t element, size_t rank, const uint64_t *shape,
                          const int64_t *strides)
{
    if (!rank)
        memset(touches + at, true, (size_t)element);
    for (int64_t i = 0; rank && i < (int64_t)*shape; i++)
        mark_elements(touches, at + i * *strides * element, element, rank - 1, shape + 1, strides + 1);
}

static void access_tensor(struct program *program, depv_task task, struct step *step)
{
    uint64_t shape[3];
    int64_t strides[3], element, before, size;
    uint32_t rank = (uint32_t)below(program, COUNT_OF(shape) + 1);
    do {
        size = element = 1 + (int64_t)below(program, 3);
        before = 0;
        for (size_t d = 0; d < rank; d++) {
            shape[d] = 1 + below(program, 5);
            strides[d] = (int64_t)below(program, 25) - 12;
            int64_t reach = (int64_t)(shape[d] - 1) * strides[d] * element;
            before += reach < 0 ? -reach : 0;
            size += reach < 0 ? -reach : reach;
        }
    } while (size > BYTES);
    int64_t first = before + (int64_t)below(program, (uint64_t)(BYTES - size + 1));
    depv_record_tensor(task, DEPV_WRITE, BASE + (uint64_t)first, (uint64_t)element, rank, shape, strides);
    mark_elements(step->touches, first, element, rank, shape, strides);
    memcpy(step->holders, program->holders, sizeof step->holders);
}

static void record(struct program *program)
{
    memset(program->holders, NOBODY, sizeof program->holders);
    memset(program->first_holders, NOBODY, sizeof program->first_holders);
    CU_ASSERT_FATAL(depv_open(program->run) == 0);
    for (uint64_t count = below(program, MAX_SHARES + 1); program->share_count < count; program->share_count++) {
        struct span span = program->shares[program->share_count] = random_span(program);
        depv_share_range(program->share_count, BASE + span.begin, BASE + span.end);
    }
    uint64_t allocations_in_ten = below(program, 6);
    for (uint32_t number = 0; number < STEPS; number++) {
        depv_task task = {(uint32_t)below(program, 3), number};
        if (below(program, 10) < allocations_in_ten)
            allocate(program, task);
        else
            access_tensor(program, task, &program->steps[number]);
    }
    /* Or the next trace would inherit them. */
    for (int made = program->allocation_count; made-- > 0;)
        depv_free((depv_task){3}, BASE + program->live[made].begin);
    CU_ASSERT_FATAL(depv_close() == 0);
}

/* Where a byte was found: a bit for each share, then its own space and allocation, each plus 1. */
struct whereabouts {
    uint32_t shares, space, allocation;
};

static void find_bytes(const struct program *program, const struct trace *trace, const struct access *access,
                       struct region region, struct whereabouts *bytes)
{
    for (uint64_t i = 0; region.level_count && i < outer_level(region).count; i++)
        find_bytes(program, trace, access, region_slice(region, i), bytes);
    const struct shared_range *shared = access_shared_range(trace, access);
    const struct allocation *allocation = allocation_of(trace, access);
    for (uint64_t at = region.begin; !region.level_count && at < region.begin + region.run; at++) {
        uint64_t byte = shared ? program->shares[shared->key].begin + at : at - BASE;
        CU_ASSERT_FATAL(byte < BYTES);
        bytes[byte].shares |= shared ? 1u << shared->key : 0;
        bytes[byte].space = shared ? bytes[byte].space : access_space(trace, access) + 1;
        bytes[byte].allocation = allocation ? (uint32_t)(allocation - trace->allocations) + 1 : 0;
    }
}

static struct whereabouts expected_at(const struct program *program, const struct step *step, uint64_t byte)
{
    struct whereabouts expected = {0};
    for (size_t i = 0; step->touches[byte] && i < program->share_count; i++)
        expected.shares |= (uint32_t)(program->shares[i].begin <= byte && byte < program->shares[i].end) << i;
    if (step->touches[byte] && !expected.shares) {
        int holder = step->holders[byte];
        expected.space = (uint32_t)((holder == NOBODY ? program->first_holders[byte] : holder) + 2);
        expected.allocation = (uint32_t)(holder + 1);
    }
    return expected;
}

static void compare(void *context)
{
    const struct program *program = context;
    const struct trace *trace = load_subject(find_subjects(&program->run, 1), &(depv_check_options){.jobs = 1});
    static struct whereabouts found[STEPS][BYTES];
    bool takes_over[STEPS][STEPS] = {0};
    memset(found, 0, sizeof found);
    FOR_ALL_ROWS (const struct access, access, &trace->memory)
        find_bytes(program, trace, access, access_region(trace, access), found[access->task >> OP_BITS]);
    FOR_ALL_ROWS (const struct lifetime_event, event, &trace->lifetime_events)
        if (event->operation == LIFETIME_TAKE_OVER)
            takes_over[event->successor][event->allocation] = true;
    if (memcmp(takes_over, program->takes_over, sizeof takes_over) != 0)
        fail("the take-overs differ");
    for (size_t number = 0; number < STEPS; number++)
        for (size_t byte = 0; byte < BYTES; byte++) {
            struct whereabouts expected = expected_at(program, &program->steps[number], byte);
            if (memcmp(&expected, &found[number][byte], sizeof expected) != 0)
                fail("task %zu has byte %zu in the wrong place", number, byte);
        }
}

static void every_byte_is_in_its_space(void)
{
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
        static struct program program;
        program = (struct program){seed, .run = text("%s/run", scratch_root())};
        record(&program);
        struct scope *scope = scope_new();
        const char *failure = scope_try(scope, compare, &program);
        if (failure)
            printf("seed %llu: %s\n", (unsigned long long)seed, failure);
        CU_ASSERT_FATAL(!failure);
        scope_free(scope);
        remove_tree(program.run);
    }
}

int main(void)
{
    return RUN_TESTS(TEST(every_byte_is_in_its_space));
}
