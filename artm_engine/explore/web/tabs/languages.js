// The topics' words in each language, side by side.

{
  const { names, topics: byTopic } = data.tabs.languages;
  const link = ([id, label]) => wordLink(id, {}, h("bdi", label));
  const title = (name, share) =>
    h("h3", h("bdi", name), h("small", { title: "Of this language's tokens" }, percent(share)));
  const sides = (topic, list) =>
    h(
      "div.languages",
      byTopic[topic.id].map(({ share, words }, i) => h("div", title(names[i], share), list(words))),
    );

  moreTabs.set("languages", "Languages");
  views.set("languages", () => {
    const inLine = (words) =>
      h(
        "p",
        words.map((word, i) => [i > 0 && ", ", link(word)]),
      );
    const row = (topic) => h("li", { tint: topic }, h("div", topicLink(topic)), sides(topic, inLine));
    const living = data.topics.filter((topic) => !topic.dead);
    const about = "Each topic's first words, and its share of each language's tokens.";
    const list = atFirst(living, 100, (some) => h("ul.language-topics", some.map(row)));
    const masthead = h("div.masthead", h("div.titled", heading("Languages")));
    return { title: "Languages", content: [masthead, card("Topics", about, list)] };
  });

  moreCards.push((topic) => {
    const item = (word) => h("li", link(word), word[2].length > 0 && h("bdi.muted", word[2].join(", ")));
    const about = "The first words, each with its likeliest translations in this topic.";
    return card(
      "In each language",
      about,
      sides(topic, (words) => h("ul", words.map(item))),
    );
  });
}
