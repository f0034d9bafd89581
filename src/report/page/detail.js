// The chosen finding, or why there is none.

const SIDE_BY_SIDE = { leastWidth: 780, gap: 28, graphShare: 0.56 };
const WIDEST_PICTURE = 680;
const MOST_PATHS = 2;

const copyable = (text) => make("button", { type: "button", class: "copy", title: "Copy" }, make("code", {}, text));
const forShell = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

// Many ranks go by the folder that holds them, unless other runs lie there too.
function pathsOf(run) {
  const folders = new Set(run.paths.map((path) => path.slice(0, path.lastIndexOf("/") + 1)));
  const [folder] = folders;
  const isAlone = runs.every((other) => other === run || !other.paths.some((path) => path.startsWith(folder)));
  return run.paths.length > MOST_PATHS && folders.size === 1 && isAlone ? [folder || "."] : run.paths;
}

function explainCommand({ run, first, second, batch, launch, lacksOrder }) {
  if (!lacksOrder) return null;
  const both = (a, b) => (a === undefined || a === b ? `${b}` : `${a},${b}`);
  const words = ["depverify", "explain", ...pathsOf(run).map((path) => path.replace(/^-/, "./-")),
    first.task, second.task, "--batch", both(first.batch, batch), ...launch ? ["--launch", launch] : [],
    ...second.rank === undefined ? [] : ["--rank", both(first.rank, second.rank)], ...run.options];
  return make("p", { class: "more quiet" }, "More: ", copyable(words.map(String).map(forShell).join(" ")));
}

function taskRows(finding) {
  return make("dl", {}, ROLES.filter((role) => finding[role] && !finding[role].isAbsent).map((role) => {
    const task = finding[role];
    return [
      make("dt", { class: `toned ${role}` }, task.lead),
      make("dd", {}, task.title, " ", make("code", { class: "quiet" }, detailsOf(task))),
    ];
  }), finding.createdAt && [make("dt", { class: "quiet" }, "created at"), make("dd", {}, finding.createdAt)]);
}

// What the reader can do stands out: the option that settles a warning, if there is one, and else the fix.
function advice({ consequence, fix, doubt, option }) {
  const line = (label, text, isKey) =>
    text && [make("dt", { class: "quiet" }, label), make("dd", { class: isKey ? "key" : "" }, text)];
  return make("dl", { class: "advice" },
    line("Why", consequence), line(consequence ? "Fix" : "Cause", fix, !option), line("Doubt", doubt),
    line("Settle it", option && copyable(option), true));
}

// A lone task with no edges is no picture.
function painterOfTasks(finding) {
  if (finding.steps) return drawCircle;
  if (DEAD_ENDS[finding.rule] && finding.second && !finding.first) return drawDeadEnd;
  if (finding.sketch) return drawSketch;
  const tasks = drawnTasks(finding);
  return (tasks.length > 1 || tasks.some(({ task }) => task.before?.length || task.after?.length)) && drawGraph;
}

function pictures(finding, width) {
  const painters = [painterOfTasks(finding), finding.bounds ? drawBounds : finding.data && drawData].filter(Boolean);
  const { leastWidth, gap, graphShare } = SIDE_BY_SIDE;
  const widths = painters.length > 1 && width >= leastWidth
    ? [graphShare, 1 - graphShare].map((share) => share * (width - gap))
    : [width, width];
  return make("div", { class: "pictures" }, painters.map((paint, index) => {
    const own = Math.floor(Math.min(widths[index], WIDEST_PICTURE));
    const picture = paint(finding, own);
    picture.style.width = `${own}px`;
    return picture;
  }));
}

function findingParts({ finding, fault }, width) {
  const size = sizeOf(fault);
  return [
    make("div", {},
      make("h2", {}, make("span", { class: "toned" }, `${finding.level}: `), finding.headline),
      hasManyRuns && make("p", { class: "quiet" }, `in ${runTitle(finding.run)}`)),
    !finding.steps && taskRows(finding),
    advice(finding),
    pictures(finding, width),
    explainCommand(finding),
    fault.length < size && make("p", { class: "quiet" },
      `This fault has ${count(size)} instances, and ${count(fault.length)} can be seen here. ` +
      `In the CSV and JSON reports it is group ${finding.group}.`),
  ];
}

function whyNothing(view) {
  const suppressed = sum(view.runs, (run) => run.counts.suppressed);
  const unusable = view.runs.filter((run) => run.verdict === "UNUSABLE");
  if (!view.runs.length || view.runs.some((run) => run.findings.length)) return "No fault matches these filters.";
  if (unusable.length && view.runs.length === 1) return `Nothing was checked: ${unusable[0].summary}`;
  if (unusable.length) return `${counted(unusable.length, "run")} could not be checked.`;
  return suppressed ? `Nothing was found but ${counted(suppressed, "suppressed finding")}.` : "Nothing was found.";
}

function showDetail(view) {
  const { finding, fault, instance } = view;
  byId("detail").className = finding?.level ?? "empty";
  byId("stepper").hidden = fault.length < 2;
  fill(byId("place"), finding && `instance ${count(instance + 1)} of ${count(fault.length)}`,
    finding && fault.length < sizeOf(fault) && " on this page");
  fill(byId("finding"), finding ? findingParts(view, byId("finding").clientWidth) : [
    make("p", {}, whyNothing(view)),
    (view.isNarrowed || state.run) && make("a", { href: addressOf({ ...state, ...NO_FILTERS }) }, "Show everything"),
  ]);
}
