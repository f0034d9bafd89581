"""The .deb, the tarball, FetchContent and the cross-build. scripts/test-install builds them and runs this."""

import os
import re
import shutil
import unittest

from harness import BUILD, FAIL, SOURCE, Case
from prefix import Prefix, output_of

(DEB,) = BUILD.glob("depverify*.deb")
(TARBALL,) = BUILD.glob("depverify*.tar.gz")
AARCH64 = SOURCE / "build" / "aarch64"
MODULES = {"record": "depverify", "operators": "depverify-ops", "check": "depverify-check"}
KINDS = ["shared", "static"]
FINDING = "add the edge 0 -> 65536"

LAYOUT = """
    bin/depverify bin/depverify-demo bin/depverify-demo-ops include/depverify/depverify.h lib/libdepverify.so
    lib/libdepverify.a lib/pkgconfig/depverify.pc lib/cmake/depverify/depverify-config.cmake share/man/man1/depverify.1
    share/man/man1/depverify-check.1 share/bash-completion/completions/depverify share/doc/depverify/copyright
    lib/depverify/libdepverify-opencl.so lib/depverify/libdepverify-oclgrind.so lib/depverify/depverify-opencl-infer
""".split()


def needed_by(binary):
    return re.findall(r"NEEDED.*\[(.*)\]", output_of("readelf", "-d", binary))


def defined_in(*arguments):
    return output_of("nm", "--defined-only", "--extern-only", "--format=just-symbols", *arguments).split()


class Consumer(Case):
    def setUp(self):
        super().setUp()
        self.project = shutil.copytree(SOURCE / "tests" / "ship" / "consumer", self.scratch / "consumer")
        self.programs = self.fresh()
        self.prefix = Prefix(self.unpack())

    def unpack(self):
        output_of("tar", "-xf", TARBALL, "-C", self.scratch)
        return next(self.scratch.glob("depverify-*")).rename(self.scratch / "moved here")

    def build_with_cmake(self, *options):
        self.prefix.run("cmake", "-S", self.project, "-B", self.programs, *options)
        self.prefix.run("cmake", "--build", self.programs, "-j", os.cpu_count())

    def run_program(self, name, kind, *arguments, **options):
        program = self.programs / f"{name}_{kind}"
        self.assertEqual(any("depverify" in library for library in needed_by(program)), kind == "shared")
        return output_of(program, *arguments, **options)

    def assert_programs_work(self, recorder_alone=False, environment=None):
        """The installed command, and the checker library, name the fault that each program records."""
        for kind in KINDS:
            for name in ["record"] if recorder_alone else ["record", "operators"]:
                folder = self.fresh()
                self.run_program(name, kind, cwd=folder, env={**(environment or {}), "DEPVERIFY": "1"})
                (run,) = folder.glob("output/*")
                self.assertIn(FINDING, output_of(self.prefix.root / "bin" / "depverify", "check", run, status=FAIL))
                if not recorder_alone:
                    self.assertIn(FINDING, self.run_program("check", kind, run, status=FAIL, env=environment))


class Tarball(Consumer):
    def test_layout(self):
        self.assertEqual([path for path in LAYOUT if not (self.prefix.root / path).exists()], [])

    def test_nothing_refers_to_the_checkout(self):
        output_of("grep", "-rlF", SOURCE, self.prefix.root, status=1)

    def test_find_package(self):
        self.build_with_cmake()
        self.assert_programs_work()

    def test_pkg_config(self):
        for name, module in MODULES.items():
            source, program = self.project / f"{name}.c", self.programs / name
            output_of("gcc", source, "-o", f"{program}_shared", *self.prefix.flags(module))
            # Another compiler than the one that built the archives must be able to link them.
            output_of("clang", "-static", source, "-o", f"{program}_static", *self.prefix.flags("--static", module))
        self.assert_programs_work(environment=self.prefix.environment)

    def test_it_checks_an_opencl_program_in_both_modes(self):
        program = shutil.copy(BUILD / "depverify-demo-opencl", self.programs)
        for mode in "--opencl", "--opencl=exact":
            command = [self.prefix.root / "bin" / "depverify", "run", mode, "--", program]
            self.assertIn("PASS", output_of(*command, cwd=self.programs))
            self.assertIn("wait list", output_of(*command, "--drop-wait", cwd=self.programs, status=FAIL))

    def test_the_libraries_have_sonames_and_keep_their_internals(self):
        for module in MODULES.values():
            library = self.prefix.libraries / f"lib{module}"
            self.assertIn(f"soname: [lib{module}.so.0]", output_of("readelf", "-d", f"{library}.so"))
            self.assertEqual({name.split("_")[0] for name in defined_in("-D", f"{library}.so")}, {"depv"})
            self.assertEqual({name.split("_")[0] for name in defined_in(f"{library}.a")} - {"dv"}, {"depv"})


class Deb(Tarball):
    def unpack(self):
        output_of("dpkg-deb", "--extract", DEB, self.scratch / "root")
        return self.scratch / "root" / "usr"

    def test_find_package_through_the_link_from_lib_to_usr_lib(self):
        (self.scratch / "root" / "lib").symlink_to("usr/lib")
        self.build_with_cmake(f"-Ddepverify_DIR={self.scratch}/root/lib/cmake/depverify")
        self.assert_programs_work()

    def test_apt_can_install_it(self):
        self.assertIn("depverify", output_of("apt-get", "install", "--simulate", DEB))

    def test_depends_has_the_package_of_every_library_that_is_loaded(self):
        files = [*self.prefix.libraries.rglob("*.so"), *self.prefix.root.glob("bin/*")]
        loaded = {name for file in files for name in needed_by(file) if "depverify" not in name}
        self.assertRegex(" ".join(loaded), "libxlsxwriter")
        depends = {item.split()[0] for item in output_of("dpkg-deb", "--field", DEB, "Depends").split(",")}
        self.assertNotRegex(" ".join(depends), "oclgrind|llvm|mpi")
        for name in loaded:
            owners = re.findall(r"^[^:]+", output_of("dpkg-query", "--search", f"*/{name}"), re.M)
            self.assertTrue(depends.intersection(owners), f"{name} is in none of {depends}")


class Embedded(Consumer):
    def fetch_and_build(self, *options):
        """From a repository of the tracked files as they are now, whatever the checkout's branch and history."""
        repository = self.fresh()
        output_of("bash", "-c", 'git ls-files -z | xargs -0 cp --parents -t "$0"', repository, cwd=SOURCE)
        commit = "git init -b main && git add . && git -c user.name=test -c user.email=test commit -m snapshot"
        output_of("bash", "-c", commit, cwd=repository)
        self.build_with_cmake(f"-DURL={repository.as_uri()}", "-DDEPVERIFY_WERROR=ON", *options)
        self.assertIn("Total Tests: 0", output_of("ctest", "--test-dir", self.programs, "--show-only"))
        return self.programs / "_deps" / "depverify-build"

    def test_a_runtime_gets_the_recorder_alone(self):
        build = self.fetch_and_build()
        self.assert_programs_work(recorder_alone=True)
        self.assertEqual({path.name.split(".")[0] for path in build.glob("*depverify*")}, {"libdepverify"})
        cache = (self.programs / "CMakeCache.txt").read_text()
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", cache)
        headers = [path.read_text() for path in build.rglob("*.o.d")]
        self.assertIn("/csv.h", "".join(headers))
        self.assertEqual(
            re.findall(r"(?i)jansson|yajl|xlsxwriter|stb_ds|cunit|python3", "".join([cache, *headers])), []
        )

    def test_it_can_ask_for_the_rest_and_clang_has_no_warning(self):
        self.fetch_and_build("-DDEPVERIFY_BUILD_CHECKER=ON", "-DCMAKE_C_COMPILER=clang", "-DCMAKE_BUILD_TYPE=Release")
        self.assert_programs_work()


class Aarch64(Consumer):
    def test_both_machines_check_its_trace_alike(self):
        libraries = AARCH64 / "sysroot" / "usr" / "lib" / "aarch64-linux-gnu"
        qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_LIBRARY_PATH={libraries}"]
        run = self.scratch / "run"
        output_of(*qemu, AARCH64 / "depverify-demo", "--trace", run, "--drop-edge", 1, "--threads", 1)
        findings = self.prefix.run("depverify", "check", run, status=FAIL)
        self.assertIn("add the edge", findings)
        self.assertEqual(output_of(*qemu, AARCH64 / "depverify", "check", run, status=FAIL), findings)


if __name__ == "__main__":
    unittest.main()
