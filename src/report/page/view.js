// What a state shows: the one source of the list, every count and the chosen finding.

const FACETS = {
  run: (finding) => [finding.run.run],
  rule: (finding) => [finding.rule],
  tensor: (finding) => [tensorOf(finding)],
  function: (finding) => [finding, ...tasksOf(finding), ...finding.steps ?? []].map((owner) => owner.function),
};
const NO_FILTERS = Object.fromEntries([...Object.keys(FACETS), "search", "finding"].map((key) => [key, ""]));

// Whatever the list or the finding shows can be searched for.
function searchText(finding) {
  const { run, steps = [] } = finding;
  return (finding.searchText ??= [
    finding.rule, `${finding.level}: ${finding.headline}`, finding.consequence, finding.fix, finding.doubt,
    finding.option, finding.createdAt, tensorOf(finding), runTitle(run), shortRunTitle(run),
    ...[...tasksOf(finding), ...steps]
      .flatMap((task) => [joined([task.lead, task.title], " "), task.name, detailsOf(task), task.text]),
  ].join("\n").toLowerCase());
}

// "task 7" is looked for as it stands, and word by word only if it is nowhere.
function searchTerms(search) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const phrase = words.join(" ");
  const hasPhrase = (fault) => fault.some((finding) => searchText(finding).includes(phrase));
  return words.length > 1 && faults.some(hasPhrase) ? [phrase] : words;
}

function faultsMatching(filters) {
  const terms = searchTerms(filters.search);
  const matches = (finding) =>
    Object.entries(FACETS).every(([key, valuesOf]) => !filters[key] || valuesOf(finding).includes(filters[key])) &&
    terms.every((term) => searchText(finding).includes(term));
  return faults.map((fault) => fault.filter(matches)).filter((fault) => fault.length);
}

// For each value of a filter, how many faults choosing it would show.
function choicesFor(key, filters) {
  const choices = new Map(filters[key] ? [[filters[key], 0]] : []);
  for (const fault of faultsMatching({ ...filters, [key]: "" })) {
    for (const value of new Set(fault.flatMap(FACETS[key]).filter(Boolean))) {
      choices.set(value, (choices.get(value) ?? 0) + 1);
    }
  }
  return choices;
}

function viewOf(state) {
  const shown = faultsMatching(state);
  const isChosen = (finding) => finding.id === state.finding;
  const faultIndex = Math.max(shown.findIndex((fault) => fault.some(isChosen)), 0);
  const fault = shown[faultIndex] ?? [];
  const instance = Math.max(fault.findIndex(isChosen), 0);
  return {
    runs: runs.filter((run) => !state.run || run.run === state.run),
    isNarrowed: Boolean(state.rule || state.tensor || state.function || state.search.trim()),
    shown, faultIndex, fault, instance, finding: fault[instance],
  };
}
