/* What each call writes. */
#include "record/inspect.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const depv_task producer = {0, 1, 2, 7}, consumer = {0, 4, 0, 9};
static const depv_grid grid = {2, {100, 64}, {32, 32}};

static void rows_match_the_format(void)
{
    open_new_run();
    depv_record_cells(producer, DEPV_WRITE, 3, (uint32_t[]){4, 5}, 2);
    depv_record_cells(producer, DEPV_ATOMIC, 3, NULL, 0);
    depv_record_unknown_cells(consumer, DEPV_READ, 3);
    depv_record_edge(producer, consumer, DEPV_EDGE_PARTIAL, 3);
    depv_record_edge(producer, consumer, DEPV_EDGE_REUSE, DEPV_NO_SLOT);
    depv_record_view(producer, DEPV_READ, &(depv_view){140000000, 140016384, 2, {32, 0}, {32, 64}, {64, 64}});
    CU_ASSERT_EQUAL(depv_close(), 0);

    char *cells = read_file(trace_path(CELL_FILE));
    CU_ASSERT_STRING_EQUAL(cells, "seqNo,slotIdx,funcIdx,opIdx,taskId,accessType,cellIdxList,allConcrete\n"
                                  "0,3,1,2,65538,W,[4;5],1\n0,3,1,2,65538,A,[],1\n0,3,4,0,262144,R,[],0\n");
    free(cells);
    ASSERT_ROWS(EDGE_FILE, "partial,3,7,1,2,65538,9,4,0,262144,0\nreuse,-1,7,1,2,65538,9,4,0,262144,0\n");
    ASSERT_ROWS(MEMORY_FILE, "0,1,2,65538,7,R,140000000,140016384,[32;0],[32;64],[64;64],LOCAL,1,0\n");
    ASSERT_ROWS("func_instances.csv", "0,1,7\n0,4,9\n");
    const char *counts = "format,1\nclosed,1\ndroppedRows,0\ncellRows,3\nmemoryRows,1\nedgeRows,2\nlaunchRows,0\n";
    CU_ASSERT_NSTRING_EQUAL(rows_of(INFO_FILE), counts, strlen(counts));
}

static void numbers_of_every_length_match_printf(void)
{
    const depv_table table = {"numbers.csv", (const char *[]){"unsigned", "signed", "hex"}, 3};
    uint64_t seed = 1;
    char *expected;
    size_t size;
    FILE *printed = open_memstream(&expected, &size);
    open_new_run();
    for (uint64_t i = 0, power = 1; i < 30000; i++, power = i % 20 ? power * 10 : 1) {
        uint64_t value = i < 60 ? power + i / 20 - 1 : i < 11000 ? i - 60 : random_below(&seed, UINT64_MAX) >> i % 64;
        value = i == 29999 ? UINT64_C(1) << 63 : i == 29998 ? UINT64_MAX : value;
        depv_record_row(&table, (depv_field[]){{DEPV_FIELD_UINT, .uint_value = value},
                                               {DEPV_FIELD_INT, .uint_value = -value},
                                               {DEPV_FIELD_HEX, .uint_value = value}});
        fprintf(printed, "%" PRIu64 ",%" PRId64 ",0x%" PRIx64 "\n", value, (int64_t)-value, value);
    }
    fclose(printed);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_STRING_EQUAL(rows_of("numbers.csv"), expected);
    free(expected);
}

static void the_largest_ids_fit(void)
{
    open_new_run();
    depv_record_cells((depv_task){UINT32_MAX, UINT32_MAX, 65535, INT32_MIN}, DEPV_READ, INT32_MAX,
                      (uint32_t[]){UINT32_MAX}, 1);
    CU_ASSERT_EQUAL(depv_close(), 0);
    ASSERT_ROWS(CELL_FILE, "4294967295,2147483647,4294967295,65535,281474976710655,R,[4294967295],1\n");
}

static void an_edge_into_a_later_batch_writes_nothing(void)
{
    open_new_run();
    depv_record_edge(producer, (depv_task){.batch = 1}, DEPV_EDGE_DEFAULT, 0);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_FALSE(exists(run));
}

static const char *cells_of_region(const depv_grid *tiled, const uint64_t *offset, const uint64_t *shape)
{
    open_new_run();
    depv_record_region(task(0), DEPV_READ, 0, tiled, offset, shape);
    CU_ASSERT_EQUAL(depv_close(), 0);
    const char *list = strchr(rows_of(CELL_FILE), '[');
    return text("%.*s", (int)strcspn(list, ","), list);
}

#define REGION(row, column, height, width) \
    cells_of_region(&grid, (uint64_t[]){row, column}, (uint64_t[]){height, width})

static void regions_become_cells(void)
{
    CU_ASSERT_STRING_EQUAL(REGION(0, 0, 32, 32), "[0]");
    CU_ASSERT_STRING_EQUAL(REGION(31, 31, 2, 2), "[0;1;2;3]");
    CU_ASSERT_STRING_EQUAL(REGION(64, 32, 36, 1), "[5;7]");
    CU_ASSERT_STRING_EQUAL(REGION(1000, 0, 5, 0), "[]");
    ASSERT_ROWS("slot_cell_table.csv", "0,partial,0,-1,[32;32],8,1\n");
    const depv_grid deep = {8, {2, 2, 2, 2, 2, 2, 2, 2}, {1, 1, 1, 1, 1, 1, 1, 1}};
    CU_ASSERT_STRING_EQUAL(cells_of_region(&deep, (uint64_t[8]){[1] = 1}, (uint64_t[]){2, 1, 1, 1, 1, 1, 1, 2}),
                           "[64;65;192;193]");
}

static void a_region_past_its_grid_aliases_no_cell(void)
{
    CU_ASSERT_STRING_EQUAL(REGION(0, 32, 1, 64), "[1;8]");
    ASSERT_ROWS("slot_cell_table.csv", "0,partial,0,-1,[32;32],8,1\n");
    ASSERT_ROWS("slot_shapes.csv", "0,[100;64]\n");
    CU_ASSERT_STRING_EQUAL(REGION(0, 64, 1, 1), "[8]");
    CU_ASSERT_STRING_EQUAL(REGION(0, UINT64_MAX, 1, 2), "[8]");
    CU_ASSERT_STRING_EQUAL(REGION(96, 0, UINT64_MAX, 1), "[6;8]");
}

static void a_large_region_keeps_every_cell(void)
{
    enum { SIDE = 1100 };
    open_new_run();
    depv_record_region(task(0), DEPV_READ, 0, &(depv_grid){2, {SIDE, SIDE}, {1, 1}}, (uint64_t[]){0, 0},
                       (uint64_t[]){SIDE, SIDE});
    CU_ASSERT_EQUAL(depv_close(), 0);
    unsigned long next = 0;
    for (const char *at = rows_of(CELL_FILE); *at; at++)
        if (*at == '[' || *at == ';')
            next += strtoul(at + 1, NULL, 10) == next;
    CU_ASSERT_EQUAL(next, SIDE * SIDE);
}

static void byte_accesses_become_views(void)
{
    open_new_run();
    depv_record_range(task(0), DEPV_WRITE, 16, 48);
    depv_record_unknown_range(task(0), DEPV_WRITE, 16, 48);
    depv_record_strided(task(0), DEPV_READ, 64, 8, 32, 3);
    depv_record_strided(task(0), DEPV_READ, 64, 40, 32, 3);
    depv_record_strided(task(0), DEPV_READ, 64, 8, 32, 0);
    CU_ASSERT_EQUAL(depv_close(), 0);
    ASSERT_ROWS(MEMORY_FILE, "0,0,0,0,0,W,16,48,[0],[32],[32],LOCAL,1,0\n"
                             "0,0,0,0,0,W,16,48,[0],[32],[32],LOCAL,0,0\n"
                             "0,0,0,0,0,R,64,160,[0;0],[3;8],[3;32],LOCAL,1,0\n"
                             "0,0,0,0,0,R,64,168,[0],[104],[104],LOCAL,1,0\n"
                             "0,0,0,0,0,R,64,64,[0],[0],[0],LOCAL,1,0\n");
}

static long range_id_of_access(uint64_t begin, uint64_t end)
{
    depv_record_range(task(0), DEPV_READ, begin, end);
    return strtol(strrchr(rows_of(MEMORY_FILE), ']') + strlen("],LOCAL,1,"), NULL, 10);
}

static void accesses_carry_the_live_range_that_holds_them(void)
{
    open_new_run();
    depv_name_range(100, 200, "a");
    depv_name_range(200, 300, "b");
    CU_ASSERT_EQUAL(range_id_of_access(100, 200), 1);
    CU_ASSERT_EQUAL(range_id_of_access(299, 300), 2);
    CU_ASSERT_EQUAL(range_id_of_access(199, 201), 0);
    depv_retire_range(101);
    CU_ASSERT_EQUAL(range_id_of_access(100, 101), 1);
    depv_retire_range(100);
    CU_ASSERT_EQUAL(range_id_of_access(100, 101), 0);
    depv_name_range(150, 250, "c");
    CU_ASSERT_EQUAL(range_id_of_access(200, 210), 3);
    CU_ASSERT_EQUAL(range_id_of_access(260, 270), 0);
    ASSERT_ROWS("mem_range_names.csv", "1,100,200,\"a\"\n2,200,300,\"b\"\n3,150,250,\"c\"\n");

    open_new_run();
    CU_ASSERT_EQUAL(range_id_of_access(200, 210), 3);
    ASSERT_ROWS("mem_range_names.csv", "3,150,250,\"c\"\n");
    depv_retire_range(150);
    CU_ASSERT_EQUAL(depv_close(), 0);
}

static void names_are_quoted_and_guarded(void)
{
    open_new_run();
    depv_name_slot(1, "a,\"b\"\n", DEPV_ROLE_INTERNAL);
    depv_name_slot(2, "=1+1", DEPV_ROLE_INOUT);
    depv_name_slot(2, "=1+1", DEPV_ROLE_INOUT);
    depv_name_function(-5, NULL);
    unsigned line = __LINE__ + 1;
    DEPV_LABEL_TASK(producer, "'x");
    CU_ASSERT_EQUAL(depv_close(), 0);
    ASSERT_ROWS(SLOT_FILE, "1,1,INTERNAL,\"a,\"\"b\"\"\n\",\"\"\n2,2,INOUT,\"'=1+1\",\"\"\n");
    ASSERT_ROWS("func_names.csv", "-5,\"\",6\n");
    ASSERT_ROWS("task_labels.csv", text("0,65538,\"''x\",\"%s\",%u,1\n", __FILE__, line));
}

static void texts_of_every_length_fit(void)
{
    static char quotes[5000];
    long expected_size = 0;
    open_new_run();
    for (size_t length = 0; length + 1 < sizeof quotes; length++) {
        depv_label_task(task(0), quotes, quotes, 0);
        expected_size += snprintf(NULL, 0, "0,0,\"\",\"\",0,%zu\n", length + 1) + 4 * (long)length;
        quotes[length] = '"';
    }
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_EQUAL((long)strlen(rows_of("task_labels.csv")), expected_size);
}

static void own_tables_take_every_kind_of_field(void)
{
    char name[] = "own.csv";
    const depv_table table = {name, (const char *[]){"a", "b c", "=d", "e"}, 4};
    open_new_run();
    depv_record_row(&table, (depv_field[]){{.kind = DEPV_FIELD_EMPTY},
                                           {DEPV_FIELD_TEXT, .text = "-x"},
                                           {DEPV_FIELD_REAL, .real_value = -0.1},
                                           {DEPV_FIELD_LIST, .list = (int64_t[]){-1, 2}, .list_length = 2}});
    depv_record_row(&table, (depv_field[]){{DEPV_FIELD_REAL, .real_value = 1.0 / 3},
                                           {DEPV_FIELD_REAL, .real_value = -INFINITY},
                                           {DEPV_FIELD_REAL, .real_value = NAN},
                                           {.kind = DEPV_FIELD_LIST}});
    name[0] = 'x';
    depv_record_row(&(depv_table){"one.csv", (const char *[]){"a"}, 1}, &(depv_field){.kind = DEPV_FIELD_EMPTY});
    CU_ASSERT_EQUAL(depv_close(), 0);
    char *content = read_file(trace_path("own.csv"));
    CU_ASSERT_STRING_EQUAL(content,
                           "a,\"b c\",\"'=d\",e\n,\"'-x\",-0.1,[-1;2]\n0.33333333333333331,\"'-inf\",\"nan\",[]\n");
    free(content);
    ASSERT_ROWS("one.csv", "\"\"\n");
}

static void invalid_arguments_are_dropped_and_counted(void)
{
    const depv_task good = task(0), bad = {.op_idx = 65536};
    const uint64_t one[] = {1, 1};
    const char *columns[] = {"a", "b"};
    const depv_field fields[2] = {{.kind = DEPV_FIELD_INT}, {.kind = DEPV_FIELD_INT}};
    long dropped = 0;
#define DROPS(call) CU_ASSERT_EQUAL((errno = EDOM, (call), errno == EDOM ? info_value("droppedRows") : -1), ++dropped)
    open_new_run();
    DROPS(depv_record_edge(bad, good, DEPV_EDGE_DEFAULT, 0));
    DROPS(depv_record_edge(good, bad, DEPV_EDGE_DEFAULT, 0));
    DROPS(depv_record_edge((depv_task){.batch = 1}, good, DEPV_EDGE_DEFAULT, 0));
    DROPS(depv_record_edge(good, good, (depv_edge_kind)4, 0));
    DROPS(depv_record_edge(good, good, DEPV_EDGE_DEFAULT, -2));
    DROPS(depv_record_cells(bad, DEPV_READ, 0, NULL, 0));
    DROPS(depv_record_cells(good, (depv_access)6, 0, NULL, 0));
    DROPS(depv_record_cells(good, DEPV_READ, -1, NULL, 0));
    DROPS(depv_record_cells(good, DEPV_READ, 0, NULL, 1));
    DROPS(depv_record_unknown_cells(good, DEPV_READ, -1));
    DROPS(depv_record_region(good, DEPV_READ, 0, NULL, one, one));
    DROPS(depv_record_region(good, DEPV_READ, 0, &grid, NULL, one));
    DROPS(depv_set_slot_grid(0, &(depv_grid){1, {4}, {0}}));
    DROPS(depv_set_slot_grid(0, &(depv_grid){9, {4}, {1}}));
    DROPS(depv_set_slot_grid(0, &(depv_grid){2, {65536, 65536}, {1, 1}}));
    DROPS(depv_record_range(good, DEPV_READ, 2, 1));
    DROPS(depv_record_unknown_range(good, DEPV_READ, 2, 1));
    DROPS(depv_record_strided(good, DEPV_READ, 0, 1, UINT64_MAX / 2, 4));
    DROPS(depv_record_strided(good, DEPV_READ, 0, 1, UINT64_MAX - 8, 2));
    DROPS(depv_record_view(good, DEPV_READ, NULL));
    DROPS(depv_record_view(good, DEPV_READ, &(depv_view){0, 1, 1, {0}, {1}, {9}}));
    DROPS(depv_record_view(good, DEPV_READ, &(depv_view){0, 8, 1, {UINT64_MAX}, {1}, {8}}));
    DROPS(depv_name_slot(0, "a", (depv_role)4));
    DROPS(depv_name_range(2, 1, "a"));
    DROPS(depv_label_task(bad, "a", "b", 1));
    DROPS(depv_stream_launch(0, bad));
    DROPS(depv_record_row(NULL, fields));
    DROPS(depv_record_row(&(depv_table){"kinds.csv", columns, 1}, &(depv_field){.kind = (depv_field_kind)7}));
    depv_record_row(&(depv_table){"kinds.csv", columns, 1}, fields);
    DROPS(depv_record_row(&(depv_table){"kinds.csv", columns, 2}, fields));
    const depv_doubt doubt = {"a", "b"};
    DROPS(depv_stream_launch_early(0, bad));
    DROPS(depv_host_task(depv_invalid_task(0)));
    DROPS(depv_record_tensor(good, DEPV_READ, 0, 0, 0, NULL, NULL));
    DROPS(depv_record_tensor(good, DEPV_READ, 0, 1, 1, NULL, NULL));
    DROPS(depv_record_tensor(good, DEPV_READ, 0, 1, DEPV_MAX_TENSOR_DIMS + 1, one, NULL));
    DROPS(depv_record_tensor(good, DEPV_READ, 3, 4, 1, (uint64_t[]){2}, (int64_t[]){-1}));
    DROPS(depv_record_tensor(good, DEPV_READ, 0, 4, 1, (uint64_t[]){2}, (int64_t[]){INT64_MAX}));
    DROPS(depv_record_tensor(good, DEPV_READ, 0, 4, 1, (uint64_t[]){UINT64_MAX}, (int64_t[]){0}));
    DROPS(depv_record_tensor(good, DEPV_READ, UINT64_MAX, 4, 0, NULL, NULL));
    DROPS(depv_allocate(good, 2, 1, "a", 0));
    DROPS(depv_allocate(good, 1, 2, "a", 4));
    DROPS(depv_free(bad, 0));
    DROPS(depv_task_uses(good, 0));
    DROPS(depv_task_uses(good, 12345));
    DROPS(depv_signal_add(bad, 0, 1));
    DROPS(depv_flag_take(bad, 0));
    DROPS(depv_rendezvous(good, 0, 0));
    DROPS(depv_record_gap((depv_gap)2, "a"));
    DROPS(depv_record_uncertain_edge(good, good, NULL));
    DROPS(depv_record_uncertain_edge(good, bad, &doubt));
    DROPS(depv_record_uncertain_range(good, DEPV_READ, 0, 1, &(depv_doubt){NULL, "b"}));
    DROPS(depv_name_operand(good, DEPV_READ, 2, 1, "a"));
    DROPS(depv_set_vocabulary((depv_vocabulary)2));
    DROPS(depv_share_range(0, 2, 1));
    DROPS(depv_join_job(NULL, 0, 1));
    DROPS(depv_join_job("a", 1, 1));
    depv_join_job("a", 0, 2);
    depv_join_job("a", 0, 2);
    DROPS(depv_join_job("a", 1, 2));
    ASSERT_ROWS("job_rank.csv", "\"a\",0,2\n");
    const char *file_names[] = {"../a.csv", "a/b.csv", ".csv", "-a.csv", "a.txt", "", "Trace_Info.csv", CELL_FILE};
    for (size_t i = 0; i < sizeof file_names / sizeof *file_names; i++)
        DROPS(depv_record_row(&(depv_table){file_names[i], columns, 2}, fields));
    CU_ASSERT_EQUAL(depv_close(), EINVAL);
    CU_ASSERT_EQUAL(info_value("droppedRows"), dropped);
    CU_ASSERT_FALSE(exists(trace_path(CELL_FILE)) || exists(trace_path(EDGE_FILE)) || exists(trace_path(MEMORY_FILE)));
}

static void drop_three_calls(void)
{
    for (int i = 0; i < 2; i++)
        depv_record_range((depv_task){.op_idx = 65536}, DEPV_READ, 0, 1);
    depv_rendezvous(task(0), 0, 0);
}

static void each_cause_of_a_drop_is_named_once(void)
{
    open_new_run();
    const char *ending = text("; the trace in %s is incomplete\n", run);
    CU_ASSERT_STRING_EQUAL(stderr_of(drop_three_calls),
                           text("depverify: dropped depv_record_range: op_idx is past 65535%s"
                                "depverify: dropped depv_rendezvous: a rendezvous needs a party or more%s",
                                ending, ending));
    CU_ASSERT_EQUAL(depv_close(), EINVAL);
    CU_ASSERT_PTR_NOT_NULL(strstr(rows_of(INFO_FILE), "firstDrop,\"depv_record_range: op_idx is past 65535\"\n"));
}

int main(void)
{
    return RUN_TESTS(TEST(rows_match_the_format), TEST(numbers_of_every_length_match_printf), TEST(the_largest_ids_fit),
                     TEST(an_edge_into_a_later_batch_writes_nothing), TEST(regions_become_cells),
                     TEST(a_region_past_its_grid_aliases_no_cell), TEST(a_large_region_keeps_every_cell),
                     TEST(byte_accesses_become_views), TEST(accesses_carry_the_live_range_that_holds_them),
                     TEST(names_are_quoted_and_guarded), TEST(texts_of_every_length_fit),
                     TEST(own_tables_take_every_kind_of_field), TEST(invalid_arguments_are_dropped_and_counted),
                     TEST(each_cause_of_a_drop_is_named_once));
}
