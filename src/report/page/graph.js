// A finding's tasks in the graph: what they wait for above them, and what waits for them below.

const GRAPH = { line: 15, padding: 6, arrow: 34, gap: 8, widestBox: 230, leastNeighbour: 128, leastBetween: 64 };

// How the link from the first task to the second is drawn.
const FAULTY_LINKS = {
  dangling_edge: { classes: "faulty", label: "dangling", caption: "an edge whose end is no task" },
  use_after_free: { classes: "faulty plain", label: "twice", caption: "two frees of one allocation" },
  write_after_write: { classes: "faulty plain", label: "no free", caption: "two live allocations of the same bytes" },
  duplicate_launch: { classes: "faulty plain", label: "same id", caption: "two tasks that bear one id" },
};
const MISSING_LINK = { classes: "faulty missing", label: "missing", caption: "the order that is missing" };
const OTHER_LINK = { classes: "faulty plain", label: "", caption: "the two tasks at fault" };

function boxLines(task, run, width) {
  if (task.isAbsent) return [`task ${task.task}`, "does not exist"];
  if (goesByLine(task, run)) return [shortSource(task), task.iteration?.replace(/ of .*/s, "") ?? `task ${task.task}`];
  if (run.hidesTasks && !run.goesByLines) return [task.name, task.streamName, shortSource(task)];
  const [, name, instance] = task.name.match(/^(.*?)(\[\d+\] op \d+.*)?$/s);
  const fits = (line) => textWidth(line, 12) <= width - 2 * GRAPH.padding;
  const title = fits(task.name) ? [task.name] : [name, instance];
  return [...title, joined([rankOf(task), `task ${task.task}`]), task.streamName];
}

const heightOf = (boxes) => Math.max(0, ...boxes.map(({ lines }) => lines.length * GRAPH.line + 2 * GRAPH.padding));

function drawBox({ task, lines, x, width, classes, titleLine = 0 }, top, height) {
  const firstLine = top + height / 2 - (lines.length - 1) * GRAPH.line / 2;
  return make("g", { class: `task ${classes}` },
    make("title", {}, !task || task.isAbsent ? lines.join(" ") : `${task.name} (task ${task.task})`),
    make("rect", { x: x - width / 2, y: top, width, height, rx: 6 }),
    lines.map((line, index) => make("text",
      { x, y: firstLine + index * GRAPH.line, class: index === titleLine ? "" : "small" },
      fitted(line, width - 2 * GRAPH.padding, index === titleLine ? 12 : 11))));
}

function drawArrow([x1, y1], [x2, y2], classes = "") {
  const angle = Math.atan2(y2 - y1, x2 - x1) * 180 / Math.PI;
  return make("g", { class: classes },
    make("path", { class: "edge", d: `M${x1} ${y1}L${x2} ${y2}` }),
    make("path", { class: "head", d: "M0 0l-9 -4v8z", transform: `translate(${x2} ${y2}) rotate(${angle})` }));
}

// One id that stands for two tasks is drawn twice.
function drawnTasks({ rule, first, second }) {
  const twin = rule === "duplicate_launch" && second && { ...second, streamName: undefined, before: [], after: [] };
  return [{ role: "first", task: first ?? twin }, { role: "second", task: twin && !first ? twin : second }]
    .filter(({ task }) => task);
}

function placeOwners(finding, width) {
  const roles = drawnTasks(finding);
  const boxWidth = Math.min((width - GRAPH.leastBetween) / 2 - 1, GRAPH.widestBox);
  const fromEdge = Math.max(boxWidth / 2 + 1, width / 5);
  return roles.map(({ role, task }, index) => ({
    task, width: boxWidth, x: roles.length === 1 ? width / 2 : [fromEdge, width - fromEdge][index],
    classes: task.isAbsent ? "faulty absent" : role, titleLine: task.action ? 1 : 0,
    lines: [task.action && task.lead, ...boxLines(task, finding.run, boxWidth)].filter(Boolean),
  }));
}

const keyOf = ({ rank, batch, task }, finding) => `${rank} ${batch ?? finding.batch} ${task}`;

// As many as fit, taken from the owners in turn. An edge's kind stands in the neighbour's box, where nothing covers it.
function chooseNeighbours(finding, owners, side, width) {
  const own = new Set(owners.map((owner) => keyOf(owner.task, finding)));
  const links = owners.flatMap((owner) => (owner.task[side] ?? []).map((task, turn) => ({ owner, task, turn })));
  const boxes = new Map();
  for (const { owner, task } of links.sort((a, b) => a.turn - b.turn)) {
    const key = keyOf(task, finding);
    if (own.has(key)) continue;
    if (!boxes.has(key)) boxes.set(key, { task, classes: "", owners: [], kinds: new Set() });
    boxes.get(key).owners.push(owner);
    boxes.get(key).kinds.add(task.kind);
  }
  const chosen = [...boxes.values()].slice(0, Math.max(2, Math.floor(width / GRAPH.leastNeighbour)));
  spreadOut(chosen, width);
  for (const box of chosen) {
    const kinds = [...box.kinds].filter((kind) => kind !== "default").join(", ");
    box.lines = [...boxLines(box.task, finding.run, box.width), kinds && `order: ${kinds}`].filter(Boolean);
  }
  return { boxes: chosen, isCut: boxes.size > chosen.length };
}

// Each stands as near to its owners as the others let it, so those next to both are in the middle.
function spreadOut(boxes, width) {
  const middle = (box) => sum(box.owners, (owner) => owner.x) / box.owners.length;
  const step = Math.min(width / Math.max(boxes.length, 2), GRAPH.widestBox);
  let free = 0;
  boxes.sort((a, b) => middle(a) - middle(b)).forEach((box, index) => {
    const peers = boxes.filter((other) => middle(other) === middle(box));
    const wanted = middle(box) + (peers.indexOf(box) - (peers.length - 1) / 2) * step;
    box.x = Math.min(Math.max(wanted, free + step / 2), width - (boxes.length - index - 0.5) * step);
    box.width = step - GRAPH.gap;
    free = box.x + step / 2;
  });
}

// The ends of an arrow lean towards each other, and stay on their boxes.
function ends(from, to, y) {
  const lean = (box, other) => box.x + Math.max(-box.width / 3, Math.min((other.x - box.x) / 4, box.width / 3));
  return [[lean(from, to), y], [lean(to, from), y + GRAPH.arrow]];
}

function drawLink(link, [first, second], y) {
  const [left, right] = [first.x + first.width / 2, second.x - second.width / 2];
  const arrow = drawArrow([left, y], [right, y], link.classes);
  arrow.append(make("text", { x: (left + right) / 2, y: y - 12, class: "small" }, link.label));
  return arrow;
}

// A free that comes before the use, say: the opposite of the order that is missing.
function drawWayBack(finding, [first, second], y) {
  return first.task.before?.some((task) => keyOf(task, finding) === keyOf(second.task, finding)) &&
    drawArrow([second.x - second.width / 2, y], [first.x + first.width / 2, y], "back");
}

function drawGraph(finding, width) {
  const owners = placeOwners(finding, width);
  const [before, after] = ["before", "after"].map((side) => chooseNeighbours(finding, owners, side, width));
  for (const box of after.boxes) {
    const isAbove = before.boxes.some(({ task }) => keyOf(task, finding) === keyOf(box.task, finding));
    if (isAbove) box.lines.push("(as above)");
  }
  const [above, own, below] = [before.boxes, owners, after.boxes].map(heightOf);
  const top = 1 + (above && above + GRAPH.arrow);
  const link = owners.length === 2 && (finding.lacksOrder ? MISSING_LINK : FAULTY_LINKS[finding.rule] ?? OTHER_LINK);
  const wayBack = link && drawWayBack(finding, owners, top + own / 2 + GRAPH.line);
  const isCut = before.isCut || after.isCut || owners.some(({ task }) => task.moreBefore || task.moreAfter);
  return figure("graph", "In the graph", "",
    drawing(width, top + own + (below && below + GRAPH.arrow) + 2, "The tasks and those around them",
      before.boxes.map((box) => [box.owners.map((owner) => drawArrow(...ends(box, owner, 1 + above))),
        drawBox(box, 1, above)]),
      after.boxes.map((box) => [box.owners.map((owner) => drawArrow(...ends(owner, box, top + own))),
        drawBox(box, top + own + GRAPH.arrow, below)]),
      link && drawLink(link, owners, top + own / 2), wayBack,
      owners.map((box) => drawBox(box, top, own))),
    link && make("span", { class: `line ${link.classes}` }, link.caption),
    (above || below || wayBack) && make("span", { class: "line" }, "runs before"),
    isCut && "Only some neighbours are drawn.");
}
