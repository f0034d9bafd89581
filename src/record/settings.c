/* What a process says of all its traces. */
#include "record/writer.h"

_Static_assert((int)DEPV_VOCABULARY_DEFAULT == VOCABULARY_DEFAULT && (int)DEPV_VOCABULARY_OPENCL == VOCABULARY_OPENCL,
               "a depv_vocabulary indexes the format's words");

void depv_set_vocabulary(depv_vocabulary vocabulary)
{
    const char *fault = UNLESS((unsigned)vocabulary <= DEPV_VOCABULARY_OPENCL, "it is not a depv_vocabulary");
    struct run *run = ACCEPT(fault) ? dv_lock() : NULL;
    if (!run)
        return;
    dv_settings.vocabulary = dv_vocabulary_words[vocabulary];
    dv_run_restate(run);
    dv_unlock();
}

void depv_promise_order_first(void)
{
    struct run *run = dv_lock();
    if (!run)
        return;
    if (!dv_settings.is_order_first) {
        dv_settings.is_order_first = true;
        dv_run_restate(run);
    }
    dv_unlock();
}
