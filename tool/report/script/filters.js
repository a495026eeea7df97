/* The form of filters, and the note on what they leave out. */
import { byId, counted, element, markCurrent, numeral } from "./elements.js";
import {
  address,
  compareVersions,
  entriesOf,
  FACETS,
  groupBy,
  isInRange,
  NONE,
  nameBelow,
  releaseOf,
  report,
  select,
  UNKNOWN,
} from "./model.js";

export const filterForm = () => /** @type {HTMLFormElement} */ (byId("filters"));
/** @param {string} name */
export const control = (name) => /** @type {HTMLSelectElement} */ (filterForm().elements.namedItem(name));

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
    ?.toggleAttribute(
      "hidden",
      !chosen && values.every((value) => [UNKNOWN, NONE, "unverified", "unchanged"].includes(value)),
    );
}

/** @param {State} state */
export function drawFilters(state) {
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

/** The path filter: a link to each directory above, and a choice of what lies below.
 * @param {State} state @param {Finding[]} findings */
export function drawPath(state, findings) {
  const names = state.path ? state.path.split("/") : [];
  const below = entriesOf(findings).filter((entry) => entry.path !== state.path);
  byId("crumbs").replaceChildren(
    ...[report.provenance.repository, ...names].map((name, i) =>
      markCurrent(element("a", name, address(state, { path: names.slice(0, i).join("/") })), i === names.length),
    ),
  );
  control("path").replaceChildren(
    new Option("everything here", state.path ?? ""),
    ...below.map((entry) => new Option(`${nameBelow(entry, state)} (${numeral(entry.findings.length)})`, entry.path)),
  );
  control("path").hidden = !below.length;
}

/** Says what a filter had nothing to go by, and leads there.
 * @param {State} state @param {Finding[]} findings */
export function drawLeftOut(state, findings) {
  /** @type {[chosen: string, what: string, changes: State][]} */
  const filters = [
    [state.provider, "provider", { provider: NONE }],
    [state.platform, "platform", { platform: NONE }],
    [state.from || state.to, "SDK version", { from: UNKNOWN, to: "" }],
    [state.added, "date", { added: UNKNOWN }],
    [state.author, "author", { author: UNKNOWN }],
  ];
  const placed = state.provider && state.provider !== NONE ? findings.filter((f) => !f.providers).length : 0;
  byId("left-out").replaceChildren(
    ...(placed ? [`Counted for ${state.provider} by their directory alone: ${numeral(placed)}. `] : []),
    ...filters.flatMap(([chosen, what, changes]) => {
      const count = chosen && chosen !== NONE && chosen !== UNKNOWN ? select({ ...state, ...changes }).length : 0;
      const link = element("a", `${counted(count, "finding")} with no ${what}`, address(state, changes));
      return count ? ["Left out: ", link, ". "] : [];
    }),
  );
}
