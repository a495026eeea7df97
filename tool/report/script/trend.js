/* The number of workarounds over time: a line for the total, and under it bars for what each period added and removed. */
import { byId, element, LETTER_WIDTH, numeral } from "./elements.js";
import { groupBy, isUnder, LASTING_FACETS, report, select, shortVersion } from "./model.js";

/** In pixels from the top of the chart. */
const ROWS = { versions: 11, top: 18, zero: 128, bars: 163, periods: 206 };
const BAR_HEIGHT = 26;
const PERIODS_IN_A_YEAR = { day: 365, month: 12, quarter: 4 };

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string | Node} [content] */
function shape(tag, attributes, content = "") {
  const made = document.createElementNS(byId("trend-chart").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(content);
  return made;
}

/** @param {Lifetime[]} lifetimes */
const sumOf = (lifetimes) => lifetimes.reduce((sum, lifetime) => sum + lifetime.count, 0);

/** The total before the first period, and after each day on which it changed.
 * @param {Trend} trend @param {Lifetime[]} lifetimes @returns {Step[]} */
function stepsOf(trend, lifetimes) {
  const additions = groupBy(lifetimes, ({ from }) => (from ? [from] : []));
  const removals = groupBy(lifetimes, ({ until }) => (until ? [until] : []));
  let total = sumOf(lifetimes.filter(({ from }) => !from));
  return [
    { day: trend.periods[0].start, added: 0, removed: 0, total },
    ...[...new Set([...additions.keys(), ...removals.keys()])].sort().map((day) => {
      const [added, removed] = [additions, removals].map((days) => sumOf(days.get(day) ?? []));
      total += added - removed;
      return { day, added, removed, total };
    }),
  ];
}

/** The report's periods, with the figures of these steps.
 * @param {Trend} trend @param {Step[]} steps */
function periodsOf(trend, steps) {
  let total = steps[0].total;
  return trend.periods.map(({ name, start }, i) => {
    const end = trend.periods[i + 1]?.start ?? trend.end;
    const inside = steps.filter(({ day }) => day >= start && day < end);
    const added = inside.reduce((sum, step) => sum + step.added, 0);
    const removed = inside.reduce((sum, step) => sum + step.removed, 0);
    const upgrades = trend.sdk_upgrades.filter(({ date }) => date >= start && date < end);
    total += added - removed;
    return { name, start, end, added, removed, total, versions: upgrades.map(({ version }) => version).join(", ") };
  });
}

/** Those labels that have room, from the newest back.
 * @param {{text: string, x: number}[]} labels @param {number} y @param {number} width */
function labelsOf(labels, y, width) {
  let free = width;
  return [...labels].reverse().flatMap(({ text, x }) => {
    const length = LETTER_WIDTH * text.length;
    const left = Math.min(Math.max(x - length / 2, 0), width - length);
    if (left + length > free) return [];
    free = left - LETTER_WIDTH;
    return [shape("text", { x: left + length / 2, y, "text-anchor": "middle" }, text)];
  });
}

/** @param {Trend} trend @param {Step[]} steps @param {ReturnType<typeof periodsOf>} periods @param {number} width */
function chartOf(trend, steps, periods, width) {
  const highest = Math.max(1, ...steps.map((step) => step.total));
  const busiest = Math.max(1, ...periods.flatMap((period) => [period.added, period.removed]));
  const left = LETTER_WIDTH * "removed ".length;
  const [first, last] = [steps[0].day, trend.end].map(Date.parse);
  /** @param {string} day */
  const xOf = (day) => left + ((width - left) * (Date.parse(day) - first)) / (last - first);
  /** @param {number} total */
  const yOf = (total) => ROWS.zero - ((ROWS.zero - ROWS.top) * total) / highest;
  /** @param {string} text @param {number} y @param {string} [style] */
  const caption = (text, y, style = "") => shape("text", { x: left - 6, y, "text-anchor": "end", class: style }, text);
  const curve = `M${left} ${yOf(steps[0].total)}${steps.map((s) => `H${xOf(s.day)}V${yOf(s.total)}`).join("")}H${width}`;
  const upgrades = trend.sdk_upgrades.map(({ date, version }) => ({ text: shortVersion(version), x: xOf(date) }));
  const names = periods.map(({ name, start, end }) => ({ text: name, x: (xOf(start) + xOf(end)) / 2 }));

  return [
    shape("path", { class: "area", d: `${curve}V${ROWS.zero}H${left}Z` }),
    shape("path", { class: "axis", d: [ROWS.top, ROWS.zero, ROWS.bars].map((y) => `M${left} ${y}H${width}`).join("") }),
    ...upgrades.map(({ x }) => shape("path", { class: "upgrade", d: `M${x} ${ROWS.versions + 3}V${ROWS.zero}` })),
    shape("path", { class: "curve", d: curve }),
    caption(numeral(highest), ROWS.top + 9),
    caption("0", ROWS.zero),
    caption("added", ROWS.bars - 5, "gained"),
    caption("removed", ROWS.bars + 14, "lost"),
    ...labelsOf(upgrades, ROWS.versions, width),
    ...labelsOf(names, ROWS.periods, width),
    ...periods.flatMap(({ name, start, end, added, removed, total, versions }) => {
      const column = { x: xOf(start), width: Math.max(1, xOf(end) - xOf(start) - 1) };
      const [up, down] = [added, removed].map((count) => Math.ceil((BAR_HEIGHT * count) / busiest));
      const figures = `${name}: ${added} added, ${removed} removed, ${total} in all${versions && `; SDK ${versions}`}`;
      return [
        shape("rect", { ...column, class: "gained", y: ROWS.bars - up, height: up }),
        shape("rect", { ...column, class: "lost", y: ROWS.bars, height: down }),
        shape(
          "rect",
          { ...column, class: "period", y: 0, height: ROWS.bars + BAR_HEIGHT },
          shape("title", {}, figures),
        ),
      ];
    }),
  ];
}

/** Of the last year, or all there is of it.
 * @param {Trend} trend @param {ReturnType<typeof periodsOf>} periods */
function summaryOf(trend, periods) {
  const recent = periods.slice(-PERIODS_IN_A_YEAR[trend.unit]);
  const added = recent.reduce((sum, period) => sum + period.added, 0);
  const removed = recent.reduce((sum, period) => sum + period.removed, 0);
  const now = recent[recent.length - 1].total;
  const course =
    added === removed ? "Level at" : `${added > removed ? "Up" : "Down"} from ${numeral(now - added + removed)} to`;
  return `${course} ${numeral(now)} since ${recent[0].start}: ${numeral(added)} added, ${numeral(removed)} removed.`;
}

/** Of a workaround that is gone, only its path and the lasting facets are known.
 * @param {State} state */
export function drawTrend(state) {
  const { trend } = report;
  byId("trend").hidden = !trend;
  if (!trend) return;

  const facets = Object.keys(LASTING_FACETS).filter((name) => state[name]);
  const lifetimes = trend.lifetimes.filter(
    (item) => isUnder(item, state.path) && facets.every((name) => LASTING_FACETS[name](item).includes(state[name])),
  );
  const steps = stepsOf(trend, lifetimes);
  const periods = periodsOf(trend, steps);
  const isWider = sumOf(lifetimes.filter(({ until }) => !until)) !== select(state).length;
  const chart = byId("trend-chart");

  byId("trend-summary").textContent = summaryOf(trend, periods);
  chart.toggleAttribute("hidden", periods.length < 2);
  chart.replaceChildren(...(periods.length < 2 ? [] : chartOf(trend, steps, periods, chart.clientWidth)));
  byId("trend-note").textContent = [
    "The figures by period.",
    trend.sdk_upgrades.length ? "Dotted lines are SDK upgrades." : "With sdk.pin, SDK upgrades are marked.",
    isWider ? "Of the filters, only path, kind, provider and owner apply here." : "",
    trend.complete ? "" : "This clone lacks some of the history.",
  ].join(" ");
  byId("trend-figures").replaceChildren(
    ...periods.reverse().map(({ name, added, removed, total, versions }) => {
      const row = element("tr", "");
      row.append(...[name, ...[added, removed, total].map(numeral), versions].map((text) => element("td", text)));
      return row;
    }),
  );
}
