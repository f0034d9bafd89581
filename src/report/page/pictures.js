// The two drawings of a finding. Text from a trace enters the document only as text nodes, through make().

const SVG_TAGS = new Set(["svg", "g", "rect", "path", "text", "title"]);
const MOST_BOXES = 4096;

// Controls and changes of direction are shown, not obeyed.
function visible(text) {
  const escape = (character) => "\\u" + character.charCodeAt(0).toString(16).padStart(4, "0");
  return String(text).replace(/[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escape);
}

function make(tag, attributes, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(2)) if (child) element.append(child instanceof Node ? child : visible(child));
  return element;
}

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

function shorten(text, most) {
  const characters = [...visible(text)];
  const half = Math.floor((most - 1) / 2);
  if (characters.length <= most) return text;
  return `${characters.slice(0, half).join("")}…${characters.slice(-half).join("")}`;
}

// ---- The graph: what the two tasks wait for above them, and what waits for them below.

const GRAPH = { width: 620, taskHeight: 40, rowHeight: 92, ownWidth: 200, gap: 8 };
const ruler = document.createElement("canvas").getContext("2d");

function fitted(text, width, fontSize) {
  ruler.font = `${fontSize}px system-ui, sans-serif`;
  let most = Math.floor(width / 3);
  while (most > 3 && ruler.measureText(visible(shorten(text, most))).width > width - 12) most -= 2;
  return shorten(text, most);
}

function drawTask({ task, x, y, width, role }) {
  const [, name, instance] = task.name.match(/^(.*?)(\[\d+\] op \d+.*)?$/s);
  const both = `${instance} · task ${task.task}`;
  const below = !instance ? `task ${task.task}` : [both, instance].find((text) => fitted(text, width, 11) === text);
  return make("g", { class: `task ${role}` },
    make("title", {}, `${task.name} (task ${task.task})`),
    make("rect", { x: x - width / 2, y: y - GRAPH.taskHeight / 2, width, height: GRAPH.taskHeight, rx: 6 }),
    make("text", { x, y: y - 7 }, fitted(name, width, 12)),
    make("text", { x, y: y + 9, class: "small" }, below ?? fitted(instance.split(" '")[0], width, 11)));
}

function drawArrow([x1, y1], [x2, y2], label, classes = "", labelAt = 0.5) {
  const angle = Math.atan2(y2 - y1, x2 - x1) * 180 / Math.PI;
  const [x, y] = [x1 + (x2 - x1) * labelAt, y1 + (y2 - y1) * labelAt - (y1 === y2 ? 12 : 0)];
  return make("g", { class: classes },
    make("path", { class: "edge", d: `M${x1} ${y1}L${x2} ${y2}` }),
    make("path", { class: "head", d: "M0 0l-9 -4v8z", transform: `translate(${x2} ${y2}) rotate(${angle})` }),
    make("text", { x, y, class: "small halo" }, shorten(label, 16)));
}

// Those next to both tasks stand in the middle.
function placeNeighbours(owners, side, y, shareBatch) {
  const places = new Map();
  owners.forEach((owner, index) => {
    for (const task of owner[side]) {
      const key = shareBatch ? task.task : `${index} ${task.task}`;
      if (!places.has(key)) places.set(key, { task, y, role: "", links: [] });
      places.get(key).links.push({ owner, kind: task.kind });
    }
  });
  const middle = (place) => place.links.reduce((sum, link) => sum + link.owner.x, 0) / place.links.length;
  const row = [...places.values()].sort((a, b) => middle(a) - middle(b));
  const step = Math.min(GRAPH.width / row.length, GRAPH.ownWidth + GRAPH.gap);
  let free = 0;
  row.forEach((place, index) => {
    const peers = row.filter((other) => middle(other) === middle(place));
    const wanted = middle(place) + (peers.indexOf(place) - (peers.length - 1) / 2) * step;
    place.x = Math.min(Math.max(wanted, free + step / 2), GRAPH.width - (row.length - index - 0.5) * step);
    place.width = step - GRAPH.gap;
    free = place.x + step / 2;
  });
  return row;
}

function drawLinks(place, side) {
  const half = (side === "before" ? 1 : -1) * GRAPH.taskHeight / 2;
  return place.links.map(({ owner, kind }) => {
    const ends = [[place.x, place.y + half], [owner.x + (place.x - owner.x) / 5, owner.y - half]];
    return side === "before" ? drawArrow(...ends, kind, "", 0.35) : drawArrow(...ends.reverse(), kind, "", 0.55);
  });
}

function drawFault(finding, [first, second]) {
  const label = finding.first.action ? "missing edge" : finding.rule.replace("_", " ");
  const [left, right, y] = [first.x + first.width / 2, second.x - second.width / 2, first.y];
  const leadsBack = finding.rule === "cycle" && second.task.after?.some(({ task }) => task === first.task.task);
  return [
    drawArrow([left, y], [right, y], label, finding.first.action ? "faulty missing" : "faulty"),
    leadsBack && drawArrow([right, y + 12], [left, y + 12], "", "faulty"),
  ];
}

function drawGraph(finding) {
  const roles = ["first", "second"].filter((role) => finding[role]);
  if (!roles.length) return null;
  const shareBatch = finding.first?.batch === undefined;
  const others = (owner, side) =>
    (owner[side] ?? []).filter(({ task }) => !shareBatch || roles.every((role) => finding[role].task !== task));
  const has = (side) => roles.some((role) => others(finding[role], side).length);
  const margin = GRAPH.taskHeight / 2 + 6;
  const y = margin + (has("before") ? GRAPH.rowHeight : 0);
  const owners = roles.map((role, index) => ({
    task: finding[role], role, y, width: GRAPH.ownWidth,
    x: GRAPH.width * (roles.length === 1 ? 0.5 : 0.24 + 0.52 * index),
    before: others(finding[role], "before"), after: others(finding[role], "after"),
  }));
  const above = placeNeighbours(owners, "before", margin, shareBatch);
  const below = placeNeighbours(owners, "after", y + GRAPH.rowHeight, shareBatch);
  const height = y + margin + (has("after") ? GRAPH.rowHeight : 0);
  const isCut = owners.some(({ task }) => task.moreBefore || task.moreAfter);
  return make("figure", { class: "graph" },
    make("h3", {}, "In the graph"),
    make("svg", { viewBox: `0 0 ${GRAPH.width} ${height}`, role: "img", "aria-label": "The tasks and those around" },
      above.map((place) => drawLinks(place, "before")),
      below.map((place) => drawLinks(place, "after")),
      owners.length === 2 && drawFault(finding, owners),
      [...above, ...below, ...owners].map(drawTask)),
    make("figcaption", {},
      isCut && "Only some neighbours are drawn; depverify export --dot draws more.",
      !above.length && !below.length && "No edge leads to or from another task."));
}

// ---- The data: cells or bytes, laid out in rows of `columns`.

const DATA = { width: 400, left: 40, top: 18, mostHeight: 200, mostRowHeight: 44 };

function cellSpace({ cellCount = 0, cellShape = [], tensorShape = [] }, parts) {
  const sizes = tensorShape.length === cellShape.length ? tensorShape : [];
  const grid = sizes.map((size, d) => Math.ceil(size / cellShape[d]));
  const known = parts.map((part) => Number(part.begin) + Number(part.run));
  const length = Math.max(cellCount, 1, ...known);
  const hasRows = grid.length > 1 && grid.at(-1) > 0 && Number.isFinite(grid.at(-1));
  const columns = hasRows ? grid.at(-1) : Math.min(length, length <= 256 ? 16 : 64);
  const flatTitle = cellCount ? counted(cellCount, "cell") : "cells";
  const title = hasRows ? `${grid.join(" × ")} cells of ${cellShape.join(" × ")}` : flatTitle;
  return { origin: 0n, length, columns, unit: 1, cell: [1, 1], isNumbered: true, hasRows, title };
}

// A view's innermost stride is the length of the tensor's rows, as far as a picture needs it.
function byteSpace({ base, end, elementBytes, cellShape = [] }, parts) {
  const length = Number(BigInt(end) - BigInt(base));
  const stride = parts.find((part) => part.levels)?.levels[0][0];
  const columns = stride ?? length;
  const unit = stride && elementBytes && stride % elementBytes === 0 ? elementBytes : 1;
  const cell = stride && elementBytes && cellShape.length === 2 ? [cellShape[0], cellShape[1] * elementBytes] : null;
  const size = stride
    ? `${count(Math.ceil(length / columns))} rows of ${counted(columns / unit, unit > 1 ? "element" : "byte")}`
    : counted(length, "byte");
  return { origin: BigInt(base), length, columns, unit, cell, hasRows: Boolean(stride), title: size };
}

// Boxes are [left, top, right, bottom] in columns and rows.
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

function overlapsOf(first, second) {
  const overlaps = [];
  for (const a of first) {
    for (const b of second) {
      if (a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3] && overlaps.length < MOST_BOXES) {
        overlaps.push([Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])]);
      }
    }
  }
  return overlaps;
}

// The whole axis, unless the parts would be too small to see on it.
function windowOn(boxes, axis, size) {
  const low = Math.min(...boxes.map((box) => box[axis]));
  const high = Math.max(...boxes.map((box) => box[axis + 2]));
  if (!boxes.length || size <= 32 || (high - low) * 16 >= size) return [0, size];
  const margin = Math.max(2, Math.ceil((high - low) / 2));
  return [Math.max(0, low - margin), Math.min(size, high + margin)];
}

function viewOf(space, boxes) {
  const rowCount = Math.ceil(space.length / space.columns);
  const [left, right] = windowOn(boxes, 0, space.columns);
  const [top, bottom] = windowOn(boxes, 1, rowCount);
  const across = Math.min((DATA.width - DATA.left - 2) / (right - left), space.isNumbered ? 72 : Infinity);
  const down = Math.min(DATA.mostHeight / (bottom - top), DATA.mostRowHeight);
  return {
    left, right, top, bottom, across, down,
    isZoomed: right - left < space.columns || bottom - top < rowCount,
    x: (column) => DATA.left + (Math.min(Math.max(column, left), right) - left) * across,
    y: (row) => DATA.top + (Math.min(Math.max(row, top), bottom) - top) * down,
  };
}

// A box is never too thin to see, unless it is an inset one.
function drawBoxes(boxes, { x, y }, classes, inset = 0) {
  const outline = ([left, top, right, bottom]) => {
    const [width, height] = [x(right) - x(left), y(bottom) - y(top)].map((size) => Math.max(size, 1.5) - 2 * inset);
    return Math.min(width, height) < inset ? "" : `M${x(left) + inset} ${y(top) + inset}h${width}v${height}h${-width}z`;
  };
  return make("path", { class: classes, d: boxes.map(outline).join("") });
}

function drawGrid({ cell }, { left, right, top, bottom, across, down, x, y }) {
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

function drawCellNumbers(space, { left, right, top, bottom, across, down, x, y }, faulty) {
  const numbers = [];
  if (down < 14 || across < 7 * String(bottom * space.columns - 1).length) return numbers;
  for (let row = top; row < bottom; row++) {
    for (let column = left; column < right && row * space.columns + column < space.length; column++) {
      const isFaulty = overlapsOf([[column, row, column + 1, row + 1]], faulty).length;
      numbers.push(make("text", { x: x(column + 0.5), y: y(row + 0.5), class: isFaulty ? "small on-fault" : "small" },
        String(row * space.columns + column)));
    }
  }
  return numbers;
}

function drawAxes(space, { left, right, top, bottom, x, y }) {
  const label = (at, side, number) => make("text", { ...at, class: `small ${side}` }, String(number));
  const firstOfRow = (row) => (space.hasRows ? row : row * space.columns);
  const hasManyRows = space.length > space.columns;
  return [
    label({ x: x(left), y: 8 }, "start", Math.floor(left / space.unit)),
    right - left > 1 && label({ x: x(right), y: 8 }, "end", Math.ceil(right / space.unit) - 1),
    hasManyRows && label({ x: DATA.left - 4, y: y(top) + 6 }, "end", firstOfRow(top)),
    bottom - top > 1 && label({ x: DATA.left - 4, y: y(bottom) - 6 }, "end", firstOfRow(bottom - 1)),
  ];
}

function drawData(finding) {
  const { data, first, second } = finding;
  if (!data) return null;
  const inCells = data.base === undefined;
  const tasks = [["first", first], ["second", second]].filter(([, task]) => task);
  const drawn = (task) => (task && !(task.unknown && inCells) ? task.parts : []);
  const parts = [...drawn(first), ...drawn(second)];
  const space = inCells ? cellSpace(data, parts) : byteSpace(data, parts);
  const whole = boxesOf([{ begin: space.origin, run: space.length }], space);
  const [ofFirst, ofSecond] = [first, second].map((task) => (task?.unknown ? whole : boxesOf(drawn(task), space)));
  const isSure = !first?.unknown && !second.unknown;
  const faulty = [...overlapsOf(ofFirst, ofSecond), ...(isSure ? boxesOf(data.faulty, space) : [])];
  const view = viewOf(space, [...ofFirst, ...ofSecond]);
  const isCut = tasks.some(([, task]) => task.moreParts) || Math.max(ofFirst.length, ofSecond.length) >= MOST_BOXES;
  const labelWidth = 7 * String(view.bottom * (space.hasRows ? 1 : space.columns)).length + 6;
  const indent = (space.length > space.columns ? labelWidth : 2) - DATA.left;
  return make("figure", {},
    make("h3", {}, "In the data ", make("span", { class: "quiet" }, space.title, view.isZoomed && ", zoomed in")),
    make("svg", {
      viewBox: `${-indent} 0 ${DATA.width + indent} ${view.y(view.bottom) + 6}`,
      role: "img", "aria-label": "Each task's part of the data",
    },
      drawBoxes(whole.filter((box) => box[3] > view.top && box[1] < view.bottom), view, "space"),
      drawBoxes(ofFirst, view, "part first"),
      drawBoxes(ofSecond, view, "part second"),
      drawBoxes(faulty, view, "part faulty"),
      space.cell && drawGrid(space, view),
      drawBoxes(ofSecond, view, "outline second", 0.5),
      drawBoxes(ofFirst, view, "outline first", 3.5),
      space.isNumbered && drawCellNumbers(space, view, faulty),
      drawAxes(space, view)),
    make("figcaption", {},
      tasks.map(([role, task]) => make("span", { class: `swatch ${role}` },
        `${task.action} by ${task.task}`, task.unknown && ", somewhere here")),
      make("span", { class: "swatch faulty" }, !first ? "never written" : isSure ? "both" : "perhaps both"),
      !inCells && make("span", {}, `starts at ${data.base}`),
      isCut && make("span", {}, "Only the first pieces of a part are drawn.")));
}
