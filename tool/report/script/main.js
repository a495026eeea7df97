/* Draws the report that html.c puts into page.html, and moves about in it.
 *
 * All state is in the address's fragment, so every view can be linked to: controls only change the fragment, and
 * `draw` makes the page from it. html.c joins the modules into one script, so no two may declare the same name. */
import { drawAges, drawMap, drawTotals } from "./charts.js";
import { byId, counted, element, fill, markCurrent, numeral, prose, slot, stopsIn } from "./elements.js";
import { control, drawFilters, drawLeftOut, drawPath, filterForm } from "./filters.js";
import { address, headroomOf, loadReport, readState, report, select } from "./model.js";
import { drawTrend } from "./trend.js";
import { VIEWS } from "./views.js";

function drawPictures() {
  const overview = { ...readState(), id: "" };
  drawMap(overview, select(overview));
  drawAges(overview);
  drawTrend(overview);
}

function draw() {
  const state = readState();
  const findings = select(state);
  const overview = { ...state, id: "" };
  const views = VIEWS.filter((view) => view.isOffered());
  const current = views.find(({ key }) => key === state.view) ?? views[0];

  drawTotals(overview);
  drawPictures();
  drawFilters(overview);
  drawPath(state, findings);
  drawLeftOut(state, findings);
  byId("views").replaceChildren(
    ...views.map((view) => markCurrent(element("a", view.name, address(state, { view: view.key })), view === current)),
  );
  byId("count").textContent = `${numeral(findings.length)} of ${counted(report.findings.length, "finding")}`;
  byId("reset").hidden = findings.length === report.findings.length;
  byId("reset").setAttribute("href", address({}, { view: current.key }));
  byId("view").setAttribute("aria-label", current.name);
  byId("view").replaceChildren();
  current.drawView(state, findings);
  if (!findings.length && report.findings.length) byId("view").append(element("p", "No finding matches."));
}

/** One sentence on what to do with the report as a whole. */
function outlook() {
  const changes = report.findings.filter((finding) => finding.change).length;
  if (!report.findings.length) return prose("There is nothing to clean up.");
  if (!report.verified && report.diff.length) return prose("These were edited. No test was run.");
  if (!report.verified) return prose("Nothing was run. `unskip verify` shows which of these are no longer needed.");
  if (!changes) return prose("None can be cleaned now. Each finding has its next step.");
  return [
    element("a", `${numeral(changes)} can be cleaned now`, "#change=changed"),
    ". ",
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

/* Moving about */

/** The keyboard's focus as the part of the page that has it, and its number among that part's stops.
 * @param {?Element} focused @returns {Place["focus"]} */
function locate(focused) {
  const part = focused?.closest("[id]");
  return part instanceof HTMLElement ? [part.id, stopsIn(part).indexOf(/** @type {HTMLElement} */ (focused))] : null;
}

/** Drawing replaces links, so the focus goes to the one in the same place, or else to the view.
 * @param {Place["focus"]} focus */
function refocus(focus) {
  if (!focus) return;
  const stops = stopsIn(byId(focus[0]));
  const target = stops[focus[1]] ?? stops[0] ?? byId(focus[0]);
  target.focus({ preventScroll: true });
  if (document.activeElement !== target) byId("view").focus({ preventScroll: true });
}

/** Stores with this entry of the browser's history what its address does not say. */
function rememberPlace() {
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".finding[open]")]);
  /** @type {Place} */
  const place = {
    top: byId("view").getBoundingClientRect().top,
    pages: +(byId("more").getAttribute("value") ?? 1),
    opened: rows.map((row) => row.dataset.id),
    focus: locate(document.activeElement),
  };
  history.replaceState(place, "");
}

function showView() {
  byId("bar").scrollIntoView();
  byId("view").focus({ preventScroll: true });
}

/** Draws the page as the browser has arrived at it: as it was left, if it was here before. */
function arrive() {
  /** @type {?Place} */
  const place = history.state;
  draw();
  if (!place) {
    if (readState().id) showView();
    return;
  }
  for (let page = 1; page < place.pages && !byId("more").hidden; page++) byId("more").click();
  for (const row of byId("view").querySelectorAll("details")) {
    if (!row.open && place.opened.includes(row.dataset.id)) row.querySelector("summary")?.click();
  }
  refocus(place.focus);
  scrollBy(0, byId("view").getBoundingClientRect().top - place.top);
}

/** Links change the address themselves, so that the page does not jump to its top for an empty fragment.
 * @param {string} fragment @param {boolean} [replace] Typing makes no history. */
function go(fragment, replace) {
  if (!replace) rememberPlace();
  history[replace ? "replaceState" : "pushState"](null, "", fragment);
  draw();
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const fragment = link?.getAttribute("href");
  if (!link || !fragment || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (!fragment.startsWith("#")) return rememberPlace();

  event.preventDefault();
  if (link.dataset.focus) return link.dataset.focus === "view" ? showView() : byId(link.dataset.focus).focus();
  const focus = locate(link);
  go(fragment);
  if (["view", "outlook", "left-out"].includes(focus?.[0] ?? "")) showView();
  else refocus(focus);
}

/** @param {Event} event */
function followChoice({ target }) {
  if (!(target instanceof HTMLSelectElement)) return;
  go(address(readState(), { [target.name]: target.value }));
  if (target.closest("[hidden]")) byId("view").focus({ preventScroll: true });
}

function start() {
  let width = innerWidth;
  loadReport();
  history.scrollRestoration = "manual";
  filterForm().addEventListener("submit", (event) => event.preventDefault());
  filterForm().addEventListener("change", followChoice);
  control("q").addEventListener("input", () => go(address(readState(), { q: control("q").value }), true));
  document.addEventListener("click", followLink);
  addEventListener("popstate", arrive);
  addEventListener("beforeunload", rememberPlace);
  addEventListener("resize", () => {
    if (innerWidth !== width) drawPictures();
    width = innerWidth;
  });
  drawFrame();
  arrive();
}

document.documentElement.classList.add("scripted");
document.addEventListener("DOMContentLoaded", start);
