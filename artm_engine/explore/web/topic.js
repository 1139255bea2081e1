// One topic: its words, its best documents, its neighbours, and its share by time and metadata.

// What the reader chose holds from one topic to the next.
const chosen = { relevance: 0.6, modality: 0, column: 0, scroll: 0 };

views.set("topic", (rest) => {
  const topic = topics.get(numberIn(rest));
  if (!topic) return missing("There is no such topic.");
  const list = topicList(topic);
  const body = h(
    "article",
    { tint: topic },
    topicHeader(topic),
    !topic.dead &&
      h(
        "div.pair",
        h("div", wordsCard(topic), relatedCard(topic)),
        h(
          "div",
          moreCards.map((card) => card(topic)),
          columnCards(topic),
          documentsCard(topic),
        ),
      ),
  );
  const shown = () => {
    const current = list.querySelector("[aria-current]");
    const visible =
      current.offsetTop > chosen.scroll && current.offsetTop < chosen.scroll + list.clientHeight - 30;
    list.scrollTop = visible ? chosen.scroll : current.offsetTop - list.clientHeight / 2;
  };
  return { title: topic.name, topic, content: [list, body], shown };
});

const neighbour = (topic, step) => data.topics.at((data.topics.indexOf(topic) + step) % data.topics.length);

function topicList(current) {
  const link = (topic) =>
    h(
      "a.named",
      {
        href: topicAddress(topic),
        tint: topic,
        "aria-current": topic === current && "page",
        tabindex: topic !== current && -1,
      },
      dot(topic),
      h("bdi", topic.name),
      h("small", percent(topic.share)),
    );
  const onscroll = (event) => (chosen.scroll = event.target.scrollTop);
  return h("nav.topic-list", { "aria-label": "Topics", onscroll }, data.topics.map(link));
}

function topicHeader(topic) {
  const step = (by, label, sign) =>
    h("a.icon", { href: topicAddress(neighbour(topic, by)), "aria-label": label, title: label }, sign);
  const twin = topic.status === "duplicate" && topics.get(topic.resembles);
  return h(
    "div.masthead",
    h(
      "div.titled",
      h(
        "p.kicker",
        `Topic ${topic.id}`,
        flag(topic),
        step(-1, "Previous topic", "‹"),
        step(1, "Next topic", "›"),
      ),
      heading(dot(topic), h("bdi", topic.name)),
      topic.reason && h("p.warning", sentence(topic.reason), twin && [" ", topicLink(twin)]),
    ),
    facts(
      ["Share of tokens", percent(topic.share)],
      ["Largest in", [whole(topic.leads), h("small", topic.leads === 1 ? " document" : " documents")]],
      topic.npmi != null && ["Coherence", fixed(topic.npmi, 3)],
    ),
  );
}

function relatedCard(topic) {
  const kinds = [
    ["With similar words", pairs(topic.similar)],
    ["In the same documents", pairs(topic.together)],
  ].filter(([, entries]) => entries.length);
  const lists = kinds.map(([title, entries]) => [h("h3", title), topicRows(entries, (x) => x.toFixed(2))]);
  return lists.length > 0 && card("Related topics", null, lists);
}

function columnCards(topic) {
  const others = data.columns.filter((column) => column !== timeline);
  const [box, mean] = [h("div"), `Dotted: ${percent(topic.mean)} overall.`];
  const draw = (i) => {
    const column = others[(chosen.column = i)];
    if (column.kind === "time") return fill(box, timeChart(column, topic));
    const points = estimates(column, topic);
    const top = 1.03 * Math.max(reach(points.slice(0, column.kind === "number" ? Infinity : 8)), topic.mean);
    if (column.kind === "number") return fill(box, intervalRows(points, topic.mean, top));
    const render = (some) => {
      const end = Math.max(top, 1.03 * largest(some.map((point) => point.y)));
      const rest = some.length === points.length && column.values > points.length;
      return [
        intervalRows(
          some.toSorted((a, b) => b.y - a.y),
          topic.mean,
          end,
        ),
        rest &&
          note(`The ${points.length} of ${whole(column.values)} values where the topic stands out most.`),
      ];
    };
    return fill(box, atFirst(points, 8, render));
  };
  if (others.length) draw(chosen.column);
  return [
    timeline &&
      card(
        "Over time",
        `Mean share of a document by ${periodName(timeline)}, with its 95% interval. ${mean}`,
        timeChart(timeline, topic),
      ),
    others.length > 0 &&
      card(
        others.length > 1 ? "By metadata" : `By ${others[0].name}`,
        `Mean share of a document, with its 95% interval. ${mean}`,
        others.length > 1 &&
          h(
            "div.controls",
            choices(
              "Column",
              others.map((column) => column.name),
              chosen.column,
              draw,
            ),
          ),
        box,
      ),
  ];
}

function documentsCard(topic) {
  // In a document that is all about one topic nearly every word is its own, so only the listed are marked.
  const telling = new Set(data.modalities.flatMap((modality) => modality.topics[topic.id].ids));
  const item = (row) => {
    const each = documents.get(row);
    const share = pairs(each.topics).find(([other]) => other === topic)?.[1];
    const aside =
      share != null && h("span.share", { title: "This topic's share of the document" }, percent(share));
    return documentItem(
      each,
      aside,
      snippet(each, (mark) => mark.topic === topic.id && telling.has(mark.word)),
    );
  };
  const list = atFirst(topic.best, 5, (rows) => h("ol.documents", rows.map(item)));
  return card(
    "Best documents",
    "By the topic's share, which counts for less in a short document.",
    topic.best.length ? list : note("No document has this topic."),
    data.served &&
      !topic.background &&
      h("p.note", h("a.button", { href: topicSearch(topic) }, "Search within this topic")),
  );
}
