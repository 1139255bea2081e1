// Links and places. The map is a grid of latitudes and longitudes, so it needs no tiles.
{
  const { graph, places } = data.tabs.links;
  const shareOf = (flat, topic) => pairs(flat).find(([each]) => each === topic)?.[1] ?? 0;
  const degrees = (angle, signs) => `${Number(Math.abs(angle).toFixed(3))}°${angle ? signs[+(angle < 0)] : ""}`;
  const position = (lat, lon) => `${degrees(lat, "NS")} ${degrees(lon, "EW")}`;

  const citedRows = (topic, most) => {
    const cited = graph.cited[topic.id].slice(0, most);
    const row = ([label, place, share, count]) => {
      const there = place != null && (data.served || documents.has(place));
      const name = h("bdi", place != null && /^\d+$/.test(label) ? `Document ${label}` : label);
      return h(
        "li",
        { tint: topic, tip: () => [h("strong", label), h("div.muted", `${figure(count)} citations in all`)] },
        h("span.label", there ? h("a", { href: `#/document/${place}` }, name) : name),
        bar(share, cited[0][2]),
        h("span.value", percent(share)),
      );
    };
    return h("ul.rows.topic-rows", cited.map(row));
  };

  if (graph) {
    moreTabs.set("links", "Links");
    views.set("links", () => {
      const one = (topic) =>
        card(
          topicLink(topic),
          null,
          h("h3.minor", "Most cited"),
          citedRows(topic, 5),
          graph.links > 0 && [h("h3.minor", "Links to"), topicRows(pairs(graph.flows[topic.id]).slice(0, 3))],
        );
      const summary = facts(
        ["Links", whole(graph.links)],
        ["Within one topic", percent(graph.inside)],
        ["By chance", percent(graph.chance)],
      );
      const cited = data.topics.filter((topic) => graph.cited[topic.id]);
      const content = [
        h("div.masthead", heading("Links"), graph.links > 0 && summary),
        note("A document's influence is its share of the citations that a topic makes."),
        atFirst(cited, 30, (some) => h("div.link-cards", some.map(one))),
      ];
      return { title: "Links", content };
    });
    moreCards.push((topic) =>
      graph.cited[topic.id] ? card("Influence", "Shares of this topic's citations.", citedRows(topic)) : null,
    );
  }

  const marks = (places?.marks ?? []).map(([lat, lon, count, name, topics]) => {
    return { lat, lon, x: lon, count, name, topics };
  });
  // The world is cut at the widest gap between places, which need not be the 180th meridian.
  const around = marks.map(({ lon }) => lon).toSorted((a, b) => a - b);
  const gaps = around.map((lon, i) => lon - (i ? around[i - 1] : around.at(-1) - 360));
  const west = around[gaps.indexOf(largest(gaps))];
  for (const mark of marks) if (mark.lon < west) mark.x += 360;

  /** The range of a coordinate, less the share `trim` of the documents at each end. */
  const extent = (key, trim) => {
    const sorted = marks.toSorted((a, b) => a[key] - b[key]);
    const all = marks.reduce((sum, mark) => sum + mark.count, 0);
    const end = (list, seen = 0) => list.find((mark) => (seen += mark.count) > trim * all)[key];
    const [low, high] = [end(sorted), end(sorted.toReversed())];
    return [(low + high) / 2, 1.3 * Math.max(high - low, 0.02)];
  };

  const markTip = (mark) => [
    h("strong", mark.name ?? position(mark.lat, mark.lon)),
    h("div.muted", counted(mark.count, "document")),
    pairs(mark.topics)
      .slice(0, 4)
      .map(([topic, share]) => h("div", topicName(topic), ` ${percent(share)}`)),
  ];

  const drawMap = (topic, trim, tallest) => (width) => {
    const [[lat, tall], [lon, wide]] = [extent("lat", trim), extent("x", trim)];
    const squeeze = Math.max(0.2, Math.cos((lat * Math.PI) / 180));
    const scale = Math.min(width / (wide * squeeze), tallest / tall);
    const height = Math.max(220, tall * scale);
    const x = (value) => width / 2 + (value - lon) * squeeze * scale;
    const y = (value) => height / 2 - (value - lat) * scale;
    const [across, up] = [width / (squeeze * scale) / 2, height / scale / 2];
    const meridian = (value) => [
      svg("line.grid", { x1: x(value), x2: x(value), y1: 0, y2: height }),
      svg("text.tick", { x: x(value), y: height - 5 }, degrees(((value + 540) % 360) - 180, "EW")),
    ];
    const parallel = (value) => [
      svg("line.grid", { x1: 0, x2: width, y1: y(value), y2: y(value) }),
      y(value) < height - 20 && svg("text.tick", { x: 24, y: y(value) - 3 }, degrees(value, "NS")),
    ];
    const radius = (count) => Math.sqrt(count / marks[0].count) * 13 + 2.5;
    const circle = (mark) => {
      const main = pairs(mark.topics).find(([each]) => !each.background)?.[0];
      const shade = topic ? { "fill-opacity": shareOf(mark.topics, topic) ** 0.7 } : {};
      const at = { cx: x(mark.x), cy: y(mark.lat), r: radius(mark.count) };
      return svg("circle.place", { ...at, tint: topic ?? main ?? {}, css: shade, tip: () => markTip(mark) });
    };
    const taken = [];
    const label = (mark) => {
      const [left, top] = [x(mark.x), y(mark.lat) - radius(mark.count) - 3];
      if (taken.some(([a, b]) => Math.abs(a - left) < 110 && Math.abs(b - top) < 16)) return null;
      taken.push([left, top]);
      return svg("text.place-name", { x: left, y: top }, mark.name);
    };
    return svg(
      "svg.atlas",
      { width, height, role: "img", "aria-label": topic ? `Where ${topic.name} is found` : "Topics by place" },
      ticks(lon - across, lon + across, Math.max(2, width / 110)).map(meridian),
      ticks(lat - up, lat + up, Math.max(2, height / 80))
        .filter((value) => Math.abs(value) <= 90)
        .map(parallel),
      marks.map(circle),
      marks.filter((mark) => mark.name).slice(0, 25).map(label),
    );
  };

  const zoomed = (topic, tallest) => {
    const box = h("div");
    const show = (i) => fill(box, sized(drawMap(topic, i ? 0 : 0.15, tallest)));
    const first = marks.length > 30 ? 0 : 1;
    return [!first && choices("Extent", ["Most documents", "Everywhere"], first, show), show(first)];
  };

  const areaOf = (topic) => {
    const [lat, lon, km] = places.areas[topic.id];
    return `Half of it is within ${figure(km)} km of ${position(lat, lon)}.`;
  };

  if (places) {
    moreTabs.set("places", "Places");
    views.set("places", () => {
      const located = data.topics.filter((topic) => places.areas[topic.id]);
      located.sort((a, b) => places.areas[a.id][2] - places.areas[b.id][2]);
      const widest = largest(located.map((topic) => places.areas[topic.id][2]));
      const radii = (some) =>
        topicRows(
          some.map((topic) => [topic, places.areas[topic.id][2]]),
          (km) => `${figure(km)} km`,
          widest,
        );
      const one = ([name, count, flat]) =>
        card(h("bdi", name), counted(count, "document"), topicRows(pairs(flat).slice(0, 3)));
      const content = [
        h("div.masthead", heading("Places")),
        marks.length > 0 && [
          card("Map", "A circle's size shows its documents, and its colour their main topic.", zoomed(null, 520)),
          card("Local topics first", "The radius that holds half of each topic.", atFirst(located, 12, radii)),
        ],
        places.named.length > 0 && atFirst(places.named, 12, (some) => h("div.link-cards", some.map(one))),
      ];
      return { title: "Places", content: [content[0], h("div.place-cards", content.slice(1))] };
    });
    moreCards.push((topic) => {
      if (places.areas[topic.id]) return card("Places", areaOf(topic), zoomed(topic, 320));
      const shares = places.named.map(([name, , flat]) => [name, shareOf(flat, topic)]).filter(([, x]) => x);
      shares.sort((a, b) => b[1] - a[1]);
      const row = ([name, share]) =>
        h("li", { tint: topic }, h("span.label", h("bdi", name)), bar(share), h("span.value", percent(share)));
      const rows = h("ul.rows.topic-rows", shares.slice(0, 8).map(row));
      return shares.length ? card("Places", "Its share of the commonest places.", rows) : null;
    });
  }
}
