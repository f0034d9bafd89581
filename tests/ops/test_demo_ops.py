"""The operator demo's bugs are found from its trace and from its values."""

import json
import os
import subprocess
import unittest

import numpy as np
from harness import BUILD, FAIL, PASS, UNUSABLE, Case, depverify, read_rows

WATCHER = {"dump_scene": "watcher", "dump_list": [{"watcher_nodes": ["conv1"]}]}


class Demo(Case):
    def demo(self, *options, **keys):
        folder = self.fresh()
        self.trace, self.dumps = folder / "run", folder / "dump"
        (folder / "acl.json").write_text(json.dumps({"dump": {"dump_path": "dump", "dump_list": [{}], **keys}}))
        command = [BUILD / "depverify-demo-ops", "--record", "run", "--dump", "acl.json", *options]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)

    def table(self, name):
        path = self.trace / "dep_verify_dump" / name
        return read_rows(path) if path.exists() else []

    def load(self, pattern):
        (path,) = self.dumps.glob(f"*/0/residual_block/1/{pattern}.npy")
        return np.load(path)

    def test_the_correct_graph_raises_nothing(self):
        for keys in WATCHER, {"dump_debug": "on"}:
            result = self.demo("--steps", "3", **keys)
            self.assertEqual((result.stdout, result.stderr), ("residual_block: 0 of 768 results are wrong\n", ""))
            self.assertEqual(self.table("op_alerts.csv"), [])
            self.assertEqual(self.check(self.trace).returncode, PASS)

    def test_check_finds_the_reuse(self):
        self.demo("--bug", "reuse")
        result = self.check(self.trace)
        self.assertEqual(result.returncode, FAIL)
        self.assertEqual([finding["rule"] for finding in result.findings], ["write_after_read"])
        self.assertIn("input 0 of pool1", result.stdout)
        self.assertIn("output 0 of conv2", result.stdout)

    def test_the_watcher_finds_the_reuse(self):
        result = self.demo("--bug", "reuse", **WATCHER)
        self.assertIn("conv2 overwrote output 0 of conv1", result.stderr)
        self.assertEqual([alert["opName"] for alert in self.table("op_alerts.csv")], ["conv2"])
        self.assertIn("first overwrite: conv2 overwrote output 0 of conv1", depverify("ops", self.trace).stdout)
        original = self.load("0/Conv1D.conv1.*")
        self.assertTrue(np.array_equal(original, self.load("0/Relu.relu1_To_conv1.*")))
        self.assertFalse(np.array_equal(original, self.load("0/Conv1D.conv2_To_conv1.*")))

    def test_an_overflow_is_traced_to_its_operator(self):
        result = self.demo("--bug", "overflow", dump_debug="on")
        self.assertRegex(result.stderr, "first overflow: output 0 of exp1 .* it arose there")
        self.assertEqual({row["opName"] for row in self.table("op_dumps.csv")}, {"exp1", "norm1"})
        self.assertTrue(np.isfinite(self.load("0/Exp.exp1.*.input.0")).all())
        infs = np.isinf(self.load("0/Exp.exp1.*.output.0")).sum()
        self.assertRegex(
            depverify("ops", self.trace).stdout, f"first overflow: output 0 of exp1 holds 0 NaN and {infs} Inf"
        )

    def test_dumps_agree_with_the_statistics(self):
        self.demo("--steps", "3", dump_mode="all", dump_step="1", dump_data="stats")
        statistics = self.table("op_statistics.csv")
        self.demo("--steps", "3", dump_mode="all", dump_step="1")
        self.assertEqual((len(statistics), len(self.table("op_dumps.csv"))), (16, 16))
        for row in statistics:
            values = self.load("1/{Op Type}.{Op Name}.*.{0}.{Index}".format(row["Input/Output"].lower(), **row))
            self.assertEqual((float(row["Min Value"]), float(row["Max Value"])), (values.min(), values.max()))
            self.assertAlmostEqual(float(row["Avg Value"]), values.mean(dtype="f8"))

    def test_nothing_is_written_while_verify_mode_is_off(self):
        (self.scratch / "acl.json").write_text('{"dump": {"dump_path": "dump", "dump_op_switch": "on"}}')
        environment = {**os.environ, "DEPVERIFY": "0", "DEPVERIFY_DUMP": "acl.json"}
        subprocess.run([BUILD / "depverify-demo-ops"], cwd=self.scratch, env=environment, check=True)
        self.assertEqual(os.listdir(self.scratch), ["acl.json"])

    def test_a_refused_configuration_stops_the_demo(self):
        with self.assertRaises(subprocess.CalledProcessError) as caught:
            self.demo(dump_mode="both")
        self.assertEqual(caught.exception.returncode, UNUSABLE)
        self.assertIn('acl.json: "both" is no value of dump_mode', caught.exception.stderr)


if __name__ == "__main__":
    unittest.main()
