"""Reads, edits and types out the files of a trace."""

import csv
import io

from harness import FIXTURES, UNUSABLE, Case

FORMAT_1, FORMAT_2 = FIXTURES / "format-1", FIXTURES / "format-2"
PYPTO = FIXTURES / "pypto"

INFO, CELLS, MEMORY, EDGES = "trace_info.csv", "dyn_slot_access.csv", "mem_rawtensor_access.csv", "dyn_stitch_edges.csv"
SLOTS, GRIDS, TOPO, STATIC = "slot_mapping.csv", "slot_cell_table.csv", "dyn_topo.txt", "static_topo.csv"
HEADERS = {
    INFO: "key,value",
    CELLS: "seqNo,slotIdx,funcIdx,opIdx,taskId,accessType,cellIdxList,allConcrete",
    MEMORY: "seqNo,funcIdx,opIdx,taskId,accessType,base,end,offset,shape,rawShape,location,allConcrete",
    EDGES: "producerTaskId,consumerTaskId,seqNo",
    SLOTS: "runtimeSlotIdx,slotRole,tensorName",
    GRIDS: "slotIdx,stitchPolicy,cellCount",
    TOPO: "seqNo,taskId,rootIndex,coreType,wrapId,staticSuccCount,successors",
    STATIC: "funcKey,opIdx,incastSlots,outcastSlots,staticSuccessors",
}


def path_of(run, name):
    return run / name if name == TOPO else run / "dep_verify_dump" / name


def files_of(run):
    return sorted([*run.glob(TOPO), *run.rglob("dep_verify_dump/*.csv")])


def load(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def as_text(rows, lineterminator="\n", **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator=lineterminator, **dialect).writerows(rows)
    return text.getvalue()


def save(path, rows):
    path.write_bytes(as_text(rows).encode())


def padded(rows, extra=0):
    width = max(map(len, rows)) + extra
    return [row + [""] * (width - len(row)) for row in rows]


def set_field(path, line, column, value):
    rows = load(path)
    rows[line - 1][rows[0].index(column)] = value
    save(path, rows)


def map_columns(path, columns, change):
    header, *rows = load(path)
    for row in rows:
        for place in map(header.index, columns):
            row[place] = change(row[place])
    save(path, [header, *rows])


def drop_column(path, column):
    rows = load(path)
    place = rows[0].index(column)
    save(path, [row[:place] + row[place + 1 :] for row in rows])


def cell_row(task, access, cells, batch=0, slot=0):
    return f"{batch},{slot},{task >> 16},{task & 0xFFFF},{task},{access},[{cells}],1"


def view_row(task, access, base, end, offset, shape, raw_shape, batch=0):
    return (
        f"{batch},{task >> 16},{task & 0xFFFF},{task},{access},{base},{end},[{offset}],[{shape}],[{raw_shape}],INCAST,1"
    )


def range_row(task, access, base, size, batch=0):
    return view_row(task, access, base, base + size, 0, size, size, batch)


def findings_of(result):
    """Without the trace's line numbers, which move when rows do."""
    return [{key: value for key, value in row.items() if not key.endswith("Row")} for row in result.findings]


def rules_of(result):
    return sorted((row["rule"], row["level"]) for row in result.findings)


class TraceCase(Case):
    def typed(self, files):
        """A run directory with these lines under the header of each file."""
        run = self.fresh()
        (run / "dep_verify_dump").mkdir()
        for name, lines in files.items():
            path_of(run, name).write_bytes("\n".join([HEADERS[name], *lines, ""]).encode())
        return run

    def assert_same(self, result, expected):
        self.assertEqual((result.returncode, result.stderr), (expected.returncode, ""))
        self.assertEqual(result.stdout.splitlines()[-1], expected.stdout.splitlines()[-1])
        self.assertEqual(findings_of(result), findings_of(expected))

    def assert_refused(self, result, *parts):
        self.assertEqual((result.returncode, result.stdout), (UNUSABLE, ""))
        for part in parts:
            self.assertIn(part, result.stderr)
