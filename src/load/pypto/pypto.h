/* What the readers of PyPTO's files share. */
#ifndef DEPVERIFY_LOAD_PYPTO_PYPTO_H
#define DEPVERIFY_LOAD_PYPTO_PYPTO_H

#include "load/slots.h"

#include <stdatomic.h>

struct pypto {
    struct loader loader;
    struct csv_outcome cell_file, memory_file, topo_file, static_file;
    struct slot_files slot_files;
    uint64_t static_kind, stitched_kind;
    atomic_bool has_unsized_elements;
    size_t rows_without_task, tasks_without_rows;

    struct function *functions; /* from static_topo.csv */
    struct bad_stitch *bad_stitches;
    int32_t last_static_key, last_static_op; /* of its last row */
    atomic_bool static_topo_is_cut;
    bool has_static_topo, launches_are_mixed;
};

struct pypto_part {
    struct part part;
    uint32_t *seen_successors;
    struct bad_stitch *bad_stitches;
};

void read_pypto_functions(struct pypto *pypto);
void check_static_successors(const struct csv_row *row);
/* NO_SLOT unless the function has exactly one. */
int32_t only_outcast(const struct pypto *pypto, int32_t key);
void read_pypto_stitches(struct pypto *pypto);
void read_pypto_graph(struct pypto *pypto);
void read_pypto_memory_rows(struct pypto *pypto);
void size_dynamic_elements(struct pypto *pypto);
void settle_pypto_launches(struct pypto *pypto);
void interpret_pypto_accesses(struct pypto *pypto);
void read_pypto_overview(struct pypto *pypto);
void judge_pypto_completeness(struct pypto *pypto);

#endif
