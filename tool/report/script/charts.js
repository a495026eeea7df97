/* The totals, the map of directories and the chart of ages. */
import {
  byId,
  element,
  LETTER_WIDTH,
  LINE_HEIGHT,
  make,
  makeOneStop,
  markCurrent,
  numeral,
  paint,
  prose,
} from "./elements.js";
import {
  address,
  compareVersions,
  entriesOf,
  FACETS,
  groupBy,
  groupFacet,
  groupMeanings,
  groupNames,
  groupOf,
  isInRange,
  NONE,
  releaseOf,
  report,
  select,
  UNKNOWN,
} from "./model.js";

const MOST_TILES = 60;
const FEW_TILES = 8;
const TILE_SHAPE = 1.6; // wider than high, like a name

/** The coloured parts of a bar.
 * @param {Finding[]} findings */
export function stack(findings) {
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

/** @param {string} name @param {Finding[]} findings */
function tooltip(name, findings) {
  const groups = [...groupBy(findings, (finding) => [groupOf(finding)])];
  return `${name}: ${groups.map(([group, inside]) => `${numeral(inside.length)} ${group}`).join(", ") || NONE}`;
}

/** @param {State} state */
export function drawTotals(state) {
  const facet = groupFacet();
  const groups = groupBy(select({ ...state, [facet]: "" }), FACETS[facet]);
  byId("totals").replaceChildren(
    ...groupNames().map((name) => {
      const meaning = groupMeanings()[name];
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
  const others = { path: "", isFile: false, findings: rest.flatMap((entry) => entry.findings) };
  return rest.length ? [...entries, others] : entries;
}

/** @param {State} state @param {Finding[]} findings */
export function drawMap(state, findings) {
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
      const name = entry.path ? parents.pop() + (entry.isFile ? "" : "/") : "others";
      const tile = make("tile", {
        name,
        parent: parents.slice(-2).join("/"),
        count: entry.findings.length,
        stack: stack(entry.findings),
      });
      tile.setAttribute("href", address(state, entry.path ? { path: entry.path } : { view: "files" }));
      tile.title = tooltip(entry.path || name, entry.findings);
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
  makeOneStop(map);
}

/** Every quarter from the oldest finding's to the newest's. */
function allQuarters() {
  const known = [...groupBy(report.findings, FACETS.added).keys()].filter((name) => name !== UNKNOWN);
  const numbers = known.map((name) => 4 * +name.slice(0, -3) + +name.slice(-1) - 1);
  const first = Math.min(...numbers);
  return Array.from(
    { length: Math.max(...numbers) - first + 1 },
    (_, i) => `${Math.floor((first + i) / 4)} Q${((first + i) % 4) + 1}`,
  );
}

/** All columns are in view. Where their labels would touch, versions stand upright and quarters take turns.
 * @param {HTMLElement} chart @param {string[]} names @param {boolean} byDate */
function fitLabels(chart, names, byDate) {
  const length = LETTER_WIDTH * Math.max(...names.map((name) => name.length + 1));
  const isCrowded = chart.clientWidth / names.length < length;
  const isUpright = isCrowded && !byDate;
  const margin = isCrowded ? (isUpright ? LINE_HEIGHT : length) / 2 : 0;
  const width = (chart.clientWidth - 2 * margin) / names.length;
  const fewest = Math.ceil((isUpright ? LINE_HEIGHT : length) / width);
  const step = byDate && fewest > 2 ? 4 * Math.ceil(fewest / 4) : fewest;

  chart.style.setProperty("--margin", `${margin}px`);
  chart.style.setProperty("--label-length", `${length}px`);
  chart.classList.toggle("upright", isUpright);
  chart.classList.toggle("narrow", width < 4 * LETTER_WIDTH);
  chart.classList.toggle("thinnest", width < LINE_HEIGHT - 2);
  for (const [i, column] of [...chart.children].reverse().entries())
    column.classList.toggle("unlabelled", i % step > 0);
}

/** By SDK release or by the quarter of the commit: whichever is known of more findings, unless one was chosen.
 * @param {State} state */
export function drawAges(state) {
  const dated = report.findings.filter((finding) => finding.added).length;
  const versioned = report.findings.filter((finding) => finding.sdk_version).length;
  const byDate = dated > 0 && (state.age ? state.age === "date" : dated > versioned);
  /** @param {string} name @returns {State} */
  const only = (name) => (byDate ? { added: name } : { from: name, to: name === UNKNOWN ? "" : name });
  const groups = groupBy(select({ ...state, ...only("") }), byDate ? FACETS.added : (finding) => [releaseOf(finding)]);
  const unknown = groups.get(UNKNOWN) ?? [];
  const names = byDate ? allQuarters() : [...groups.keys()].filter((name) => name !== UNKNOWN).sort(compareVersions);
  const tallest = Math.max(1, ...names.map((name) => groups.get(name)?.length ?? 0));

  byId("age-by").replaceChildren(
    ...(dated
      ? [
          markCurrent(element("a", "by SDK", address(state, { age: "sdk" })), !byDate),
          markCurrent(element("a", "by date added", address(state, { age: "date" })), byDate),
        ]
      : ["by SDK version"]),
  );
  byId("ages").hidden = !names.length;
  byId("ages").replaceChildren(
    ...names.map((name) => {
      const inside = groups.get(name) ?? [];
      const column = make("column", { name, count: inside.length || "", stack: stack(inside) });
      const chosen = Object.entries(only(name)).every(([key, value]) => state[key] === value);
      column.setAttribute("href", address(state, only(chosen ? "" : name)));
      column.title = tooltip(name, inside);
      column.style.setProperty("--share", `${inside.length / tallest}`);
      column.classList.toggle("outside", byDate ? !!state.added && !chosen : !isInRange(name, state));
      return column;
    }),
  );
  fitLabels(byId("ages"), names, byDate);
  makeOneStop(byId("ages"));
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
