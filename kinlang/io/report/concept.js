// One concept: the tree, coloured by set, beside each set's alignment.

const ROW_HEIGHT = 19;
const TREE_WIDTH = 190;
const RARE_COLUMN = 0.1;

// The nodes that lead to the concept's words. A doculect has a row for each of its words.
function layOut(concept) {
  const rows = inTreeOrder(concept.words);
  const places = new Map();
  const placeOf = (node) => {
    if (!places.has(node)) places.set(node, { node, height: 0, first: Infinity, last: 0, children: 0 });
    return places.get(node);
  };
  const attach = (place, y, height) => {
    place.first = Math.min(place.first, y);
    place.last = Math.max(place.last, y);
    place.y = (place.first + place.last) / 2;
    place.children += 1;
    place.height = Math.max(place.height, height);
  };
  rows.forEach((word, at) => attach(placeOf(words.leaf[word]), (at + 0.5) * ROW_HEIGHT, 0));
  for (let node = tree.parent.length - 1; node > 0; node -= 1) {
    const place = places.get(node);
    if (place) attach(placeOf(tree.parent[node]), place.y, place.height + 1);
  }
  const step = (TREE_WIDTH - 34) / places.get(0).height;
  for (const place of places.values()) place.x = TREE_WIDTH - 18 - place.height * step;
  return { rows, places };
}

// The lines from a set's top node down to its words.
function lineage(set, rowOf, places) {
  const seen = new Set([originOf(set)]);
  let path = "";
  for (const word of set.members) {
    let node = words.leaf[word];
    path += `M${places.get(node).x} ${places.get(node).y}V${(rowOf.get(word) + 0.5) * ROW_HEIGHT}H${TREE_WIDTH}`;
    for (; !seen.has(node); node = tree.parent[node]) {
      seen.add(node);
      path += edge(node, places);
    }
  }
  return path;
}

function edge(node, places) {
  const [above, below] = [places.get(tree.parent[node]), places.get(node)];
  return `M${above.x} ${above.y}V${below.y}H${below.x}`;
}

function drawTree(concept, sets) {
  const { rows, places } = layOut(concept);
  const rowOf = new Map(rows.map((word, at) => [word, at]));
  const lasting = new Map([...places.keys()].map((node) => [node, []]));
  const arising = new Map();

  const lineages = sets.map((set) => {
    for (const [node, alignment] of ancestorsOf(set.id)) lasting.get(node)?.push(`*${spelt(alignment)}`);
    const top = originOf(set);
    const isLone = set.members.length === 1;
    const earlier = arising.get(top) ?? 0;
    arising.set(top, earlier + !isLone);
    const x = isLone ? TREE_WIDTH - 7 : places.get(top).x;
    const y = isLone ? (rowOf.get(set.members[0]) + 0.5) * ROW_HEIGHT : places.get(top).y + 11 * earlier;
    const title = svg(
      "title",
      {},
      `*${protoformOf(set.id)} ${top ? "arises in" : "goes back to"} ${tree.name[top]}`,
    );
    const mark = top
      ? svg("path", { class: "innovation", d: `M${x - 5} ${y}l5 -5l5 5l-5 5z` }, title)
      : svg("circle", { class: "inherited", cx: x, cy: y, r: 4 }, title);
    const own = { "data-set": set.id, "--set": set.colour };
    return [svg("path", { class: "lineage", d: lineage(set, rowOf, places), ...own }), svg("g", own, mark)];
  });
  const ancestors = [...places.values()]
    .filter(({ height }) => height)
    .map(({ node, x, y }) =>
      svg(
        "circle",
        { class: "node", cx: x, cy: y, r: 7 },
        svg("title", {}, [tree.name[node], ...lasting.get(node)].join("\n")),
      ),
    );
  const branches = svg("path", {
    class: "branches",
    d: [...places.keys()]
      .filter(Boolean)
      .map((node) => edge(node, places))
      .join(""),
  });
  lineages.reverse(); // Where sets share a branch, the largest is drawn on top.
  const picture = svg(
    "svg",
    {
      width: TREE_WIDTH,
      height: rows.length * ROW_HEIGHT,
      role: "img",
      "aria-label": "The tree, coloured by set",
    },
    branches,
    lineages.map(([line]) => line),
    ancestors,
    lineages.map(([, mark]) => mark),
  );
  const leaves = rows.map((word) =>
    el(
      "div",
      { "data-set": words.set[word], "data-word": word, "--set": colourOf(word) },
      doculectCell(word),
      wordLink(word),
    ),
  );
  return el(
    "div",
    { class: "tree", "--row": `${ROW_HEIGHT}px` },
    picture,
    el("div", { class: "leaves" }, leaves),
  );
}

// Makes the cells of a set's rows. Neighbouring columns that few of its words fill become one.
function soundCells(set, ancestor) {
  const filled = ancestor.map((sound) => (sound === "-" ? 0 : Infinity));
  for (const word of set.members)
    columnsOf(words.alignment[word]).forEach((sound, at) => (filled[at] += sound !== "-"));
  const isRare = (at) => filled[at] < Math.max(RARE_COLUMN * set.members.length, 2);
  const starts = range(ancestor.length).filter((at) => !(isRare(at) && isRare(at - 1)));
  const merged = (columns) => starts.map((start, at) => spelt(columns.slice(start, starts[at + 1]).join("")));
  const oldest = merged(ancestor);
  return (alignment) =>
    merged(columnsOf(alignment)).map((sound, at) =>
      el("td", { class: `sound ${sound === oldest[at] ? (sound ? "" : "gap") : "changed"}` }, sound || "·"),
    );
}

const doculectCell = (word) => el("span", { class: "doculect", title: doculectOf(word) }, doculectOf(word));
const expertCell = (word) =>
  el("td", { class: "expert" }, words.expert[word] && `gold: ${words.expert[word]}`);

function setCard(set) {
  const [top, ancestors] = [topOf(set.id), ancestorsOf(set.id)];
  const sounds = soundCells(set, columnsOf(ancestors.get(top)));
  const ancestorRows = [...new Set([top, data.chosenNode])]
    .filter((node) => ancestors.has(node))
    .map((node) => {
      const alignment = ancestors.get(node);
      return row([branchLink(node), "", `*${spelt(alignment)}`, ...sounds(alignment)], {
        class: "ancestor",
      });
    });
  const wordRows = set.members.map((word) => {
    const cells = [doculectCell(word), confidenceCell(word), wordLink(word)];
    return row([...cells, ...sounds(words.alignment[word]), expertCell(word)], { "data-word": word });
  });
  const confidence = hasConfidence ? ` · confidence ${meanConfidence(set.members).toFixed(2)}` : "";
  const facts = span("facts", plural(set.members.length, "word"), confidence);
  return el(
    "section",
    { class: "card", "data-set": set.id, "--set": set.colour },
    el("h3", {}, chip(set.members[0]), span("protoform", `*${protoformOf(set.id)}`), facts),
    el("table", { class: "alignment" }, ancestorRows, wordRows),
  );
}

function loneCard(title, some) {
  const cells = (word) => [
    chip(word),
    doculectCell(word),
    confidenceCell(word),
    wordLink(word),
    expertCell(word),
  ];
  const rows = inTreeOrder(some).map((word) =>
    row(cells(word), { "data-word": word, "data-set": words.set[word] }),
  );
  return (
    some.length > 0 &&
    el("section", { class: "card", "--set": LONE_COLOUR }, el("h3", {}, title), el("table", {}, rows))
  );
}

// Pointing at a set, in the tree or in its card, fades the tree's other sets.
function pickOut(view, set) {
  for (const part of view.querySelectorAll(".tree [data-set]")) {
    part.classList.toggle("faded", set !== undefined && part.dataset.set !== set);
  }
}

function conceptView(concept) {
  const sets = [...setsOf(concept).values()];
  const shared = sets.filter((set) => set.members.length > 1);
  let pointedAt;
  const point = (event) => {
    const set = event.target.closest("[data-set]")?.dataset.set;
    if (set !== pointedAt) pickOut(view, (pointedAt = set));
  };
  const view = el(
    "div",
    { class: "concept", onmouseover: point, onmouseleave: point },
    drawTree(concept, sets),
    el(
      "div",
      { class: "sets" },
      shared.map(setCard),
      loneCard(
        "Words with no cognate",
        sets.slice(shared.length).map((set) => set.members[0]),
      ),
      loneCard(
        "Words in no set",
        concept.words.filter((word) => words.set[word] < 0),
      ),
    ),
  );
  return [
    el(
      "h2",
      {},
      concept.name,
      span("facts", `${plural(concept.words.length, "word")} in ${plural(sets.length, "set")}`),
    ),
    note(
      "◆ is an innovation, and ○ a word of the root. ",
      span("changed", "Shaded"),
      " sounds differ from the ancestor's. Point at a node to see its words.",
    ),
    view,
  ];
}
