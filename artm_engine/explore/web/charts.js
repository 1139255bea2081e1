// Line, area and interval charts.

/** Round values that cover the range. */
function ticks(low, high, about) {
  if (high - low < 1e-9 * Math.abs(high) || high === low) {
    [low, high] = [Math.min(0, low), Math.max(0, high) || (low ? 0 : 1)];
  }
  const power = 10 ** Math.floor(Math.log10((high - low) / about));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (factor * power) <= about + 1e-9);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

const percentTick = (share) => `${Number((100 * share).toPrecision(4))}%`;
const numberTick = (value) => value.toLocaleString("en", { maximumSignificantDigits: 6 });
const path = (points) =>
  points.map(([x, y], i) => `${i ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");
const area = (upper, lower) => `${path([...upper, ...lower.toReversed()])}Z`;

/** Labels along a time axis: round years where they fit, and else evenly spaced periods. */
function timeTicks(column, points, width) {
  const year = (x) => new Date(x * 864e5).getUTCFullYear();
  const [first, last] = [points[0].x, points.at(-1).x];
  if (year(last) - year(first) > 3) {
    return ticks(year(first), year(last), Math.max(2, width / 80))
      .filter(Number.isInteger)
      .map((each) => [Date.UTC(each, 0) / 864e5, String(each)])
      .filter(([x]) => x >= first && x <= last);
  }
  const gap = ((last - first) * (24 + 9 * column.labels[0].length)) / width;
  const kept = [];
  for (const { x, label } of points) if (!kept.length || x - kept.at(-1)[0] >= gap) kept.push([x, label]);
  return kept;
}

/** The grid and the axes' labels, with the functions that place values on them. */
function frame({ width, height, from, to, xTicks, yTicks, yLabel, label }) {
  const left = 12 + 6.5 * largest(yTicks.map((value) => yLabel(value).length));
  const [right, top, bottom] = [width - 8, 8, height - 22];
  const x = (value) => left + (right - left) * (to > from ? (value - from) / (to - from) : 0.5);
  const y = (value) => bottom - ((bottom - top) * (value - yTicks[0])) / (yTicks.at(-1) - yTicks[0]);
  const inside = (at, text) => Math.max(3.4 * text.length, Math.min(at, width - 3.4 * text.length));
  const chart = svg(
    "svg.chart",
    { width, height, role: "img", "aria-label": label },
    yTicks.map((value) => [
      svg("line.grid", { x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text.tick.y", { x: left - 6, y: y(value) + 4 }, yLabel(value)),
    ]),
    xTicks.map(([value, text]) => svg("text.tick.x", { x: inside(x(value), text), y: height - 5 }, text)),
  );
  const nearest = (points, pointer) => {
    const away = (point) => Math.abs(x(point.x) - pointer.clientX + chart.getBoundingClientRect().left);
    return points.reduce((best, point) => (away(point) < away(best) ? point : best));
  };
  return { chart, x, y, nearest };
}

/** Points {x, y}, with a band if they have `low` and `high`, and a dotted line at `level`. */
function lineChart(points, { describe, level, ...options }) {
  const { chart, x, y, nearest } = frame({ from: points[0].x, to: points.at(-1).x, ...options });
  const trace = (key) => points.map((point) => [x(point.x), y(Math.min(point[key], options.yTicks.at(-1)))]);
  const [first, last] = [x(points[0].x), x(points.at(-1).x)];
  if ("low" in points[0]) chart.append(svg("path.band", { d: area(trace("high"), trace("low")) }));
  if (level != null) chart.append(svg("line.level", { x1: first, x2: last, y1: y(level), y2: y(level) }));
  const cursor = svg("circle.cursor", { r: 4, cx: last, cy: y(points.at(-1).y) });
  chart.append(svg("path.line", { d: path(trace("y")) }), cursor);
  if ("low" in points[0]) veilGaps(chart, points, x);
  if (points.length === 1) cursor.classList.add("lone");
  tips.set(chart, (pointer) => {
    if (!pointer) return null;
    const point = nearest(points, pointer);
    cursor.setAttribute("cx", x(point.x));
    cursor.setAttribute("cy", y(point.y));
    return describe(point);
  });
  return chart;
}

function describeEstimate({ label, y, known, low, high, count }) {
  const interval = known ? `95% interval ${percent(low)} to ${percent(high)} · ` : "";
  return [h("strong", `${label}: ${percent(y)}`), h("div.muted", interval, counted(count, "document"))];
}

/** A few documents give a very wide interval, which should not flatten the rest of a chart. */
const reach = (points) => Math.min(largest(points.map((p) => p.high)), 1.6 * largest(points.map((p) => p.y)));

/** Fade a chart over the stretches of time that have no documents. */
function veilGaps(chart, points, x) {
  const steps = points.slice(1).map((point, i) => point.x - points[i].x);
  const usual = steps.toSorted((a, b) => a - b)[steps.length >> 1];
  for (const [i, step] of steps.entries()) {
    const [left, right] = [x(points[i].x + usual / 2), x(points[i + 1].x - usual / 2)];
    const box = { x: left, width: right - left, y: 0, height: chart.getAttribute("height") - 20 };
    if (step > 3.5 * usual) chart.append(svg("rect.veil", { ...box, tip: () => "No documents" }));
  }
}

function timeChart(column, topic) {
  const points = estimates(column, topic);
  return sized((width) =>
    lineChart(points, {
      width,
      height: 220,
      xTicks: timeTicks(column, points, width),
      yTicks: ticks(0, Math.max(reach(points), topic.mean), 4),
      yLabel: percentTick,
      level: topic.mean,
      label: `The topic's share by ${column.name}`,
      describe: describeEstimate,
    }),
  );
}

/** A row for each group: a dot at its mean, on a bar that spans its interval. */
function intervalRows(points, level, top) {
  const row = (point) => {
    const [low, high] = [point.low, point.high].map((end) => Math.min(end, top));
    return h(
      "li",
      { tip: () => describeEstimate(point) },
      h("span.label", h("bdi", point.label), h("small", whole(point.count))),
      h(
        "span.range",
        h("i.mean", { css: { left: along(level, top) } }),
        h("i.span", { css: { left: along(low, top), width: along(high - low, top) } }),
        h("i.point", { css: { left: along(point.y, top) } }),
      ),
      h("span.value", percent(point.y)),
    );
  };
  return h("ul.rows.intervals", points.map(row));
}

function sparkline(column, topic) {
  const points = estimates(column, topic);
  const [from, span] = [points[0].x, points.at(-1).x - points[0].x];
  const top = largest(points.map((point) => point.y)) || 1;
  const line = points.map(({ x, y }) => [(110 * (x - from)) / span, 23 - (21 * y) / top]);
  return svg(
    "svg.spark",
    { viewBox: "0 0 110 24", "aria-hidden": "true" },
    svg("path.band", { d: `${path(line)}V24H0Z` }),
    svg("path.line", { d: path(line) }),
  );
}

const ruler = document.createElement("canvas").getContext("2d");
const typeface = getComputedStyle(document.body).fontFamily;

function textWidth(text, size) {
  ruler.font = `500 ${size}px ${typeface}`;
  return ruler.measureText(text).width;
}
