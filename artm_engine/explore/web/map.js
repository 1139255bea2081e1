// The topic map. Its layouts come ready, for several widths, with no two labels overlapping.

const LABEL_SIZE = 12.5;

function topicMap() {
  return sized((width) => {
    const layout = data.maps.find((each) => each.width * 0.87 <= width) ?? data.maps.at(-1);
    const { marks, ids } = layout;
    const links = layout.links.map(([a, b]) =>
      svg("line.link", { x1: marks[a].x, y1: marks[a].y, x2: marks[b].x, y2: marks[b].y }),
    );
    const nodes = new Map(ids.map((id, i) => [id, mapNode(topics.get(id), marks[i])]));
    const map = svg(
      "svg.map",
      { viewBox: `0 0 ${layout.width} ${layout.height}`, css: { "max-width": `${layout.width * 1.1}px` } },
      links,
      // The keyboard goes through the topics in the spectrum's order.
      data.topics.map(({ id }) => nodes.get(id)),
    );
    const light = (topic) => {
      const near = new Set(topic ? [topic, ...pairs(topic.similar).map(([other]) => other)] : []);
      map.classList.toggle("lit", near.size > 0);
      nodes.forEach((node, id) => node.classList.toggle("near", near.has(topics.get(id))));
    };
    nodes.forEach((node, id) => {
      for (const event of ["pointerenter", "focus"])
        node.addEventListener(event, () => light(topics.get(id)));
      for (const event of ["pointerleave", "blur"]) node.addEventListener(event, () => light(null));
    });
    return map;
  });
}

function mapNode(topic, { x, y, r, width, lines }) {
  // The layout estimated the label's width; a wider font is scaled down to it.
  const size =
    LABEL_SIZE * Math.min(1, (width + 3) / largest(lines.map((line) => textWidth(line, LABEL_SIZE))));
  return svg(
    `a.node.${topic.status}`,
    { href: topicAddress(topic), "aria-label": topic.name, tint: topic, tip: () => topicTip(topic) },
    svg("circle", { cx: x, cy: y, r }),
    lines.map((line, i) => svg("text", { x, y: y + r + 14 + 15 * i, "font-size": size.toFixed(1) }, line)),
  );
}
