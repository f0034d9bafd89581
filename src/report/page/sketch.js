// Edges that a source has compared with what they should be: one row for each, with those at fault in red.

const SKETCH = { rowGap: 8, between: 110 };
const EDGE_STATES = { sound: "", missing: "faulty missing", wrong: "faulty" };

// An end's text has a line for its name, and one more if something is wrong with it.
function drawSketch({ sketch }, width) {
  const boxWidth = Math.min((width - SKETCH.between) / 2 - 1, GRAPH.widestBox);
  let top = 1;
  const rows = sketch.map(({ from, to, label, state }) => {
    const boxes = [from, to].map((text, side) => {
      const lines = text.split("\n");
      return { lines, width: boxWidth, x: side ? width - boxWidth / 2 - 1 : boxWidth / 2 + 1,
        classes: lines.length > 1 ? "faulty absent" : "" };
    });
    const height = Math.max(heightOf(boxes), 2 * GRAPH.line + GRAPH.padding);
    const row = [drawLink({ classes: EDGE_STATES[state], label }, boxes, top + height / 2),
      boxes.map((box) => drawBox(box, top, height))];
    top += height + SKETCH.rowGap;
    return row;
  });
  return figure("graph", "In the graph", "", drawing(width, top, "The edges, and what is wrong with them", rows));
}
