// The views of a cognate run, and the way between them. The address after # names the view.

const lawsOf = groupBy(range(data.laws.node.length), (law) => data.laws.node[law]);
const isJudged = (word) => words.expert[word] !== "";

function wordTable(some) {
  const others = (word) => (membersOf.get(words.set[word]) ?? []).filter((other) => other !== word);
  return table(
    ["concept", "doculect", "word", hasConfidence ? "confidence#" : "", "set", "with"],
    some,
    (word) => [
      conceptLink(words.concept[word]),
      doculectOf(word),
      wordLink(word),
      confidenceCell(word),
      [chip(word), others(word).length > 0 && ` *${protoformOf(words.set[word])}`],
      others(word).length ? examples(others(word)) : span("facts", "no other word"),
    ],
  );
}

function doubtsView() {
  const { word, rival, margin } = data.doubts;
  const judgments = table(
    ["concept", "doculect", "word", "known set", "fits better", "margin#"],
    range(word.length),
    (at) => [
      conceptLink(words.concept[word[at]]),
      doculectOf(word[at]),
      wordLink(word[at]),
      chip(word[at]),
      rival[at] < 0 ? "no set" : [chip(rival[at]), " ", wordLink(rival[at])],
      figure(margin[at].toFixed(2)),
    ],
    20,
  );
  const rated = allWords.filter((one) => words.confidence[one] !== null);
  return [
    word.length > 0 && [el("h2", {}, "Known judgments that the model doubts"), judgments],
    el("h2", {}, "Doubtful words"),
    note("The least sure come first. Confidence is how much of a word's set is expected to be right."),
    wordTable(rated.sort((a, b) => confidenceOf(a) - confidenceOf(b))),
  ];
}

function lawTable(laws, withBranch) {
  const { node, source, target, context, count, cases, examples } = data.laws;
  return table(
    [withBranch ? "branch" : "", "change", "context", "times#", "of#", "", "examples"],
    laws,
    (law) => [
      withBranch && branchLink(node[law]),
      span("law", `${source[law] || "∅"} > ${target[law] || "∅"}`),
      context[law],
      figure(number(count[law])),
      figure(number(cases[law])),
      bar(Math.min(count[law] / cases[law], 1)),
      span(
        "words",
        examples[law].split(/; (?=\*)/).map((one) => el("span", {}, one)),
      ),
    ],
  );
}

function lawsView(node) {
  const key = note("In a context, C is a consonant, V a vowel, I a front vowel and # the word's edge.");
  if (!(tree.parent[node] >= 0)) {
    const laws = range(data.laws.node.length).sort((a, b) => data.laws.count[b] - data.laws.count[a]);
    return [el("h2", {}, "The commonest sound laws"), key, lawTable(laws, true)];
  }
  return [
    el("h2", {}, tree.name[node], span("facts", "from ", branchLink(tree.parent[node]))),
    lawsOf.has(node)
      ? [key, lawTable(lawsOf.get(node), false)]
      : note("No change happens twice on this branch."),
  ];
}

// The groups of one side that the other divides, by how many pairs of words are at stake.
function disagreements(wholeOf, partOf) {
  const found = [];
  for (const concept of concepts) {
    for (const members of groupBy(concept.words.filter(isJudged), wholeOf).values()) {
      const parts = largestFirst(groupBy(members, partOf).values());
      const pairs = (members.length ** 2 - sum(parts.map((part) => part.length ** 2))) / 2;
      if (pairs) found.push({ members, parts, pairs });
    }
  }
  return found.sort((a, b) => b.pairs - a.pairs);
}

function expertView() {
  const SHOWN_PARTS = 6;
  const foundSet = (word) => (words.set[word] < 0 ? -1 - word : words.set[word]);
  const expertSet = (word) => words.expert[word];
  const expertChip = (word) => span("chip plain", words.expert[word]);
  const listed = (headings, groups, wholeChip, partChip) =>
    table(
      ["concept", ...headings, "pairs#"],
      groups,
      ({ members, parts, pairs }) => [
        conceptLink(words.concept[members[0]]),
        wholeChip(members[0]),
        [
          parts
            .slice(0, SHOWN_PARTS)
            .map((part) =>
              el("div", {}, partChip(part[0]), " ", examples(part), span("facts", number(part.length))),
            ),
          parts.length > SHOWN_PARTS && span("facts", `and ${number(parts.length - SHOWN_PARTS)} more`),
        ],
        figure(number(pairs)),
      ],
      10,
    );
  const [joined, split] = [disagreements(foundSet, expertSet), disagreements(expertSet, foundSet)];
  const scores = (name) => ["p", "r", "f"].map((part) => figure(data.scores[`${name}_${part}`].toFixed(3)));
  return [
    el(
      "h2",
      {},
      "Scores",
      span(
        "facts",
        `on ${plural(data.scores.words, "judged word")}; purity ${data.scores.purity.toFixed(3)}`,
      ),
    ),
    table(
      ["", "precision#", "recall#", "F#"],
      [
        ["B-cubed", "bcubed"],
        ["pairwise", "pair"],
      ],
      ([title, name]) => [title, ...scores(name)],
    ),
    el("h2", {}, "Joined here, and apart in the gold sets", span("facts", plural(joined.length, "set"))),
    listed(["found set", "gold sets"], joined, chip, expertChip),
    el("h2", {}, "Split here, and together in the gold sets", span("facts", plural(split.length, "set"))),
    listed(["gold set", "found sets"], split, expertChip, chip),
  ];
}

let searchKeys;

// A word is found if each term is in its form, its ancestor, its doculect or its concept.
function searchView(query) {
  searchKeys ??= {
    forms: allWords.map((word) =>
      folded(`${words.form[word]} ${words.set[word] < 0 ? "" : `*${protoformOf(words.set[word])}`}`),
    ),
    nodes: tree.name.map(folded),
    concepts: data.concepts.map(folded),
  };
  const terms = query.split(/\s+/);
  const hasAll = (...texts) => terms.every((term) => texts.some((text) => text.includes(term)));
  const links = (title, keys, linkTo) => {
    const found = range(keys.length)
      .filter((at) => hasAll(keys[at]))
      .slice(0, PAGE_LENGTH);
    return found.length > 0 && [el("h2", {}, title), el("p", { class: "links" }, found.map(linkTo))];
  };
  const { forms, nodes } = searchKeys;
  const found = allWords.filter((word) =>
    hasAll(forms[word], nodes[words.leaf[word]], searchKeys.concepts[words.concept[word]]),
  );
  const isExact = (word) => forms[word].startsWith(`${query} `);
  return [
    links("Concepts", searchKeys.concepts, conceptLink),
    links("Branches", nodes, branchLink),
    el("h2", {}, plural(found.length, "word")),
    found.length > 0 && wordTable(found.sort((a, b) => isExact(b) - isExact(a))),
  ];
}

const doubtfulFirst = [...concepts].sort((a, b) => a.confidence - b.confidence);

function conceptList() {
  const item = ({ id, name, confidence }) =>
    el(
      "a",
      { href: `#concept/${id}`, title: name },
      span("name", name),
      hasConfidence && span("facts", confidence.toFixed(2)),
    );
  return el(
    "aside",
    {},
    el("h3", {}, hasConfidence ? "Concepts, least sure first" : "Concepts"),
    doubtfulFirst.map(item),
  );
}

function branchList() {
  const depth = [];
  const item = (name, node) => {
    depth[node] = node ? depth[tree.parent[node]] + 1 : 0;
    const laws = lawsOf.get(node)?.length;
    return el(
      "a",
      { href: `#laws/${node}`, title: name, "--depth": Math.min(depth[node], 12) },
      span("name", name),
      span("facts", laws),
    );
  };
  return el("aside", { class: "wide" }, el("h3", {}, "Branches"), tree.name.map(item));
}

const TABS = [
  hasConfidence && ["doubts", "Doubtful", doubtsView],
  ["concept", "Concepts", (id) => conceptView(concepts[id] ?? doubtfulFirst[0])],
  ["laws", "Sound laws", lawsView],
  data.scores && ["expert", "Against the gold sets", expertView],
].filter(Boolean);

const main = el("main");
const lists = { concepts: conceptList(), branches: branchList() };
const search = searchBox("Search words, concepts and doculects", (query) =>
  query ? show(searchView(query)) : navigate(),
);
let shownPage;

function show(view, page) {
  shownPage = page;
  main.replaceChildren(el("div", {}, view));
  main.scrollTo(0, 0);
}

function navigate() {
  const [name, id, word] = location.hash.slice(1).split("/");
  const [tab, , view] = TABS.find(([one]) => one === name) ?? TABS[0];
  const item = tab === "concept" && !concepts[id] ? doubtfulFirst[0].id : Number(id);
  search.value = "";
  if (shownPage !== `${tab}/${item}`) show(view(item), `${tab}/${item}`);
  lists.branches.hidden = tab !== "laws";
  lists.concepts.hidden = tab === "laws";
  for (const link of document.querySelectorAll("nav a, aside a")) {
    const isCurrent = link.hash === `#${tab}` || link.hash === `#${tab}/${item}`;
    link.classList.toggle("current", isCurrent);
    if (isCurrent) link.scrollIntoView({ block: "nearest" });
  }
  for (const part of main.querySelectorAll("[data-word]")) {
    part.classList.toggle("current", part.dataset.word === word);
    if (part.dataset.word === word) part.scrollIntoView({ block: "center" });
  }
}

// A search result may lead to the address that the page already has.
document.addEventListener(
  "click",
  (event) => event.target.closest("a")?.hash === location.hash && navigate(),
);
addEventListener("hashchange", navigate);
document.body.append(
  masthead(
    [
      plural(new Set(words.leaf).size, "doculect"),
      plural(concepts.length, "concept"),
      plural(allWords.length, "word"),
      `${plural(membersOf.size, "set")} ${data.origin}`,
    ],
    el(
      "nav",
      {},
      TABS.map(([name, title]) => el("a", { href: `#${name}` }, title)),
    ),
    search,
  ),
  el("div", { class: "panes" }, lists.concepts, lists.branches, main),
);
navigate();
