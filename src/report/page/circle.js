// The tasks of a cycle or a deadlock, from top to bottom, with the way back from the last to the first.

const drawStep = (kind, words, link) =>
  make("li", { class: kind }, make("div", { class: "box" }, words), make("div", { class: "link" }, link));

const drawWaiter = (task, wait) =>
  drawStep("step", [task.title, " ", make("code", { class: "quiet" }, detailsOf(task))], wait);

function drawCircle({ steps, stepsLeftOut = 0 }) {
  const items = steps.map((step) => drawWaiter(step, step.text));
  const gap = `${counted(stepsLeftOut, "more task")}, each waiting for the next`;
  if (stepsLeftOut) items.splice(-1, 0, drawStep("gap", gap));
  return figure("chain", "Who waits for whom", counted(steps.length + stepsLeftOut, "task"),
    make("ol", { class: "closed" }, items));
}

// A wait for something that nobody does.
function drawDeadEnd({ second, headline }) {
  return figure("chain", "Who waits for whom", "", make("ol", {},
    drawWaiter(second, headline.replace(/^a task /, "")),
    make("li", { class: "nobody" }, make("div", { class: "box" }, "nobody ends this wait"))));
}
