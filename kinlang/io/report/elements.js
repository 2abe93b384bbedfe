// The parts that both reports are made of. A string always becomes a text node, never markup.

const data = JSON.parse(document.getElementById("data").textContent);
const PAGE_LENGTH = 100;

const number = (value) => value.toLocaleString("en");
const percent = (share) => (share === null ? "–" : `${(100 * share).toFixed(1)}%`);
const plural = (count, noun, nouns = `${noun}s`) => `${number(count)} ${count === 1 ? noun : nouns}`;
const range = (length) => Array.from({ length }, (_, index) => index);
const sum = (values) => values.reduce((total, value) => total + value, 0);

// For searching: without case, diacritics and apostrophes.
const folded = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f'‘’ʻʼ]/g, "")
    .toLowerCase();

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const largestFirst = (groups) => [...groups].sort((a, b) => b.length - a.length);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const span = (name, ...children) => el("span", { class: name }, children);
const note = (...children) => el("p", { class: "note" }, children);
const bar = (share) => el("span", { class: "bar", "--share": `${100 * share}%` });

const cellOf = (cell) => (cell instanceof HTMLTableCellElement ? cell : el("td", {}, cell));
const figure = (...children) => el("td", { class: "figure" }, children);
const row = (cells, attributes = {}) => el("tr", attributes, cells.map(cellOf));

// Rows are made a page at a time, so a table may have any number of items. A heading that ends in
// # stands over figures.
function table(headings, items, cellsOf, pageLength = PAGE_LENGTH) {
  const body = el("tbody");
  const more = el("button", { class: "more", onclick: () => extend() });
  function extend() {
    const shown = body.rows.length;
    body.append(...items.slice(shown, shown + pageLength).map((item) => row(cellsOf(item))));
    more.textContent = `Show more (${number(items.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === items.length;
  }
  extend();
  const heading = (text) => el("th", text.endsWith("#") ? { class: "figure" } : {}, text.replace(/#$/, ""));
  const head = el("thead", {}, el("tr", {}, headings.map(heading)));
  return el("div", { class: "table" }, el("table", {}, head, body), more);
}

const tiles = (facts) =>
  el(
    "div",
    { class: "tiles" },
    facts.map(([value, name]) => el("div", {}, el("b", {}, value), name)),
  );

const searchBox = (placeholder, onSearch) =>
  el("input", {
    type: "search",
    placeholder,
    "aria-label": placeholder,
    oninput: (event) => onSearch(folded(event.target.value.trim())),
  });

const masthead = (facts, ...rest) =>
  el("header", {}, el("div", {}, el("h1", {}, data.title), span("facts", facts.join(" · "))), rest);
