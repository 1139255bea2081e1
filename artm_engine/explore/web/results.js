// A search's results, grouped by topic.

function resultGroup(group, results, query, change) {
  const topic = topics.get(group.topic);
  const only =
    topic &&
    !query.topics.length &&
    h("button.more", { onclick: () => change({ topics: [topic.id] }) }, "Only this topic");
  return h(
    "section.card.group",
    { tint: topic ?? {} },
    h("header.entry", h("h2", topic ? topicLink(topic) : "Other documents"), only),
    h(
      "ol.documents",
      group.results.map((place) => resultItem(results[place], place, query, change)),
    ),
  );
}

function resultItem(result, place, query, change) {
  const { row } = result;
  const verdict = (name, other, label) => {
    const [pressed, without] = [query[name].includes(row), (rows) => rows.filter((each) => each !== row)];
    const onclick = () =>
      change({
        [name]: pressed ? without(query[name]) : [...query[name], row],
        [other]: without(query[other]),
      });
    return h("button", { id: `${name}-${row}`, "aria-pressed": String(pressed), onclick }, label);
  };
  const fields = Object.entries(result.metadata).filter(([, value]) => value != null);
  const title = fields.find(([name]) => name === data.titleColumn)?.[1];
  const metadata = fields
    .filter(([name]) => name !== data.titleColumn)
    .map(([name, value]) => [name, String(value)]);
  const marks = result.marks.map(([start, end]) => ({ start, end }));
  const why = result.words.length ? result.words : result.related_words;
  const shared = result.topics
    .map(({ id }) => topics.get(id))
    .filter(Boolean)
    .slice(0, 3);
  return documentItem(
    { ...result, title, metadata },
    h("span.rank", { title: `Score ${figure(result.score)}` }, `No. ${place + 1}`),
    result.snippet &&
      h(
        "p.snippet",
        { dir: "auto" },
        marked(Array.from(result.snippet), marks, (text) => h("mark", text)),
      ),
    h(
      "div.reason",
      why.length > 0 &&
        h("span", result.words.length ? "Shares " : "Related: ", h("em", why.slice(0, 8).join(", "))),
      shared.map((topic) => topicLink(topic)),
    ),
    h(
      "div.actions",
      h(
        "div.choices",
        verdict("relevant", "irrelevant", "Relevant"),
        verdict("irrelevant", "relevant", "Not relevant"),
      ),
      h("a", { href: `#/search?like=${row}` }, "More like this"),
    ),
  );
}
