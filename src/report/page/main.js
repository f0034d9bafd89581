// Every event changes the state, and the page is then drawn from the state alone.

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (state.theme ? state.theme === "dark" : systemDark.matches);
const PAGE_STEP = 10;
const COPIED_MILLISECONDS = 1500;

let view;
const drawn = {};

// A long list takes a while to build, so each part is drawn only if what it shows has changed.
function redrawIf(part, shows, ...steps) {
  if (drawn[part] !== shows) steps.forEach((step) => step(view));
  drawn[part] = shows;
}

// A new finding starts at its headline, in its own pane or, on a phone, in the page.
function scrollToHeadline() {
  byId("detail").scrollTop = 0;
  if (byId("detail").getBoundingClientRect().top < 0) byId("detail").scrollIntoView();
}

function render() {
  view = viewOf(state);
  document.documentElement.classList.toggle("dark", isDark());
  byId("theme").setAttribute("aria-pressed", isDark());
  showRuns();
  showNotes(view);
  const filters = addressOf({ ...state, finding: "", runs: "", notes: "", theme: "" });
  const choice = `${filters} ${view.finding?.id}`;
  redrawIf("list", filters, showFilters, showCounts, showList);
  redrawIf("detail", `${choice} ${byId("finding").clientWidth}`, showDetail);
  redrawIf("choice", choice, markChosenFault, scrollToHeadline);
}

// Back undoes a new step. Keys and typing only amend the last one, or Back would have to retrace each stroke.
function change(changes, isNewStep = true) {
  state = { ...state, ...changes };
  render();
  putStateInAddress(isNewStep);
}

function followAddress() {
  state = stateInAddress();
  render();
}

function chooseFault(index, isNewStep) {
  const fault = view.shown[Math.min(Math.max(index, 0), view.shown.length - 1)];
  if (fault) change({ finding: fault[0].id }, isNewStep);
}

function stepInstance(step, isNewStep) {
  const { fault, instance } = view;
  if (fault.length) change({ finding: fault.at((instance + step) % fault.length).id }, isNewStep);
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.closest("#filters")) {
    if (event.key === "Enter" && event.target.id === "search") byId("faults").focus();
    return;
  }
  const instanceStep = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  // In the finding and in the folds, these keys scroll.
  const faultStep = !event.target.closest("#detail, details") &&
    { ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE_STEP, PageDown: PAGE_STEP, Home: -Infinity, End: Infinity }[event.key];
  if (event.key === "/") byId("search").focus();
  else if (instanceStep) stepInstance(instanceStep, false);
  else if (faultStep) chooseFault(view.faultIndex + faultStep, false);
  else return;
  event.preventDefault();
}

// Unlike navigator.clipboard, this also works on a page that a CI server offers over plain HTTP.
function copyOnClick({ target }) {
  const button = target.closest(".copy");
  if (!button) return;
  getSelection().selectAllChildren(button.firstChild);
  button.classList.toggle("copied", document.execCommand("copy"));
  setTimeout(() => button.classList.remove("copied"), COPIED_MILLISECONDS);
}

const on = (id, type, listener) => byId(id).addEventListener(type, listener);
for (const key of Object.keys(FACETS)) on(key, "change", ({ target }) => change({ [key]: target.value, finding: "" }));
on("search", "input", ({ target }) => change({ search: target.value, finding: "" }, !state.search));
on("filters", "submit", (event) => event.preventDefault());
on("theme", "click", () => change({ theme: isDark() ? "light" : "dark" }, false));
on("previous", "click", () => stepInstance(-1, true));
on("next", "click", () => stepInstance(1, true));
on("detail", "click", copyOnClick);
on("faults", "click", ({ target }) => {
  const item = target.closest("li");
  if (!item) return;
  chooseFault([...byId("faults").children].indexOf(item), true);
  if (byId("detail").getBoundingClientRect().top > innerHeight / 2) byId("detail").scrollIntoView();
});
for (const fold of ["runs", "notes"]) {
  byId(fold).querySelector("summary").addEventListener("click", (event) => {
    event.preventDefault();
    change({ [fold]: byId(fold).open ? "closed" : "open" }, false);
  });
}
document.addEventListener("keydown", onKey);
systemDark.addEventListener("change", render);
addEventListener("popstate", followAddress);
addEventListener("resize", render);

byId("filters").hidden = byId("list").hidden = !faults.length;
showVerdict();
render();
