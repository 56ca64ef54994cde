// The data that `git memo report` put in the page, and what follows from it.

const data = JSON.parse(element("data").textContent);
const byId = new Map(data.records.map((record) => [record.id, record]));
const things = new Map(data.graph.things.map((thing) => [thing.key, thing]));
const edgesAt = groupBy(data.graph.edges, (edge) => edge.ends);
const successors = groupBy(data.records, (record) => record.supersedes);

const isInForce = (record) => record.status === "active";
const isRetired = (record) => !isInForce(record) && record.status !== "proposed";
const isInferred = (record) => record.marks.includes("inferred");
const known = (ids) => ids.map((id) => byId.get(id)).filter(Boolean);
const nameOf = (key) => byId.get(key)?.title ?? things.get(key).name;
const otherEnds = (edges, key) =>
  unique(edges.flatMap((edge) => edge.ends)).filter((end) => end !== key);
const neighbours = new Map([...edgesAt].map(([key, edges]) => [key, otherEnds(edges, key)]));
const endsAt = (key) => neighbours.get(key) ?? [];

const plainText = cached((record) => {
  const withColons = record.html.replace(/<\/h\d>/g, ":$&");
  return prose(withColons).textContent.replace(/\s+/g, " ").trim();
});

// As on the command line: a record bears on the folders above its path, and on all below it.
function concerns(tied, asked) {
  const isNested = tied === "." || asked.startsWith(`${tied}/`) || tied.startsWith(`${asked}/`);
  return tied === asked || isNested || (tied.includes("*") && fitsPattern(tied, asked));
}

// A folder fits if a file in it could.
function fitsPattern(pattern, path) {
  const [start, ...pieces] = pattern.split("*");
  const end = pieces.pop();
  if (!path.startsWith(start)) return false;
  if (!/\.[^/]*$/.test(path)) return true;
  let at = start.length;
  for (const piece of pieces) {
    if (!path.includes(piece, at)) return false;
    at = path.indexOf(piece, at) + piece.length;
  }
  return path.slice(at).endsWith(end);
}
