"""Small traces typed out row by row, and readers for the reports made of them."""

import csv
import json
import re
import subprocess

import jsonschema
import openpyxl
from harness import PASS, SOURCE, Case, depverify
from jobs import Scenario
from openpyxl.utils.escape import unescape

HOSTILE_NAMES = [
    "</script><script>window.hacked=1</script>",
    '<img src=x onerror="window.hacked=1">',
    "<!--<script> ]]> &amp; {{report}}",
    "=1+1",
    '@SUM(A1) "quoted", \\N \\',
    "two\nlines\x1b[31m\x01\t\u202e\u2028",
    "张量 🙂 \ufffe\uffff",
    "_x0041_ <r>rich</r>",
]
NOT_UTF8, NOT_UTF8_SHOWN = "caf\udce9 \udced\udca0\udc80", "caf\\xe9 \\xed\\xa0\\x80"

HEADERS = {
    "dyn_slot_access": "seqNo,slotIdx,funcIdx,opIdx,taskId,accessType,cellIdxList,allConcrete",
    "dyn_stitch_edges": "stitchKind,producerTaskId,consumerTaskId,seqNo",
    "mem_rawtensor_access": "seqNo,funcIdx,opIdx,taskId,rootIndex,accessType,base,end,offset,shape,rawShape,location,"
    "allConcrete,rawMagic",
    "slot_mapping": "frontendSlotIdx,runtimeSlotIdx,slotRole,tensorName,funcRawName",
    "slot_cell_table": "slotIdx,stitchPolicy,cellShape,cellCount",
    "slot_shapes": "slotIdx,tensorShape",
    "task_labels": "seqNo,taskId,label,sourceFile,sourceLine",
    "stream_launches": "seqNo,taskId,stream",
}


def listed(numbers):
    return f"[{';'.join(map(str, numbers))}]"


class Trace:
    def __init__(self):
        self.rows = {}

    def add(self, file, *fields):
        self.rows.setdefault(file, []).append(fields)
        return self

    def cells(self, task, access, slot, cells, batch=0):
        known = cells is not None
        row = batch, slot, task >> 16, task & 0xFFFF, task, access, listed(cells or []), int(known)
        return self.add("dyn_slot_access", *row)

    def view(self, task, access, base, offset, shape, raw_shape, size):
        box = listed(offset), listed(shape), listed(raw_shape)
        row = 0, task >> 16, task & 0xFFFF, task, 0, access, base, base + size, *box, "LOCAL", 1, 0
        return self.add("mem_rawtensor_access", *row)

    def range(self, task, access, base, size):
        return self.view(task, access, base, [0], [size], [size], size)

    def edge(self, producer, consumer, kind="default", batch=0):
        return self.add("dyn_stitch_edges", kind, producer, consumer, batch)

    def tensor(self, slot, name, role="INOUT"):
        return self.add("slot_mapping", slot, slot, role, name, "")

    def label(self, task, text):
        return self.add("task_labels", 0, task, text, text, 7)

    def save(self, run):
        (run / "dep_verify_dump").mkdir(parents=True)
        for name, rows in self.rows.items():
            path = run / "dep_verify_dump" / f"{name}.csv"
            with open(path, "w", newline="", encoding="utf-8", errors="surrogateescape") as file:
                file.write(HEADERS[name] + "\n")
                csv.writer(file, lineterminator="\n").writerows(rows)
        return run


def hostile_trace():
    """A race for each name, which its tensor, its tasks and an edge all bear."""
    trace = Trace()
    for slot, name in enumerate([*HOSTILE_NAMES, NOT_UTF8]):
        writer, reader, later = range(3 * slot, 3 * slot + 3)
        trace.tensor(slot, name).label(writer, name).label(reader, name).label(later, name)
        trace.cells(writer, "W", slot, [0, 1]).cells(reader, "R", slot, [1, 2]).edge(reader, later, name)
    return trace


def many_races(count, slots):
    """`count` findings, in as many faults as there are slots."""
    trace = Trace()
    for i in range(count):
        trace.cells(2 * i << 16, "W", i % slots, [i]).cells(2 * i + 1 << 16, "R", i % slots, [i])
    return trace


def mixed_trace():
    """Every kind of finding that a recorded trace can have, in all the shapes that a finding takes."""
    trace = Trace().tensor(0, "scores").tensor(1, "scratch", "INTERNAL").label(2, "softmax")
    trace.add("slot_cell_table", 0, "partial", "[16;16]", 16).add("slot_shapes", 0, "[64;64]")
    trace.cells(1, "W", 0, [4, 5, 6]).cells(2, "R", 0, [6, 10]).edge(0, 1, "partial").edge(2, 9, "reuse")
    trace.edge(10, -1, "event").edge(0, -1, "event").edge(-1, 2, "event")
    trace.cells(3, "R", 1, [2]).cells(4, "R", 0, [99])
    trace.view(5, "R", 2**63, [0, 0], [8, 4], [8, 8], 256).view(6, "W", 2**63, [2, 2], [2, 6], [8, 8], 256)
    trace.add("stream_launches", 0, 5, hex(2**64 - 1)).add("stream_launches", 0, 6, "0x2")
    trace.cells(7, "W", 2, None).cells(8, "R", 2, [0])
    return trace.edge(0, 1, batch=1).edge(1, 0, batch=1)


def read_sheets(path):
    """Each sheet's rows as dictionaries, with texts as a spreadsheet shows them."""
    sheets = {}
    for sheet in openpyxl.load_workbook(path):
        header, *rows = [[unescape(v) if isinstance(v, str) else v for v in row] for row in sheet.values]
        sheets[sheet.title] = [dict(zip(header, row, strict=True)) for row in rows]
    return sheets


def embedded_report(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text(), re.S)[1])


class ReportCase(Case):
    def save(self, trace):
        return trace.save(self.fresh())

    def play(self, text):
        """Records a scenario, in which each stream is called what the text calls it."""
        scenario = Scenario(text)
        if len(scenario.processes) == 1:
            streams = set(re.findall(r"(?:on|early) ([a-z]\w*)", text)) - {"host"}
            scenario.calls[:0] = [("name_stream", scenario.handles[name], name) for name in sorted(streams)]
        return scenario.record(self.fresh())

    def succeed(self, *arguments, **options):
        result = depverify(*arguments, **options)
        self.assertEqual(result.returncode, PASS, result.stderr)
        return result

    def refuse(self, message, *arguments):
        result = depverify(*arguments)
        self.assertEqual(result.returncode, 2, result.stdout)
        self.assertIn(message, result.stderr)

    def valid_json(self, text):
        report = json.loads(text)
        jsonschema.validate(report, json.loads((SOURCE / "docs/report.schema.json").read_text()))
        return report

    def render(self, dot, form="json"):
        result = subprocess.run(["dot", f"-T{form}"], input=dot, capture_output=True, text=True, check=True)
        self.assertEqual(result.stderr, "")
        return json.loads(result.stdout, strict=False) if form == "json" else result.stdout
