// The graph of topics that occur in the same documents.
{
  const { ids, maps, links, usual } = data.tabs.correlations;
  const topicAt = (place) => topics.get(ids[place]);
  const twoPlaces = (value) => fixed(value, 2);
  let nShown = usual;

  const graph = (width) => {
    const { marks, ...size } = maps.find((each) => each.width * 0.87 <= width) ?? maps.at(-1);
    const line = ([a, b, value]) =>
      svg("line.correlation", {
        x1: marks[a].x,
        y1: marks[a].y,
        x2: marks[b].x,
        y2: marks[b].y,
        "stroke-width": (1 + (6 * value) / links[0][2]).toFixed(1),
        tip: () => [topicName(topicAt(a)), topicName(topicAt(b)), h("div", twoPlaces(value))],
      });
    return svg(
      "svg.map",
      { viewBox: `0 0 ${size.width} ${size.height}`, css: { "max-width": `${size.width * 1.1}px` } },
      links.slice(0, nShown).map(line),
      marks.map((mark, place) => mapNode(topicAt(place), mark)),
    );
  };

  const pairRow = ([a, b, value]) =>
    h(
      "li",
      h("span.label", topicLink(topicAt(a))),
      h("span.label", topicLink(topicAt(b))),
      h("span.value", twoPlaces(value)),
    );

  moreTabs.set("correlations", "Correlations");
  views.set("correlations", () => {
    const masthead = h("div.masthead", h("div.titled", heading("Correlated topics")));
    if (!links.length) return { title: "Correlations", content: [masthead, note("No two topics go together.")] };
    const [box, least] = [h("div"), h("output")];
    const draw = () => {
      fill(box, sized(graph));
      fill(least, `${counted(nShown, "link")}, from ${twoPlaces(links[nShown - 1][2])}`);
    };
    const oninput = (event) => {
      nShown = Number(event.target.value);
      draw();
      drawSized();
    };
    draw();
    const range = h("input", { type: "range", min: 1, max: links.length, value: nShown, oninput });
    const content = [
      masthead,
      card(
        "Graph",
        "A line joins two topics that occur in the same documents. The thicker, the higher their correlation.",
        h("label.slider", "Links", range, least),
        box,
      ),
      card(
        "Pairs",
        "The strongest first.",
        atFirst(links, 15, (some) => h("ul.correlated", some.map(pairRow))),
      ),
    ];
    return { title: "Correlations", content };
  });

  moreCards.push((topic) => {
    const own = links
      .filter(([a, b]) => topicAt(a) === topic || topicAt(b) === topic)
      .map(([a, b, value]) => [topicAt(topicAt(a) === topic ? b : a), value]);
    const about = "Those that the model expects beside this one.";
    return own.length ? card("Correlated topics", about, topicRows(own.slice(0, 8), twoPlaces)) : null;
  });
}
