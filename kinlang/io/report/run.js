// A cognate run's arrays as words, sets and concepts.

const { tree, words } = data;
const COLOURS = ["#2f6fd6", "#e0731c", "#22996b", "#c5407f", "#8460cf", "#a88a06", "#149bb3", "#cf4235"];
const LONE_COLOUR = "#8b929c";

const allWords = range(words.form.length);
const hasConfidence = words.confidence.some((value) => value !== null);
const confidenceOf = (word) => words.confidence[word] ?? 1;
const meanConfidence = (some) => sum(some.map(confidenceOf)) / some.length;
const doculectOf = (word) => tree.name[words.leaf[word]];
const inTreeOrder = (some) => [...some].sort((a, b) => words.leaf[a] - words.leaf[b]);
const spelt = (alignment) => alignment.replace(/[ =-]/g, "");
const columnsOf = (alignment) => alignment.replaceAll("=", "------").match(/-|[^ -]+/g) ?? [];

const membersOf = groupBy(
  allWords.filter((word) => words.set[word] >= 0),
  (word) => words.set[word],
);
const byConcept = groupBy(allWords, (word) => words.concept[word]);
const concepts = data.concepts.map((name, id) => {
  const own = byConcept.get(id);
  return { id, name, words: own, confidence: meanConfidence(own) };
});

// A set's ancestors, from its top node down.
function ancestorsOf(set) {
  const { start, node, alignment } = data.ancestors;
  const rows = range(start[set + 1] - start[set]).map((offset) => start[set] + offset);
  return new Map(rows.map((at) => [node[at], alignment[at]]));
}

const topOf = (set) => data.ancestors.node[data.ancestors.start[set]];
// Where a set arises. One that a single doculect has is that doculect's own.
const originOf = ({ id, members }) =>
  words.leaf[members[0]] === words.leaf[members.at(-1)] ? words.leaf[members[0]] : topOf(id);
const protoformOf = (set) => spelt(data.ancestors.alignment[data.ancestors.start[set]]);

// The concept's sets, largest first. Each has its colour, which is grey for a lone word.
function setsOf(concept) {
  if (!concept.sets) {
    const groups = groupBy(
      concept.words.filter((word) => words.set[word] >= 0),
      (word) => words.set[word],
    );
    concept.sets = new Map(
      largestFirst(groups.values()).map((members, rank) => {
        const id = words.set[members[0]];
        const colour = COLOURS[rank] ?? `oklch(60% 0.13 ${rank * 137.5})`;
        return [
          id,
          { id, members: inTreeOrder(members), colour: members[1] === undefined ? LONE_COLOUR : colour },
        ];
      }),
    );
  }
  return concept.sets;
}

const colourOf = (word) => setsOf(concepts[words.concept[word]]).get(words.set[word])?.colour ?? LONE_COLOUR;

const wordLink = (word) =>
  el("a", { class: "form", href: `#concept/${words.concept[word]}/${word}` }, words.form[word] || "∅");
const conceptLink = (id) => el("a", { href: `#concept/${id}` }, data.concepts[id]);
const branchLink = (node) => el("a", { href: `#laws/${node}` }, tree.name[node]);
const chip = (word) =>
  words.set[word] >= 0 &&
  el("span", { class: "chip", "--set": colourOf(word) }, data.setNames[words.set[word]]);

function confidenceCell(word) {
  const value = words.confidence[word];
  return value === null ? "" : figure(span(value < 0.5 ? "low" : "", value.toFixed(2)), " ", bar(value));
}

// Some words, each spelling once.
function examples(some, most = 5) {
  const distinct = largestFirst(groupBy(some, (word) => words.form[word]).values());
  const links = distinct.slice(0, most).map(([word], at) => [at ? ", " : "", wordLink(word)]);
  return [links, distinct.length > most && " …"];
}
