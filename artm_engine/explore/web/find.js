// Finding topics, words and documents in the file, as the reader types.

const folded = (text) => text.normalize("NFKC").toLowerCase().replaceAll("ё", "е");
let findable;

views.set("find", (rest) => {
  const typed = new URLSearchParams(rest).get("text") ?? "";
  const text = folded(typed.trim());
  findable ??= {
    words: [...words.values()].sort((a, b) => b.count - a.count).map((word) => [word, folded(word.label)]),
    documents: data.documents.map((each) => [
      each,
      folded(`${each.id}\n${each.title ?? ""}\n${each.text ?? ""}`),
    ]),
  };
  const closeness = (label) => (label === text ? 0 : label.startsWith(text) ? 1 : 2);
  const matches = (entries) => entries.filter(([, searched]) => text && searched.includes(text));
  const foundWords = matches(findable.words)
    .sort((a, b) => closeness(a[1]) - closeness(b[1]))
    .slice(0, 40);
  const foundDocuments = matches(findable.documents).slice(0, 50);
  const ids = new Set(foundWords.map(([word]) => word.id));
  const foundTopics = new Set([
    ...[...upperTopics.values(), ...data.topics].filter(
      (topic) => text && (String(topic.id) === text || folded(topic.name).includes(text)),
    ),
    ...pairs(foundWords[0]?.[0].topics ?? [])
      .filter(([, share]) => share >= 0.1)
      .map(([topic]) => topic),
    ...data.topics.filter((topic) => text && topic.words.some((word) => folded(word).startsWith(text))),
  ]);

  const chip = ([word]) =>
    wordLink(word.id, { class: "chip", tint: pairs(word.topics)[0]?.[0] ?? {} }, h("bdi", word.label));
  const topicItem = (topic) => h("li", topicLink(topic), h("p.snippet.muted", topic.words.join(", ")));
  const item = ([each]) =>
    h(
      "div",
      { tint: pairs(each.topics)[0]?.[0] ?? {} },
      snippet(each, (mark) => ids.has(mark.word)),
    );
  const list = (some) =>
    h(
      "ol.documents",
      some.map((entry) => documentItem(entry[0], null, item(entry))),
    );
  const cards = [
    foundTopics.size > 0 &&
      card(
        "Topics",
        null,
        atFirst([...foundTopics], 6, (some) => h("ol.documents", some.map(topicItem))),
      ),
    foundWords.length > 0 && card("Words", null, h("div.chips", foundWords.map(chip))),
    foundDocuments.length > 0 &&
      card(
        "Documents",
        documents.size < data.size && "Among the topics' best documents.",
        atFirst(foundDocuments, 6, list),
      ),
  ].filter(Boolean);
  const search =
    data.served &&
    h("a.button", { href: `#/search?${new URLSearchParams({ query: typed })}` }, "Search all documents");
  return {
    title: `Find ${typed}`,
    content: [
      h("div.masthead", h("div.titled", h("p.kicker", "Find"), heading(h("bdi", typed))), search),
      cards.length
        ? cards
        : h("p.lead", text ? "No topic, word or document here matches." : "Type something to find."),
    ],
    shown: () => (byId("find").value = typed),
  };
});
