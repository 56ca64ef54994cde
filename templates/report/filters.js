// The filters. A count is of what the view shows when that choice is made, the others unchanged.

const STATUSES = {
  "": "In force",
  proposed: "Proposed",
  retired: "Retired",
  stale: "In force, but stale",
  inferred: "In force, but inferred",
  all: "Any status",
};
const OWN = "This repository";

function statusesOf(record) {
  if (!isInForce(record)) return [isRetired(record) ? "retired" : "proposed", "all"];
  return [
    "",
    "all",
    ...(record.stale ? ["stale"] : []),
    ...(isInferred(record) ? ["inferred"] : []),
  ];
}

// The choices that each record answers to. The choice "" is the default.
const CHOICES = {
  status: statusesOf,
  kind: (record) => ["", record.kind],
  source: (record) => ["", record.source],
  origin: (record) => ["", record.origin ?? OWN],
  author: (record) => unique(["", record.author]),
  tag: (record) => unique(["", ...record.tags]),
};
const TESTS = {
  path: (record, path) => !path || record.paths.some(({ label }) => concerns(label, path)),
  period: (record, period) => record.createdAt.startsWith(period),
};
for (const [name, choicesOf] of Object.entries(CHOICES)) {
  for (const record of data.records) (record.choices ??= {})[name] = choicesOf(record);
  TESTS[name] = (record, chosen) => record.choices[name].includes(chosen);
}

const tidyPath = (typed) =>
  typed
    .trim()
    .replaceAll("\\", "/")
    .replace(/^\.?\/+|\/+$|^\.$/g, "");

// `but(name)` is what passes every filter except that one, in the order of `records`.
function applyFilters(records, chosen) {
  const used = Object.keys(TESTS).filter((name) => chosen[name] || name === "status");
  const passing = (names) =>
    records.filter((record) => names.every((name) => TESTS[name](record, chosen[name])));
  const all = passing(used);
  const but = (name) => (used.includes(name) ? passing(used.filter((each) => each !== name)) : all);
  return { records: all, but: cached(but) };
}

function drawFilters(view, found) {
  for (const name of Object.keys(CHOICES)) {
    const isOffered = view.ignores !== name && (state[name] || varies[name]);
    element(name).parentElement.hidden = !isOffered;
    if (!isOffered) continue;
    const groups = groupBy(found.but(name), (record) => record.choices[name]);
    const others = unique([...groups.keys(), state[name]]).filter(Boolean);
    const values = name === "status" ? Object.keys(STATUSES) : ["", ...others.sort(byName)];
    const option = (value) => {
      const text = name === "status" ? STATUSES[value] : shorten(value, 30) || "Any";
      return new Option(`${text} (${figure(view.count(groups.get(value) ?? []))})`, value);
    };
    element(name).replaceChildren(...values.map(option));
    element(name).value = state[name];
  }
  for (const name of ["q", "path"]) {
    if (element(name).value !== state[name]) element(name).value = state[name];
  }
  const used = FIELDS.filter((name) => state[name] && name !== "q").length;
  element("used").textContent = used ? `(${used})` : "";
  element("clear").hidden = !used && !state.q;
  element("clear").href = freshAddress({ view: state.view, key: state.key });
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

// A filter that cannot narrow anything is not offered.
const varies = Object.fromEntries(
  Object.keys(CHOICES).map((name) => {
    const groups = [...groupBy(data.records, (record) => record.choices[name]).values()];
    return [name, name === "status" || groups.some((each) => each.length < data.records.length)];
  }),
);

// What the default status hides, so that nobody concludes that the team never decided.
function otherStatuses(view, found) {
  if (state.status || view.ignores === "status") return null;
  const groups = groupBy(found.but("status"), (record) => record.choices.status);
  const hidden = ["proposed", "retired"].filter((status) => groups.has(status));
  const links = hidden.map((status, at) => [
    at ? " and " : "",
    link(address({ status }), counted(groups.get(status).length, `${status} record`)),
  ]);
  if (!hidden.length) return null;
  if (!found.records.length) {
    return html("p", { class: "notice" }, `Only ${hidden.join(" and ")} records match: `, links);
  }
  const best = state.q.trim() && found.but("status")[0];
  const isBetter = best && !isInForce(best);
  const lead = isBetter ? `The best match is ${best.status}. Not shown: ` : "Not shown: ";
  return html("p", { class: isBetter ? "notice" : "quiet" }, lead, links);
}
