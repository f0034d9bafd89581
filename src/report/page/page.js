// The summary, the filters, the list of faults and the chosen finding.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);
const sum = (numberOf) => report.runs.reduce((total, run) => total + numberOf(run), 0);
const findingCount = sum((run) => run.counts.errors + run.counts.warnings);
const listedCount = sum((run) => run.findings.length);

const tensorOf = (finding) => finding.tensor ?? (finding.slot === undefined ? undefined : `slot ${finding.slot}`);
const FACETS = {
  rule: (finding) => finding.rule,
  tensor: tensorOf,
  function: (finding) => finding.function,
  run: (finding) => finding.run.run,
};

// A fault is the findings of one group: one mistake in the program, and its repetitions.
function gatherFaults() {
  const faults = new Map();
  report.runs.forEach((run, number) => {
    for (const finding of run.findings) {
      const key = `${number} ${finding.group}`;
      if (!faults.has(key)) faults.set(key, { findings: [] });
      faults.get(key).findings.push(Object.assign(finding, { run }));
    }
  });
  const isWarning = (fault) => fault.findings[0].level === "warning";
  return [...faults.values()].sort((a, b) => isWarning(a) - isWarning(b));
}

const faults = gatherFaults();
const state = { shown: [], fault: 0, instance: 0 };

function showSummary() {
  const [only] = report.runs;
  document.title = `${report.verdict} · depverify`;
  byId("verdict").textContent = report.verdict;
  byId("verdict").classList.add(report.verdict);
  const totals = `${counted(sum((run) => run.counts.errors), "error")} and ` +
    counted(sum((run) => run.counts.warnings), "warning");
  byId("summary").append(make("span", {}, report.runs.length === 1
    ? [make("b", {}, only.run), ` · ${only.summary}`]
    : [make("b", {}, counted(report.runs.length, "run")), ` · ${totals}`]));

  byId("runs").hidden = report.runs.length === 1;
  byId("runs").open = report.runs.some((run) => run.verdict === "UNUSABLE") || !findingCount;
  byId("runs").querySelector("summary").textContent = ["PASS", "FAIL", "INCONCLUSIVE", "UNUSABLE"]
    .map((verdict) => [sum((run) => run.verdict === verdict), verdict]).filter(([number]) => number)
    .map((words) => words.join(" ")).join(", ");
  for (const run of report.runs) {
    byId("runs").querySelector("tbody").append(make("tr", {},
      make("th", { class: `toned ${run.verdict}` }, run.verdict), make("td", {}, run.run),
      make("td", { class: "quiet" }, run.summary)));
  }

  const notes = report.runs.flatMap((run) =>
    run.notes.map((note) => (report.runs.length > 1 ? `${run.run}: ${note}` : note)));
  const faultCount = sum((run) => run.counts.faults);
  if (faults.length < faultCount) {
    notes.unshift(`This page holds ${count(faults.length)} of the ${count(faultCount)} faults, and the filters ` +
      `see only those. The CSV and JSON reports have all ${count(findingCount)} findings.`);
  }
  byId("notes").hidden = !notes.length;
  byId("notes").append(...notes.map((note) => make("li", {}, note)));

  byId("filters").hidden = document.querySelector("main").hidden = !faults.length;
  byId("nothing").hidden = faults.length > 0;
  byId("nothing").textContent = report.verdict === "PASS" ? "Nothing was found." : "Not everything could be checked.";
}

function fillFilters() {
  for (const [id, valueOf] of Object.entries(FACETS)) {
    const values = [...new Set(faults.flatMap((fault) => fault.findings.map(valueOf)))].filter(Boolean);
    values.sort(new Intl.Collator("en", { numeric: true }).compare);
    const label = (value) =>
      (id === "rule" ? `${value} (${count(sum((run) => run.rules[value] ?? 0))})` : shorten(value, 80));
    byId(id).append(make("option", { value: "" }, "all"),
      ...values.map((value) => make("option", { value }, label(value))));
  }
  byId("run").parentElement.hidden = report.runs.length === 1;
}

function searchText(finding) {
  const tasks = [finding.first, finding.second].filter(Boolean)
    .flatMap((task) => [task.task, task.name, task.source, task.argument]);
  return (finding.searchText ??= [finding.headline, ...tasks].join("\n").toLowerCase());
}

function listItem(fault, index) {
  const [finding] = fault.findings;
  const names = [finding.first, finding.second].filter(Boolean)
    .map((task) => shorten(task.name.replace(/(\] op \d+) '.*/s, "$1"), 24));
  return make("li", { id: `fault-${index}`, role: "option", class: finding.level, "aria-selected": false },
    make("div", {},
      make("span", { class: "toned", title: finding.level }, finding.level === "error" ? "● " : "▲ ", finding.rule),
      make("span", { class: "grow" }, shorten(tensorOf(finding) ?? "", 80)),
      finding.groupSize > 1 && make("span", { class: "quiet" }, `×${count(finding.groupSize)}`)),
    make("div", { class: "quiet" }, make("span", { class: "grow" }, names.join(" → ") || finding.headline)));
}

function applyFilters() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const wanted = Object.entries(FACETS).map(([id, valueOf]) => [byId(id).value, valueOf]).filter(([value]) => value);
  const matches = (finding) => wanted.every(([value, valueOf]) => valueOf(finding) === value) &&
    words.every((word) => searchText(finding).includes(word));
  state.shown = faults.map((fault) => ({ findings: fault.findings.filter(matches) }))
    .filter((fault) => fault.findings.length);
  byId("faults").replaceChildren(...state.shown.map(listItem));
  byId("count").textContent = state.shown.length < faults.length
    ? `${count(state.shown.length)} of ${counted(faults.length, "fault")}`
    : `${counted(faults.length, "fault")}, ` +
      (listedCount < findingCount ? `${count(listedCount)} of ` : "") + counted(findingCount, "finding");
  choose(0, 0);
}

function taskRow(role, task) {
  const details = [`task ${task.task}`, task.batch !== undefined && `batch ${task.batch}`,
    task.stream && `stream ${task.stream}`, task.argument, task.memory, task.source, task.row];
  return make("tr", {},
    make("th", { class: `toned ${role}` }, task.action ? `${task.action} by` : "task"),
    make("td", {}, task.name, " ", make("code", { class: "quiet" }, details.filter(Boolean).join(" · "))));
}

function stepper(finding) {
  const button = (label, sign, step) =>
    make("button", { type: "button", id: `step${step}`, "data-step": step, "aria-label": label }, sign);
  return make("div", { class: "stepper" },
    button("Previous instance", "‹", -1),
    `${state.instance + 1} of ${count(finding.groupSize)}`,
    button("Next instance", "›", 1));
}

function explainCommand({ run, first, second, batch, launch }) {
  if (!first?.action) return null;
  const path = /^[\w./][\w./-]*$/.test(run.run) ? run.run : "RUN";
  const batches = first.batch === undefined ? batch : `${first.batch},${batch}`;
  return make("p", { class: "quiet" }, "More: ",
    make("code", {}, `depverify explain ${path} ${first.task} ${second.task} --batch ${batches}`,
      launch && ` --launch ${launch}`));
}

function showFinding(finding, listed) {
  const focused = byId("detail").contains(document.activeElement) && document.activeElement.id;
  byId("detail").className = finding.level;
  byId("detail").replaceChildren(...[
    make("div", { class: "title" },
      make("div", {},
        make("h2", {}, make("span", { class: "toned" }, `${finding.level}: `), finding.headline),
        report.runs.length > 1 && make("p", { class: "quiet" }, `in ${finding.run.run}`)),
      listed > 1 && stepper(finding)),
    make("table", {}, ["first", "second"].map((role) => finding[role] && taskRow(role, finding[role]))),
    make("div", { class: "advice" }, finding.advice.split("; ").map((clause) => make("p", {}, clause))),
    make("div", { class: "pictures" }, drawGraph(finding), drawData(finding)),
    explainCommand(finding),
    listed < finding.groupSize && make("p", { class: "quiet" },
      `This fault has ${count(finding.groupSize)} instances, and ${count(listed)} can be seen here. ` +
      `The CSV and JSON reports have them all, as group ${finding.group}.`),
  ].filter(Boolean));
  if (focused) byId(focused)?.focus();
}

function choose(fault, instance) {
  const list = byId("faults");
  list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
  if (!state.shown.length) {
    list.removeAttribute("aria-activedescendant");
    byId("detail").replaceChildren(make("p", { class: "quiet" }, "No fault matches these filters."));
    return;
  }
  state.fault = Math.min(Math.max(fault, 0), state.shown.length - 1);
  const { findings } = state.shown[state.fault];
  state.instance = (instance + findings.length) % findings.length;
  const item = list.children[state.fault];
  item.setAttribute("aria-selected", true);
  item.scrollIntoView({ block: "nearest" });
  list.setAttribute("aria-activedescendant", item.id);
  showFinding(findings[state.instance], findings.length);
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.closest("#filters")) {
    if (event.key === "Enter" && event.target.id === "search") byId("faults").focus();
    return;
  }
  const { fault, instance } = state;
  const moves = { ArrowLeft: [fault, instance - 1], ArrowRight: [fault, instance + 1] };
  // In the finding itself, these keys scroll.
  if (!event.target.closest("#detail, #runs")) {
    Object.assign(moves, { ArrowUp: [fault - 1, 0], ArrowDown: [fault + 1, 0], PageUp: [fault - 10, 0],
      PageDown: [fault + 10, 0], Home: [0, 0], End: [Infinity, 0] });
  }
  if (event.key === "/") byId("search").focus();
  else if (moves[event.key]) choose(...moves[event.key]);
  else return;
  event.preventDefault();
}

function setDark(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
  byId("theme").setAttribute("aria-pressed", isDark);
}

const systemDark = matchMedia("(prefers-color-scheme: dark)");
setDark(systemDark.matches);
systemDark.addEventListener("change", () => setDark(systemDark.matches));
byId("theme").addEventListener("click", () => setDark(!document.documentElement.classList.contains("dark")));
for (const id of Object.keys(FACETS)) byId(id).addEventListener("change", applyFilters);
byId("search").addEventListener("input", applyFilters);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("faults").addEventListener("click", (event) => {
  const item = event.target.closest("li");
  if (item) choose([...byId("faults").children].indexOf(item), 0);
});
byId("detail").addEventListener("click", (event) => {
  if (event.target.dataset.step) choose(state.fault, state.instance + Number(event.target.dataset.step));
});
document.addEventListener("keydown", onKey);
showSummary();
fillFilters();
applyFilters();
