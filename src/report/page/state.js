// All that the reader has chosen. It lives in the address, so a reload, Back or a link that was sent brings it back.

const STATE_KEYS = ["run", "rule", "tensor", "function", "search", "finding", "runs", "notes", "theme"];
const RETRY_MILLISECONDS = 1000;

function stateInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(STATE_KEYS.map((key) => [key, fields.get(key) ?? ""]));
}

const addressOf = (fields) =>
  `#${new URLSearchParams(STATE_KEYS.filter((key) => fields[key]).map((key) => [key, fields[key]]))}`;

let state = stateInAddress();
let retry;

// Browsers refuse when the address changes as fast as a held key repeats.
function putStateInAddress(isNewStep) {
  const isThere = () => addressOf(stateInAddress()) === addressOf(state);
  clearTimeout(retry);
  if (isThere()) return;
  retry = setTimeout(putStateInAddress, RETRY_MILLISECONDS, isNewStep);
  history[isNewStep ? "pushState" : "replaceState"](null, "", addressOf(state));
}
