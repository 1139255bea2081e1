// One word, phrase or other token: its topics, and documents that use it.

views.set("word", (rest) => {
  const id = numberIn(rest);
  if (words.has(id)) return wordView(words.get(id));
  return data.served && id >= 0 ? ask(`words/${id}`).then(wordView) : missing("This file has no such word.");
});

function wordView(word) {
  const modality = data.modalities.find(({ name }) => name === word.modality);
  const entries = pairs(word.topics);
  const kind = modality.mined ? "Phrase" : modality === data.modalities[0] ? "Word" : modality.name;
  const search =
    data.served &&
    modality.name === data.modalities[modality.mined ? 1 : 0].name &&
    h("a.button", { href: `#/search?${new URLSearchParams({ query: word.label })}` }, "Search for it");
  const masthead = h(
    "div.masthead",
    h("div.titled", h("p.kicker", kind), heading(h("bdi", word.label))),
    facts([modality.mined ? "Uses in a sample" : "Uses", whole(word.count)]),
    search,
  );
  const shares = card(
    "Topics",
    "The share of its uses that each topic has.",
    entries.length ? topicRows(entries) : note("It is in no topic that is shown."),
  );
  return {
    title: word.label,
    content: [masthead, h("div.spread", h("aside", shares), usesCard(word, modality))],
  };
}

function usesCard(word, modality) {
  const uses = data.documents
    .map((each) => [each, modality.mined ? withPhrase(each, word) : each])
    .map(([each, read]) => {
      const inText = (read.marks ?? []).filter((value, i) => i % 5 === 2 && value === word.id).length;
      return [each, read, inText + (each.tokens?.find(([id]) => id === word.id)?.[3] ?? 0)];
    })
    .filter(([, , count]) => count > 0)
    .sort((a, b) => b[2] - a[2]);
  if (!uses.length) return null;
  const item = ([each, read]) => {
    const [topic] = pairs(each.topics)[0] ?? [];
    const text = h(
      "div",
      { tint: topic ?? {} },
      snippet(read, (mark) => mark.word === word.id),
    );
    return documentItem(each, topic && topicLink(topic), text);
  };
  const about = documents.size < data.size && "Among the topics' best documents.";
  return card(
    "In documents",
    about,
    atFirst(uses.slice(0, 50), 8, (some) => h("ol.documents", some.map(item))),
  );
}

/** The document marked at a phrase's first use, for a phrase that the model does not count. */
function withPhrase(each, phrase) {
  const at = each.text?.indexOf(phrase.label) ?? -1;
  const length = (text) => Array.from(text).length;
  return at < 0
    ? {}
    : { ...each, marks: [length(each.text.slice(0, at)), length(phrase.label), phrase.id, -1, 0] };
}
