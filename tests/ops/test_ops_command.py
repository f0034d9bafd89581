"""`depverify ops` shows what was recorded."""

import csv
import io
import subprocess
import unittest

from harness import BUILD, UNUSABLE, Case, depverify

ODD_NAME = '=cmd|"a,b"\n\033[2J中'
WINDOWS = (
    " slice_input_shape size [2], type [ valid shape input0: 1 1 2 4 16  valid shape input1: ]."
    " slice_output_shape size [1], type [ valid shape output0: ],"
    " slice_input_offset size [2], type [ slice offset input0: 0 0 2 0 0  slice offset input1: ]."
    " slice_output_offset size [1], type [ slice offset output0: ]"
)
MEMORY = "Op info[conv[1], Conv2D], input size [2], type [4 131072 ], output size [1], type [65536 ]."
FUSION_TYPES = "op_l1_fusion_type size [2], type [ L1 fusion type0: 0 1  L1 fusion type1: 0 1 ]"
ATTRIBUTES = f"""Dump L1 {MEMORY}
Dump L1 Op info. {FUSION_TYPES},{WINDOWS}, l1space [4096].
Dump L2 {MEMORY}
Dump L2 Op info.{WINDOWS}.
Dump Op info. |name : conv[1]|OpFileName : conv2d.py|OpFuncName : conv2d|CheckSupportedFunc : check
Pattern : Convolution|KernelName : te_conv|L1Space : 4096|.
Dump Op info inputs, |tensor[0]|tensor type : 2
name : x|shape : [{{1,1,4,4,16}}]|origin shape : [{{1,3,4,4}}]|shape type : 0|format : NC1HWC0|sub_format : 0
origin format : NCHW|dtype : float16|addr type : 0|L1WorkspaceFlag : 0
slice offset : {{0,0,2,0,0}}|valid shape : {{1,1,2,4,16}}|sgt slice shape : {{}}
name : w|shape : [{{1,1,16,16}}]|origin shape : [{{}}]|shape type : 0|format : FRACTAL_Z|sub_format : 32
origin format : HWCN|dtype : bfloat16|addr type : 2|L1WorkspaceFlag : 0
slice offset : {{}}|valid shape : {{}}|sgt slice shape : {{}}
tensor[1]|tensor type : 1|.
Dump Op info outputs, |tensor[0]|tensor type : 0
name : y|shape : [{{8}}]|origin shape : [{{}}]|shape type : 1|format : ND|sub_format : 0
origin format : ND|dtype : float32|addr type : 1|L1WorkspaceFlag : 1
slice offset : {{}}|valid shape : {{}}|sgt slice shape : {{4}}|.
""".replace("|", "\n")


class Ops(Case):
    def setUp(self):
        super().setUp()
        self.trace = self.scratch / "run"
        self.logged = subprocess.check_output([BUILD / "tests/record_fused", self.trace], text=True)

    def ops(self, *options):
        result = depverify("ops", self.trace, *options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def edit(self, name, change):
        path = self.trace / "dep_verify_dump" / name
        path.write_text(change(path.read_text()))

    def assert_refused(self, message, *arguments):
        result = depverify("ops", *arguments)
        self.assertEqual(result.returncode, UNUSABLE)
        self.assertRegex(result.stderr, message)

    def test_task_info_lines_are_those_of_the_library_call(self):
        self.assertEqual(self.ops("--format", "task-info"), self.logged)
        self.assertIn("Odd IN[DT_BFLOAT16 FRACTAL_Z:32[1, 1, 16, 16] 0x2000UNDEFINED RESERVED[] 0x4000]", self.logged)

    def test_attributes_are_the_fusion_engines(self):
        self.assertEqual(self.ops("--format", "attributes", "--type", "Conv2D"), ATTRIBUTES)
        unfused = self.ops("--format", "attributes", "--type", "Odd")
        self.assertTrue(unfused.startswith("Dump Op info. \n"))
        self.assertIn("L1Space : -1\n", unfused)

    def test_listings(self):
        self.assertRegex(
            self.ops(), r"65536 +5 +conv\[1\] +Conv2D +float16\[1,1,4,4,16\] bfloat16\S+ - -> float32\[8\]"
        )
        tensors = self.ops("--format", "tensors")
        self.assertRegex(tensors, r"input 0 x: .* 512 bytes at 0x1000, offset \[0,0,2,0,0\].*graph input image")
        self.assertIn("workspace 0: untyped, 64 bytes at 0x3000", tensors)

    def test_filters(self):
        for options, count in [
            (["--name", "conv*"], "1 of 2"),
            (["--name", "conv[1]"], "1 of 2"),
            (["--name", ODD_NAME], "1 of 2"),
            (["--model", "net"], "2"),
            (["--stream", "5", "--batch", "1"], "0 of 2"),
            (["--task", "65536"], "1 of 2"),
            (["--address", "0x2001"], "2"),
            (["--address", "0x1100"], "1 of 2"),
            (["--address", "0x10ff"], "0 of 2"),
        ]:
            with self.subTest(options):
                self.assertEqual(self.ops(*options).splitlines()[-1], f"{count} operators")

    def test_names_reach_neither_terminal_nor_spreadsheet_raw(self):
        for form in "table", "tensors", "attributes", "summary":
            shown = self.ops("--format", form)
            self.assertNotIn("\033", shown)
            self.assertIn("中", shown)
        rows = list(csv.DictReader(io.StringIO(self.ops("--format", "summary"))))
        self.assertTrue(rows[1]["Op Name"].startswith('\'=cmd|"a,b"'))

    def test_the_order_of_rows_means_nothing(self):
        before = self.ops("--format", "attributes")
        self.edit("op_tensors.csv", lambda text: "\n".join([text.splitlines()[0], *text.splitlines()[:0:-1]]))
        self.assertEqual(self.ops("--format", "attributes"), before)

    def test_a_torn_row_is_skipped_only_after_a_crash(self):
        self.edit("op_tensors.csv", lambda text: text + '1,0,"outp')
        self.assert_refused("op_tensors.csv:10", self.trace)
        self.edit("trace_info.csv", lambda text: text.replace("closed,1", "closed,0"))
        self.assertIn("2 operators", self.ops())

    def test_unusable_tables_are_named(self):
        path = self.trace / "dep_verify_dump/op_tensors.csv"
        whole = path.read_text()
        for old, new, message in [
            ("DT_FLOAT16", "half", "op_tensors.csv:2: column dataType: .*half"),
            ("dataType", "type", "op_tensors.csv:1: .*dataType"),
            (whole, "", "op_tensors.csv:1: the file is empty"),
            ("FRACTAL_Z:32", "FRACTAL_Z:x", "op_tensors.csv:3: column format"),
            ('input,1,"w"', 'input,0,"w"', "input 0 of this task is there twice"),
            ('input,1,"w"', 'input,4000000000,"w"', "input 1 of this task is missing"),
        ]:
            path.write_text(whole.replace(old, new))
            self.assert_refused(message, self.trace)
        self.edit("op_info.csv", lambda text: text + text.splitlines()[1] + "\n")
        self.assert_refused("op_info.csv:5: .* also on line 2", self.trace)

    def test_wrong_usage(self):
        self.assert_refused("task-info", self.trace, "--format", "xml")
        self.assert_refused("--batch", self.trace, "--batch", "-1")
        self.assert_refused("RUN")
        self.assert_refused("no trace", self.fresh())
        self.assertIn("Examples", depverify("ops", "--help").stdout)


if __name__ == "__main__":
    unittest.main()
