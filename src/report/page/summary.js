// What stands above the faults: the verdict, the runs and the notes.

const MOST_OPEN_NOTES = 2;

function totalsOf(someRuns) {
  const [errors, warnings, suppressed] = ["errors", "warnings", "suppressed"]
    .map((key) => sum(someRuns, (run) => run.counts[key]));
  return `${counted(errors, "error")} and ${counted(warnings, "warning")}` +
    (suppressed ? ` (${count(suppressed)} suppressed)` : "");
}

function showVerdict() {
  document.title = `${report.verdict} · ${hasManyRuns ? counted(runs.length, "run") : shortRunTitle(runs[0])}`;
  fill(byId("verdict"), report.verdict).classList.add(report.verdict);
  fill(byId("summary"), hasManyRuns
    ? [make("b", {}, counted(runs.length, "run")), ` · ${totalsOf(runs)}`]
    : [make("b", {}, runTitle(runs[0])), ` · ${runs[0].summary}`]);
}

const isOpen = (fold, byDefault) => (state[fold] ? state[fold] === "open" : byDefault);

function showRuns() {
  const fold = byId("runs");
  fold.hidden = !hasManyRuns;
  fold.open = isOpen("runs", !faults.length || runs.some((run) => run.verdict === "UNUSABLE"));
  fill(fold.querySelector("summary"), "Runs: ", joined(VERDICTS.map((verdict) => {
    const number = sum(runs, (run) => run.verdict === verdict);
    return number && `${count(number)} ${verdict}`;
  }), ", "));
  const list = fold.querySelector("ul");
  if (!list.children.length) {
    fill(list, runs.map((run) => make("li", {}, make("a", {},
      make("span", { class: `toned ${run.verdict}` }, run.verdict),
      make("span", {}, runTitle(run)),
      make("span", { class: "quiet" }, run.summary)))));
  }
  list.querySelectorAll("a").forEach((link, index) => {
    const isChosen = runs[index].run === state.run;
    link.href = addressOf({ ...state, ...NO_FILTERS, run: isChosen ? "" : runs[index].run });
    link.setAttribute("aria-current", isChosen);
  });
}

// A note that several runs share is said once.
function notesOf(someRuns) {
  const owners = new Map();
  for (const run of someRuns) {
    for (const note of run.notes) owners.set(note, [...owners.get(note) ?? [], run]);
  }
  return [...owners].map(([note, [first, ...others]]) => (someRuns.length === 1
    ? note
    : `${others.length ? `in ${counted(others.length + 1, "run")}` : shortRunTitle(first)}: ${note}`));
}

function showNotes(view) {
  const notes = notesOf(view.runs);
  const fold = byId("notes");
  fold.hidden = !notes.length;
  fold.open = isOpen("notes", notes.length <= MOST_OPEN_NOTES);
  fill(fold.querySelector("summary"), counted(notes.length, "note"));
  fill(fold.querySelector("ul"), notes.map((note) => make("li", {}, note)));
}
