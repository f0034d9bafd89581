"""NumPy loads the dumps, and agrees with the statistics and with the recorded accesses."""

import json
import math
import os
import subprocess
import unittest
import warnings

import numpy as np
from harness import BUILD, Case, read_rows

FLOAT, FLOAT16, COMPLEX64, BF16, INT4, UINT1, INT2 = 0, 1, 16, 27, 29, 30, 31
HIFLOAT8, E5M2, E4M3FN, E8M0, FLOAT6 = range(34, 39)
REAL_TYPES = {
    FLOAT: "f4",
    FLOAT16: "f2",
    2: "i1",
    3: "i4",
    4: "u1",
    6: "i2",
    7: "u2",
    8: "u4",
    9: "i8",
    10: "u8",
    11: "f8",
    12: "?",
}


def numbers(field):
    return [int(item) for item in field.strip("[]").split(";")]


class Dumps(Case):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(7)
        warnings.simplefilter("ignore", RuntimeWarning)

    def dump(self, data, data_type, shape, box=None, **keys):
        folder = self.fresh()
        (folder / "tensor").write_bytes(data.tobytes())
        (folder / "acl.json").write_text(json.dumps({"dump": {"dump_path": "dump", "dump_op_switch": "on", **keys}}))
        box = box or [slice(0, size) for size in shape]
        dimensions = [*shape, *(part.start for part in box), *(part.stop - part.start for part in box)]
        command = [BUILD / "tests/dump_tensor", "run", "tensor", *map(str, [data_type, len(shape), *dimensions])]
        subprocess.run(command, cwd=folder, env={**os.environ, "DEPVERIFY_DUMP": "acl.json"}, check=True)
        return folder / "run/dep_verify_dump"

    def load(self, tables):
        (row,) = read_rows(tables / "op_dumps.csv")
        return np.load(row["file"])

    def statistics(self, *tensor):
        chosen = ["Max", "Min", "Avg", "Nan", "Negative Inf", "Positive Inf", "L2norm"]
        (row,) = read_rows(self.dump(*tensor, dump_data="stats", dump_stats=chosen) / "op_statistics.csv")
        return {column: value.removeprefix("'") for column, value in row.items()}

    def assert_statistics(self, row, values):
        values = values.astype("f8")
        exact = {
            "Count": values.size,
            "Max Value": np.nanmax(values),
            "Min Value": np.nanmin(values),
            "Nan Count": np.isnan(values).sum(),
            "Negative Inf Count": np.isneginf(values).sum(),
            "Positive Inf Count": np.isposinf(values).sum(),
        }
        np.testing.assert_equal({column: float(row[column]) for column in exact}, exact)
        np.testing.assert_allclose(float(row["Avg Value"]), values.mean(), rtol=1e-9, atol=1e-12)
        np.testing.assert_allclose(float(row["l2norm"]), np.linalg.norm(values.ravel()), rtol=1e-9)
        self.assertEqual(row["Shape"], "x".join(map(str, values.shape)) or "-")

    def assert_agrees(self, expected, *tensor):
        loaded = self.load(self.dump(*tensor))
        self.assertEqual((loaded.dtype, loaded.shape), (expected.dtype, expected.shape))
        self.assertEqual(loaded.tobytes(), expected.tobytes())
        self.assert_statistics(self.statistics(*tensor), loaded)

    def random_box(self, most):
        shape = self.random.integers(1, most, self.random.integers(1, 5)).tolist()
        ends = [sorted(self.random.choice(size + 1, 2, replace=False).tolist()) for size in shape]
        return shape, tuple(
            slice(*pair) if self.random.random() < 0.7 else slice(0, n) for pair, n in zip(ends, shape, strict=True)
        )

    def test_slices_of_every_real_type(self):
        for data_type, name in [*REAL_TYPES.items()] * 2:
            shape, box = self.random_box(12)
            data = self.random.integers(-100, 100, shape).astype(name)
            with self.subTest(name=name, shape=shape, box=box):
                self.assert_agrees(data[box], data, data_type, shape, box)

    def test_tensors_of_many_pieces(self):
        for data_type in FLOAT, FLOAT16:
            data = self.random.normal(3, 10, (701, 1003)).astype(REAL_TYPES[data_type])
            box = (slice(1, 700), slice(2, 999))
            self.assert_agrees(data, data, data_type, data.shape)
            self.assert_agrees(data[box], data, data_type, data.shape, box)

    def test_nan_and_inf_anywhere(self):
        for special in [np.nan], [np.inf], [-np.inf], [np.inf, -np.inf, np.nan]:
            for first in 0, 700, 1997:
                data = self.random.normal(size=2000).astype("f4")
                data[first : first + len(special)] = special
                self.assert_statistics(self.statistics(data, FLOAT, data.shape), data)
        self.assert_statistics(self.statistics(np.full(3, np.nan, "f4"), FLOAT, [3]), np.full(3, np.nan))

    def test_every_half_and_bfloat16(self):
        for first, end in (0, 0x400), (0, 0x7C00), (0x8000, 0xFC00), (0, 0x10000):
            bits = np.arange(first, end).astype("u2")
            self.assert_agrees(bits.view("f2"), bits, FLOAT16, bits.shape)
            self.assert_agrees((bits.astype("u4") << 16).view("f4"), bits, BF16, bits.shape)

    def test_scalar_empty_and_complex(self):
        self.assert_agrees(np.array(2.5, "f4"), np.array(2.5, "f4"), FLOAT, [])
        self.assertEqual(self.load(self.dump(np.zeros(0), FLOAT, [0, 3])).shape, (0, 3))
        row = self.statistics(np.zeros(0), FLOAT, [0, 3])
        self.assertEqual((row["Count"], row["Max Value"], row["Avg Value"]), ("0", "", ""))
        data = np.array([1 + 2j, complex(0, np.inf)], "c8")
        np.testing.assert_equal(self.load(self.dump(data, COMPLEX64, [2])), data)
        row = self.statistics(data, COMPLEX64, [2])
        self.assertEqual((row["Count"], row["Max Value"], row["Positive Inf Count"]), ("2", "", "1"))

    def test_eight_bit_floats_are_raw_bytes_with_statistics(self):
        data = np.arange(256, dtype="u1")
        for data_type, largest, nans in (E5M2, math.inf, 6), (E4M3FN, 448, 2), (E8M0, 2.0**127, 1):
            np.testing.assert_equal(self.load(self.dump(data, data_type, [16, 16])), data)
            row = self.statistics(data, data_type, [16, 16])
            self.assertEqual((float(row["Max Value"]), int(row["Nan Count"])), (largest, nans))

    def test_hifloat8(self):
        values = {0x01: 2**-22, 0x08: 1, 0x0F: 1.875, 0x10: 2, 0x18: 0.5, 0x2C: 12, 0x41: 20, 0x7E: 2**-15}
        for bits, value in {**values, 0x6E: 32768, 0x6F: math.inf, 0x88: -1, 0xEF: -math.inf}.items():
            self.assertEqual(float(self.statistics(np.array([bits], "u1"), HIFLOAT8, [1])["Max Value"]), value)
        self.assertEqual(self.statistics(np.arange(256, dtype="u1"), HIFLOAT8, [256])["Nan Count"], "1")

    def test_packed_types_are_read_and_recorded_to_the_bit(self):
        for data_type, width in [(INT4, 4), (UINT1, 1), (INT2, 2), (FLOAT6, 6)] * 10:
            shape, box = self.random_box(10)
            bits = self.random.integers(0, 2, [*shape, width], dtype="u1")
            data = np.packbits(bits, bitorder="little")
            tables = self.dump(data, data_type, shape, box)
            with self.subTest(width=width, shape=shape, box=box):
                np.testing.assert_equal(self.load(tables), np.packbits(bits[box], bitorder="little"))
                recorded = set()
                for row in read_rows(tables / "mem_rawtensor_access.csv"):
                    view = zip(numbers(row["offset"]), numbers(row["shape"]), strict=True)
                    all_bytes = np.arange(data.size).reshape(numbers(row["rawShape"]))
                    recorded.update(all_bytes[tuple(slice(start, start + size) for start, size in view)].flat)
                self.assertEqual(recorded, set((np.arange(bits.size).reshape(bits.shape)[box] // 8).flat))


if __name__ == "__main__":
    unittest.main()
