// Records in a list.

const PAGE = 20;

const recordLink = (record) => link(recordAddress(record.id), withCode(record.title));
const styleOf = (record, name) => ({
  class: `${name} ${isRetired(record) ? "retired" : ""}`,
  "data-kind": record.kind,
});

function byline(record) {
  return html(
    "p",
    { class: "byline" },
    html("b", { class: "kind" }, record.kind),
    record.marks.map((mark) => html("span", { class: "badge", "data-mark": mark }, mark)),
    html("time", {}, record.createdAt.slice(0, 10)),
    record.author && html("span", {}, record.author),
    html("span", {}, record.source),
  );
}

const endOf = (path) => (path.length > 70 ? path.replace(/^.*?\/(?=.{1,65}$)/, "…/") : path);

function card(record, forms) {
  const [paths, tags] = [record.paths.map((path) => path.label), record.tags];
  const bearing = (path) => concerns(path, tidyPath(state.path)) + matchesIn(path, forms).length;
  const named = sortBy(paths, (path) => -bearing(path)).slice(0, 2);
  const about = [
    named.map((path) => html("code", { title: path }, endOf(path))),
    paths.length > 2 && html("span", {}, `and ${paths.length - 2} more`),
    tags.map((tag) => html("span", { class: "badge" }, tag)),
  ];
  return html(
    "article",
    styleOf(record, "card"),
    html("h4", {}, recordLink(record)),
    byline(record),
    record.html && html("p", { class: "gist" }, snippet(record, forms)),
    paths.length + tags.length && html("p", { class: "byline" }, about),
  );
}

// `records` are in order. A heading stands wherever `headingOf` changes.
function recordList(records, forms, headingOf) {
  if (!records.length) return empty("No record matches.");
  return paged(records, (record, previous) => {
    const isFirst = !previous || headingOf(previous) !== headingOf(record);
    return [isFirst && html("h3", { class: "group" }, headingOf(record)), card(record, forms)];
  });
}

// Only the pages that were asked for are drawn, so a long list costs no more than a short one.
function paged(items, drawItem) {
  const shown = items.slice(0, PAGE * state.pages);
  const showMore = () => {
    addPage();
    document.querySelectorAll(".item")[shown.length].querySelector("a").focus();
  };
  const left = items.length - shown.length;
  return [
    shown.map((item, at) => html("div", { class: "item" }, drawItem(item, items[at - 1]))),
    left && html("button", { class: "more", click: showMore }, `Show more (${figure(left)} left)`),
  ];
}

// Links with a count each. The rest of a long list is folded away.
function chips(entries, most) {
  const chip = ({ changes, name, count }) =>
    html("li", {}, link(address(changes), html("span", {}, name), " ", quiet(figure(count))));
  const list = (some) => html("ul", { class: "chips" }, some.map(chip));
  const rest = entries.slice(most);
  const unfold = ({ target }) => target.children.length === 1 && target.append(list(rest));
  const summary = html("summary", {}, `${figure(rest.length)} more`);
  return [
    entries.length && list(entries.slice(0, most)),
    rest.length && html("details", { toggle: unfold }, summary),
  ];
}
