"""Programs outside the project, against an installed tree that has since been moved."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, PASS, SOURCE, Case, read_rows

USER = SOURCE / "tests" / "record" / "user.c"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
COMPILERS = [["cc", "-std=c11"], ["c++", "-std=c++11", "-xc++"]]
EXIT_OFF, EXIT_ON = 0, 1

CMAKE_PROJECT = f"""
cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(depverify 0.1 REQUIRED)
foreach(library depverify static)
  add_executable(with_${{library}} "{USER}")
  target_link_libraries(with_${{library}} depverify::${{library}})
endforeach()
"""

THROUGH_CTYPES = """
import ctypes, _ctypes, sys
class Task(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint32) for name in ("batch", "func_idx", "op_idx", "func_key")]
for batch in range(2):
    library = ctypes.CDLL(sys.argv[1])
    library.depv_record_range(Task(batch), 1, ctypes.c_uint64(0), ctypes.c_uint64(8))
    _ctypes.dlclose(library._handle)
"""


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


class Installed(Case):
    @classmethod
    def setUpClass(cls):
        root = Path(tempfile.mkdtemp(prefix="depverify-test-"))
        cls.addClassCleanup(shutil.rmtree, root)
        output_of("cmake", "--install", BUILD, "--prefix", root / "first")
        cls.prefix = (root / "first").rename(root / "moved")
        cls.libraries = next(cls.prefix.rglob("libdepverify.a")).parent
        cls.header = cls.prefix / "include" / "depverify" / "depverify.h"

    def flags(self, *options):
        environment = {**os.environ, "PKG_CONFIG_PATH": str(self.libraries / "pkgconfig")}
        return shlex.split(output_of("pkg-config", *options, "depverify", env=environment))

    def build(self, compiler, *options):
        program = self.fresh() / "user"
        output_of(*compiler, *STRICT, USER, "-xnone", "-o", program, *options)
        return program

    def run_in_new_folder(self, *command, verifies=True):
        folder = self.fresh()
        environment = {"LD_LIBRARY_PATH": str(self.libraries), **({"DEPVERIFY": "1"} if verifies else {})}
        return subprocess.run(command, cwd=folder, env=environment).returncode, list(folder.glob("output/*"))

    def assert_records(self, *command, status=EXIT_ON, memory_rows=1):
        found_status, (run,) = self.run_in_new_folder(*command)
        self.assertEqual(found_status, status)
        self.assertEqual(len(read_rows(run / "dep_verify_dump" / "mem_rawtensor_access.csv")), memory_rows)
        self.assertEqual(self.check(run).returncode, PASS)

    def test_c_and_cxx_build_through_pkg_config(self):
        for compiler in COMPILERS:
            program = self.build(compiler, *self.flags("--cflags", "--libs"))
            self.assert_records(program)
            self.assertEqual(self.run_in_new_folder(program, verifies=False), (EXIT_OFF, []))
            self.assert_records(self.build(compiler, "-static", *self.flags("--static", "--cflags", "--libs")))

    def test_a_disabled_build_needs_no_library(self):
        for compiler in COMPILERS:
            program = self.build(compiler, "-DDEPVERIFY_DISABLE", *self.flags("--cflags"))
            self.assertNotIn("depv_", output_of("nm", program))
            self.assertEqual(self.run_in_new_folder(program), (EXIT_OFF, []))

    def test_the_cmake_package_has_both_libraries(self):
        (self.scratch / "CMakeLists.txt").write_text(CMAKE_PROJECT)
        build = self.scratch / "build"
        output_of("cmake", "-S", self.scratch, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        output_of("cmake", "--build", build)
        self.assert_records(build / "with_depverify")
        self.assert_records(build / "with_static")

    def test_ctypes_keeps_one_trace_across_dlclose(self):
        library = self.libraries / "libdepverify.so"
        self.assert_records(sys.executable, "-c", THROUGH_CTYPES, library, status=0, memory_rows=2)

    def test_a_plugin_that_embeds_the_library_can_be_unloaded(self):
        archive = ["-Wl,--whole-archive", self.libraries / "libdepverify.a", "-Wl,--no-whole-archive"]
        output_of("cc", "-shared", "-o", self.scratch / "plugin.so", *archive, "-lcsv")
        script = THROUGH_CTYPES + "import os\nif os.fork(): os.wait()"
        status, runs = self.run_in_new_folder(sys.executable, "-c", script, self.scratch / "plugin.so")
        self.assertEqual((status, [self.check(run).returncode for run in runs]), (0, [PASS, PASS]))

    def test_the_symbols_are_those_of_the_header(self):
        def defined(*arguments):
            return set(output_of("nm", "--defined-only", "--format=just-symbols", *arguments).split())

        header = self.header.read_text()
        declared = set(re.findall(r"DEPV_API \w+ (depv_\w+)", header))
        exported = declared | {"depv_write_operator_row_"}  # for libdepverify-ops
        self.assertEqual(defined("-D", self.libraries / "libdepverify.so"), exported)
        internal = defined("--extern-only", self.libraries / "libdepverify.a") - exported
        self.assertEqual([name for name in internal if not name.startswith("dv_")], [])
        inlined = set(re.findall(r"#define (depv_\w+)\(.*\) \1_inline\(", header))
        never_skipped = {"depv_open", "depv_close", "depv_run_dir", "depv_set_device", "depv_maybe_on"}
        self.assertEqual(declared - inlined, never_skipped)

    def test_the_library_needs_libc_and_libcsv_alone(self):
        dynamic = output_of("readelf", "-d", self.libraries / "libdepverify.so")
        self.assertRegex(dynamic, r"SONAME.*\[libdepverify\.so\.\d+\]")
        needed = set(re.findall(r"NEEDED.*\[lib(\w+)\.", dynamic))
        self.assertEqual(needed - {"pthread"}, {"c", "csv"})


if __name__ == "__main__":
    unittest.main()
