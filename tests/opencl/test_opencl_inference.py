"""What depverify-opencl-infer makes of kernels, and its cache."""

import os
import re
import subprocess
import unittest

import running
from harness import BUILD

DEVICE = "OpenCL 3.0 test\ncl_khr_fp64 cl_khr_global_int32_base_atomics"
# For the arguments a and b: a capital for a read, write or atomic that a launch can make certain, else a small letter.
KERNELS = {
    "a[I] = b[I];": ("W", "R"),
    "a[I] += 1;": ("RW", ""),
    "if (I < n) a[I] = b[I];": ("W", "R"),
    "if (I >= n || get_global_id(1) >= n) return; a[I] = 0;": ("W", ""),
    "for (int i = 0; i < n; i++) a[i * n] = b[i];": ("W", "R"),
    "if (n) a[I] = 0;": ("W", ""),
    "if (n == 3 && I < 8) a[I] = 0;": ("W", ""),
    "if (b[I] > I) a[I] = 0;": ("w", "R"),
    "while (b[n]) n++; a[I] = n;": ("W", "R"),
    "if (n) a[I] = b[0]; else a[I * 2] = 1;": ("W", "R"),
    "switch (n) { case 1: a[0] = 1; break; case 5: a[7] = b[0]; break; case 9: b[1] = 2; }": ("w", "rw"),
    "(n ? a : b)[I] = 0;": ("w", "w"),
    "vstore4(vload4(I, b), I, a);": ("W", "R"),
    "atomic_add(a, b[I]);": ("A", "R"),
    "helper(a, b);": ("W", "R"),
    "elsewhere(a);": ("rwa", ""),
    "*(global int *)((ulong)a + 4) = 0;": ("w", "w"),
    "(*(global int *global *)b)[I] = 0;": ("w", "Rw"),
    "local int t[8]; event_t e = async_work_group_copy(t, b, 8, 0); async_work_group_copy(a, t, 8, e);": ("W", "R"),
    "((global struct big *)a)[I] = ((global struct big *)b)[I];": ("W", "R"),
    "a[I] = a == b;": ("W", ""),
}
# Each writes for some values of n and not for others, in work-items 8 to 23 and groups of 4.
GUARDED = [
    "if (i < n) a[i] = 1;",
    "if (I >= (uint)n) return; a[i] = 1;",
    "if (i > 8 && i < n - 1) a[i] = 1;",
    "if (i == n) a[0] = 1;",
    "if (n & 4) a[i] = 1;",
    "if (i * 3 + 1 < n * n / 2) a[i] = 1;",
    "if (get_local_id(0) == 3 && get_group_id(0) * get_local_size(0) + get_num_groups(0) > n + 3) a[i] = 1;",
    "for (; i < n; i += get_global_size(0)) a[i] = 1;",
    "for (int k = 0; k < n; k++) for (int j = k; j < 9; j++) a[k * j] = k;",
    "for (int k = 0; k < 3; k++) if (i + k < n) a[i * 4 + k] = 1;",
    "int s = 1; for (int k = 0; k < n; k++) s += s * s; if (i < n) a[i] = s;",
]
# They never write, though they would if the loop's counter kept its first value.
NEVER = [
    "int k = 0; while (a[k] + k < 5) k++; if (k == 0) a[i] = 1;",
    "for (int k = 0; k < 5; k++) if (a[k] && k < 2) a[i] = 1;",
]
STEP_LINE = "-2"
PRELUDE = """#define I get_global_id(0)
struct big { int numbers[64]; };
void elsewhere(global int *p);
void helper(global int *to, global const int *from) { *to = *from; }
"""


def kernel(body, name="k"):
    return f"kernel void {name}(global int *a, global int *b, int n) {{ {body} }}\n"


class Inference(running.Case):
    def infer(self, source, options="", **environment):
        """{kernel: {argument: letters}}"""
        answer = subprocess.run(
            [BUILD / "depverify-opencl-infer", "source"],
            input=f"{DEVICE}\0{options}\0{source}",
            env={**os.environ, "XDG_CACHE_HOME": str(self.scratch), **environment},
            capture_output=True,
            text=True,
            check=True,
        )
        kernels = {}
        for name, index, argument, possible, *guards in map(str.split, answer.stdout.rstrip("\0").splitlines()):
            if index == STEP_LINE:
                continue
            letters = [c.upper() if int(guards[i]) else c for i, c in enumerate("rwa") if int(possible) >> i & 1]
            kernels.setdefault(name, {})[argument] = "".join(letters)
        return kernels

    def test_effects(self):
        found = self.infer(PRELUDE + "".join(kernel(body, f"k{i}") for i, body in enumerate(KERNELS)))
        for i, (body, expected) in enumerate(KERNELS.items()):
            with self.subTest(body):
                self.assertEqual((found[f"k{i}"]["a"], found[f"k{i}"]["b"]), expected)

    def test_a_guarded_write_is_an_error_just_when_it_happens(self):
        source = PRELUDE + "".join(
            f"kernel void k{i}(global int *a, int n) {{ int i = I; {body} }}\n"
            for i, body in enumerate(GUARDED + NEVER)
        )
        seen = []
        for n in -1, 0, 8, 12, 23:
            errors = []
            for mode in running.DEFAULT, running.EXACT:
                given = {"SOURCE": source, "NUMBER": str(n)}
                result = self.run_opencl(mode, running.CASES, "given_kernels", environment=given)
                messages = " ".join(row["message"] for row in result.findings if row["level"] == "error")
                errors.append({int(i) for i in re.findall(r"kernel k(\d+)", messages)})
            seen.append(errors[1])
            with self.subTest(n=n):
                # Work-item 12 is not among those that are tried.
                self.assertEqual(errors[0], errors[1] - ({3} if n == 12 else set()))
        self.assertEqual(set.union(*seen), set(range(len(GUARDED))))
        self.assertEqual(set.intersection(*seen), set())

    def test_images(self):
        found = self.infer(
            "kernel void k(read_only image2d_t a, write_only image2d_t b, read_only image2d_t c, sampler_t s)"
            "{ write_imagef(b, (int2)(get_image_width(c)), read_imagef(a, s, (int2)(0))); }"
        )
        self.assertEqual(found["k"], {"-": "", "a": "R", "b": "W", "c": ""})

    def test_options_and_device_macros(self):
        source = kernel(
            "\n#if defined(cl_khr_fp64) && !defined(cl_khr_fp16) && __OPENCL_VERSION__ == 300\nBODY\n#endif\n"
        )
        self.assertEqual(self.infer(source, '-cl-nv-verbose -D "BODY=*a = 1;"')["k"]["a"], "W")
        self.assertEqual(self.infer(source, "-DBODY=*b=*a;")["k"]["a"], "R")

    def test_a_vendors_macro_may_hide_code(self):
        source = kernel("*b = *a;\n#ifdef __NV_CL_C_VERSION\n*a = 0;\n#endif\n")
        self.assertEqual(self.infer(source)["k"]["a"], "rwa")

    def test_bad_source_has_no_answer(self):
        self.assertEqual(self.infer(kernel("what")), {})

    def test_the_cache_spares_clang(self):
        source = kernel("*a = 0;")
        expected = self.infer(source)
        self.assertEqual(self.infer(source, PATH=""), expected)
        entry = next((self.scratch / "depverify" / "opencl").iterdir())
        entry.write_bytes(entry.read_bytes()[:-3])
        self.assertEqual(self.infer(source, PATH=""), {})
        self.assertEqual(self.infer(source), expected)

    def test_the_cache_follows_included_files(self):
        for body, expected in [("*b = *a;", "R"), ("*a = 0;", "W")]:
            (self.scratch / "k.h").write_text(kernel(body))
            self.assertEqual(self.infer('#include "k.h"\n', f"-I {self.scratch}")["k"]["a"], expected)


if __name__ == "__main__":
    unittest.main()
