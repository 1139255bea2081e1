// Words that are used alike.

{
  const SHOWN = 24;

  const wordCard = ([word, others, similarities, shared]) => {
    const row = (other, i) => {
      const topic = topics.get(shared[i]);
      return h(
        "li",
        { tint: topic ?? {}, tip: topic && (() => topicTip(topic)) },
        h("span.label", h("a", { href: `#/similar/${encodeURIComponent(other)}` }, h("bdi", other))),
        bar(similarities[i]),
        h("span.value", fixed(similarities[i], 2)),
      );
    };
    return card(h("bdi", word), null, h("ul.rows", others.map(row)));
  };

  moreTabs.set("similar", "Similar words");
  views.set("similar", (rest) => {
    const cards = h("div.similar");
    const show = (text) => {
      const start = text.trim().toLowerCase();
      const found = data.tabs.vectors.filter(([word]) => word.toLowerCase().startsWith(start));
      const none = note("It is not among the most frequent words; artm neighbours takes any.");
      fill(cards, found.length ? found.slice(0, SHOWN).map(wordCard) : none);
    };
    const value = decodeURIComponent(rest);
    const oninput = (event) => show(event.target.value);
    show(value);
    const field = h("input", { type: "search", value, oninput, "aria-label": "Word", placeholder: "Word" });
    const about = "By the cosine of their vectors. A bar has the colour of the topic that the two share most.";
    const masthead = h("div.masthead", heading("Similar words"));
    return { title: "Similar words", content: [masthead, h("p.lead", about), field, cards] };
  });
}
