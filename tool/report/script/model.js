/* The report, what each finding counts as, and which findings an address selects. */
import { byId } from "./elements.js";

export const UNKNOWN = "unknown";
export const NONE = "none";

/** In the order of the work to do.
 * @type {Record<string, string>} */
const VERDICTS = {
  stale: "proven removable",
  loose: "can be tightened",
  narrowed: "now only where it fails",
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
/** Filled once the page has loaded. */
export const report = /** @type {PageData} */ ({});
/** @type {Map<string, Finding>} */
export const findingsById = new Map();
/** The providers that some finding names.
 * @type {Set<string>} */
const knownProviders = new Set();
let someAreNarrowed = false;
/** The lines of the diff that each finding has.
 * @type {Map<string, {lines: DiffLine[], own: number[]}>} */
export const pieces = new Map();

/** Orders 2.9 before 2.10. */
export const compareVersions = new Intl.Collator("en", { numeric: true }).compare;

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

/** @template T @param {T[]} findings @param {(finding: T) => string[]} keysOf */
export function groupBy(findings, keysOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const finding of findings) {
    for (const key of keysOf(finding)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(finding);
    }
  }
  return groups;
}

/* What a finding counts as */

/** Colours stand for verdicts after a sweep, and for kinds after a scan. */
export const groupFacet = () => (report.verified ? "verdict" : "kind");
export const groupMeanings = () => (report.verified ? VERDICTS : KINDS);
export const groupNames = () => Object.keys(groupMeanings()).filter((name) => name !== "narrowed" || someAreNarrowed);
/** @param {Finding} finding */
const verdictOf = (finding) => (finding.narrowed && finding.verdict === "needed" ? "narrowed" : finding.verdict);
/** @param {Finding} finding */
export const groupOf = (finding) => verdictOf(finding) ?? finding.kind;
/** 2.28.0.241029 counts as 2.28.
 * @param {string} version */
export const shortVersion = (version) => version.split(".", 2).join(".");
export const releaseOf = remembered((finding) => shortVersion(finding.sdk_version ?? UNKNOWN));
/** @param {Finding} finding */
const quarterOf = ({ added }) =>
  added ? `${added.date.slice(0, 4)} Q${Math.ceil(+added.date.slice(5, 7) / 3)}` : UNKNOWN;
/** @param {Finding} finding */
export const proofOf = (finding) => (finding.proof === undefined ? [] : report.proofs[finding.proof]);
/** The least of any target; more than any if none was measured.
 * @param {Finding} finding */
export const headroomOf = (finding) =>
  Math.min(2, ...(finding.evidence ?? []).map((evidence) => evidence.headroom ?? 2));
/** @param {string[] | undefined} values */
const orNone = (values) => (values?.length ? values : [NONE]);

/** What names no provider counts for one whose directory it lies in.
 * @param {Placed} finding */
function providersOf({ providers, file }) {
  if (providers?.length) return providers;
  const names = file.toLowerCase().split("/").slice(0, -1);
  return orNone([...new Set(names.filter((name, i) => knownProviders.has(name) || names[i - 1] === "providers"))]);
}

/** @param {Finding} finding */
function changesOf({ id, change, narrowed, proposed_text: tightened }) {
  if (!change) return [report.verified && pieces.has(id) ? "annotated" : "unchanged"];
  return ["changed", ...(narrowed ? ["narrowed"] : []), ...(tightened ? ["tightened"] : narrowed ? [] : ["removed"])];
}

const searchedText = remembered((finding) =>
  [
    finding.id,
    `${finding.file}:${finding.line}`,
    finding.name,
    finding.enabled_name,
    finding.test,
    finding.value_text,
    Object.values(finding.added ?? {}),
    finding.owners,
    finding.tickets,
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

/** The filters that can also tell of a workaround that is gone.
 * @type {Record<string, (finding: Placed) => string[]>} */
export const LASTING_FACETS = {
  kind: (finding) => [finding.kind],
  provider: providersOf,
  owner: (finding) => orNone(finding.owners),
};

/** The filters that choose one value, and the values that a finding has.
 * @type {Record<string, (finding: Finding) => string[]>} */
export const FACETS = {
  ...LASTING_FACETS,
  verdict: (finding) => [verdictOf(finding) ?? (finding.hold ? "held" : "unverified")],
  change: changesOf,
  platform: (finding) => orNone(finding.platforms),
  author: (finding) => [finding.added?.author ?? UNKNOWN],
  ticket: (finding) => orNone(finding.tickets),
  open: (finding) =>
    finding.verdict !== "unproven"
      ? []
      : proofOf(finding)
          .filter((claim) => claim.state !== "met")
          .map((claim) => claim.name),
  added: (finding) => [quarterOf(finding)],
};

/** @type {Record<string, (a: Finding, b: Finding) => number>} */
export const ORDERS = {
  "": (a, b) => urgencyOf(a) - urgencyOf(b),
  age: (a, b) =>
    compareVersions(a.added?.date ?? UNKNOWN, b.added?.date ?? UNKNOWN) || compareVersions(releaseOf(a), releaseOf(b)),
  headroom: (a, b) => headroomOf(a) - headroomOf(b),
};
const urgencyOf = remembered((finding) => Object.keys(VERDICTS).indexOf(FACETS.verdict(finding)[0]));

/* State */

/** @returns {State} */
export const readState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The address of `state` with some changes; an empty value clears a parameter.
 * @param {State} state @param {State} changes */
export function address(state, changes) {
  const parameters = Object.entries({ ...state, id: "", ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(parameters)}`.replace(/%2F/g, "/");
}

/** @param {string} release @param {State} state */
export function isInRange(release, { from, to }) {
  if (release === UNKNOWN || from === UNKNOWN) return release === from || !(from || to);
  return (!from || compareVersions(release, from) >= 0) && (!to || compareVersions(release, to) <= 0);
}

/** @param {Placed} finding @param {string} [path] */
export const isUnder = ({ file }, path) => !path || file === path || file.startsWith(`${path}/`);

/** The findings that pass every filter.
 * @param {State} state */
export function select(state) {
  const words = (state.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const facets = Object.keys(FACETS).filter((name) => state[name]);
  return report.findings.filter(
    (finding) =>
      (!state.id || finding.id.startsWith(state.id)) &&
      isUnder(finding, state.path) &&
      facets.every((name) => FACETS[name](finding).includes(state[name])) &&
      isInRange(releaseOf(finding), state) &&
      words.every((word) => searchedText(finding).includes(word)),
  );
}

/** @param {Finding[]} findings */
function commonDirectory(findings) {
  let common = findings[0]?.file.split("/").slice(0, -1) ?? [];
  for (const file of new Set(findings.map((finding) => finding.file))) {
    const names = file.split("/");
    const differs = common.findIndex((name, i) => name !== names[i]);
    if (differs >= 0) common = common.slice(0, differs);
  }
  return common.join("/");
}

/** What lies directly in the findings' common directory, the largest first. A directory with only one directory in it
 * is passed through.
 * @param {Finding[]} findings @returns {Entry[]} */
export function entriesOf(findings) {
  const top = commonDirectory(findings);
  const start = top ? top.length + 1 : 0;
  const groups = groupBy(findings, (finding) => [finding.file.slice(start).split("/", 1)[0]]);
  return [...groups]
    .map(([name, inside]) => {
      const isFile = inside[0].file.length === start + name.length;
      const path = isFile ? inside[0].file : commonDirectory(inside);
      return { path, isFile, findings: inside };
    })
    .sort((a, b) => b.findings.length - a.findings.length);
}

/** An entry's path from where the path filter stands.
 * @param {Entry} entry @param {State} state */
export function nameBelow({ path, isFile }, state) {
  const start = path === state.path ? path.lastIndexOf("/") + 1 : state.path ? state.path.length + 1 : 0;
  return path.slice(start) + (isFile ? "" : "/");
}

export function loadReport() {
  Object.assign(report, JSON.parse(byId("data").textContent ?? ""));
  someAreNarrowed = report.findings.some((finding) => verdictOf(finding) === "narrowed");
  for (const finding of report.findings) {
    findingsById.set(finding.id, finding);
    for (const provider of finding.providers ?? []) knownProviders.add(provider);
  }
  for (const { lines } of report.diff) {
    lines.forEach(([, , , ids], index) => {
      for (const id of ids) {
        if (!pieces.has(id)) pieces.set(id, { lines, own: [] });
        pieces.get(id)?.own.push(index);
      }
    });
  }
}
