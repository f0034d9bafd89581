"""Writes msprof host records from their description, for the layouts that no real capture at hand has."""

import struct
from collections import defaultdict

TENSORS = "aging.additional.tensor_info.slice_0"
NODES = "aging.compact.node_basic_info.slice_0"
TASKS = "aging.compact.task_track.slice_0"
NAMES = "unaging.additional.hash_dic.slice_0"
TYPES = "unaging.additional.type_info_dic.slice_0"
API = "aging.api_event.data.slice_0"
KERNEL, EVENT, FFTS_PLUS, FLIP = 0, 2, 52, 98
POINT_EVENT = 2**64 - 1


def packed(tensors):
    """Each tensor is (is output, format, data type, dims)."""
    return b"".join(struct.pack("<11I", *head, *dims, *[0] * (8 - len(dims))) for *head, dims in tensors)


class Capture:
    def __init__(self):
        self.files = defaultdict(bytes)
        self.files[TYPES] = b"5000_0:KERNEL_AICORE\n5000_2:EVENT_RECORD\n10000_0:OpType::X\n"
        self.hashes = {"": 0}
        self.thread = 7

    def name(self, text):
        if text not in self.hashes:
            self.hashes[text] = 2**63 + len(self.hashes)
            self.files[NAMES] += f"{self.hashes[text]}:{text}\n".encode()
        return self.hashes[text]

    def record(self, file, level, kind, time, layout, *fields):
        size = 64 if ".compact." in file else 256
        packed = struct.pack(f"<HHIIIQ{layout}", 0x5A5A, level, kind, self.thread, 43690, time, *fields)
        self.files[file] += packed.ljust(size, b"\xaa")

    def api(self, level, kind, begin, end, item):
        self.files[API] += struct.pack("<HHIIIQQQ", 0x5A5A, level, kind, self.thread, 0, begin, end, item)

    def launch(self, begin, end, name):
        self.api(10000, 5, begin, end, self.name(name))

    def task(self, time, stream, task, kind=KERNEL, kernel="", file=TASKS):
        self.record(file, 5000, 802, time, "HHHHQQ", 0, stream, task, 0, kind, self.name(kernel))

    def node(self, time, name, op_type, blocks=1, file=NODES):
        self.record(file, 10000, 0, time, "QIQII", self.name(name), 2, self.name(op_type), blocks, 0)

    def tensors(self, time, name, tensors):
        self.record(TENSORS, 10000, 1, time, "QI220s", self.name(name), len(tensors), packed(tensors))

    def captured(self, file, time, stream, task, name, tensors, spare=16):
        """An operator of ACL graph 5. The first layout had no spare bytes."""
        head = (5, 0, stream, task, 2, 8, self.name(name), self.name(name.title()), 1, len(tensors))
        body = struct.pack(f"<6I2Q{spare}x2I", *head) + packed(tensors)
        record = struct.pack("<HHIIIQ", 0x5A5A, 5000, 809, self.thread, len(body), time) + body
        self.files[file] += record.ljust(256 if ".additional." in file else 0, b"\xaa")

    def contexts(self, time, name, ids):
        file = "unaging.additional.context_id_info.slice_0"
        self.record(file, 10000, 4, time, f"QI{len(ids)}I", self.name(name), len(ids), *ids)

    def write(self, folder):
        data = folder / "host" / "data"
        data.mkdir(parents=True)
        for name, content in self.files.items():
            (data / name).write_bytes(content)
            (data / f"{name}.done").write_text(f"filesize:{len(content)}\nstarttime:0\nendtime  :0\n")
        return folder


def every_kind():
    """A model with a seven-tensor operator and an FFTS+ task, and one record of each remaining kind."""
    capture = Capture()
    name = capture.name
    capture.record("unaging.additional.graph_id_map.slice_0", 15000, 0, 1, "QII", name("net"), 4, 9)
    capture.api(15000, 1, 5, POINT_EVENT, 9)
    capture.launch(10, 20, "concat")
    capture.node(11, "concat", "ConcatD", blocks=2 << 16 | 24)
    capture.tensors(11, "concat", [(0, 2, 1, [n, 3]) for n in range(1, 6)])
    capture.task(15, 3, 0)
    capture.launch(30, 40, "graph")
    for index, subtask in enumerate(["a", "b"]):
        capture.node(31, subtask, "Relu", file="un" + NODES)
        capture.tensors(31, subtask, [(1, 2, 0, [index + 1])])
        capture.contexts(32, subtask, [index])
    capture.task(35, 3, 1, FFTS_PLUS)
    capture.tensors(11, "concat", [(0, 2, 27, []), (1, 4 | 32 << 8 | 5 << 24, 1, [15, 3])])
    capture.api(15000, 1, 45, POINT_EVENT, 9)
    capture.task(50, 3, 2, FLIP)
    capture.task(51, 3, 0, kernel="bare")
    capture.record("aging.compact.task_track_v2.slice_0", 5000, 808, 52, "HHIIIQ", 1, 0, 70000, 80000, 0, name("wide"))
    fused = (name("concat"), 2, 10, 20, 30, 40, 100, name("first"), name("second"))
    capture.record("aging.additional.fusion_op_info.slice_0", 10000, 2, 11, "QI7Q", *fused)
    applied = (name("concat"), 0x1000, 512, 4096, 1024, 0, 1)
    capture.record("aging.additional.memory_application.slice_0", 10000, 0, 11, "5QBB", *applied)
    freed = (0x1000, -512, name("concat"), 512, 4096, 1, 0)
    capture.record("aging.additional.task_memory_info.slice_0", 10000, 6, 19, "QqQQQII", *freed)
    capture.record("aging.additional.Multi_Thread.slice_0", 10000, 0, 2, "III", 2, 8, 9)
    return capture
