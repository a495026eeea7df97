/* One finding: its row, and the particulars under that. */
import { breakable, command, element, make, paint, prose, slot } from "./elements.js";
import { address, groupOf, pieces, proofOf, report } from "./model.js";

const CONTEXT_LINES = 2;
/** By a target's result or an obligation's state.
 * @type {Record<string, string>} */
const MARKS = { passed: "✓", met: "✓", failed: "✗", flaky: "±", inconclusive: "?", open: "○", "not-applicable": "–" };

/** @param {number | string} number @param {string} text @param {string} [style] */
function line(number, text, style) {
  const made = make("line", { number: `${number}`, text });
  if (style) made.classList.add(style);
  return made;
}

/** Lines of the diff, with a gap wherever some are left out.
 * @param {DiffLine[]} lines @param {(line: DiffLine) => Node[]} [heading] What goes above a line. */
export function diffListing(lines, heading = () => []) {
  let last = lines[0]?.[1] ?? 0;
  return lines.flatMap((item) => {
    const [sign, number, text] = item;
    const gap = sign !== "+" && number > last + 1 ? [line("⋮", "", "gap")] : [];
    last = number;
    return [
      ...gap,
      ...heading(item),
      line(sign === "+" ? "" : number, sign + text, { "+": "added", "-": "removed" }[sign]),
    ];
  });
}

/** Some of the lines of a file's diff, with the unchanged ones next to them.
 * @param {DiffLine[]} lines @param {number[]} own */
export function withContext(lines, own) {
  const shown = new Set(own);
  for (const index of own) {
    for (const step of [-1, 1]) {
      for (let i = index + step; lines[i]?.[0] === " " && Math.abs(i - index) <= CONTEXT_LINES; i += step) shown.add(i);
    }
  }
  return [...shown].sort((a, b) => a - b).map((index) => lines[index]);
}

/** @param {Finding} finding */
function pieceOf(finding) {
  const { lines, own } = pieces.get(finding.id) ?? { lines: [], own: [] };
  return diffListing(withContext(lines, own));
}

/** @param {Finding} finding */
function excerptOf(finding) {
  const { lines } = report.sources[finding.source];
  const numbers = Array.from({ length: 10 }, (_, i) => finding.line - 5 + i).filter((number) => number in lines);
  return numbers.map((number) => line(number, lines[number], number === finding.line ? "here" : ""));
}

/** @param {Evidence} evidence */
function resultOf({ target, result, summary, headroom, thin }) {
  const [outcome, ...measures] = summary.split(", ");
  const made = make("result", { mark: MARKS[result], target, outcome, measures: measures.join(", ") });
  made.classList.add(result);
  made.classList.toggle("thin", thin);
  slot(made, "used").style.width = `${100 * (1 - (headroom ?? 0))}%`;
  slot(made, "used").parentElement?.toggleAttribute("hidden", headroom === null);
  return made;
}

/** @param {Evidence} evidence */
function evidenceOf(evidence) {
  const bound = evidence.failure_rate_below;
  const setting = [
    `suite ${evidence.suite}`,
    evidence.sdk,
    bound && `fails in under ${Math.ceil(1000 * bound) / 10}% of runs, at 95% confidence`,
    evidence.headroom !== null && "headroom is the unused share of the tolerance, as it stands after the cleanup",
  ];
  return make("evidence", {
    result: resultOf(evidence),
    setting: setting.filter(Boolean).join(" · "),
    detail: evidence.detail === evidence.result ? null : evidence.detail,
  });
}

/** @param {Claim} claim */
function claimOf({ name, state, reason, next }) {
  const made = make("claim", { mark: MARKS[state], name, state, reason: prose(reason), next: prose(next) });
  made.classList.add(state);
  return made;
}

/** Links to all findings with the same owner, author or ticket. A ticket that is an address leads there.
 * @param {string} facet @param {string[]} [values] */
const linksTo = (facet, values) =>
  values
    ?.flatMap((value) => [
      new Text(", "),
      element("a", value, facet === "ticket" && /^https?:/.test(value) ? value : address({}, { [facet]: value })),
    ])
    .slice(1);

/** @param {Finding} finding */
function factsOf(finding) {
  const { added } = finding;
  const commits = report.provenance.commits_url;
  /** @type {Record<string, Content>} */
  const facts = {
    Change: finding.change,
    Why: finding.reason && prose(finding.reason),
    Held: finding.reason ? null : finding.hold && prose(finding.hold),
    Obstacle: finding.reason ? null : finding.obstacle,
    "Stated reason": finding.stated_reason,
    Comment: finding.comment,
    Provider: finding.providers?.join(", "),
    Platform: finding.platforms?.join(", "),
    "Only under": finding.guards?.map((guard) => element("code", `${guard}\n`)),
    SDK: finding.sdk_version,
    Added: added && [
      element("span", `${added.date} in `),
      element("a", added.commit.slice(0, 10), commits && commits + added.commit),
      element("span", `: ${added.subject}`),
    ],
    Author: added && linksTo("author", [added.author]),
    Owners: linksTo("owner", finding.owners),
    Tickets: linksTo("ticket", finding.tickets),
    "Masked by": finding.masked_by,
    Notes: finding.notes?.join("\n"),
    Rule: `${finding.rule} (${finding.kind})`,
  };
  return Object.entries(facts)
    .filter(([, text]) => text)
    .map(([name, text]) => make("fact", { name, text }));
}

/** @param {Finding} finding */
function particularsOf(finding) {
  const { url } = report.sources[finding.source];
  const made = make("particulars", {
    next: prose(finding.help),
    facts: factsOf(finding),
    source: excerptOf(finding),
    piece: pieceOf(finding),
    proof: finding.verdict === "held" ? [] : proofOf(finding).map(claimOf),
    evidence: finding.evidence?.map(evidenceOf),
    command: finding.verdict && command(`unskip explain ${finding.id}`),
  });
  made.classList.toggle("unchanged", !pieces.has(finding.id));
  slot(made, "link").setAttribute("href", address({}, { id: finding.id }));
  slot(made, "file").setAttribute("href", address({}, { path: finding.file, sort: "place" }));
  slot(made, "forge").hidden = !url;
  if (url) slot(made, "forge").setAttribute("href", `${url}#L${finding.line}`);
  return made;
}

/** Its particulars are made when it is first opened.
 * @param {Finding} finding @param {boolean} open */
export function rowOf(finding, open) {
  const tags = [
    ...(finding.providers ?? []),
    ...(finding.platforms ?? []),
    finding.sdk_version && `SDK ${finding.sdk_version}`,
    finding.added && `since ${finding.added.date.slice(0, 7)}`,
    !finding.verdict && finding.hold && "held",
  ];
  const row = /** @type {HTMLDetailsElement} */ (
    make("finding", {
      group: groupOf(finding),
      name: breakable(finding.name),
      value: [finding.value_text, finding.proposed_text].filter(Boolean).join(" → "),
      tags: tags.flatMap((tag) => (tag ? [element("span", tag)] : [])),
      why: finding.change || !finding.reason ? (finding.stated_reason ?? finding.comment) : prose(finding.reason),
      place: breakable(`${finding.file}:${finding.line}`),
      results: finding.evidence?.map(resultOf),
    })
  );
  const complete = () => row.children.length < 2 && row.append(particularsOf(finding));
  row.dataset.id = finding.id;
  paint(row, groupOf(finding));
  row.firstElementChild?.addEventListener("click", complete);
  row.addEventListener("toggle", complete);
  row.open = open;
  if (open) complete();
  return row;
}
