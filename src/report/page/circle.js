// The tasks of a cycle or a deadlock, from top to bottom, with the way back from the last to the first.

const drawStep = (kind, words, link) =>
  make("li", { class: kind }, make("div", { class: "box" }, words), make("div", { class: "link" }, link));

const drawTaskStep = (task, link) =>
  drawStep("step", [task.title, " ", make("code", { class: "quiet" }, detailsOf(task))], link);

function drawCircle({ steps, stepsLeftOut = 0 }) {
  const items = steps.map((step) => drawTaskStep(step, step.text));
  const gap = `${counted(stepsLeftOut, "more task")}, each waiting for the next`;
  if (stepsLeftOut) items.splice(-1, 0, drawStep("gap", gap));
  return figure("chain", "Who waits for whom", counted(steps.length + stepsLeftOut, "task"),
    make("ol", { class: "closed" }, items));
}

// What a lone task of such a rule reaches for, and does not find.
const DEAD_ENDS = {
  deadlock: { title: "Who waits for whom", end: "nobody ends this wait" },
  use_after_free: { title: "In the data", end: "no live allocation" },
};

function drawDeadEnd({ rule, second, headline }) {
  return figure("chain", DEAD_ENDS[rule].title, "", make("ol", {},
    drawTaskStep(second, headline.replace(/^a task /, "")),
    make("li", { class: "nobody" }, make("div", { class: "box" }, DEAD_ENDS[rule].end))));
}
