// Elements and words. Text from a trace enters the document only as text nodes, through make() and fill().

const SVG_TAGS = new Set(["svg", "g", "rect", "path", "text", "title"]);
const byId = (id) => document.getElementById(id);

// Controls and changes of direction are shown, not obeyed.
function visible(text) {
  const escape = (character) => "\\u" + character.charCodeAt(0).toString(16).padStart(4, "0");
  return String(text).replace(/[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escape);
}

// Children may be nested in arrays, and those that are false or empty are left out.
function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean)
    .map((child) => (child instanceof Node ? child : visible(child))));
  return element;
}

function make(tag, attributes, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

// It is drawn pixel for pixel, so its text has the same size on any screen.
const drawing = (width, height, label, ...children) =>
  make("svg", { width, height, role: "img", "aria-label": label }, children);

const figure = (kind, title, remark, picture, ...captions) =>
  make("figure", { class: kind },
    make("h3", {}, title, remark && make("span", { class: "quiet" }, ` ${remark}`)),
    picture,
    make("figcaption", {}, captions.flat().filter(Boolean)
      .map((caption) => (caption instanceof Node ? caption : make("span", {}, caption)))));

const swatch = (tone, ...words) => make("span", { class: `swatch ${tone}` }, words);

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const joined = (words, separator = " · ") => words.filter(Boolean).join(separator);
const sum = (items, numberOf) => items.reduce((total, item) => total + numberOf(item), 0);

function shorten(text, most) {
  const characters = [...visible(text)];
  const half = Math.floor((most - 1) / 2);
  if (characters.length <= most) return text;
  return `${characters.slice(0, half).join("")}…${characters.slice(-half).join("")}`;
}

const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, fontSize) {
  ruler.font = `${fontSize}px system-ui, sans-serif`;
  return ruler.measureText(visible(text)).width;
}

function fitted(text, width, fontSize) {
  let most = Math.floor(width / 3);
  while (most > 3 && textWidth(shorten(text, most), fontSize) > width) most -= 2;
  return shorten(text, most);
}
