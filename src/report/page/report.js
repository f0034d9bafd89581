// The report as runs and faults, and what its parts are called. None of it changes once the page has loaded.

const report = JSON.parse(byId("report").textContent);
const VERDICTS = ["FAIL", "UNUSABLE", "INCONCLUSIVE", "PASS"];
const ROLES = ["first", "second"];

const runs = report.runs.map((run, index) => Object.assign(run, { number: index + 1 }))
  .sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
const hasManyRuns = runs.length > 1;

// A fault is the findings of one group: one mistake in the program, and its repetitions.
function gatherFaults() {
  const groups = new Map();
  for (const run of runs) {
    for (const finding of run.findings) {
      const key = `${run.number} ${finding.group}`;
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(Object.assign(finding, { run, id: `${run.number}.${finding.index + 1}` }));
    }
  }
  const isWarning = ([finding]) => finding.level === "warning";
  return [...groups.values()].sort((a, b) => isWarning(a) - isWarning(b));
}

const faults = gatherFaults();

const folderOf = (run) => run.run.slice(run.run.lastIndexOf("/") + 1) || run.run;
const withName = (run, path) => (run.name && !path.endsWith(` ${run.name}`) ? `${run.name} (${path})` : path);
const runTitle = (run) => withName(run, run.run);
// A folder's own name is enough, unless two runs have the same.
const foldersDiffer = new Set(runs.map(folderOf)).size === runs.length;
const shortRunTitle = (run) => withName(run, foldersDiffer ? folderOf(run) : run.run);
const tensorOf = (finding) => finding.tensor ?? (finding.slot === undefined ? undefined : `slot ${finding.slot}`);
const tasksOf = (finding) => ROLES.map((role) => finding[role]).filter(Boolean);
const rankOf = (task) => task.rank !== undefined && `rank ${task.rank}`;
const shortSource = (task) => task.source?.replace(/.*\//s, "");
// For the author of a kernel, a line of its source stands for a task.
const goesByLine = (task, run) => Boolean(run.goesByLines && task.source);
const withoutLabel = (name) => name.replace(/(\] op \d+) '.*/s, "$1");
const shortTitle = (task, run, most) => (task.isAbsent
  ? `task ${task.task}`
  : joined([rankOf(task), shorten(goesByLine(task, run) ? shortSource(task) : withoutLabel(task.name), most)], ": "));
const detailsOf = (task) => joined([task.details, task.batch !== undefined && `batch ${task.batch}`, task.row], ", ");
