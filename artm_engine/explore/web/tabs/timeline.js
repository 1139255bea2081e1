// Topics in time: events, then permanent topics.
{
  const time = data.tabs.timeline;

  const trend = (own, height) => {
    const points = time.at
      .map((x, i) => ({ x, y: own.shares[i], label: time.labels[i], count: time.counts[i] }))
      .filter((point) => point.count)
      .map((point) => ({ ...point, low: 0, high: point.y }));
    return sized((width) =>
      lineChart(points, {
        width,
        height,
        xTicks: timeTicks(time, points, width),
        yTicks: ticks(0, largest(own.shares), height > 150 ? 4 : 2),
        yLabel: percentTick,
        level: own.mean,
        label: `The topic's share by ${time.step}`,
        describe: describeEstimate,
      }),
    );
  };

  const half = ({ first, last }) => (first === last ? `in ${first}` : `from ${first} to ${last}`);

  const panel = (own) =>
    h(
      "figure",
      { tint: topics.get(own.id) },
      h("figcaption", topicLink(topics.get(own.id)), own.kind === "event" && h("strong", own.peak)),
      trend(own, 120),
    );

  const group = (kind, title, about, order) => {
    const found = time.topics.filter((own) => own.kind === kind).sort(order);
    const panels = (some) => {
      // "Show all" adds charts to a view that has been drawn.
      queueMicrotask(drawSized);
      return h("div.panels", some.map(panel));
    };
    return card(title, about, found.length ? atFirst(found, 24, panels) : note("There are none."));
  };

  moreTabs.set("time", "Time");
  views.set("time", () => ({
    title: "Time",
    content: [
      h("div.masthead", heading("Time")),
      h(
        "p.lead",
        "Each topic's mean share of a document, by ",
        h("bdi", time.column),
        `, in steps of ${/^\d/.test(time.step) ? "" : "one "}${time.step}.`,
        time.merged > 1 && ` A point joins ${time.merged} of them.`,
      ),
      group("event", "Events", "Half of each falls within a fifth of the time. In the order of their peaks.", (a, b) =>
        a.peak.localeCompare(b.peak, "en", { numeric: true }),
      ),
      group("permanent", "Permanent topics", "The steadiest come last.", (a, b) => a.span - b.span),
    ],
  }));

  moreCards.push((topic) => {
    const own = time.topics.find(({ id }) => id === topic.id);
    if (!own) return null;
    const title = own.kind === "event" ? "An event" : "A permanent topic";
    // The next card has this chart already, unless the page's documents are not those that were learned.
    const repeated = timeline && String(timeline.at) === String(time.at.filter((_, i) => time.counts[i]));
    return card(title, `It peaks in ${own.peak}, and half of it lies ${half(own)}.`, !repeated && trend(own, 180));
  });
}
