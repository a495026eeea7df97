/* Draws the report that html.c puts into page.html.
 *
 * All state is in the address's fragment, so every view can be linked to: controls only change the fragment, and
 * `draw` makes the page from it. Markup comes from the templates, and users' text enters it only as text nodes.
 * `make lint` checks the types. */
"use strict";

/**
 * @typedef {{target: string, suite: string, sdk: ?string, result: string, summary: string, thin: boolean,
 *   headroom: ?number, failure_rate_below: ?number, detail: ?string}} Evidence
 * @typedef {{name: string, state: string, reason: string, next: ?string}} Claim
 * @typedef {{id: string, rule: string, kind: string, file: string, line: number, column: number, name: string,
 *   source: number, value_text?: string, guards?: string[], providers?: string[], platforms?: string[],
 *   comment?: string, stated_reason?: string, sdk_version?: string, added?: {commit: string, date: string},
 *   hold?: string, obstacle?: string, masked_by?: string, verdict?: string, reason?: string, help?: string,
 *   change?: string, narrowed?: true, proposed_text?: string, notes?: string[], evidence?: Evidence[], proof?: number}} Finding
 *   As in the JSON format, less what is absent. `source` and `proof` are indexes into the report's lists.
 * @typedef {[sign: string, number: number, text: string, ids: string[]]} DiffLine
 * @typedef {{repository: string, url: ?string, commit: ?string, commits_url: ?string, changed_files: number}} Provenance
 * @typedef {{provenance: Provenance, verified: boolean, confidence: ?string, branch: ?string, patch: ?string,
 *   left_out: number, findings: Finding[], proofs: Claim[][], diff: {file: string, lines: DiffLine[]}[],
 *   sources: {url: ?string, lines: Record<number, string>}[]}} Report
 * @typedef {Record<string, string>} State The fragment's parameters.
 * @typedef {string | number | Node | Node[] | null | undefined} Content
 * @typedef {{name: string, path: string, isFile: boolean, findings: Finding[]}} Entry A file or directory.
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 */

const PAGE_SIZE = 100;
const DIFF_PAGE_SIZE = 20;
const MOST_TILES = 60;
const FEW_TILES = 8;
const TILE_SHAPE = 1.6; // wider than high, like a name
const CONTEXT_LINES = 2;
const UNKNOWN = "unknown";

/** In the order of the work to do.
 * @type {Record<string, string>} */
const VERDICTS = {
  stale: "proven removable",
  loose: "can be tightened",
  needed: "fails without it",
  flaky: "passes and fails",
  unproven: "the proof has a gap",
  held: "not examined",
};
/** @type {Record<string, string>} */
const KINDS = {
  "disabled-test": "switched off",
  tolerance: "overrides a default",
  "broken-test": "listed as broken",
  skip: "skipped at run time",
};
/** By a target's result or an obligation's state.
 * @type {Record<string, string>} */
const MARKS = { passed: "✓", met: "✓", failed: "✗", flaky: "±", inconclusive: "?", open: "○", "not-applicable": "–" };

/** @type {Report} */
let report;
/** @type {Map<string, Finding>} */
let findingsById;
/** The lines of the diff that each finding has.
 * @type {Map<string, {lines: DiffLine[], own: number[]}>} */
const pieces = new Map();

/* Small helpers */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {ParentNode} root @param {string} name */
const slot = (root, name) => /** @type {HTMLElement} */ (root.querySelector(`[data-slot="${name}"]`));
/** @param {number} count */
const numeral = (count) => count.toLocaleString("en");
/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;
/** Orders 2.9 before 2.10. */
const compareVersions = new Intl.Collator("en", { numeric: true }).compare;

/** A function that works out its answer once for each finding.
 * @template T @param {(finding: Finding) => T} compute @returns {(finding: Finding) => T} */
function remembered(compute) {
  /** @type {Map<Finding, T>} */
  const known = new Map();
  return (finding) => {
    if (!known.has(finding)) known.set(finding, compute(finding));
    return /** @type {T} */ (known.get(finding));
  };
}

/** @param {Finding[]} findings @param {(finding: Finding) => string[]} keysOf */
function groupBy(findings, keysOf) {
  /** @type {Map<string, Finding[]>} */
  const groups = new Map();
  for (const finding of findings) {
    for (const key of keysOf(finding)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(finding);
    }
  }
  return groups;
}

/** Fills each named slot, and hides the part of that name if there is nothing to put in.
 * @param {HTMLElement} root @param {Record<string, Content>} contents */
function fill(root, contents) {
  for (const [name, content] of Object.entries(contents)) {
    const items = [content ?? []].flat().filter((item) => item !== "");
    slot(root, name)?.append(...items.map((item) => (typeof item === "number" ? numeral(item) : item)));
    root.querySelector(`[data-part="${name}"]`)?.toggleAttribute("hidden", !items.length);
  }
  return root;
}

/** A filled copy of a template.
 * @param {string} id @param {Record<string, Content>} contents */
function make(id, contents) {
  const template = /** @type {HTMLTemplateElement} */ (byId(id));
  return fill(/** @type {HTMLElement} */ (template.content.children[0].cloneNode(true)), contents);
}

/** @param {string} tag @param {string} text @param {?string} [address] */
function element(tag, text, address) {
  const made = document.createElement(tag);
  made.textContent = text;
  if (address) made.setAttribute("href", address);
  return made;
}

/** Text in which `this` is code.
 * @param {?string} [text] */
const prose = (text) => (text ? text.split(/`([^`]+)`/).map((part, i) => element(i % 2 ? "code" : "span", part)) : []);

/** Lets a narrow screen break a path or name between its parts.
 * @param {string} text */
const breakable = (text) => text.split(/(?<=[/._])(?=\D)/).flatMap((part) => [new Text(part), element("wbr", "")]);

/** @param {HTMLElement} target @param {string} group */
const paint = (target, group) => target.style.setProperty("--colour", `var(--${group}, var(--held))`);

/** @param {HTMLElement} link @param {boolean} current */
function markCurrent(link, current) {
  if (current) link.setAttribute("aria-current", "true");
  return link;
}

/** A command with a button that copies it.
 * @param {string} text */
function command(text) {
  const made = make("command", { text });
  slot(made, "copy").addEventListener("click", async () => {
    getSelection()?.selectAllChildren(slot(made, "text"));
    await navigator.clipboard?.writeText(text);
    slot(made, "copy").textContent = navigator.clipboard ? "Copied" : "Selected";
  });
  return made;
}

/* What a finding counts as */

/** Colours stand for verdicts after a sweep, and for kinds after a scan. */
const groupFacet = () => (report.verified ? "verdict" : "kind");
const groupMeanings = () => (report.verified ? VERDICTS : KINDS);
/** @param {Finding} finding */
const groupOf = (finding) => finding.verdict ?? finding.kind;
/** 2.28.0.241029 counts as 2.28. */
const releaseOf = remembered((finding) => finding.sdk_version?.split(".", 2).join(".") ?? UNKNOWN);
/** @param {Finding} finding */
const quarterOf = ({ added }) =>
  added ? `${added.date.slice(0, 4)} Q${Math.ceil(+added.date.slice(5, 7) / 3)}` : UNKNOWN;
/** @param {Finding} finding */
const proofOf = (finding) => (finding.proof === undefined ? [] : report.proofs[finding.proof]);
/** The least of any target; more than any if none was measured.
 * @param {Finding} finding */
const headroomOf = (finding) => Math.min(2, ...(finding.evidence ?? []).map((evidence) => evidence.headroom ?? 2));
/** @param {Finding} finding */
const editArgument = (finding) => (finding.proposed_text ? `${finding.id}=${finding.proposed_text}` : finding.id);

const searchedText = remembered((finding) =>
  [
    finding.id,
    `${finding.file}:${finding.line}`,
    finding.name,
    finding.value_text,
    finding.comment,
    finding.stated_reason,
    finding.reason,
    finding.hold,
    finding.sdk_version,
    finding.guards,
    finding.providers,
    finding.platforms,
    finding.notes,
    finding.evidence?.map((evidence) => evidence.detail),
  ]
    .flat()
    .join("\n")
    .toLowerCase(),
);

/** The filters that choose one value, and the values that a finding has.
 * @type {Record<string, (finding: Finding) => string[]>} */
const FACETS = {
  verdict: (finding) => [finding.verdict ?? (finding.hold ? "held" : "unverified")],
  kind: (finding) => [finding.kind],
  provider: (finding) => finding.providers ?? [],
  platform: (finding) => finding.platforms ?? [],
  open: (finding) =>
    finding.verdict !== "unproven"
      ? []
      : proofOf(finding)
          .filter((claim) => claim.state !== "met")
          .map((claim) => claim.name),
  added: (finding) => [quarterOf(finding)],
};

/** @type {Record<string, (a: Finding, b: Finding) => number>} */
const ORDERS = {
  "": (a, b) => urgencyOf(a) - urgencyOf(b),
  age: (a, b) =>
    compareVersions(releaseOf(a), releaseOf(b)) || compareVersions(a.added?.date ?? UNKNOWN, b.added?.date ?? UNKNOWN),
  headroom: (a, b) => headroomOf(a) - headroomOf(b),
};
const urgencyOf = remembered((finding) => Object.keys(VERDICTS).indexOf(FACETS.verdict(finding)[0]));

/* State */

/** @returns {State} */
const readState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The address of `state` with some changes; an empty value clears a parameter.
 * @param {State} state @param {State} changes */
function address(state, changes) {
  const parameters = Object.entries({ ...state, id: "", ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(parameters)}`.replace(/%2F/g, "/");
}

/** @param {string} release @param {State} state */
function isInRange(release, { from, to }) {
  if (release === UNKNOWN || from === UNKNOWN) return release === from || !(from || to);
  return (!from || compareVersions(release, from) >= 0) && (!to || compareVersions(release, to) <= 0);
}

/** The findings that pass every filter.
 * @param {State} state */
function select(state) {
  const words = (state.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const facets = Object.keys(FACETS).filter((name) => state[name]);
  const directory = `${state.path}/`;
  return report.findings.filter(
    (finding) =>
      (!state.id || finding.id.startsWith(state.id)) &&
      (!state.path || finding.file === state.path || finding.file.startsWith(directory)) &&
      facets.every((name) => FACETS[name](finding).includes(state[name])) &&
      isInRange(releaseOf(finding), state) &&
      words.every((word) => searchedText(finding).includes(word)),
  );
}

/** @param {Finding[]} findings @param {string} [path] The directory that they all lie under. */
function commonDirectory(findings, path) {
  let common = findings[0]?.file.split("/").slice(0, -1) ?? [];
  for (const file of new Set(findings.map((finding) => finding.file))) {
    const names = file.split("/");
    const differs = common.findIndex((name, i) => name !== names[i]);
    if (differs >= 0) common = common.slice(0, differs);
  }
  return findings.length ? common.join("/") : (path ?? "");
}

/** What lies directly in the findings' common directory, the largest first. A directory with only one directory in it
 * is passed through.
 * @param {Finding[]} findings @returns {Entry[]} */
function entriesOf(findings) {
  const top = commonDirectory(findings);
  const start = top ? top.length + 1 : 0;
  const groups = groupBy(findings, (finding) => [finding.file.slice(start).split("/", 1)[0]]);
  return [...groups]
    .map(([name, inside]) => {
      const isFile = inside[0].file.length === start + name.length;
      const path = isFile ? inside[0].file : commonDirectory(inside);
      return { name: path.slice(start) + (isFile ? "" : "/"), path, isFile, findings: inside };
    })
    .sort((a, b) => b.findings.length - a.findings.length);
}

/* Totals and pictures */

/** The coloured parts of a bar.
 * @param {Finding[]} findings */
function stack(findings) {
  const groups = groupBy(findings, (finding) => [groupOf(finding)]);
  return groupNames()
    .filter((name) => groups.has(name))
    .map((name) => {
      const part = element("i", "");
      part.style.flexGrow = `${groups.get(name)?.length}`;
      paint(part, name);
      return part;
    });
}

const groupNames = () => Object.keys(groupMeanings());

/** @param {string} name @param {Finding[]} findings */
function tooltip(name, findings) {
  const groups = [...groupBy(findings, (finding) => [groupOf(finding)])];
  return `${name}: ${groups.map(([group, inside]) => `${numeral(inside.length)} ${group}`).join(", ")}`;
}

/** @param {State} state */
function drawTotals(state) {
  const facet = groupFacet();
  const groups = groupBy(select({ ...state, [facet]: "" }), FACETS[facet]);
  byId("totals").replaceChildren(
    ...Object.entries(groupMeanings()).map(([name, meaning]) => {
      const total = make("total", { count: groups.get(name)?.length ?? 0, name, meaning });
      total.setAttribute("href", address(state, { [facet]: state[facet] === name ? "" : name }));
      paint(total, name);
      return markCurrent(total, state[facet] === name);
    }),
  );
}

/** Divides a box among weights, which fall, by halving them and cutting it in two.
 * @param {number[]} weights @param {Box} box @returns {Box[]} */
function divide(weights, box) {
  if (weights.length < 2) return weights.map(() => box);
  const total = weights.reduce((sum, weight) => sum + weight);
  let count = 1;
  let first = weights[0];
  while (count < weights.length - 1 && first + weights[count] / 2 < total / 2) first += weights[count++];
  const [side, start] =
    box.width > TILE_SHAPE * box.height
      ? /** @type {const} */ (["width", "x"])
      : /** @type {const} */ (["height", "y"]);
  const cut = (box[side] * first) / total;
  return [
    ...divide(weights.slice(0, count), { ...box, [side]: cut }),
    ...divide(weights.slice(count), { ...box, [side]: box[side] - cut, [start]: box[start] + cut }),
  ];
}

/** Opens up a directory with most of the findings, and one with a large share if that takes few tiles.
 * @param {Finding[]} findings */
function tilesOf(findings) {
  /** @param {Entry} entry */
  const isLarge = ({ isFile, findings: inside }) =>
    !isFile && inside.length > findings.length / (entriesOf(inside).length > FEW_TILES ? 2 : 6);
  let entries = entriesOf(findings);
  for (let large = entries.find(isLarge); large; large = entries.find(isLarge)) {
    entries = [...entriesOf(large.findings), ...entries.filter((entry) => entry !== large)];
  }
  entries.sort((a, b) => b.findings.length - a.findings.length);
  const rest = entries.splice(MOST_TILES);
  const others = { name: `${rest.length} more`, path: "", isFile: false, findings: rest.flatMap((e) => e.findings) };
  return rest.length ? [...entries, others] : entries;
}

/** @param {State} state @param {Finding[]} findings */
function drawMap(state, findings) {
  const map = byId("map");
  const whole = { x: 0, y: 0, width: map.clientWidth || 1, height: map.clientHeight || 1 };
  const entries = tilesOf(findings);
  const boxes = divide(
    entries.map((entry) => entry.findings.length),
    whole,
  );
  map.replaceChildren(
    ...entries.map((entry, i) => {
      const { x, y, width, height } = boxes[i];
      const parents = entry.path.split("/");
      const name = entry.path ? parents.pop() + (entry.isFile ? "" : "/") : entry.name;
      const tile = make("tile", {
        name,
        parent: parents.slice(-2).join("/"),
        count: entry.findings.length,
        stack: stack(entry.findings),
      });
      tile.setAttribute("href", address(state, entry.path ? { path: entry.path } : { view: "files" }));
      tile.title = tooltip(entry.path || entry.name, entry.findings);
      tile.classList.toggle("small", width < 44 || height < 40);
      tile.classList.toggle("low", height < 68);
      Object.assign(tile.style, {
        left: `${(100 * x) / whole.width}%`,
        top: `${(100 * y) / whole.height}%`,
        width: `${(100 * width) / whole.width}%`,
        height: `${(100 * height) / whole.height}%`,
      });
      return tile;
    }),
  );
}

/** By SDK release or by the quarter of the commit: whichever is known of more findings, unless one was chosen.
 * @param {State} state */
function drawAges(state) {
  const dated = report.findings.filter((finding) => finding.added).length;
  const versioned = report.findings.filter((finding) => finding.sdk_version).length;
  const byDate = state.age ? state.age === "date" : dated > versioned;
  /** @param {string} name @returns {State} */
  const only = (name) => (byDate ? { added: name } : { from: name, to: name === UNKNOWN ? "" : name });
  const groups = groupBy(select({ ...state, ...only("") }), byDate ? FACETS.added : (finding) => [releaseOf(finding)]);
  const unknown = groups.get(UNKNOWN) ?? [];
  const names = [...groups.keys()].filter((name) => name !== UNKNOWN).sort(compareVersions);
  const tallest = Math.max(...names.map((name) => groups.get(name)?.length ?? 0));

  byId("age-by").replaceChildren(
    ...(dated
      ? [
          markCurrent(element("a", "by SDK", address(state, { age: "sdk" })), !byDate),
          markCurrent(element("a", "by date added", address(state, { age: "date" })), byDate),
        ]
      : ["by SDK version"]),
  );
  byId("ages").hidden = !names.length;
  byId("ages").classList.toggle("crowded", byId("ages").clientWidth / names.length < (byDate ? 60 : 36));
  byId("ages").replaceChildren(
    ...names.map((name) => {
      const inside = groups.get(name) ?? [];
      const column = make("column", { name, count: inside.length, stack: stack(inside) });
      const chosen = Object.entries(only(name)).every(([key, value]) => state[key] === value);
      column.setAttribute("href", address(state, only(chosen ? "" : name)));
      column.title = tooltip(name, inside);
      column.style.setProperty("--share", `${inside.length / tallest}`);
      column.classList.toggle("outside", byDate ? !!state.added && !chosen : !isInRange(name, state));
      return column;
    }),
  );
  byId("ages-note").replaceChildren(
    ...(unknown.length
      ? [
          element(
            "a",
            `${numeral(unknown.length)} of unknown ${byDate ? "date" : "version"}`,
            address(state, only(UNKNOWN)),
          ),
          ...prose(dated ? "" : ". `scan --history` dates them from git."),
        ]
      : []),
  );
}

/* Filters */

const filterForm = () => /** @type {HTMLFormElement} */ (byId("filters"));
/** @param {string} name */
const control = (name) => /** @type {HTMLSelectElement} */ (filterForm().elements.namedItem(name));

/** Each option says how many findings choosing it would leave.
 * @param {State} state @param {string} name @param {string[]} values @param {(value: string) => number} countOf */
function drawChoices(state, name, values, countOf) {
  const chosen = state[name] ?? "";
  const offered = chosen && !values.includes(chosen) ? [...values, chosen] : values;
  control(name).replaceChildren(
    ...["", ...offered].map(
      (value) => new Option(`${value || "any"} (${numeral(countOf(value))})`, value, false, value === chosen),
    ),
  );
  control(name).classList.toggle("set", !!chosen);
  control(name)
    .closest("label")
    ?.toggleAttribute("hidden", !chosen && values.every((value) => value === UNKNOWN || value === "unverified"));
}

/** @param {State} state */
function drawFilters(state) {
  for (const [name, valuesOf] of Object.entries(FACETS)) {
    const others = select({ ...state, [name]: "" });
    const groups = groupBy(others, valuesOf);
    drawChoices(
      state,
      name,
      [...groupBy(report.findings, valuesOf).keys()].sort(compareVersions),
      (value) => (value ? (groups.get(value) ?? []) : others).length,
    );
  }

  const releases = [...new Set(report.findings.map(releaseOf))].sort(compareVersions);
  const groups = [...groupBy(select({ ...state, from: "", to: "" }), (finding) => [releaseOf(finding)])];
  /** @param {State} range */
  const countIn = (range) =>
    groups.reduce(
      (sum, [release, inside]) => sum + (isInRange(release, { ...state, ...range }) ? inside.length : 0),
      0,
    );
  drawChoices(state, "from", releases, (from) => countIn({ from }));
  drawChoices(
    state,
    "to",
    releases.filter((release) => release !== UNKNOWN),
    (to) => countIn({ to }),
  );
  control("sort").value = state.sort ?? "";
  if (control("q").value !== (state.q ?? "")) control("q").value = state.q ?? "";
}

/** @param {State} state @param {string} path */
function drawPath(state, path) {
  const names = path ? path.split("/") : [];
  byId("path").replaceChildren(
    element("a", report.provenance.repository, address(state, { path: "" })),
    ...names.map((name, i) => element("a", name, address(state, { path: names.slice(0, i + 1).join("/") }))),
  );
}

/* One finding */

/** @param {number | string} number @param {string} text @param {string} [style] */
function line(number, text, style) {
  const made = make("line", { number: `${number}`, text });
  if (style) made.classList.add(style);
  return made;
}

/** Lines of the diff, with a gap wherever some are left out.
 * @param {DiffLine[]} lines @param {(line: DiffLine) => Node[]} [heading] What goes above a line. */
function diffListing(lines, heading = () => []) {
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

/** The finding's own lines of the diff, with the unchanged ones next to them.
 * @param {Finding} finding */
function pieceOf(finding) {
  const { lines, own } = pieces.get(finding.id) ?? { lines: [], own: [] };
  const shown = new Set(own);
  for (const index of own) {
    for (const step of [-1, 1]) {
      for (let i = index + step; lines[i]?.[0] === " " && Math.abs(i - index) <= CONTEXT_LINES; i += step) shown.add(i);
    }
  }
  return diffListing([...shown].sort((a, b) => a - b).map((index) => lines[index]));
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

/** @param {Finding} finding */
function factsOf(finding) {
  const { added } = finding;
  const commits = report.provenance.commits_url;
  /** @type {Record<string, Content>} */
  const facts = {
    Change: finding.change,
    Why: finding.reason && prose(finding.reason),
    Held: finding.reason ? null : finding.hold,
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
    ],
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
function rowOf(finding, open) {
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
  paint(row, groupOf(finding));
  row.firstElementChild?.addEventListener("click", complete);
  row.addEventListener("toggle", complete);
  row.open = open;
  if (open) complete();
  return row;
}

/* The views */

/** Adds the first page of items to `parent`, and lets the button add more.
 * @template T @param {HTMLElement} parent @param {T[]} items @param {number} size @param {(item: T) => Node} drawItem */
function paged(parent, items, size, drawItem) {
  let shown = 0;
  const more = byId("more");
  const addPage = () => {
    parent.append(...items.slice(shown, shown + size).map((item) => drawItem(item)));
    shown += size;
    more.hidden = shown >= items.length;
    more.textContent = `Show ${Math.min(size, items.length - shown)} more of ${numeral(items.length - shown)}`;
  };
  more.onclick = addPage;
  addPage();
}

/** @param {State} state @param {Finding[]} findings */
function drawFindings(state, findings) {
  const order = Object.entries(ORDERS).find(([name]) => name === (state.sort ?? ""))?.[1];
  paged(byId("view"), order ? [...findings].sort(order) : findings, PAGE_SIZE, (finding) =>
    rowOf(finding, findings.length === 1),
  );
}

/** @param {State} state @param {Entry[]} entries */
function drawEntries(state, entries) {
  const table = make("files", { head: [...groupNames(), "Oldest SDK"].map((name) => element("th", name)) });
  byId("view").append(table);
  paged(slot(table, "rows"), entries, PAGE_SIZE, ({ name, path, isFile, findings }) => {
    const row = make("file", { name: breakable(name), count: findings.length, stack: stack(findings) });
    const groups = groupBy(findings, (finding) => [groupOf(finding)]);
    const oldest = [...new Set(findings.map(releaseOf))].sort(compareVersions)[0];
    const listing = { path, view: "", sort: "place" };
    slot(row, "name").setAttribute("href", address(state, isFile ? listing : { path }));
    slot(row, "count").setAttribute("href", address(state, listing));
    row.style.setProperty("--share", `${findings.length / entries[0].findings.length}`);
    row.append(
      ...groupNames().map((group) => element("td", `${groups.get(group)?.length ?? ""}`)),
      element("td", oldest === UNKNOWN ? "" : oldest),
    );
    return row;
  });
}

/** @param {State} state @param {Finding[]} findings */
const drawDirectories = (state, findings) => drawEntries(state, entriesOf(findings));

/** @param {State} state @param {Finding[]} findings */
function drawFiles(state, findings) {
  const top = commonDirectory(findings);
  drawEntries(
    state,
    [...groupBy(findings, (finding) => [finding.file])]
      .map(([path, inside]) => ({ name: path.slice(top ? top.length + 1 : 0), path, isFile: true, findings: inside }))
      .sort((a, b) => b.findings.length - a.findings.length),
  );
}

/** A file's diff, in which each finding is named above its first line.
 * @param {Report["diff"][0]} diff */
function fileDiffOf({ file, lines }) {
  const named = new Set();
  const made = make("file-diff", {
    name: file,
    lines: diffListing(lines, ([, , , ids]) =>
      ids.flatMap((id) => {
        const finding = named.has(id) ? undefined : findingsById.get(id);
        named.add(id);
        return finding ? [element("a", finding.change ?? finding.name, address({}, { id }))] : [];
      }),
    ),
  });
  slot(made, "name").setAttribute("href", address({}, { path: file, sort: "place" }));
  return made;
}

/** @param {State} _state @param {Finding[]} findings */
function drawDiff(_state, findings) {
  const changes = findings.filter((finding) => finding.change && !finding.narrowed); // `edit` would remove those
  const files = new Set(findings.filter((finding) => pieces.has(finding.id)).map((finding) => finding.file));
  const isPart = changes.length > 0 && (report.left_out > 0 || findings.length < report.findings.length);
  const apply = make("apply", {
    command: command("git apply unskip.patch"),
    branch: report.branch,
    some: isPart ? command(`unskip edit ${changes.map(editArgument).join(" ")}`) : null,
  });
  slot(apply, "download").setAttribute("href", `data:text/x-patch;base64,${report.patch}`);
  byId("view").append(apply);
  paged(
    byId("view"),
    report.diff.filter(({ file }) => files.has(file)),
    DIFF_PAGE_SIZE,
    fileDiffOf,
  );
}

/* The page */

function draw() {
  const state = readState();
  const findings = select(state);
  const overview = { ...state, id: "" };
  const views = [
    { key: "", name: "Findings", drawView: drawFindings },
    { key: "directories", name: "Directories", drawView: drawDirectories },
    { key: "files", name: "Files", drawView: drawFiles },
    ...(report.diff.length ? [{ key: "diff", name: "Diff", drawView: drawDiff }] : []),
  ];
  const current = views.find(({ key }) => key === state.view) ?? views[0];

  drawTotals(overview);
  drawMap(overview, state.id ? select(overview) : findings);
  drawAges(overview);
  drawFilters(overview);
  drawPath(
    state,
    findings.length && findings[0].file === state.path ? state.path : commonDirectory(findings, state.path),
  );
  byId("views").replaceChildren(
    ...views.map((view) => markCurrent(element("a", view.name, address(state, { view: view.key })), view === current)),
  );
  byId("count").textContent = `${numeral(findings.length)} of ${counted(report.findings.length, "finding")}`;
  byId("reset").hidden = findings.length === report.findings.length;
  byId("reset").setAttribute("href", address({}, { view: current.key }));
  byId("view").replaceChildren();
  current.drawView(state, findings);
  if (!findings.length && report.findings.length) byId("view").append(element("p", "No finding matches."));
  if (state.id) byId("bar").scrollIntoView();
}

/** One sentence on what to do with the report as a whole. */
function outlook() {
  const changes = report.findings.filter((finding) => finding.change).length;
  if (!report.findings.length) return prose("There is nothing to clean up.");
  if (!report.verified && report.diff.length) return prose("These were edited. No test was run.");
  if (!report.verified) return prose("Nothing was run. `unskip verify` shows which of these are no longer needed.");
  if (!changes) return prose("None can be cleaned now. Each finding has its next step.");
  return [
    ...prose(`${numeral(changes)} can be cleaned now. `),
    element("a", "See the diff", "#view=diff"),
    ...prose(report.branch ? `, which is committed on \`${report.branch}\`.` : ", or commit it with `unskip fix`."),
  ];
}

/** What no filter changes. */
function drawFrame() {
  const { url, commit, commits_url: commits, changed_files: changed } = report.provenance;
  const provenance = fill(byId("provenance"), {
    forge: url?.split("/")[2],
    commit: commit?.slice(0, 10),
    changed: changed ? counted(changed, "file") : null,
    how: report.verified ? "swept" : "scanned",
    "left-out": report.left_out ? counted(report.left_out, "finding") : null,
  });
  if (url) slot(provenance, "forge").setAttribute("href", url);
  if (commits) slot(provenance, "commit").setAttribute("href", commits + commit);
  byId("outlook").append(...outlook());
  byId("confidence").textContent = report.confidence;
  byId("headroom-note").hidden = report.findings.every((finding) => headroomOf(finding) > 1);
  byId("pictures").hidden = byId("filters").hidden = !report.findings.length;
  byId("more-filters").toggleAttribute("open", !matchMedia("(max-width: 640px)").matches);
}

function indexPieces() {
  for (const { lines } of report.diff) {
    lines.forEach(([, , , ids], index) => {
      for (const id of ids) {
        if (!pieces.has(id)) pieces.set(id, { lines, own: [] });
        pieces.get(id)?.own.push(index);
      }
    });
  }
}

/** Links change the address themselves, so that the page does not jump to its top for an empty fragment.
 * @param {string} fragment @param {boolean} [replace] Typing makes no history. */
function go(fragment, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", fragment);
  draw();
}

/** Drawing replaces the link, so the keyboard's focus goes to the one in its place.
 * @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element ? event.target.closest("a[href^='#']") : null;
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const part = /** @type {HTMLElement} */ (link.parentElement?.closest("[id]"));
  const index = [...part.querySelectorAll("a")].indexOf(/** @type {HTMLAnchorElement} */ (link));
  event.preventDefault();
  go(link.getAttribute("href") ?? "");
  if (part.id === "view" || part.id === "outlook") byId("bar").scrollIntoView();
  else part.querySelectorAll("a")[index]?.focus({ preventScroll: true });
}

function start() {
  report = JSON.parse(byId("data").textContent ?? "");
  findingsById = new Map(report.findings.map((finding) => [finding.id, finding]));
  indexPieces();
  filterForm().addEventListener("submit", (event) => event.preventDefault());
  filterForm().addEventListener("input", ({ target }) => {
    if (target === control("q")) go(address(readState(), { q: control("q").value }), true);
  });
  filterForm().addEventListener("change", ({ target }) => {
    if (target instanceof HTMLSelectElement) go(address(readState(), { [target.name]: target.value }));
  });
  document.addEventListener("click", followLink);
  addEventListener("hashchange", draw);
  drawFrame();
  draw();
}

document.documentElement.classList.add("scripted");
document.addEventListener("DOMContentLoaded", start);
