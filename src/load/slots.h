/* Each slot's names, role and cell grid. */
#ifndef DEPVERIFY_LOAD_SLOTS_H
#define DEPVERIFY_LOAD_SLOTS_H

#include "load/loader.h"

struct slot_files {
    struct csv_outcome slots, grids, shapes;
};

/* Every INTERNAL slot then starts unwritten, and every count of cells is a bound. */
struct slot_files read_slots(struct loader *loader);

#endif
