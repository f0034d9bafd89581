"""The programs of opencl_cases.c give their verdicts in both modes, and their mended forms pass."""

import os
import signal
import unittest

import running
from harness import FAIL, INCONCLUSIVE, PASS, read_rows
from running import CASES, DEFAULT, EXACT

# By default and in exact mode (None if the driver cannot run it), and words of the default mode's finding.
VERDICTS = {
    "guarded_kernel": (FAIL, FAIL, "kernel set, argument 0 (out)"),
    "flag_is_off": (INCONCLUSIVE, PASS, "--opencl=exact"),
    "scattered_kernel": (INCONCLUSIVE, PASS, "--opencl=exact"),
    "compare_and_swap": (INCONCLUSIVE, PASS, "--opencl=exact"),
    "cloned_kernel": (FAIL, None, "'buffer 1'"),
    "linked_program": (FAIL, FAIL, "argument 0 (out)"),
    "cached_binary": (FAIL, FAIL, "argument 0 (out)"),
    "program_variable": (INCONCLUSIVE, FAIL, "variables of program 1"),
    "native_kernel": (INCONCLUSIVE, INCONCLUSIVE, "clEnqueueNativeKernel"),
    "image_kernel": (FAIL, FAIL, "'image 1'"),
    "image_of_buffer": (FAIL, FAIL, "'buffer 1', bytes 4-11"),
    "mapped_image_layer": (FAIL, FAIL, "bytes 64-127"),
    "pinned_memory": (FAIL, FAIL, "mapped pointer 1"),
    "unmap_overtakes_map": (FAIL, FAIL, "clEnqueueUnmapMemObject"),
    "never_unmapped": (PASS, None, ""),
    "copy_at_creation": (FAIL, FAIL, "clWaitForEvents before clCreateBuffer"),
    "migration": (FAIL, FAIL, "clEnqueueMigrateMemObjects"),
    "release_waits": (PASS, PASS, ""),
    "svm_free": (FAIL, None, "clSVMFree"),
    "svm_enqueued_free": (FAIL, None, "clEnqueueSVMFree"),
    "svm_free_function": (FAIL, None, "clSVMFree"),
    "buffer_of_svm": (FAIL, None, "'SVM block 1'"),
    "svm_migration": (FAIL, None, "clEnqueueSVMMigrateMem"),
    "svm_while_mapped": (FAIL, None, "unmap it first"),
    "svm_indirect": (INCONCLUSIVE, None, "clSetKernelExecInfo"),
    "callback_wakes_host": (INCONCLUSIVE, INCONCLUSIVE, "only a callback orders them"),
    "callback_of_kernel": (PASS, PASS, ""),
    "svm_if_offered": (PASS, PASS, ""),
    "callback_sets_user_event": (PASS, PASS, ""),
    "user_event_never_set": (FAIL, FAIL, "clSetUserEventStatus"),
    "refused_command": (FAIL, None, "clEnqueueFillBuffer"),
    "old_barrier": (FAIL, FAIL, "out-of-order queue 3"),
    "command_buffer": (INCONCLUSIVE, None, "clCommandFillBufferKHR"),
    "many_threads": (PASS, None, ""),
    "child_process": (FAIL, FAIL, "kernel set"),
    "forked_child": (None, FAIL, ""),
}


class Cases(running.Case):
    def test_verdicts(self):
        for name, (default, exact, words) in VERDICTS.items():
            for mode, verdict in [(DEFAULT, default), (EXACT, exact)]:
                if verdict is None:
                    continue
                with self.subTest(name=name, mode=mode):
                    result = self.run_opencl(mode, CASES, name)
                    self.expect(result, verdict)
                    if mode == DEFAULT:
                        self.assertIn(words, " ".join(row["message"] for row in result.findings))
                    if verdict != PASS:
                        self.expect(self.run_opencl(mode, CASES, name, "mended"), PASS)

    def test_kernels_without_memory_pass(self):
        self.expect(self.run_opencl(DEFAULT, CASES, "empty_kernels", "mended"), PASS)

    def test_a_killed_program_fails_only_for_a_race(self):
        for mode in DEFAULT, EXACT:
            for arguments, verdict in [
                (["killed"], "FAIL"),
                (["killed", "mended"], "INCONCLUSIVE"),
                (["killed_before_user_event"], "INCONCLUSIVE"),
            ]:
                with self.subTest(mode=mode, arguments=arguments):
                    result = self.run_opencl(mode, CASES, *arguments)
                    self.expect(result, 128 + signal.SIGKILL)
                    self.assertRegex(result.stdout, f"(?m)^{verdict}")

    def test_a_strided_kernel_is_one_row(self):
        result = self.run_opencl(EXACT, CASES, "scattered_kernel")
        rows = read_rows(next(result.traces.rglob("mem_rawtensor_access.csv")))
        self.assertEqual([row["accessType"] for row in rows], ["W", "W"])

    def test_without_clang_the_direction_is_a_doubt(self):
        lacking = {"DEPVERIFY_CLANG": "no-such-clang"}
        result = self.run_opencl(DEFAULT, CASES, "guarded_kernel", environment=lacking)
        self.expect(result, INCONCLUSIVE)
        self.assertIn("--opencl=exact", result.findings[0]["message"])
        self.expect(self.run_opencl(DEFAULT, CASES, "guarded_kernel", "mended", environment=lacking), PASS)
        self.expect(self.run_opencl(EXACT, CASES, "guarded_kernel", environment=lacking), FAIL)

    @unittest.skipIf(os.environ["DEPVERIFY_SANITIZE"], "the sanitizer keeps freed memory")
    def test_memory_follows_the_live_objects(self):
        result = self.run_opencl(DEFAULT, CASES, "short_lived_objects")
        self.expect(result, PASS)
        # 30,000 buffers and events would take 9 MiB. The recorder's windows on its files come and go.
        self.assertLess(int(result.stdout.split()[0]), 4096)


if __name__ == "__main__":
    unittest.main()
