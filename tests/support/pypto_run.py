"""A run of PyPTO's as rows that a test can edit."""

import csv
import json

STATIC_COUNT, FIRST_SUCCESSOR = 10, 11
TOPO = "dyn_topo.txt"
MEMORY = "dep_verify_dump/mem_rawtensor_access.csv"
CELLS = "dep_verify_dump/dyn_slot_access.csv"
WORKSPACES = "dep_verify_dump/mem_workspace_range.csv"
TOPO_HEADER = (
    "seqNo,taskId,rootIndex,rootHash,opmagic,leafIndex,leafHash,coreType,psgId,wrapId,staticSuccCount,successors"
).split(",")
MEMORY_HEADER = (
    "seqNo,funcIdx,opIdx,taskId,rootIndex,accessType,base,end,offset,shape,rawShape,location,allConcrete,rawMagic"
).split(",")


def load(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))


def save(path, rows):
    path.unlink(missing_ok=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def edit(path, change):
    """`change` gives each row's new form, or something false to drop it."""
    header, *rows = load(path)
    save(path, [header, *filter(None, map(change, rows))])


def edit_operations(run, change):
    """Calls `change` with each function of program.json and each of its operations."""
    program = json.loads((run / "program.json").read_text())
    for function in program["functions"]:
        for operation in function["operations"]:
            change(function, operation)
    (run / "program.json").write_text(json.dumps(program))


def control_flow_of(run):
    (path,) = run.glob("kernel_aicpu/*.cpp")
    return path


def without_successor(row, place):
    static_count = int(row[STATIC_COUNT])
    static_count -= place - FIRST_SUCCESSOR < static_count
    return [*row[:STATIC_COUNT], str(static_count), *row[FIRST_SUCCESSOR:place], *row[place + 1 :]]


def make_only_conflict(run, seqs):
    """Replaces the memory rows, so that the first tasks of those batches store to one place and nothing else does."""
    rows, started = [], set()
    for seq, task, root, *_ in load(run / TOPO)[1:]:
        stores = int(seq) in seqs and seq not in started
        started.add(seq)
        ids = seq, int(task) >> 16, int(task) & 0xFFFF, task, root
        rows.append([*ids, "W" if stores else "R", *((512, 1024) if stores else (2048, 2560)), "[0]", "[8]", "[8]"])
    save(run / MEMORY, [MEMORY_HEADER, *([*row, "INCAST", 1, 10**6] for row in rows)])


def summary(result):
    return result.returncode, {(finding["rule"], finding["level"]) for finding in result.findings}
