// The timeline: a bar for each day, month or year, above the records from newest to oldest.

const DAY = 86_400_000;
const MOST_BARS = 100;
const MONTH = new Intl.DateTimeFormat("en", { month: "long", year: "numeric", timeZone: "UTC" });

// Periods are the starts of timestamps, in the smallest unit that fits the whole of memory.
function allPeriods() {
  if (!data.records.length) return [];
  const [first, last] = [data.records.at(-1), data.records[0]].map((each) => each.createdAt);
  const days = (Date.parse(last) - Date.parse(first)) / DAY;
  const [length, step] = days <= MOST_BARS ? [10, 1] : days <= MOST_BARS * 30 ? [7, 28] : [4, 365];
  const periods = new Set();
  for (let time = Date.parse(first); time < Date.parse(last); time += step * DAY) {
    periods.add(new Date(time).toISOString().slice(0, length));
  }
  return [...periods.add(last.slice(0, length))];
}

const periods = allPeriods();

function timelineView(records, chosen, choose) {
  const listed = records.filter((record) => record.createdAt.startsWith(chosen));
  return [
    periods.length > 1 && histogram(records, chosen, choose),
    listed.length ? paged(listed, underItsMonth) : empty("No record matches."),
  ];
}

function underItsMonth(record, previous) {
  const month = (each) => each && MONTH.format(new Date(each.createdAt));
  const heading = month(record) === month(previous) ? [] : [html("h2", {}, month(record))];
  return [...heading, card(record)];
}

function histogram(records, chosen, choose) {
  const groups = groupBy(records, (record) => [record.createdAt.slice(0, periods[0].length)]);
  const tallest = Math.max(...[...groups.values()].map((group) => group.length));
  const bar = (period) => {
    const group = groups.get(period) ?? [];
    const attributes = {
      title: `${period}: ${counted(group.length, "record")}`,
      "aria-pressed": period === chosen,
      click: () => choose(period === chosen ? "" : period),
    };
    const button = html("button", attributes, slices(group, tallest));
    return Object.assign(button, { disabled: !group.length && period !== chosen });
  };
  const captions = [
    periods[0],
    chosen ? `Showing ${chosen}` : "Choose a bar to narrow",
    periods.at(-1),
  ];
  return html(
    "figure",
    {},
    html("div", { class: "bars" }, periods.map(bar)),
    html(
      "figcaption",
      {},
      captions.map((text) => html("span", {}, text)),
    ),
  );
}

function slices(records, tallest) {
  const byKind = groupBy(records, (record) => [record.kind]);
  return data.kinds
    .filter((kind) => byKind.has(kind))
    .map((kind) => {
      const slice = html("span", { "data-kind": kind });
      slice.style.height = `${(100 * byKind.get(kind).length) / tallest}%`;
      return slice;
    });
}
