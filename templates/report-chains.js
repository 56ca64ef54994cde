// Chains of supersession: how the team's mind changed, oldest step first.

function chainOf(record) {
  const members = new Set([record]);
  for (const member of members) {
    const older = member.supersedes.map((id) => byId.get(id)).filter(Boolean);
    for (const each of [...older, ...(successors.get(member.id) ?? [])]) members.add(each);
  }
  // A merge keeps the older of two duplicates, so age alone would put the survivor first.
  const age = (first, second) => first.createdAt.localeCompare(second.createdAt);
  return [...members].sort((first, second) => isLive(first) - isLive(second) || age(first, second));
}

function chainsView(records) {
  const seen = new Set();
  const chains = [];
  for (const record of records) {
    const chain = seen.has(record) ? [] : chainOf(record);
    for (const member of chain) seen.add(member);
    if (chain.length > 1) chains.push(chain);
  }
  const none = "No matching record has replaced another, or been replaced.";
  return [chains.length ? paged(chains, (chain) => [chainSteps(chain)]) : empty(none)];
}

function chainSteps(chain) {
  const step = (record) =>
    html(
      "li",
      { class: isLive(record) ? "" : "retired", "data-kind": record.kind },
      cardHeader(record),
      recordLink(record),
    );
  return html("ol", { class: "chain" }, chain.map(step));
}

function recordView(id) {
  const record = byId.get(id);
  if (!record) return [empty("This report has no record with that id.")];
  const chain = chainOf(record);
  const history = chain.length > 1 ? [html("h2", {}, "History"), chainSteps(chain)] : [];
  return [card(record, true), ...history];
}
