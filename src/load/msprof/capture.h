/* The host records of an msprof capture. All of it lives in the current scope, and damage ends in fail(). */
#ifndef DEPVERIFY_MSPROF_CAPTURE_H
#define DEPVERIFY_MSPROF_CAPTURE_H

#include "base/containers.h"

enum { PROF_MAX_DIMS = 8, PROF_MAX_FUSED = 8 };

/* Where and when the host made a record. Names are hashes, which the dictionary turns into text. */
struct prof_origin {
    uint32_t thread;
    uint64_t time;
    uint64_t name;
};

struct prof_task {
    struct prof_origin origin; /* named for its kernel */
    uint32_t device, stream, id;
    uint64_t type;
};
#define NO_TASK_TYPE UINT64_MAX

/* A launch, named for its operator, or the loading or running of a model, named by the model's id. */
struct prof_span {
    struct prof_origin origin;
    uint64_t end;
};
#define PROF_POINT_EVENT UINT64_MAX

struct prof_node {
    struct prof_origin origin;
    uint32_t core, blocks, hf32;
    uint64_t type_name;
    bool dynamic;
};

struct prof_tensor {
    struct prof_origin origin;
    bool output;
    uint32_t format, type, rank, dims[PROF_MAX_DIMS];
};

struct prof_context {
    struct prof_origin origin;
    uint32_t id;
};

/* What the runtime says of a task that it captured into an ACL graph, which has no launch. */
struct prof_captured {
    struct prof_node node;
    uint32_t model, device, stream, task;
    struct prof_tensor *tensors;
};

struct prof_fusion {
    uint64_t name, original;
    uint64_t input, output, weight, workspace, total; /* bytes */
};

struct prof_model {
    uint64_t id, name;
    uint32_t graph;
};

struct prof_allocation {
    uint64_t name, address, allocated, reserved;
    int64_t size;
    uint32_t device, device_type;
};

struct prof_worker {
    uint32_t parent, thread;
};

struct prof_word {
    uint64_t key;
    char *text; /* a growing one */
    UT_hash_handle hh;
};

/* Records that say nothing of operators, or whose layout is not known. */
struct prof_unread {
    const char *kind;
    size_t count;
    bool counts_bytes; /* since the size of a record is not known either */
};

/* Each list is an stb_ds array in the order of the files. A record of several items is that many entries. */
struct capture {
    struct prof_task *tasks;
    struct prof_span *launches, *model_spans;
    struct prof_node *nodes;
    struct prof_tensor *tensors;
    struct prof_context *contexts;
    struct prof_captured *captured;
    struct prof_fusion *fusions;
    struct prof_model *models;
    struct prof_allocation *allocations;
    struct prof_worker *workers;
    struct prof_word *names, *task_types, *latest_name;
    struct prof_unread *unread;
};

/* One file. `kind` is the middle of its name, such as "compact.task_track". */
struct slice {
    const char *path, *kind;
    bool aging;
    const unsigned char *bytes;
    size_t size;
};

void capture_count_unread(struct capture *capture, struct prof_unread more);
void capture_decode(struct capture *capture, const struct slice *slice);

/* `path` is a PROF_* directory, its host/ or host/data/ folder, or a folder with one such directory in it. */
void capture_load(struct capture *capture, const char *path);

#endif
