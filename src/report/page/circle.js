// The tasks of a cycle or a deadlock, from top to bottom, with the way back from the last to the first.

const drawStep = (kind, words, link) =>
  make("li", { class: kind }, make("div", { class: "box" }, words), make("div", { class: "link" }, link));

function drawCircle({ steps, stepsLeftOut = 0, endsOpen }) {
  const items = steps.map((step) =>
    drawStep("step", [step.title, " ", make("code", { class: "quiet" }, detailsOf(step))], step.text));
  const gap = `${counted(stepsLeftOut, "more task")}, each waiting for the next`;
  if (stepsLeftOut) items.splice(-1, 0, drawStep("gap", gap));
  return figure("chain", "Who waits for whom", counted(steps.length + stepsLeftOut, "task"),
    make("ol", { class: endsOpen ? "open" : "closed" }, items));
}
