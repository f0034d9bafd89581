"""`depverify import msprof` on captures that are written from the description of the records."""

import resource
import struct
import unittest

from harness import INCONCLUSIVE, UNUSABLE, Case, depverify, read_rows
from synthetic_capture import API, EVENT, NAMES, NODES, TASKS, TENSORS, TYPES, Capture, every_kind


class Import(Case):
    def run_import(self, folder):
        self.trace = self.fresh() / "run"
        return depverify("import", "msprof", folder, "-o", self.trace)

    def imported(self, capture):
        result = self.run_import(capture.write(self.fresh()))
        self.assertEqual(result.returncode, 0, result.stderr)
        return result

    def table(self, name, *columns):
        rows = read_rows(self.trace / "dep_verify_dump" / name)
        return [",".join(row[column] for column in columns or row) for row in rows]

    def assert_refused(self, folder, message):
        result = self.run_import(folder)
        self.assertEqual(result.returncode, UNUSABLE)
        self.assertIn(message, result.stderr)
        self.assertFalse(self.trace.exists())

    def test_every_kind_of_record(self):
        self.imported(every_kind())
        self.assertEqual(
            self.table(
                "op_info.csv", "opName", "opType", "modelName", "modelId", "contextId", "opState", "mixBlockDim"
            ),
            [
                "concat,ConcatD,net,9,,dynamic,48",
                "a,Relu,net,9,0,static,0",
                "b,Relu,net,9,1,static,0",
                "bare,bare,,,,,",
                "wide,wide,,,,,",
            ],
        )
        self.assertEqual(
            self.table("op_info.csv", "deviceId", "streamId", "deviceTaskId", "taskIdWraps"),
            ["0,3,0,0", "0,3,1,0", "0,3,1,0", "0,3,0,1", "1,70000,80000,0"],
        )
        self.assertEqual(
            self.table("op_tensors.csv", "taskId", "io", "index", "dataType", "format", "c0", "shape"),
            [
                *(f"0,input,{i},DT_FLOAT16,ND,,[{i + 1};3]" for i in range(5)),
                "0,input,5,DT_BF16,ND,,[]",
                "0,output,0,DT_FLOAT16,FRACTAL_Z:32,16,[15;3]",
                "65536,output,0,DT_FLOAT,ND,,[1]",
                "131072,output,0,DT_FLOAT,ND,,[2]",
            ],
        )
        self.assertEqual(self.table("op_fusion.csv"), ["concat,first,10,20,30,40,100", "concat,second,10,20,30,40,100"])
        self.assertEqual(self.table("op_models.csv"), ["net,9,4"])
        self.assertEqual(
            self.table("op_allocations.csv"), ["concat,0x1000,512,1024,4096,1,0", "concat,0x1000,-512,512,4096,1,0"]
        )
        self.assertEqual(self.table("op_threads.csv"), ["7,8", "7,9"])

    def test_an_import_never_passes(self):
        for capture in every_kind(), Capture():
            self.assertIn("hazards cannot be checked", self.imported(capture).stdout)
            self.assertIn("hazards cannot be checked", depverify("ops", self.trace).stdout)
            self.assertEqual(self.check(self.trace).returncode, INCONCLUSIVE)

    def test_a_task_belongs_to_the_innermost_launch_of_its_thread(self):
        capture = Capture()
        capture.launch(10, 50, "outer")
        capture.launch(20, 30, "inner")
        for time in 51, 10, 11, 20, 21, 30, 31, 50:
            capture.task(time, 0, time, kernel="kernel")
        capture.task(25, 0, 25, EVENT)
        capture.thread = 8
        capture.task(26, 1, 26)
        self.imported(capture)
        self.assertEqual(
            self.table("op_info.csv", "deviceTaskId", "opName"),
            ["10,kernel", "11,outer", "20,outer", "21,inner", "26,", "30,inner", "31,outer", "50,outer", "51,kernel"],
        )

    def test_a_repeated_name_keeps_each_launchs_own_tensors(self):
        capture = Capture()
        for size in 1, 2:
            capture.launch(10 * size, 10 * size + 5, "op")
            capture.tensors(10 * size + 1, "op", [(0, 2, 2**32 - 1, [size])])
            capture.task(10 * size + 2, 0, size)
        self.imported(capture)
        self.assertEqual(
            self.table("op_tensors.csv", "taskId", "dataType", "shape"),
            ["0,DT_UNDEFINED,[1]", "65536,DT_UNDEFINED,[2]"],
        )

    def test_the_operators_of_an_acl_graph(self):
        capture = Capture()
        fixed, variable = "aging.additional.capture_op_info.slice_0", "unaging.variable.capture_op_info.slice_0"
        for time, task in (10, 1), (20, 2), (90, 1):
            capture.task(time, 3, task, kernel="kernel")
        capture.captured(fixed, 11, 3, 1, "add", [(0, 2, 0, [4]), (1, 2, 0, [5])])
        capture.captured(variable, 21, 3, 2, "concat", [(0, 2, 0, [6])] * 7)
        capture.captured(fixed, 91, 3, 1, "later", [(0, 2, 0, [7])] * 4, spare=0)
        capture.captured(variable, 95, 3, 9, "untracked", [])
        self.imported(capture)
        self.assertEqual(
            self.table("op_info.csv", "opName", "opType", "modelId", "deviceTaskId", "blockDim", "hf32"),
            ["add,Add,5,1,8,YES", "concat,Concat,5,2,8,YES", "later,Later,5,1,8,YES", "untracked,Untracked,5,9,8,YES"],
        )
        self.assertEqual(self.table("op_tensors.csv", "shape"), ["[4]", "[5]", *["[6]"] * 7, *["[7]"] * 4])
        capture.files[variable] = capture.files[variable][:-1]
        self.assert_refused(capture.write(self.fresh()), "the last record is cut short")

    def test_what_has_no_launch_is_kept(self):
        capture = Capture()
        capture.files[TYPES] += b"5000_51:STARS_COMMON\n"
        capture.task(1, 0, 1, kernel="direct")
        capture.task(2, 0, 2, 51, kernel="random")
        capture.node(5, "lost", "Add")
        capture.tensors(5, "lost", [(0, 2, 0, [8, 0, 16])])
        capture.node(6, "alone", "Mul")
        self.assertIn("which task ran 2 of the operators", self.imported(capture).stdout)
        self.assertEqual(
            self.table("op_info.csv", "opName", "opType", "coreType", "deviceTaskId"),
            [
                "direct,direct,AI_CORE,1",
                "random,random,STARS_COMMON,2",
                "lost,Add,AI_VECTOR_CORE,",
                "alone,Mul,AI_VECTOR_CORE,",
            ],
        )
        self.assertEqual(self.table("op_tensors.csv", "taskId", "shape"), ["131072,[8;16]"])
        self.assertIn('N/A,4294967295,N/A,N/A,"lost",', depverify("ops", self.trace, "--format", "summary").stdout)

    def test_what_is_not_imported_is_counted(self):
        capture = Capture()
        for number in 0, 1:
            capture.record(f"aging.additional.hccl_info.slice_{number}", 5500, 0, 1, "")
        capture.files["host_cpu.data.slice_0"] = b"12345"
        capture.api(20000, 1, 1, 2, 0)
        capture.task(1, 0, 0, EVENT)
        capture.contexts(3, "op", [1, 2, 3])
        self.assertEqual(
            {line.split(": ")[1] for line in self.imported(capture).stdout.splitlines() if "Not imported" in line},
            {
                "additional.hccl_info (2 records)",
                "host_cpu.data (5 bytes)",
                "API calls other than launches (1 record)",
                "tasks that run no kernel (1 record)",
                "context ids outside a launch (3 records)",
            },
        )

    def test_a_name_may_hold_a_line_break(self):
        capture = Capture()
        capture.task(1, 0, 0, kernel="first\nsecond: half")
        capture.task(2, 0, 1, kernel="next")
        self.imported(capture)
        self.assertEqual(self.table("op_info.csv", "opName"), ["first\nsecond: half", "next"])

    def test_an_import_that_cannot_be_written_can_be_tried_again(self):
        capture, run = Capture(), self.fresh()
        for task in range(5000):
            capture.task(task, 0, task, kernel="kernel")
        command = ["import", "msprof", capture.write(self.fresh()), "-o", run]
        result = depverify(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (70000, 70000)))
        self.assertEqual((result.returncode, list(run.iterdir())), (UNUSABLE, []))
        self.assertIn("5000 operators", depverify(*command).stdout)

    def test_dictionaries(self):
        capture = Capture()
        capture.task(1, 0, 0, kernel="a:b")
        capture.task(2, 0, 1, kernel="old")
        capture.record(TASKS, 5000, 802, 3, "HHHHQQ", 0, 0, 2, 0, 0, 12345)
        capture.files[NAMES.replace("_0", "_9")] = f"{capture.name('old')}:newer\n".encode()
        capture.files[NAMES.replace("_0", "_10")] = f"{capture.name('old')}:=newest\n".encode()
        del capture.files[TYPES]
        self.imported(capture)
        self.assertEqual(self.table("op_info.csv", "opName"), ["a:b", "'=newest", "12345"])

    def test_damage_is_named_with_its_byte_offset(self):
        for name, damage, message in [
            (TASKS, lambda data: data[:-1], "byte 192: the last record is cut short"),
            (TASKS, lambda data: data[:64], "byte 64: the file ends here"),
            (API, lambda data: data[:40] + b"\0" + data[41:], "byte 40: a record must start with 0x5A5A"),
            (
                TENSORS,
                lambda data: data[:288] + struct.pack("<I", 6) + data[292:],
                "byte 288: the count of tensors is 6",
            ),
            (NODES, lambda data: bytes(len(data)), "byte 0: "),
            (TYPES, lambda data: data.replace(b"5000_2:", b"5000-2:"), "byte 21: expected a line"),
            (NAMES, lambda data: data[:30], "byte 24: the last line is cut short"),
        ]:
            with self.subTest(message):
                folder = every_kind().write(self.fresh())
                path = folder / "host/data" / name
                path.write_bytes(damage(path.read_bytes()))
                self.assert_refused(folder, f"{name}: {message}")

    def test_where_a_capture_is_looked_for(self):
        parent = self.fresh()
        folder = every_kind().write(parent / "PROF_1")
        for path in parent, folder, folder / "host", folder / "host/data":
            self.assertIn("5 operators", self.run_import(path).stdout)
        every_kind().write(parent / "PROF_2")
        self.assert_refused(parent, "several captures")
        self.assert_refused(self.fresh(), "no msprof host records")
        self.assert_refused(parent / "\033absent", "No such file")

    def test_a_trace_is_not_overwritten(self):
        self.imported(every_kind())
        result = depverify("import", "msprof", Capture().write(self.fresh()), "-o", self.trace)
        self.assertEqual(result.returncode, UNUSABLE)
        self.assertEqual(len(self.table("op_info.csv")), 5)

    def test_wrong_usage(self):
        for arguments in [], ["nsys", "x", "-o", "y"], ["msprof", "x"], ["msprof", "-o", "y"]:
            self.assertEqual(depverify("import", *arguments).returncode, UNUSABLE)
        self.assertIn("Examples", depverify("import", "--help").stdout)


if __name__ == "__main__":
    unittest.main()
