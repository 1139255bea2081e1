// Documents cut into segments, and each topic's word pairs.
{
  const { segments, pairs: wordPairs } = data.tabs.sequences;
  const METHODS = { optimal: "the best cuts overall", tiling: "TopicTiling", dominant: "dominant topic" };

  const nameOf = (segment, shades) =>
    topics.has(segment.topic)
      ? topicLink(topics.get(segment.topic), shades.get(segment.topic))
      : h("span.muted", "No topic that is shown");

  const segmented = (each, place) => {
    const own = [...new Set(each.segments.map(({ topic }) => topics.get(topic)).filter(Boolean))];
    const distinct = distinctHues(own.map((topic) => [topic]));
    const shades = new Map(own.map((topic) => [topic.id, distinct.get(topic.id) ?? topic]));
    const shade = ({ topic }) => shades.get(topic) ?? {};
    const piece = (segment) =>
      h("i", {
        tint: shade(segment),
        css: { "flex-grow": Math.max(1, segment.end - segment.start) },
        tip: () => topics.has(segment.topic) && topicTip(topics.get(segment.topic)),
      });
    const passage = (segment) =>
      h(
        "li",
        { tint: shade(segment) },
        h(
          "div.segment-head",
          nameOf(segment, shades),
          h(
            "span.muted",
            segment.share != null && `${percent(segment.share)} of its words · `,
            `characters ${whole(segment.start)} to ${whole(segment.end)}`,
          ),
        ),
        segment.text && h("p", { dir: "auto" }, segment.text),
      );
    const whereabouts = (data.served || documents.has(each.row)) && `#/document/${each.row}`;
    return h(
      "details.segmented",
      { open: place === 0 },
      h(
        "summary",
        h("bdi.label", documentName(each)),
        h("span.strip", each.segments.map(piece)),
        h("span.value", whole(each.count)),
      ),
      h("ol", each.segments.map(passage)),
      each.count > each.segments.length && note(`The first ${each.segments.length} segments are shown.`),
      whereabouts && note(h("a", { href: whereabouts }, "Open the document")),
    );
  };

  if (segments) {
    moreTabs.set("segments", "Segments");
    views.set("segments", () => ({
      title: "Segments",
      content: [
        h("div.masthead", h("div.titled", heading("Segments"))),
        card(
          "A sample of the documents",
          `Cut by ${METHODS[segments.method]}, into ${figure(segments.mean)} segments on average. ` +
            "Each segment has the colour of its largest topic; open a document to read them.",
          segments.documents.map(segmented),
        ),
      ],
    }));
  }

  moreCards.push((topic) => {
    const own = wordPairs?.[topic.id];
    if (!own) return null;
    const most = largest(own.map(([, count]) => count));
    const row = ([words, count, probability]) =>
      h("li", { tint: topic }, h("bdi.label", words), bar(count, most), h("span.value", percent(probability)));
    const about = "Bars show how often; percentages, how likely the second word is after the first.";
    return card("Word pairs", about, h("ul.rows.word-pairs", own.map(row)));
  });
}
