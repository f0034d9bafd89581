// Lays cells or bytes out in rows. A box is [left, top, right, bottom], in columns and rows.

const MOST_BOXES = 4096;

function cellSpace({ cellCount = 0, cellShape = [], tensorShape = [] }, parts) {
  const sizes = tensorShape.length === cellShape.length ? tensorShape : [];
  const grid = sizes.map((size, d) => Math.ceil(size / cellShape[d]));
  const endOf = ({ begin, run, levels = [] }) =>
    Number(begin) + Number(run) + sum(levels, ([stride, times]) => stride * (times - 1));
  const length = Math.max(cellCount, 1, ...parts.map(endOf));
  const hasRows = grid.length > 1 && grid.at(-1) > 0 && Number.isFinite(grid.at(-1));
  const columns = hasRows ? grid.at(-1) : Math.min(length, length <= 256 ? 16 : 64);
  const flatTitle = cellCount ? counted(cellCount, "cell") : "cells";
  const title = hasRows ? `${grid.join(" × ")} cells of ${cellShape.join(" × ")}` : flatTitle;
  return { origin: 0n, length, columns, unit: 1, cell: [1, 1], isNumbered: true, hasRows, title };
}

// Where the tensor's shape is not known, a view's innermost stride stands for the length of its rows.
function byteSpace({ base, end, elementBytes, rowBytes, cellShape = [] }, parts) {
  const length = Number(BigInt(end) - BigInt(base));
  const stride = rowBytes ?? parts.find((part) => part.levels)?.levels[0][0];
  const columns = stride ?? length;
  const unit = stride && elementBytes && stride % elementBytes === 0 ? elementBytes : 1;
  const cell = stride && elementBytes && cellShape.length === 2 ? [cellShape[0], cellShape[1] * elementBytes] : null;
  const title = stride
    ? `${counted(Math.ceil(length / columns), "row")} of ${counted(columns / unit, unit > 1 ? "element" : "byte")}`
    : counted(length, "byte");
  return { origin: BigInt(base), length, columns, unit, cell, hasRows: Boolean(stride), title };
}

function boxesOf(parts, { origin, columns }) {
  const boxes = [];
  const addRun = (begin, length) => {
    const [row, left] = [Math.floor(begin / columns), begin % columns];
    const rows = left ? 0 : Math.floor(length / columns);
    const taken = rows ? rows * columns : Math.min(length, columns - left);
    boxes.push([left, row, rows ? columns : left + taken, row + (rows || 1)]);
    if (taken < length && boxes.length < MOST_BOXES) addRun(begin + taken, length - taken);
  };
  const add = (begin, run, levels) => {
    if (!levels.length) return addRun(begin, run);
    const [stride, times] = levels.at(-1);
    const [row, left] = [Math.floor(begin / columns), begin % columns];
    if (levels.length === 1 && stride === columns && left + run <= columns) {
      return boxes.push([left, row, left + run, row + times]);
    }
    for (let i = 0; i < times && boxes.length < MOST_BOXES; i++) add(begin + i * stride, run, levels.slice(0, -1));
  };
  for (const part of parts) add(Number(BigInt(part.begin) - origin), Number(part.run), part.levels ?? []);
  return boxes;
}

const meet = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
const holds = (a, b) => a[0] <= b[0] && a[1] <= b[1] && b[2] <= a[2] && b[3] <= a[3];

function overlapsOf(first, second) {
  const overlaps = [];
  for (const a of first) {
    for (const b of second) {
      if (meet(a, b) && overlaps.length < MOST_BOXES) {
        overlaps.push([Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])]);
      }
    }
  }
  return overlaps;
}

const extentOf = (boxes) => [Math.min, Math.min, Math.max, Math.max]
  .map((outermost, side) => outermost(...boxes.map((box) => box[side])));

// The box, with room around it along each axis on which `isSmall` holds; on the others, all of `within`.
function windowOn({ unit }, box, within, isSmall) {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const [low, high] = [box[axis], box[axis + 2]];
    const step = axis ? 1 : unit;
    const margin = step * Math.max(2, Math.ceil((high - low) / step / 2));
    return isSmall(high - low, axis)
      ? [Math.max(within[axis], low - margin), Math.min(within[axis + 2], high + margin)]
      : [within[axis], within[axis + 2]];
  });
  return [left, top, right, bottom];
}
