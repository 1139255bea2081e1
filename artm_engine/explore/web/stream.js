// All the topics over time.

/** All the topics' shares over time, stacked in the spectrum's order. */
function streamChart(column) {
  const layers = data.topics.map((topic) => [topic, estimates(column, topic)]).reverse();
  return sized((width) => {
    const periods = layers[0][1];
    const { chart, x, y, nearest } = frame({
      width,
      height: 380,
      from: periods[0].x,
      to: periods.at(-1).x,
      xTicks: timeTicks(column, periods, width),
      yTicks: ticks(0, 1, 2),
      yLabel: percentTick,
      label: `The topics' shares by ${column.name}`,
    });
    const trace = (heights) => periods.map((period, i) => [x(period.x), y(heights[i])]);
    const names = svg("g.layer-names");
    let floor = periods.map(() => 0);
    for (const [topic, points] of layers) {
      const roof = floor.map((below, i) => below + points[i].y);
      const tip = (pointer) => pointer && [topicName(topic), describeEstimate(nearest(points, pointer))];
      const shape = svg("path.layer", { d: area(trace(roof), trace(floor)) });
      chart.append(svg("a", { href: topicAddress(topic), tabindex: -1, tint: topic, tip }, shape));
      const fitted = (name) => layerName(name, trace(roof), trace(floor));
      const parts = topic.name.split(", ");
      names.append(fitted(topic.name) ?? fitted(parts.slice(0, 2).join(", ")) ?? fitted(parts[0]) ?? "");
      floor = roof;
    }
    chart.append(names);
    veilGaps(chart, periods, x);
    return chart;
  });
}

/** A name where its layer has the most room for it, if there is enough anywhere. */
function layerName(name, roof, floor) {
  const width = textWidth(name, 11.5) + 8;
  let best = { room: 12 };
  for (const [first, [left]] of roof.entries()) {
    const last = roof.findIndex(([x]) => x >= left + width);
    if (last < 0) break;
    const top = largest(roof.slice(first, last + 1).map(([, y]) => y));
    const bottom = Math.min(...floor.slice(first, last + 1).map(([, y]) => y));
    if (bottom - top > best.room)
      best = { room: bottom - top, x: (left + roof[last][0]) / 2, y: (top + bottom) / 2 };
  }
  return best.x ? svg("text", { x: best.x, y: best.y + 4 }, name) : null;
}
