// The timeline: a labelled bar for each year, month or day, above the records.

const DAY = 86_400_000;
const MOST_BARS = 14;
const [YEARS, MONTHS, DAYS] = [4, 7, 10]; // A period is so long a start of a timestamp.

function formatted(period, options) {
  const day = period.length >= DAYS ? "numeric" : undefined;
  const month = period.length >= MONTHS ? "long" : undefined;
  const date = new Date(period);
  const format = { year: "numeric", month, day, timeZone: "UTC", ...options };
  return isNaN(date) ? period : date.toLocaleDateString("en-GB", format);
}

const periodName = cached((period) => formatted(period, {}));
const barName = cached((period) =>
  period.length > YEARS ? formatted(period, { year: undefined, month: "short" }) : period,
);

function periodsBetween(first, last, unit) {
  const step = DAY * { [YEARS]: 365, [MONTHS]: 28, [DAYS]: 1 }[unit];
  const periods = [];
  for (let time = Date.parse(first); time < Date.parse(last); time += step) {
    periods.push(new Date(time).toISOString().slice(0, unit));
  }
  return unique([...periods, last.slice(0, unit)]);
}

// In the smallest unit that gives few enough bars for the whole of memory.
const allPeriods = (() => {
  if (!data.records.length) return [];
  const [first, last] = [data.records.at(-1).createdAt, data.records[0].createdAt];
  const days = (Date.parse(last) - Date.parse(first)) / DAY + 2;
  return periodsBetween(first, last, days <= MOST_BARS ? DAYS : days <= 400 ? MONTHS : YEARS);
})();

// A chosen year opens into its months.
function shownPeriods() {
  const year = state.period.slice(0, YEARS);
  return allPeriods.includes(year)
    ? periodsBetween(`${year}-01`, `${year}-12`, MONTHS)
    : allPeriods;
}

function histogram(records) {
  const periods = shownPeriods();
  if (periods.length < 2) return null;
  const groups = groupBy(records, (record) => [record.createdAt.slice(0, periods[0].length)]);
  const countOf = (period) => groups.get(period)?.length ?? 0;
  const tallest = Math.max(1, ...periods.map(countOf));
  const bar = (period) => {
    const column = html("span", { class: "column" });
    column.style.height = `${(3 * countOf(period)) / tallest}rem`;
    const parts = [html("b", {}, figure(countOf(period))), column, quiet(barName(period))];
    const attributes = {
      id: `bar-${period}`,
      href: address({ period }),
      "aria-label": `${periodName(period)}: ${counted(countOf(period), "record")}`,
      "aria-current": period === state.period,
    };
    return html("li", {}, countOf(period) ? html("a", attributes, parts) : html("div", {}, parts));
  };
  const [first, last] = [periods[0], periods.at(-1)].map(periodName);
  const caption = html("figcaption", {}, `Records by date, ${first} to ${last}`);
  return html("figure", {}, html("ol", { class: "bars", tabindex: -1 }, periods.map(bar)), caption);
}

function timelineView(found) {
  const isRanked = Boolean(state.q.trim());
  const month = (record) => periodName(record.createdAt.slice(0, MONTHS));
  return {
    title: isRanked ? "Search results" : "Timeline",
    body: [
      histogram(found.but("period")),
      recordList(found.records, found.forms, isRanked ? () => "Best match first" : month),
    ],
  };
}
