// A tagged corpus or a tagger, on one page.

const { scores, sentences } = data;
const tokens = sum(data.tags.map((tag) => tag.count));
const unknown = sum(data.tags.map((tag) => tag.unknown));
const shareOf = (part, whole) => (whole ? part / whole : null);
const MATRIX_SIZE = 25;

function frequencies(tags, withUnknown, pageLength) {
  const headings = [
    "tag",
    "tokens#",
    "share#",
    "",
    "common words",
    ...(withUnknown ? ["unknown#", "unknown words"] : []),
  ];
  return table(
    headings,
    tags,
    (tag) => [
      el("b", {}, tag.name),
      figure(number(tag.count)),
      figure(percent(tag.count / tokens)),
      bar(tag.count / tags[0].count),
      listed(tag.words),
      ...(withUnknown ? [figure(percent(tag.unknown / tag.count)), listed(tag.unknownWords)] : []),
    ],
    pageLength,
  );
}

const listed = (forms) =>
  span(
    "words",
    forms.map((form) => el("bdi", {}, form)),
  );

function accuracy() {
  const cells = (name) =>
    [scores, scores.known, scores.unknown].map((group) =>
      figure((name === "tokens" ? number : percent)(group[name])),
    );
  return table(["", "all#", "known#", "unknown#"], Object.keys(scores.known), (name) => [
    name,
    ...cells(name),
  ]);
}

function confusions() {
  const errors = data.outcomes.filter(([gold, found]) => gold !== found);
  const totals = new Map(
    [...groupBy(data.outcomes, ([gold]) => gold)].map(([gold, own]) => [
      gold,
      sum(own.map(([, , count]) => count)),
    ]),
  );
  const names = [
    ...new Set([
      ...[...totals.keys()].sort((a, b) => totals.get(b) - totals.get(a)),
      ...errors.map(([, found]) => found),
    ]),
  ];
  const shown = names.slice(0, MATRIX_SIZE);
  const counts = new Map(data.outcomes.map(([gold, found, count]) => [`${gold}\t${found}`, count]));
  const cell = (gold, found) => {
    const count = counts.get(`${gold}\t${found}`);
    const strength = `${count ? 8 + 62 * Math.sqrt(count / totals.get(gold)) : 0}%`;
    const title = `${gold} tagged as ${found}`;
    return el(
      "td",
      { class: gold === found ? "right" : "wrong", "--strength": strength, title },
      count && number(count),
    );
  };
  const matrix = el(
    "table",
    { class: "matrix" },
    el(
      "tr",
      {},
      el("th", {}, "gold ↓"),
      shown.map((name) => el("th", {}, name)),
    ),
    shown.map((gold) =>
      el(
        "tr",
        {},
        el("th", {}, gold),
        shown.map((found) => cell(gold, found)),
      ),
    ),
  );
  return [
    table(
      ["gold", "tagged as", "tokens#", "of the gold tag#"],
      errors,
      ([gold, found, count]) => [
        gold,
        found,
        figure(number(count)),
        figure(percent(count / totals.get(gold))),
      ],
      10,
    ),
    el(
      "div",
      { class: "table" },
      matrix,
      names.length > MATRIX_SIZE && note(`The ${MATRIX_SIZE} commonest of ${names.length} tags.`),
    ),
  ];
}

function sentenceView({ number: place, words, length }) {
  const word = ({ form, tag, details, known, gold }) =>
    el(
      "span",
      { class: `token ${known ? "" : "unknown"} ${gold ? "wrong" : ""}`, title: details },
      el("bdi", {}, form),
      el("small", {}, tag),
      gold && el("small", { class: "gold" }, gold),
    );
  return [
    figure(number(place + 1)),
    el("div", { class: "sentence", dir: "auto" }, words.map(word), length > words.length && "…"),
  ];
}

function samples() {
  const list = el("div");
  const filter = (query) => {
    const matches = ({ form, tag }) => folded(form).includes(query) || folded(tag) === query;
    list.replaceChildren(
      table(
        ["sentence#", ""],
        sentences.filter(({ words }) => words.some(matches)),
        sentenceView,
        15,
      ),
    );
  };
  filter("");
  return [
    note(
      "Spread evenly over the corpus. A ",
      span("unknown", "dotted"),
      " word is unknown to the model. ",
      scores && "The gold tag stands below a wrong one. ",
      "Point at a word to see all its labels.",
    ),
    searchBox("Search the sample for a word or a tag", filter),
    list,
  ];
}

const part = (title, ...content) => el("section", {}, el("h2", {}, title), content);
const sideBySide = (...parts) => el("div", { class: "side-by-side" }, parts);
const hasText = data.sentenceCount !== null;

document.body.append(
  masthead([data.origin, `fills ${data.columns.join(", ")}`]),
  el(
    "main",
    {},
    tiles(
      [
        [number(tokens), hasText ? "tokens" : "tokens learned from"],
        hasText && [number(data.sentenceCount), "sentences"],
        hasText && [percent(shareOf(unknown, tokens)), "unknown to the model"],
        scores && [percent(scores.main), "of main tags right"],
        scores && [percent(scores.full), "of full tags right"],
      ].filter(Boolean),
    ),
    part("Tags", frequencies(data.tags, hasText, 30)),
    scores && sideBySide(part("Accuracy", accuracy()), part("Confusions", sideBySide(confusions()))),
    sentences.length > 0 && part("Sample sentences", samples()),
    data.fullTags.length > data.tags.length && part("Full tags", frequencies(data.fullTags, hasText, 15)),
  ),
);
