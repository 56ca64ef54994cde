// Filters, and the choice of view. The part of the address after "#" names the view.

const form = document.getElementById("filters");
const STATUSES = {
  live: isLive,
  all: () => true,
  proposed: (record) => record.status === "proposed",
  retired: (record) => !isLive(record),
  stale: (record) => record.stale,
  inferred: (record) => record.marks.includes("inferred") && isLive(record),
};
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };
let period = "";

const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

function searchText(record) {
  const body = record.html.replace(/<[^>]*>/g, "").replace(/&\w+;/g, (entity) => ENTITIES[entity]);
  const { id, title, author, tags, paths, sources } = record;
  const labels = sources.map((source) => source.label);
  return fold([body, id, title, author, ...tags, ...paths, ...labels].join(" ")).replace(
    /\s+/g,
    " ",
  );
}

function currentFilters() {
  const fields = new FormData(form);
  const phrases = [...fold(fields.get("query")).matchAll(/"([^"]+)"|\S+/g)];
  const words = phrases.map(([word, quoted]) => quoted ?? word);
  return { ...Object.fromEntries(fields), kinds: fields.getAll("kind"), words };
}

function passes(record, { status, kinds, tag, author, words }) {
  return (
    STATUSES[status](record) &&
    (!kinds.length || kinds.includes(record.kind)) &&
    (!tag || record.tags.includes(tag)) &&
    (!author || record.author === author) &&
    words.every((word) => (record.text ??= searchText(record)).includes(word))
  );
}

function route() {
  const [[view, key] = ["", ""]] = new URLSearchParams(location.hash.slice(1));
  return { view: ["chains", "graph", "record"].includes(view) ? view : "timeline", key };
}

function draw() {
  const { view, key } = route();
  const filters = currentFilters();
  // A chain is found by any of its steps, and most of those are retired.
  const status = view === "chains" && filters.status === "live" ? "all" : filters.status;
  const applied = { ...filters, status };
  const records = data.records.filter((record) => passes(record, applied));
  const inPeriod = records.filter((record) => record.createdAt.startsWith(period));
  const matchesThing = (node) => filters.words.every((word) => fold(node.label).includes(word));
  const views = {
    timeline: () => timelineView(records, period, choosePeriod),
    chains: () => chainsView(inPeriod),
    graph: () => graphView(inPeriod, key, matchesThing),
    record: () => recordView(key),
  };
  document.querySelector("main").replaceChildren(...views[view]().filter(Boolean));
  drawNavigation(view, inPeriod.length, filters);
  if (CSS.highlights) highlight(filters.words.filter((word) => word.length > 1));
}

function highlight(words) {
  const found = new Highlight();
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (words.length && texts.nextNode()) {
    for (const word of words)
      for (const range of rangesOf(word, texts.currentNode)) found.add(range);
  }
  CSS.highlights.set("match", found);
}

function* rangesOf(word, node) {
  const text = node.data.toLowerCase();
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
    const ends = { startOffset: at, endOffset: at + word.length };
    yield new StaticRange({ startContainer: node, endContainer: node, ...ends });
  }
}

function drawNavigation(view, matches, { status, kinds, tag, author, words }) {
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${view}`;
  const narrowed = status !== "live" || kinds.length || tag || author || words.length || period;
  document.getElementById("clear").hidden = !narrowed;
  document.getElementById("count").textContent =
    counted(matches, "record") + (period && ` in ${period}`);
}

function refilter() {
  if (route().view === "record") location.hash = "timeline";
  else draw();
}

function choosePeriod(chosen) {
  period = chosen;
  draw();
}

function offer(select, keysOf) {
  const groups = [...groupBy(data.records, keysOf)].filter(([value]) => value);
  groups.sort(([first], [second]) => first.localeCompare(second));
  for (const [value] of groups) select.add(new Option(shorten(value, 40), value));
  select.hidden = !groups.length;
}

function drawControls() {
  offer(form.elements.tag, (record) => record.tags);
  offer(form.elements.author, (record) => [record.author]);
  const used = data.kinds.filter((kind) => data.records.some((record) => record.kind === kind));
  const box = (kind) => html("input", { type: "checkbox", name: "kind", value: kind });
  const chips = used.map((kind) => html("label", { "data-kind": kind }, box(kind), kind));
  document.getElementById("kinds").append(...chips);
}

function drawOverview() {
  const count = (status) => data.records.filter(STATUSES[status]).length;
  const parts = ["proposed", "retired", "stale"]
    .filter(count)
    .map((each) => `${count(each).toLocaleString("en")} ${each}`);
  const total = counted(data.records.length, "record");
  document.getElementById("overview").textContent = [total, ...parts].join(" · ");
  const core = document.getElementById("core");
  core.append(prose(data.core));
  core.hidden = !data.core;
}

form.addEventListener("submit", (event) => event.preventDefault());
// The fields are cleared only after this event.
form.addEventListener("reset", () => setTimeout(choosePeriod, 0, ""));
form.addEventListener("input", (event) => event.target === form.elements.query && refilter());
form.addEventListener("change", (event) => event.target !== form.elements.query && refilter());
addEventListener("hashchange", draw);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === form.elements.query) return;
  event.preventDefault();
  form.elements.query.focus();
});
drawOverview();
drawControls();
draw();
