// Each task's part of the data, and the part that is at fault. One that is too thin to read also gets a close-up.

const DATA = { top: 18, mostHeight: 200, closeUpHeight: 120, mostRowHeight: 44, mostCellWidth: 72, digitWidth: 7 };
const THIN = { leastPart: 1.5, leastFault: 4, readable: 16, ring: 7 };

function frameOn(space, window, width, mostHeight) {
  const [left, top, right, bottom] = window;
  const lastLabel = Math.ceil(space.length / (space.hasRows ? space.columns : 1));
  const indent = THIN.ring + 2 + (space.length > space.columns ? DATA.digitWidth * String(lastLabel).length : 0);
  const across = Math.min((width - indent - THIN.ring - 2) / (right - left),
    space.isNumbered ? DATA.mostCellWidth : Infinity);
  const down = Math.min(mostHeight / (bottom - top), DATA.mostRowHeight);
  return {
    window, width, scale: [across, down],
    x: (column) => indent + (Math.min(Math.max(column, left), right) - left) * across,
    y: (row) => DATA.top + (Math.min(Math.max(row, top), bottom) - top) * down,
  };
}

const isThin = (size, axis, frame) => size * frame.scale[axis] < THIN.readable;
const isThinBox = (box, frame) => isThin(box[2] - box[0], 0, frame) || isThin(box[3] - box[1], 1, frame);

// A box grows about its middle to `least` pixels, and then by `grow` on each side.
function drawBoxes(boxes, { window, x, y }, classes, least = THIN.leastPart, grow = 0) {
  const outline = ([left, top, right, bottom]) => {
    const [width, height] = [x(right) - x(left), y(bottom) - y(top)].map((size) => Math.max(size, least) + 2 * grow);
    const corner = `${(x(left) + x(right) - width) / 2} ${(y(top) + y(bottom) - height) / 2}`;
    return Math.min(width, height) < -grow ? "" : `M${corner}h${width}v${height}h${-width}z`;
  };
  return make("path", { class: classes, d: boxes.filter((box) => meet(box, window)).map(outline).join("") });
}

function drawGrid({ cell }, { window: [left, top, right, bottom], scale: [across, down], x, y }) {
  const lines = (low, high, step, pixels) => {
    const first = Math.ceil(low / step);
    const length = step * pixels < 5 ? 0 : Math.floor(high / step) - first + 1;
    return Array.from({ length }, (_, i) => (first + i) * step);
  };
  const d = [
    ...lines(top, bottom, cell[0], down).map((row) => `M${x(left)} ${y(row)}H${x(right)}`),
    ...lines(left, right, cell[1], across).map((column) => `M${x(column)} ${y(top)}V${y(bottom)}`),
  ];
  return make("path", { class: "grid", d: d.join("") });
}

function drawCellNumbers(space, { window: [left, top, right, bottom], scale: [across, down], x, y }, faulty) {
  const numbers = [];
  if (down < 14 || across < DATA.digitWidth * String(bottom * space.columns - 1).length) return numbers;
  for (let row = top; row < bottom; row++) {
    for (let column = left; column < right && row * space.columns + column < space.length; column++) {
      const isFaulty = faulty.some((box) => meet(box, [column, row, column + 1, row + 1]));
      numbers.push(make("text", { x: x(column + 0.5), y: y(row + 0.5), class: isFaulty ? "small on-fault" : "small" },
        String(row * space.columns + column)));
    }
  }
  return numbers;
}

function drawAxes(space, { window: [left, top, right, bottom], scale: [, down], x, y }) {
  const label = (at, side, number) => make("text", { ...at, class: `small ${side}` }, String(number));
  const rowLabel = (row, at) =>
    label({ x: x(left) - THIN.ring, y: at }, "end", space.hasRows ? row : row * space.columns);
  const middle = Math.max(down / 2, 6);
  return [
    label({ x: x(left), y: 6 }, "start", Math.floor(left / space.unit)),
    right - left > space.unit && label({ x: x(right), y: 6 }, "end", Math.ceil(right / space.unit) - 1),
    space.length > space.columns && rowLabel(top, y(top) + middle),
    bottom - top > 1 && rowLabel(bottom - 1, y(bottom) - middle),
  ];
}

// A fault that the outlines would cover is drawn again, on top of them.
function drawLayers(space, frame, layers, label, ring) {
  return drawing(frame.width, frame.y(frame.window[3]) + THIN.ring + 4, label,
    drawBoxes(layers.whole, frame, "space"),
    ROLES.map((role) => drawBoxes(layers[role], frame, `part ${role}`)),
    drawBoxes(layers.faulty, frame, "part faulty"),
    drawBoxes(layers.second, frame, "outline second", THIN.leastPart, -0.5),
    drawBoxes(layers.first, frame, "outline first", THIN.leastPart, -3.5),
    space.cell && drawGrid(space, frame),
    drawBoxes(layers.faulty.filter((box) => isThinBox(box, frame)), frame, "faulty solid", THIN.leastFault),
    ring && drawBoxes([ring], frame, "ring", THIN.leastFault, THIN.ring - 2),
    space.isNumbered && drawCellNumbers(space, frame, layers.faulty),
    drawAxes(space, frame));
}

// Some cells of a slot, which the trace does not bound at all.
const isAnywhere = (task, { base }) =>
  task?.unknown && base === undefined && task.parts.some(({ run }) => Number(run) >= 2 ** 31);

function layersOf({ data, first, second }, space) {
  const whole = boxesOf([{ begin: space.origin, run: space.length }], space);
  const [ofFirst, ofSecond] = [first, second]
    .map((task) => (isAnywhere(task, data) ? whole : boxesOf(task?.parts ?? [], space)));
  const overlaps = overlapsOf(ofFirst, ofSecond);
  const sure = first?.unknown || second?.unknown ? [] : boxesOf(data.faulty, space);
  const faulty = [...overlaps, ...sure.filter((box) => !overlaps.some((overlap) => holds(overlap, box)))];
  return { whole, first: ofFirst, second: ofSecond, faulty };
}

function placeOf([left, top, right, bottom], { hasRows, isNumbered, columns, unit }) {
  const range = (noun, first, end) => (end - first > 1 ? `${noun}s ${first}-${end - 1}` : `${noun} ${first}`);
  return hasRows
    ? `${range("row", top, bottom)}, ${range("column", Math.floor(left / unit), Math.ceil(right / unit))}`
    : range(isNumbered ? "cell" : "byte", top * columns + left, (bottom - 1) * columns + right);
}

function faultCaption({ rule, level, first, second }) {
  const words = { unwritten_read: "not written before this read", use_after_free: "used, and perhaps freed by then",
    use_before_allocation: "used, and perhaps not allocated yet" };
  const vague = level === "error" ? "both, somewhere here" : "perhaps both";
  return words[rule] ?? (first?.unknown || second?.unknown ? vague : "both");
}

function drawData(finding, width) {
  const { data, run } = finding;
  const inCells = data.base === undefined;
  const parts = tasksOf(finding).filter((task) => !isAnywhere(task, data)).flatMap((task) => task.parts ?? []);
  const space = inCells ? cellSpace(data, parts) : byteSpace(data, parts);
  const layers = layersOf(finding, space);

  const all = extentOf(layers.whole);
  const used = [...layers.first, ...layers.second, ...layers.faulty];
  const window = windowOn(space, extentOf(used.length ? used : layers.whole), all,
    (size, axis) => all[axis + 2] > 32 && size * 16 < all[axis + 2]);
  const frame = frameOn(space, window, width, DATA.mostHeight);
  const [spot] = layers.faulty;
  const closeUp = spot && layers.faulty.every((box) => isThinBox(box, frame)) &&
    windowOn(space, spot, window, (size, axis) => isThin(size, axis, frame));
  const needsCloseUp = closeUp && String(closeUp) !== String(window);

  const isCut = data.moreFaulty || tasksOf(finding).some((task) => task.moreParts) ||
    Object.values(layers).some((boxes) => boxes.length >= MOST_BOXES);
  return figure("data", "In the data", joined([space.title, String(window) !== String(all) && "zoomed in"], ", "),
    [
      drawLayers(space, frame, layers, "Each task's part of the data", needsCloseUp && spot),
      needsCloseUp && make("div", { class: "close-up" },
        make("p", { class: "quiet" }, `The ringed part, enlarged: ${placeOf(spot, space)}`),
        drawLayers(space, frameOn(space, closeUp, width, DATA.closeUpHeight), layers, "The fault, enlarged")),
    ],
    ROLES.filter((role) => finding[role]?.parts).map((role) => {
      const task = finding[role];
      return swatch(role, `${task.lead} ${shortTitle(task, run, 32)}`, task.unknown && ", somewhere here");
    }),
    swatch("faulty", faultCaption(finding)),
    !inCells && (data.name ? `offsets in ${shorten(data.name, 32)}` : !run.hidesTasks && `starts at ${data.base}`),
    isCut && "There are more pieces than are drawn.");
}
