/* Cuts a file into blocks of whole rows, has them parsed side by side, and merges them in file order. */
#include "csv/csv_reader.h"

#include "base/parallel.h"
#include "csv/csv_rows.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 64 << 10, HEADER_BYTES = 256 << 10, BLOCKS_PER_JOB = 2, MAX_READING_JOBS = 16, SURE_PADDING = 64 };

struct block {
    struct reading *reading;
    struct csv_rows rows;
    char *bytes;
    size_t size;
    const char *failure;
    bool quoted, is_last, parsed;
    char gap[CACHE_LINE];
};

struct reading {
    const struct csv_job *job;
    struct csv_header header;
    struct block *blocks;
    size_t block_count, file_size;
    int descriptor;

    pthread_mutex_t input_lock;
    const char *unread;  /* the rows that were read along with the header */
    const char *carried; /* the start of a row that the last block ended within */
    size_t unread_size, carried_size, bytes_read, blocks_taken;
    uint64_t line;
    char last_bytes[2];
    bool input_ended, reached_padding;

    pthread_mutex_t output_lock;
    pthread_cond_t block_merged;
    size_t blocks_merged;
    struct csv_problem problem;
    struct csv_outcome outcome;
    const char *failure;
};

static bool is_blank(const char *bytes, size_t size)
{
    return size > 0 && bytes[0] == '\n' && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* A recorder that still runs writes its rows over blank lines. Reading on past those would skip the rows between. */
static void note_ending(struct reading *reading, const char *end, size_t count)
{
    reading->last_bytes[0] = *(count > 1 ? end - 2 : &reading->last_bytes[1]);
    reading->last_bytes[1] = end[-1];
    reading->outcome.long_padded = count >= SURE_PADDING && is_blank(end - SURE_PADDING, SURE_PADDING);
    reading->reached_padding = reading->job->may_be_torn == TORN_LAST_LINES && reading->outcome.long_padded;
}

static size_t read_fully(struct reading *reading, char *bytes, size_t wanted)
{
    size_t known = LESSER(wanted, reading->unread_size), size = known;
    if (known) {
        memcpy(bytes, reading->unread, known);
        reading->unread += known;
        reading->unread_size -= known;
    }
    while (size < wanted && !reading->reached_padding) {
        ssize_t count = read(reading->descriptor, bytes + size, wanted - size);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            fail("%s: %s", reading->job->path, strerror(errno));
        if (count > 0)
            note_ending(reading, bytes + (size += (size_t)count), (size_t)count);
    }
    reading->bytes_read += size - known;
    report_progress(reading->job->format->name, reading->bytes_read, reading->file_size);
    return size;
}

/* Counting in a byte, a short stretch at a time, lets the compiler use whole vectors. */
static size_t count_byte(const char *bytes, size_t size, unsigned char wanted)
{
    enum { STRETCH = 240 };
    size_t total = 0, i = 0;
    for (; i + STRETCH <= size; i += STRETCH) {
        unsigned char count = 0;
        for (size_t j = 0; j < STRETCH; j++)
            count += (unsigned char)bytes[i + j] == wanted;
        total += count;
    }
    for (; i < size; i++)
        total += (unsigned char)bytes[i] == wanted;
    return total;
}

/* In strict CSV, a line break ends a row exactly when an even number of quotes came before it. Returns the size of
 * the whole rows, and leaves in `odd_quotes` the state at the end of the block. */
static size_t whole_rows_size(struct block *block, bool *odd_quotes)
{
    block->quoted = *odd_quotes || memchr(block->bytes, '"', block->size);
    if (block->quoted)
        *odd_quotes ^= count_byte(block->bytes, block->size, '"') & 1;
    size_t size = block->size;
    for (bool odd = *odd_quotes; size > 0; size--) {
        unsigned char byte = (unsigned char)block->bytes[size - 1];
        if (byte == block->reading->header.line_break && !odd)
            break;
        odd ^= byte == '"';
    }
    return size;
}

static void count_lines(struct reading *reading, const struct block *block)
{
    reading->line += count_byte(block->bytes, block->size, reading->header.line_break);
    if (reading->line > UINT32_MAX)
        fail("%s:%u: the file is past the limit of %u lines", reading->job->path, UINT32_MAX, UINT32_MAX);
}

static void fill_block(void *context)
{
    struct block *block = context;
    struct reading *reading = block->reading;
    if (!block->bytes) {
        block->bytes = NEW_ARRAY(char, BLOCK_BYTES);
        csv_rows_init(&block->rows, reading->job, &reading->header);
    }
    csv_rows_begin(&block->rows, (uint32_t)reading->line);
    size_t kept = reading->carried_size;
    memmove(block->bytes, reading->carried, kept);

    /* A row longer than a block goes to the parser piece by piece. */
    for (bool odd_quotes = false;; kept = 0) {
        size_t size = block->size = kept + read_fully(reading, block->bytes + kept, BLOCK_BYTES - kept);
        size_t whole = whole_rows_size(block, &odd_quotes);
        block->is_last = size < BLOCK_BYTES;
        if (whole && !block->is_last)
            block->size = whole;
        reading->carried = block->bytes + block->size;
        reading->carried_size = size - block->size;
        count_lines(reading, block);
        if (whole || block->is_last)
            return;
        csv_rows_feed(&block->rows, block->bytes, block->size, block->quoted);
        if (is_fatal(block->rows.problem, reading->job))
            return;
    }
}

static void parse_block(void *context)
{
    struct block *block = context;
    csv_rows_feed(&block->rows, block->bytes, block->size, block->quoted);
    csv_rows_finish(&block->rows);
}

static void merge_block(void *context)
{
    struct block *block = context;
    struct reading *reading = block->reading;
    if (block->failure)
        fail("%s", block->failure);
    if (block->rows.good_rows)
        reading->problem.excused_by = reading->problem.message ? TORN_NOTHING : reading->problem.excused_by;
    if (block->rows.problem.message)
        add_csv_problem(&reading->problem, block->rows.problem);
    if (is_fatal(reading->problem, reading->job))
        fail("%s", reading->problem.message);
    reading->outcome.rows += block->rows.good_rows;
    if (reading->job->merge)
        reading->job->merge(block->rows.row.part, reading->job->context);
}

/* NULL at the end of the input, or once reading has failed. */
static struct block *take_block(struct reading *reading)
{
    pthread_mutex_lock(&reading->input_lock);
    pthread_mutex_lock(&reading->output_lock);
    while (!reading->failure && !reading->input_ended &&
           reading->blocks_taken - reading->blocks_merged == reading->block_count)
        pthread_cond_wait(&reading->block_merged, &reading->output_lock);
    bool stop = reading->failure || reading->input_ended;
    pthread_mutex_unlock(&reading->output_lock);

    struct block *block = stop ? NULL : &reading->blocks[reading->blocks_taken++ % reading->block_count];
    if (block) {
        block->reading = reading;
        block->failure = scope_try(current_scope(), fill_block, block);
        reading->input_ended = block->failure || block->is_last;
    }
    pthread_mutex_unlock(&reading->input_lock);
    return block;
}

/* Whoever finishes the oldest block also merges those that were waiting for it, so no thread waits its turn. */
static void hand_in_block(struct reading *reading, struct block *block)
{
    pthread_mutex_lock(&reading->output_lock);
    block->parsed = true;
    while (!reading->failure && (block = &reading->blocks[reading->blocks_merged % reading->block_count])->parsed) {
        reading->failure = scope_try(current_scope(), merge_block, block);
        block->parsed = false;
        reading->blocks_merged++;
    }
    pthread_cond_broadcast(&reading->block_merged);
    pthread_mutex_unlock(&reading->output_lock);
}

static void read_blocks(void *context, size_t index, unsigned worker)
{
    (void)index;
    (void)worker;
    struct reading *reading = context;
    for (struct block *block; (block = take_block(reading));) {
        if (!block->failure)
            block->failure = scope_try(current_scope(), parse_block, block);
        hand_in_block(reading, block);
    }
}

static void read_open_file(void *context)
{
    struct reading *reading = context;
    const struct csv_job *job = reading->job;
    char *start = NEW_ARRAY(char, HEADER_BYTES);
    size_t size = read_fully(reading, start, HEADER_BYTES);
    reading->header = find_csv_header(job, start, size);
    if (reading->header.size == HEADER_BYTES && !reading->reached_padding)
        fail("%s:1: the header does not end within the limit of %d KiB", job->path, HEADER_BYTES >> 10);
    reading->outcome.header_line = reading->header.line;
    reading->outcome.empty = !reading->header.found;
    reading->outcome.columns = reading->header.present;

    if (reading->header.found) {
        if (job->take_header)
            job->take_header(reading->header.names, reading->header.field_columns, job->context);
        reading->carried = reading->unread = start + reading->header.size;
        reading->unread_size = size - reading->header.size;
        reading->line = reading->header.next_line;
        size_t jobs = job->merge ? LESSER(job->jobs, reading->file_size / BLOCK_BYTES + 1) : 1;
        jobs = GREATER(1, LESSER(jobs, MAX_READING_JOBS));
        reading->block_count = jobs == 1 ? 1 : jobs * BLOCKS_PER_JOB;
        reading->blocks = NEW_ZEROED(struct block, reading->block_count);
        parallel_for((unsigned)jobs, jobs, read_blocks, reading);
    }
    if (reading->failure)
        fail("%s", reading->failure);
    reading->outcome.torn = reading->problem.message != NULL;
    reading->outcome.problem = is_excused(reading->problem, job) ? NULL : reading->problem.message;
    reading->outcome.unterminated = reading->last_bytes[1] != '\n' && reading->last_bytes[1] != '\r';
    reading->outcome.padded = is_blank(reading->last_bytes, sizeof reading->last_bytes);

    for (size_t i = 0; i < reading->block_count; i++) {
        csv_rows_free(&reading->blocks[i].rows);
        mem_free(reading->blocks[i].bytes);
    }
    mem_free(reading->blocks);
    mem_free(start);
    if (!job->take_header)
        arrfree(reading->header.field_columns);
}

static struct csv_outcome read_as_text(struct csv_job job)
{
    struct column columns[MAX_COLUMNS];
    for (size_t i = 0; i < job.format->column_count; i++)
        columns[i] =
            (struct column){job.has_tail && i + 1 == job.format->column_count ? COLUMN_TAIL : COLUMN_TEXT, true};
    job.columns = columns;
    return csv_read(&job);
}

struct csv_outcome csv_read(const struct csv_job *job)
{
    if (!job->columns)
        return read_as_text(*job);
    struct reading reading = {
        .job = job,
        .descriptor = open(job->path, O_RDONLY | O_CLOEXEC),
        .input_lock = PTHREAD_MUTEX_INITIALIZER,
        .output_lock = PTHREAD_MUTEX_INITIALIZER,
        .block_merged = PTHREAD_COND_INITIALIZER,
        .outcome.exists = true,
    };
    if (reading.descriptor < 0 && errno == ENOENT)
        return (struct csv_outcome){0};
    if (reading.descriptor < 0)
        fail("%s: %s", job->path, strerror(errno));
    struct stat status;
    reading.file_size = fstat(reading.descriptor, &status) == 0 ? (size_t)status.st_size : 0;

    const char *failure = scope_try(current_scope(), read_open_file, &reading);
    close(reading.descriptor);
    if (failure)
        fail("%s", failure);
    return reading.outcome;
}
