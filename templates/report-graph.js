// The graph: its best-connected part, or the surroundings of one node. All of it would be a blur.

const WIDTH = 920;
const HEIGHT = 560;
const MOST_THINGS = 45;
const MOST_RECORDS = 70;
const graphNodes = new Map(data.graph.nodes.map((node) => [node.key, node]));
const edgesAt = groupBy(data.graph.edges, (edge) => edge.nodes);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const nodeAddress = (key) => `#graph=${encodeURIComponent(key)}`;
const nodeLabel = (key) => (byId.has(key) ? headline(byId.get(key)) : graphNodes.get(key).label);
const otherEnds = (edge, key) => edge.nodes.filter((end) => end !== key && graphNodes.has(end));
const neighbours = (key) => [...new Set(edgesAt.get(key)?.flatMap((edge) => otherEnds(edge, key)))];

function graphView(records, focus, matchesThing) {
  const matching = new Set(records.map((record) => record.id));
  const focused = graphNodes.has(focus);
  const keys = focused ? surroundings(focus, matching) : bestConnected(matching, matchesThing);
  if (!keys.length) return [empty("Nothing that matches is in the graph.")];
  const caption = [
    html("span", {}, `${keys.length} of ${counted(graphNodes.size, "node")}. Dots are records.`),
    focused ? html("a", { href: "#graph" }, "Back to the overview") : "Choose a node to explore",
  ];
  const figure = html("figure", {}, picture(keys, focus), html("figcaption", {}, caption));
  return [figure, ...(focused ? connections(focus) : [])];
}

function best(keys, score, limit) {
  const scored = keys.map((key) => [key, score(key)]).filter(([, value]) => value > 0);
  return scored
    .sort((first, second) => second[1] - first[1])
    .slice(0, limit)
    .map(([key]) => key);
}

const linksInto = (keys) => (key) => neighbours(key).filter((end) => keys.has(end)).length;

function bestConnected(matching, matchesThing) {
  // What a person stored or linked comes before what rules derived.
  const stored = (key) => !graphNodes.get(key).derived && matchesThing(graphNodes.get(key));
  const weight = (key) => linksInto(matching)(key) + (stored(key) ? 2 + neighbours(key).length : 0);
  const things = best(
    [...graphNodes.keys()].filter((key) => !byId.has(key)),
    weight,
    MOST_THINGS,
  );
  const records = best([...matching], linksInto(new Set([...things, ...matching])), MOST_RECORDS);
  const inPicture = linksInto(new Set(records));
  return [...things.filter((key) => stored(key) || inPicture(key)), ...records];
}

function surroundings(focus, matching) {
  const wanted = (key) => key !== focus && (!byId.has(key) || matching.has(key));
  const near = new Set(
    best(neighbours(focus).filter(wanted), (key) => edgesAt.get(key).length, 40),
  );
  // Of what lies two steps away, only that which joins neighbours to each other.
  const beyond = [...new Set([...near].flatMap(neighbours))].filter((key) => !near.has(key));
  return [focus, ...near, ...best(beyond.filter(wanted), (key) => linksInto(near)(key) - 1, 30)];
}

function connections(key) {
  const node = graphNodes.get(key);
  const links = (edgesAt.get(key) ?? []).flatMap((edge) =>
    otherEnds(edge, key).map((end) => [edge, end]),
  );
  const line = ([edge, end]) => {
    const label = edge.nodes[0] === key ? `${edge.label} →` : `← ${edge.label}`;
    const link = html("a", { href: nodeAddress(end) }, nodeLabel(end));
    return [html("p", { class: "connection" }, html("span", {}, label), link)];
  };
  const heading = html("h3", {}, node.label, " ", html("span", { class: "tag" }, node.node_type));
  const about = byId.has(key) ? [card(byId.get(key))] : [heading, html("p", {}, node.description)];
  return [...about, paged(links, line)];
}

function picture(keys, focus) {
  const points = new Map(keys.map((key, order) => [key, { key, ...spiral(order), degree: 0 }]));
  const edges = [...new Set(keys.flatMap((key) => edgesAt.get(key) ?? []))];
  const links = edges.flatMap((edge) => {
    const [from, ...others] = edge.nodes.map((key) => points.get(key)).filter(Boolean);
    return others.map((to) => ({ from, to, edge }));
  });
  for (const { from, to } of links) for (const end of [from, to]) end.degree += 1;
  settle([...points.values()], links);
  const taken = [...points.values()].map(({ x, y }) => ({ x, y: y + 4, width: 12 }));
  const marks = [...points.values()].map((point) => nodeMark(point, point.key === focus, taken));
  const frame = { class: "graph", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-label": "The graph" };
  return svg(
    "svg",
    frame,
    links.map((link) => linkMark(link, focus)),
    marks.reverse(),
  );
}

function spiral(order) {
  const [radius, angle] = [30 * Math.sqrt(order + 0.5), order * 2.4];
  return { x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
}

// Points repel, links pull, and everything drifts to the middle; each round moves them less.
function settle(points, links) {
  for (let reach = 40; reach > 0.5; reach *= 0.98) {
    for (const point of points) Object.assign(point, repulsion(point, points));
    for (const { from, to } of links) {
      const pull = 0.7 / Math.min(from.degree, to.degree);
      const [dx, dy] = [(to.x - from.x) * pull, (to.y - from.y) * pull];
      Object.assign(from, { dx: from.dx + dx, dy: from.dy + dy });
      Object.assign(to, { dx: to.dx - dx, dy: to.dy - dy });
    }
    for (const point of points) {
      const scale = Math.min(1, reach / (Math.hypot(point.dx, point.dy) || 1));
      point.x += point.dx * scale;
      point.y += point.dy * scale;
    }
  }
  fit(points, "x", WIDTH, 95);
  fit(points, "y", HEIGHT, 36);
}

function repulsion(point, points) {
  let [dx, dy] = [-point.x * 0.25, -point.y * 0.4];
  for (const other of points) {
    const push = 500 / ((point.x - other.x) ** 2 + (point.y - other.y) ** 2 + 1);
    dx += (point.x - other.x) * push;
    dy += (point.y - other.y) * push;
  }
  return { dx, dy };
}

function fit(points, axis, size, margin) {
  const values = points.map((point) => point[axis]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const scale = Math.min(4, (size - 2 * margin) / (high - low));
  for (const point of points) point[axis] = size / 2 + (point[axis] - (low + high) / 2) * scale;
}

function linkMark({ from, to, edge }, focus) {
  const style = `${edge.derived ? "" : "stored"} ${edge.nodes.includes(focus) ? "near" : ""}`;
  const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
  return svg("line", { class: style, ...ends }, svg("title", {}, edge.label));
}

function nodeMark(point, focused, taken) {
  const record = byId.get(point.key);
  const radius = focused ? 11 : record ? 5 : Math.min(12, 3.5 + 1.4 * Math.sqrt(point.degree));
  const text = shorten(nodeLabel(point.key).replace(/^\S{20,}\/(?=\S{8,}$)/, "…/"), 26);
  const place = (rise) => ({ x: point.x, y: point.y - rise, width: 7 * text.length });
  const places = [place(radius + 7), place(-radius - 15)];
  const label = places.find((each) => claim(each, taken));
  return svg(
    "a",
    {
      href: nodeAddress(point.key),
      ...(record ? { "data-kind": record.kind } : { class: "thing" }),
    },
    svg("title", {}, nodeLabel(point.key)),
    svg("circle", { cx: point.x, cy: point.y, r: radius }),
    svg("text", { x: point.x, y: (label ?? places[0]).y, class: label ? "" : "crowded" }, text),
  );
}

// The first label to ask for a free place gets it. The others show when pointed at.
function claim(label, taken) {
  const overlaps = (other) =>
    Math.abs(other.y - label.y) < 13 &&
    Math.abs(other.x - label.x) < (other.width + label.width) / 2;
  return !taken.some(overlaps) && taken.push(label);
}
