/* The views of the findings that the filters leave: a list, tables of groups, and the diff. */
import { stack } from "./charts.js";
import { breakable, byId, command, element, make, numeral, slot, stopsIn } from "./elements.js";
import { diffListing, rowOf, withContext } from "./finding.js";
import {
  address,
  compareVersions,
  entriesOf,
  FACETS,
  findingsById,
  groupBy,
  groupNames,
  groupOf,
  NONE,
  nameBelow,
  ORDERS,
  pieces,
  releaseOf,
  report,
  UNKNOWN,
} from "./model.js";

const PAGE_SIZE = 100;
const DIFF_PAGE_SIZE = 20;

/** Adds the first page of items to `parent`, and lets the button add more. The button's value counts the pages.
 * @template T @param {HTMLElement} parent @param {T[]} items @param {number} size @param {(item: T) => HTMLElement} drawItem */
function paged(parent, items, size, drawItem) {
  let shown = 0;
  const more = /** @type {HTMLButtonElement} */ (byId("more"));
  const addPage = () => {
    const added = items.slice(shown, shown + size).map((item) => drawItem(item));
    parent.append(...added);
    shown += size;
    more.value = `${shown / size}`;
    more.hidden = shown >= items.length;
    more.textContent = `Show ${Math.min(size, items.length - shown)} more of ${numeral(items.length - shown)}`;
    return added;
  };
  more.onclick = () => stopsIn(addPage()[0])[0].focus({ preventScroll: true });
  addPage();
}

/** @param {State} state @param {Finding[]} findings */
function drawFindings(state, findings) {
  const order = Object.entries(ORDERS).find(([name]) => name === (state.sort ?? ""))?.[1];
  paged(byId("view"), order ? [...findings].sort(order) : findings, PAGE_SIZE, (finding) =>
    rowOf(finding, findings.length === 1),
  );
}

/** @param {State} state @param {Group[]} groups */
function drawGroups(state, groups) {
  const table = make("files", { head: [...groupNames(), "Oldest SDK"].map((name) => element("th", name)) });
  groups.sort((a, b) => b.findings.length - a.findings.length);
  byId("view").append(table);
  paged(slot(table, "rows"), groups, PAGE_SIZE, ({ name, only, isOpened, findings }) => {
    const oldest = findings.flatMap((finding) => finding.added?.date ?? []).sort()[0];
    const row = make("file", { name: breakable(name), count: findings.length, oldest, stack: stack(findings) });
    const counts = groupBy(findings, (finding) => [groupOf(finding)]);
    const release = [...new Set(findings.map(releaseOf))].sort(compareVersions)[0];
    const listing = { ...only, view: "", sort: "place" };
    slot(row, "name").setAttribute("href", address(state, isOpened ? only : listing));
    slot(row, "count").setAttribute("href", address(state, listing));
    row.style.setProperty("--share", `${findings.length / groups[0].findings.length}`);
    row.append(
      ...groupNames().map((group) => element("td", `${counts.get(group)?.length ?? ""}`)),
      element("td", release === UNKNOWN ? "" : release),
    );
    return row;
  });
}

/** @param {State} state @param {Entry[]} entries */
function drawEntries(state, entries) {
  drawGroups(
    state,
    entries.map((entry) => ({
      name: nameBelow(entry, state),
      only: { path: entry.path },
      isOpened: !entry.isFile,
      findings: entry.findings,
    })),
  );
}

/** @param {State} state @param {Finding[]} findings */
const drawDirectories = (state, findings) => drawEntries(state, entriesOf(findings));

/** @param {State} state @param {Finding[]} findings */
function drawFiles(state, findings) {
  const files = [...groupBy(findings, (finding) => [finding.file])];
  drawEntries(
    state,
    files.map(([path, inside]) => ({ path, isFile: true, findings: inside })),
  );
}

/** The view that groups findings by their values of one filter.
 * @param {string} facet @param {string} name @returns {View} */
const viewBy = (facet, name) => ({
  key: name.toLowerCase(),
  name,
  isOffered: () => report.findings.some((finding) => ![NONE, UNKNOWN].includes(FACETS[facet](finding)[0])),
  drawView: (state, findings) =>
    drawGroups(
      state,
      [...groupBy(findings, FACETS[facet])].map(([value, inside]) => ({
        name: value,
        only: { [facet]: value },
        isOpened: false,
        findings: inside,
      })),
    ),
});

/** A file's diff, in which each of the `chosen` findings is named above its first line.
 * @param {PageData["diff"][0]} diff @param {Set<string>} chosen */
function fileDiffOf({ file, lines }, chosen) {
  const named = new Set();
  const made = make("file-diff", {
    name: file,
    lines: diffListing(lines, ([, , , ids]) =>
      ids.flatMap((id) => {
        const finding = named.has(id) || !chosen.has(id) ? undefined : findingsById.get(id);
        named.add(id);
        return finding ? [element("a", finding.change ?? finding.name, address({}, { id }))] : [];
      }),
    ),
  });
  slot(made, "name").setAttribute("href", address({}, { path: file, sort: "place" }));
  return made;
}

/** One word for a shell.
 * @param {Finding} finding */
function editArgument({ id, narrowing, proposed_text: tightened }) {
  const word = [id, narrowing ?? tightened].filter(Boolean).join("=");
  return /^[\w=.+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function wholeCleanup() {
  const made = make("apply", { command: command("git apply unskip.patch"), branch: report.branch });
  slot(made, "download").setAttribute("href", `data:text/x-patch;base64,${report.patch}`);
  return made;
}

/** @param {Finding[]} changes */
const partOfCleanup = (changes) =>
  make("apply-some", {
    these: changes.length === 1 ? "this change" : `these ${numeral(changes.length)} changes`,
    some: changes.length ? command(`unskip edit ${changes.map(editArgument).join(" ")}`) : null,
    whole: "See all of it, with its patch",
  });

/** @param {State} _state @param {Finding[]} findings */
function drawDiff(_state, findings) {
  const chosen = new Set(findings.map((finding) => finding.id));
  const isWhole = [...pieces.keys()].every((id) => chosen.has(id));
  const files = report.diff.map(({ file, lines }) => {
    const own = lines.flatMap(([, , , ids], index) => (ids.some((id) => chosen.has(id)) ? [index] : []));
    return { file, lines: isWhole ? lines : withContext(lines, own) };
  });
  const shown = files.filter(({ lines }) => lines.length);

  if (!isWhole) byId("view").append(partOfCleanup(findings.filter((finding) => finding.change)));
  if (findings.length === report.findings.length || isWhole) byId("view").append(wholeCleanup());
  if (!shown.length && findings.length) byId("view").append(element("p", "The cleanup changes none of these."));
  paged(byId("view"), shown, DIFF_PAGE_SIZE, (file) => fileDiffOf(file, chosen));
}

/** @type {View[]} */
export const VIEWS = [
  { key: "", name: "Findings", isOffered: () => true, drawView: drawFindings },
  { key: "directories", name: "Directories", isOffered: () => true, drawView: drawDirectories },
  { key: "files", name: "Files", isOffered: () => true, drawView: drawFiles },
  viewBy("owner", "Owners"),
  viewBy("author", "Authors"),
  viewBy("ticket", "Tickets"),
  { key: "diff", name: "Diff", isOffered: () => report.diff.length > 0, drawView: drawDiff },
];
