// The data, and the pieces that every view is made of. The report's scripts are joined into one.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = new Map(data.records.map((record) => [record.id, record]));
const successors = groupBy(data.records, (record) => record.supersedes);
const PAGE = 50;

function groupBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  }
  return groups;
}

// Children that are strings become text nodes, so stored text is never read as markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const shorten = (text, width) => (text.length > width ? `${text.slice(0, width - 1)}…` : text);
const isLive = (record) => record.status === "active" || record.status === "proposed";
const headline = (record) => shorten(record.title || record.gist, 110);
const recordAddress = (record) => `#record=${encodeURIComponent(record.id)}`;
const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html("code", {}, part) : part));
const recordLink = (record) =>
  html("a", { href: recordAddress(record) }, withCode(headline(record)));
const empty = (message) => html("p", { class: "empty" }, message);

// `markup` was made by the report's own Markdown renderer, which escapes raw HTML.
function prose(markup) {
  return Object.assign(html("div", { class: "prose" }), { innerHTML: markup });
}

function card(record, open = false) {
  return html(
    "article",
    { class: `card ${isLive(record) ? "" : "retired"}`, "data-kind": record.kind },
    cardHeader(record),
    record.title && html("h3", {}, withCode(record.title)),
    cardBody(record, open),
    record.stale && html("p", { class: "warning" }, `May be out of date: ${record.stale}`),
    facts(record),
  );
}

function cardHeader(record) {
  return html(
    "div",
    { class: "row meta" },
    html("b", { class: "kind" }, record.kind),
    html("time", {}, record.createdAt.slice(0, 10)),
    record.author && html("span", {}, record.author),
    record.marks.map((mark) => html("span", { class: `mark ${mark}` }, mark)),
    html("a", { class: "id", href: recordAddress(record) }, record.id),
  );
}

function cardBody(record, open) {
  if (open || record.html.length < 480) return prose(record.html);
  const expand = () => body.replaceWith(prose(record.html));
  const more = html("button", { class: "link", click: expand }, "Read all");
  const body = html("div", { class: "prose" }, html("p", {}, withCode(record.gist), " ", more));
  return body;
}

function facts(record) {
  const source = ({ label, url }) =>
    url ? html("a", { href: url }, label) : html("span", {}, label);
  const replaced = record.supersedes.filter((id) => byId.has(id)).map((id) => byId.get(id));
  const following = successors.get(record.id) ?? [];
  const rows = {
    [record.status === "proposed" ? "Would replace" : "Replaces"]: replaced.map(recordLink),
    "Replaced by": following.filter(hasTakenEffect).map(recordLink),
    From: record.sources.map(source),
    On: record.paths.map((path) => html("code", {}, path)),
    Tags: record.tags.map((tag) => html("span", { class: "tag" }, tag)),
  };
  const filled = Object.entries(rows).filter(([, values]) => values.length);
  const row = ([name, values]) => html("div", {}, html("dt", {}, name), html("dd", {}, values));
  return filled.length && html("dl", {}, filled.map(row));
}

function hasTakenEffect(record) {
  return record.status === "active" || record.status === "superseded";
}

// Draws a page of items at a time, so that a long list costs no more than a short one.
function paged(items, draw) {
  const more = html("button", { class: "more", click: () => extend() });
  const list = html("div", { class: "list" }, more);
  let shown = 0;
  function extend() {
    const page = items.slice(shown, shown + PAGE);
    more.before(...page.flatMap((item, offset) => draw(item, items[shown + offset - 1])));
    shown += page.length;
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    more.hidden = shown === items.length;
  }
  extend();
  return list;
}
