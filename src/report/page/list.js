// The filters, the counts and the list of faults.

const byName = new Intl.Collator("en", { numeric: true }).compare;

function showFilters() {
  for (const key of Object.keys(FACETS)) {
    const choices = choicesFor(key, state);
    const titles = new Map(key === "run" ? runs.map((run) => [run.run, shortRunTitle(run)]) : []);
    const values = key === "run" ? [...choices.keys()] : [...choices.keys()].sort(byName);
    fill(byId(key), make("option", { value: "" }, "all"), values.map((value) =>
      make("option", { value }, `${shorten(titles.get(value) ?? value, 80)} (${count(choices.get(value))})`)));
    byId(key).value = state[key];
  }
  byId("run-filter").hidden = !hasManyRuns;
  if (byId("search").value !== state.search) byId("search").value = state.search;
}

function showCounts(view) {
  const all = sum(view.runs, (run) => run.counts.faults);
  const held = faults.filter(([finding]) => view.runs.includes(finding.run)).length;
  const findings = sum(view.runs, (run) => run.counts.errors + run.counts.warnings);
  fill(byId("count"), view.isNarrowed
    ? `${count(view.shown.length)} of ${counted(all, "fault")}`
    : `${counted(all, "fault")}, ${counted(findings, "finding")}`);
  fill(byId("left-out"), held < all && `This page holds ${count(held)} of the ${count(all)} faults, and the filters ` +
    "see only those. The CSV and JSON reports list the rest.");
}

// The fault's size, unless a filter has left out some of the instances that the page holds.
function sizeOf(fault) {
  const [{ run, group, instances }] = fault;
  const held = sum(run.findings, (finding) => finding.group === group);
  return fault.length < held ? fault.length : instances;
}

function listItem(fault, index) {
  const [finding] = fault;
  const { run } = finding;
  const names = tasksOf(finding).map((task) => shortTitle(task, run, 26));
  const size = finding.instances > 1 && sizeOf(fault);
  return make("li", { id: `fault-${index}`, role: "option", class: finding.level, "aria-selected": false },
    make("div", {},
      make("span", { class: "toned", title: finding.level }, finding.level === "error" ? "● " : "▲ ", finding.rule),
      make("span", { class: "grow" }, shorten(tensorOf(finding) ?? "", 80)),
      size > 1 && make("span", { class: "quiet" }, `×${count(size)}`)),
    make("div", { class: "quiet" }, make("span", { class: "grow" },
      names.length && !finding.steps ? names.join(" → ") : finding.headline)),
    hasManyRuns && make("div", { class: "quiet" }, make("span", { class: "grow" }, `in ${shortRunTitle(run)}`)));
}

function showList(view) {
  fill(byId("faults"), view.shown.map(listItem));
}

// Only the list scrolls: scrollIntoView would move the whole page on a phone.
function markChosenFault(view) {
  const list = byId("faults");
  const item = list.children[view.faultIndex];
  list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
  list.setAttribute("aria-activedescendant", item?.id ?? "");
  if (!item) return;
  item.setAttribute("aria-selected", true);
  const lowest = item.offsetTop + item.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), item.offsetTop);
}
