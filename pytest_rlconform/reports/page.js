const data = JSON.parse(document.getElementById("data").textContent);
const OUTCOMES = ["error", "fail", "warn", "blocked", "pass", "unsupported"]; // the worst first
const RED = ["error", "fail", "warn"];
const TONES = { regressed: "fail", missing: "fail", convention: "warn", trajectory: "warn", fixed: "pass" };
const PAGE = 40;

// Strings become text nodes, so nothing in a report is ever read as HTML.
function make(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const number = (value) => value.toLocaleString("en");
const rank = (result) => OUTCOMES.indexOf(result.outcome);
const isKnown = (result) => Boolean(result.waived) || result.change === "expected";
const results = data.columns.flatMap((column, place) =>
  column.results.map((result) => ({
    ...result,
    place,
    text: [result.rule, column.title, result.variant, result.signature, result.message].join(" ").toLowerCase(),
  })),
);
const shownAtFirst = results.some((result) => RED.includes(result.outcome)) ? RED : ["blocked", "pass"];
const state = { outcomes: new Set(shownAtFirst), words: [], place: "", cell: null };

function stream(lanes, caption) {
  const first = Math.min(...lanes.map((lane) => lane.first));
  const end = Math.max(...lanes.map((lane) => lane.first + lane.cells.length));
  const steps = Array.from({ length: Math.min(end - first, 200) }, (_, offset) => first + offset);
  const cell = (lane, step) => {
    const label = lane.cells[step - lane.first];
    if (lane.wrong.includes(step)) return make("td.wrong", { title: "wrong" }, `✗ ${(label ?? "").replace(" → ", "\n→ ")}`);
    return label === undefined ? make("td.gap") : make("td", {}, label);
  };
  const rows = lanes.map((lane) => make("tr", {}, make("th", {}, lane.name), steps.map((step) => cell(lane, step))));
  const head = make("tr", {}, make("th", {}, "step"), steps.map((step) => make("th", {}, String(step))));
  return [make("div.scroll", {}, make("table.stream", {}, head, rows)), make("p.soft", {}, caption)];
}

const streamOf = (result) =>
  result?.picture?.length && stream(result.picture, `From ${result.variant}. "e2 s5" is from episode 2, step 5, and → leads to the next observation.`);

function episode(finding) {
  const first = Math.max(0, finding.step - 11);
  const actions = finding.actions.length === finding.step ? finding.actions : [];
  const cells = Array.from({ length: finding.step + 1 - first }, (_, offset) =>
    first + offset ? (actions[first + offset - 1] ?? "·").slice(0, 14) : "reset",
  );
  const name = finding.seed === null ? "no seed" : `seed ${finding.seed}`;
  return stream([{ name, first, cells, wrong: [finding.step] }], actions.length ? "Each cell is the action played." : "");
}

const folded = (text) => text && make("details", {}, make("summary", {}, "Show"), make("pre", {}, text));
const code = (text) => text && make("code", {}, text);
const listed = (group) => {
  const names = group.slice(0, 12).map((entry) => entry.variant).join(", ");
  return names === "default" ? "" : names + (group.length > 12 ? ` and ${number(group.length - 12)} more` : "");
};

// The body is built when a card is first opened.
function card(tone, heading, fields, open) {
  const element = make(`details.card.${tone}`, {}, make("summary", {}, heading));
  const fill = () => {
    if (element.childElementCount > 1) return;
    const rows = fields().filter(([, value]) => value);
    element.append(make("dl", {}, rows.map(([name, value]) => [make("dt", {}, name), make("dd", {}, value)])));
  };
  element.addEventListener("toggle", fill);
  if (open) fill();
  element.open = open;
  return element;
}

function findingFields(finding) {
  return [
    ["seen", finding.message],
    ["at", finding.where],
    ["episode", finding.step !== null && episode(finding)],
    ["line", code(finding.source)],
    ["harm", finding.harm],
    ["fix", finding.fix],
    ["script", folded(finding.script)],
  ];
}

function resultCard(group, position) {
  const first = group.find((result) => result.picture) ?? group[0];
  const column = data.columns[first.place];
  const signatures = first.signature.split(" + ");
  const own = (column.certificate?.findings ?? []).filter((f) => f.rule === first.rule && signatures.includes(f.signature));
  const heading = [
    make("span.tag", {}, first.outcome),
    make("b", {}, first.rule),
    make("span", {}, column.title),
    code(first.signature),
    group.length > 1 && make("span.soft", {}, `${number(group.length)} checks`),
    isKnown(first) && make("span.tag.unsupported", {}, first.waived ? "waived" : "expected"),
  ];
  const fields = () => [
    ["rule", data.rules[first.rule]],
    ...(own.length ? own.flatMap(findingFields) : [["seen", first.message]]),
    ["stream", streamOf(first)],
    ["in", listed(group)],
    ["note", first.waived || first.note],
    ["known", first.finding && code(`rlconform explain ${first.finding}`)],
    ["rerun", code(first.rerun)],
    ["script", folded(first.script)],
  ];
  return card(first.outcome, heading, fields, position === 0);
}

function changeCard(group, position) {
  const [first] = group;
  const heading = [
    make("span.tag", {}, data.changes.titles[first.kind]),
    make("b", {}, first.rule),
    make("span", {}, first.subject),
    code(`${first.before || "none"} → ${first.after || "none"}`),
    group.length > 1 && make("span.soft", {}, `${number(group.length)} variants`),
  ];
  const fields = () => {
    const now = results.findLast((r) => r.subject === first.subject && r.rule === first.rule && r.variant === first.variant);
    return [
      ["rule", data.rules[first.rule]],
      ["seen", first.message],
      ["stream", streamOf(now)],
      ["in", listed(group)],
      ["note", first.note],
      ["script", folded(now?.script)],
    ];
  };
  return card(TONES[first.kind] ?? "blocked", heading, fields, position === 0);
}

function paged(groups, toCard, limit = PAGE) {
  const list = make("div");
  const more = make("button.plain", { onclick: () => extend(PAGE) });
  const extend = (count) => {
    const start = list.childElementCount;
    list.append(...groups.slice(start, start + count).map((group, offset) => toCard(group, start + offset)));
    more.hidden = list.childElementCount === groups.length;
    more.textContent = `Show more (${number(groups.length - list.childElementCount)} left)`;
  };
  extend(limit);
  return [list, more];
}

function matrixCell(rule, place, own) {
  if (!own) return make("td");
  const worst = OUTCOMES[own.reduce((least, result) => Math.min(least, rank(result)), OUTCOMES.length)];
  const count = own.filter((result) => result.outcome === worst).length;
  const pressed = state.cell?.rule === rule && state.cell.place === place;
  const title = [...groupBy(own, (result) => result.outcome)].map(([name, all]) => `${all.length} ${name}`).join(", ");
  const onclick = () => update({ cell: pressed ? null : { rule, place } });
  const tried = own.filter((result) => result.outcome !== "unsupported").length;
  const label = tried < 2 ? worst : `${count}${count < tried ? ` of ${tried}` : ""} ${worst}`;
  return make("td", {}, make(`button.cell.${worst}`, { title, onclick, ariaPressed: String(pressed) }, label));
}

function matrix(matching) {
  const places = [...new Set(matching.map((result) => result.place))];
  const byRule = groupBy(matching, (result) => result.rule);
  const order = Object.keys(data.rules);
  const position = (rule) => order.indexOf(rule) + 1 || order.length + 1;
  const rules = [...byRule.keys()].sort((a, b) => position(a) - position(b) || a.localeCompare(b, "en", { numeric: true }));
  const rows = rules.map((rule, index) => {
    const byPlace = groupBy(byRule.get(rule), (result) => result.place);
    const opens = index && rules[index - 1].split("-")[0] !== rule.split("-")[0];
    const name = make("th", { scope: "row", title: data.rules[rule] ?? "" }, rule);
    return make(opens ? "tr.family" : "tr", {}, name, places.map((place) => matrixCell(rule, place, byPlace.get(place))));
  });
  const titles = places.map((place) => {
    const { title, versions } = data.columns[place];
    return make("th", { scope: "col", title: Object.entries(versions).map((pair) => pair.join(" ")).join(", ") }, title);
  });
  return make("table", {}, make("thead", {}, make("tr", {}, make("td"), titles)), make("tbody", {}, rows));
}

const matrixBox = make("div.matrix");
const changesBox = make("section.changes");
const listBox = make("section.results");

function update(changes = {}) {
  Object.assign(state, { cell: null }, changes);
  const matching = results.filter(
    (result) => (state.place === "" || result.place === Number(state.place)) && state.words.every((word) => result.text.includes(word)),
  );
  const { cell } = state;
  const chosen = matching.filter((result) => (cell ? result.rule === cell.rule && result.place === cell.place : state.outcomes.has(result.outcome)));
  const key = (result) => JSON.stringify([result.place, result.rule, result.outcome, isKnown(result), result.signature || result.message]);
  const groups = [...groupBy(chosen, key).values()].sort((a, b) => isKnown(a[0]) - isKnown(b[0]) || rank(a[0]) - rank(b[0]) || b[0].place - a[0].place);
  const title = cell ? `${cell.rule} on ${data.columns[cell.place].title}` : "Results";
  const changed = (data.changes?.groups ?? []).filter((group) =>
    cell ? group[0].rule === cell.rule : state.words.every((word) => JSON.stringify(group).toLowerCase().includes(word)),
  );
  changesBox.replaceChildren(...(changed.length ? [make("h2", {}, "Changes"), ...paged(changed, changeCard, 15)] : []));
  matrixBox.replaceChildren(matrix(matching));
  listBox.replaceChildren(
    make("h2", {}, `${title} `, make("span.soft", {}, chosen.length ? `${number(chosen.length)} checks, grouped by cause` : "none match")),
    ...paged(groups, resultCard),
  );
  if (cell) listBox.parentElement.scrollTop = 0;
}

function filters() {
  const counts = groupBy(results, (result) => result.outcome);
  const chips = OUTCOMES.filter((outcome) => counts.has(outcome)).map((outcome) => {
    const onchange = ({ target }) => {
      state.outcomes[target.checked ? "add" : "delete"](outcome);
      update();
    };
    const box = make("input", { type: "checkbox", checked: state.outcomes.has(outcome), onchange });
    return make(`label.chip.${outcome}`, {}, box, `${number(counts.get(outcome).length)} ${outcome}`);
  });
  const options = data.columns.map((column, place) => make("option", { value: place }, column.title));
  const subject = make("select", { ariaLabel: "Subject", onchange: ({ target }) => update({ place: target.value }) }, make("option", { value: "" }, "All subjects"), options);
  const oninput = ({ target }) => update({ words: target.value.toLowerCase().split(/\s+/) });
  const search = make("input", { type: "search", ariaLabel: "Search", placeholder: "Rule, variant, signature or message", oninput });
  return make("div.filters", {}, chips, data.columns.length > 1 && subject, search);
}

function coverage({ title, certificate, missing_roles }) {
  if (missing_roles.length) return make("p.soft", {}, `${title} has no role ${missing_roles.join(", ")}.`);
  if (!certificate) return null;
  const { steps, terminations, truncations, capped } = certificate.coverage;
  const stale = certificate.stale_waivers.map((waiver) => ` The waiver of ${waiver.rule} is stale.`);
  const counts = `${number(steps)} steps, ${number(terminations)} terminations and ${number(truncations)} truncations.`;
  return make("p.soft", {}, `${title}: ${counts}`, capped.length && " The time cap was hit.", stale);
}

const headline = [
  !results.length && "Nothing was checked.",
  !data.complete && "Some checks are not here: the run stopped early, or shards are missing.",
  data.changes && `${data.changes.tally[0].toUpperCase()}${data.changes.tally.slice(1)}.`,
];
document.body.append(
  make("h1", {}, "RL conformance"),
  make("p.headline", {}, make("b", {}, headline.filter(Boolean).join(" "))),
  make("div", {}, data.columns.map(coverage)),
  filters(),
  make("main", {}, matrixBox, make("div.details", {}, changesBox, listBox)),
);
update();
