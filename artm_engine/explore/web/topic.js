// One topic: its words, its best documents, its neighbours, and its share by time and metadata.

const LISTED = 20;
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
    !topic.dead && h(
      "div.pair",
      h("div", wordsCard(topic), relatedCard(topic)),
      h("div", columnCards(topic), documentsCard(topic)),
    ),
  );
  const shown = () => {
    const current = list.querySelector("[aria-current]");
    const visible = current.offsetTop > chosen.scroll && current.offsetTop < chosen.scroll + list.clientHeight - 30;
    list.scrollTop = visible ? chosen.scroll : current.offsetTop - list.clientHeight / 2;
  };
  return { title: topic.name, topic, content: [list, body], shown };
});

const neighbour = (topic, step) => data.topics.at((data.topics.indexOf(topic) + step) % data.topics.length);

function topicList(current) {
  const link = (topic) =>
    h(
      "a.named",
      { href: topicAddress(topic), tint: topic, "aria-current": topic === current && "page", tabindex: topic !== current && -1 },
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
      h("p.kicker", `Topic ${topic.id}`, flag(topic), step(-1, "Previous topic", "‹"), step(1, "Next topic", "›")),
      heading(dot(topic), h("bdi", topic.name)),
      topic.reason && h("p.warning", sentence(topic.reason), twin && [" ", topicLink(twin)]),
    ),
    facts(
      ["Share of tokens", percent(topic.share)],
      ["Largest in", [whole(topic.leads), h("small", topic.leads === 1 ? " document" : " documents")]],
      topic.npmi != null && ["Coherence", topic.npmi.toFixed(3)],
    ),
  );
}

/** A topic's tokens by λ log φ + (1 − λ) log(φ / p(w)). */
function relevant(modality, topic) {
  const { ids, phi, share } = modality.topics[topic.id];
  return ids
    .map((id, i) => {
      const word = words.get(id);
      const relevance = Math.log(phi[i]) - (1 - chosen.relevance) * Math.log(word.p);
      return { word, relevance, phi: phi[i], own: Math.min(word.p, phi[i] * share) };
    })
    .sort((a, b) => b.relevance - a.relevance)
    .slice(0, LISTED);
}

function wordsCard(topic) {
  const [rows, others, value] = [h("ul.rows.word-rows"), h("div"), h("output")];
  const nameOf = (i) => (i === 0 && data.modalities[0].name === "text" ? "words" : data.modalities[i].name);
  const draw = () => {
    const modality = data.modalities[chosen.modality];
    const listed = relevant(modality, topic);
    // A very common word runs off the scale, so that it does not flatten the topic's own.
    const top = Math.min(largest(listed.map(({ word }) => word.p)), 1.5 * largest(listed.map(({ own }) => own)));
    const row = ({ word, phi, own }) => {
      const tip = () => [
        h("strong", word.label),
        h("div", `${percent(phi)} of this topic · ${percent(own / word.p)} of its uses are here`),
      ];
      const bars = [h("i.all", { css: { width: along(word.p, top) } }), h("i", { css: { width: along(own, top) } })];
      const label = h("span.label", wordLink(word.id, {}, h("bdi", word.label)));
      return h("li", { tip }, label, h("span.bar", bars), h("span.value", percent(own / word.p)));
    };
    fill(rows, listed.length ? listed.map(row) : h("li.note", "None in this topic."));
    fill(others, data.modalities.map((each, i) => i !== chosen.modality && chips(nameOf(i), relevant(each, topic))));
    value.textContent = `λ = ${chosen.relevance.toFixed(2)}`;
  };
  const oninput = (event) => {
    chosen.relevance = Number(event.target.value);
    draw();
  };
  const choose = (i) => {
    chosen.modality = i;
    draw();
  };
  draw();
  const slider = h("input", { type: "range", min: 0, max: 1, step: 0.05, value: chosen.relevance, "aria-label": "Relevance", oninput });
  return card(
    "Words",
    null,
    data.modalities.length > 1 && h("div.controls", choices("Modality", data.modalities.map((_, i) => nameOf(i)), chosen.modality, choose)),
    h("div.slider", h("span", "Distinctive"), slider, h("span", "Frequent"), value),
    rows,
    h("p.legend", h("i"), "uses in this topic", h("i.all"), "in the others"),
    others,
  );
}

function chips(name, listed) {
  const chip = ({ word }) => wordLink(word.id, { class: "chip" }, h("bdi", word.label));
  return listed.length > 0 && [h("h3", name), h("div.chips", listed.slice(0, 12).map(chip))];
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
  const [box, mean] = [h("div"), `The dotted line is all documents' ${percent(topic.mean)}.`];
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
        intervalRows(some.toSorted((a, b) => b.y - a.y), topic.mean, end),
        rest && note(`The ${points.length} of ${whole(column.values)} values where the topic stands out most.`),
      ];
    };
    return fill(box, atFirst(points, 8, render));
  };
  if (others.length) draw(chosen.column);
  return [
    timeline && card("Over time", `Mean share of a document by ${periodName(timeline)}, with its 95% interval.`, timeChart(timeline, topic)),
    others.length > 0 && card(
      others.length > 1 ? "By metadata" : `By ${others[0].name}`,
      `Mean share of a document, with its 95% interval. ${mean}`,
      others.length > 1 && h("div.controls", choices("Column", others.map((column) => column.name), chosen.column, draw)),
      box,
    ),
  ];
}

function documentsCard(topic) {
  const item = (row) => {
    const each = documents.get(row);
    const share = pairs(each.topics).find(([other]) => other === topic)?.[1];
    const aside = share != null && h("span.share", { title: "This topic's share of the document" }, percent(share));
    return documentItem(each, aside, snippet(each, (mark) => mark.topic === topic.id));
  };
  const list = atFirst(topic.best, 5, (rows) => h("ol.documents", rows.map(item)));
  return card("Best documents", null, topic.best.length ? list : note("No document has this topic."));
}
