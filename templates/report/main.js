// Drawing the view that the address names, and following the reader.

const listing = { includes: () => true, count: (records) => records.length, unit: "record" };
const views = {
  timeline: { ...listing, draw: timelineView },
  folders: { ...listing, draw: folderView },
  graph: { ...listing, draw: graphView, includes: isInGraph, unit: "linked record" },
  // A chain is found by any of its steps, and most of those are retired.
  chains: {
    draw: chainsView,
    includes: (record) => chainOf.has(record),
    count: (records) => chainsOf(records).length,
    unit: "chain",
    ignores: "status",
  },
  record: { ...listing, draw: recordView },
};

function draw() {
  const view = views[state.view];
  const { records, forms } = search(state.q);
  if (!Object.hasOwn(STATUSES, state.status)) state.status = "";
  const status = view.ignores === "status" ? "all" : state.status;
  const chosen = { ...state, status, path: tidyPath(state.path) };
  const found = { ...applyFilters(records.filter(view.includes), chosen), forms };
  const { title, body } = view.draw(found);
  const isList = state.view !== "record";
  const parts = [viewTitle(title), isList && [chosenPeriod(), otherStatuses(view, found)], body];
  element("view").replaceChildren(html("div", {}, parts));
  for (const text of document.querySelectorAll(MATCHED)) highlight(text, forms);
  drawFilters(view, found);
  drawTabs();
  element("count").textContent = isList ? counted(view.count(found.records), view.unit) : "";
  document.body.dataset.view = state.view;
  document.title = `${element("title").textContent} · Memory of ${data.name}`;
}

const MATCHED = ".card, .step, .chips span:first-child, .document, #title:has(+ .document)";

function chosenPeriod() {
  const wider = link(address({ period: "" }), "Show all dates");
  return state.period && html("p", {}, `Only ${periodName(state.period)}. `, wider);
}

function drawTabs() {
  for (const tab of document.querySelectorAll("nav a")) {
    tab.href = address({ view: tab.dataset.view, key: "" });
    tab.ariaCurrent = tab.dataset.view === state.view ? "page" : null;
  }
}

// After a link, Back or Forward.
function arrive() {
  const { id } = document.activeElement;
  state = readAddress();
  draw();
  if (history.state?.place) return restorePlace(history.state.place);
  if (id.startsWith("bar-") && element(id)) return element(id).focus({ preventScroll: true });
  scrollTo(0, 0);
  element("title").focus({ preventScroll: true });
}

function edit({ target }) {
  const leaving = state.view === "record" ? { view: "timeline", key: "" } : {};
  change({ [target.id]: target.value, ...leaving }, target.matches("input") && target.id);
}

function listen() {
  addEventListener("popstate", arrive);
  for (const box of document.querySelectorAll("input")) box.addEventListener("input", edit);
  for (const list of document.querySelectorAll("select")) list.addEventListener("change", edit);
  addEventListener("click", ({ target }) => target.closest("a") && keepPlace(target.closest("a")));
  let settling;
  addEventListener("scroll", () => {
    clearTimeout(settling);
    settling = setTimeout(keepPlace, 200);
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.id === "q") element("title").focus();
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    element("q").focus();
  });
  element("skip").addEventListener("click", () => element("title").focus());
}

function drawOverview() {
  const groups = groupBy(data.records, (record) => record.choices.status);
  const counts = ["", "proposed", "retired"].filter((status) => groups.has(status));
  const phrase = (status) => `${figure(groups.get(status).length)} ${status || "in force"}`;
  element("overview").textContent = counts.map(phrase).join(" · ");
  element("filters").open = matchMedia("(min-width: 50rem)").matches;
  const paths = data.records.flatMap((record) => record.paths.map((path) => path.label));
  const folders = unique(paths.map((path) => path.split("/").slice(0, -1).slice(0, 3).join("/")));
  const options = folders.filter(Boolean).sort(byName).slice(0, 500);
  element("known-folders").append(...options.map((folder) => new Option(folder)));
}

element("core")?.append(prose(data.core));
if (element("view")) {
  history.scrollRestoration = "manual";
  drawOverview();
  listen();
  draw();
  if (history.state?.place) restorePlace(history.state.place);
}
