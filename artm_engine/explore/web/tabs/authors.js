// The authors, one author's topics, and a topic's authors.
{
  const { column, count, authors, topics: byTopic } = data.tabs.authors;
  const link = (place) => h("a", { href: `#/authors/${place}` }, h("bdi", authors[place].name));

  const authorRows = (entries, all) =>
    h(
      "ul.rows.topic-rows",
      entries.map(([place, share]) =>
        h("li", h("span.label", link(place)), bar(share, all), h("span.value", percent(share))),
      ),
    );

  const row = (place) => {
    const own = pairs(authors[place].topics);
    const piece = ([topic, share]) =>
      h("i", { tint: topic, css: { width: along(share) }, tip: () => [topicName(topic), ` ${percent(share)}`] });
    return h(
      "li",
      h("span.label", link(place), h("small", whole(authors[place].documents))),
      h("span.mixture", own.map(piece)),
      h("span.label", own.length > 0 && topicLink(own[0][0])),
    );
  };

  const everyone = () => {
    const list = h("div");
    const fillList = (typed) => {
      const wanted = typed.trim().toLowerCase();
      const places = [...authors.keys()].filter((place) => authors[place].name.toLowerCase().includes(wanted));
      const rows = (some) => h("ul.authors", some.map(row));
      fill(list, places.length ? atFirst(places, 40, rows) : note("No such name is listed."));
    };
    fillList("");
    const oninput = (event) => fillList(event.target.value);
    const which = authors.length < count ? `The ${whole(authors.length)} who wrote the most` : "Everyone";
    const content = [
      h("div.masthead", h("div.titled", heading("Authors")), facts(["Column", column], ["Authors", whole(count)])),
      card(
        "Topics by author",
        `${which}, with the number of documents, the mixture of topics, and the largest.`,
        h("input.author-name", { type: "search", placeholder: "Name", "aria-label": "Name", oninput }),
        list,
      ),
    ];
    return { title: "Authors", content };
  };

  const one = ({ name, documents, tokens, topics: own, alike }) => ({
    title: name,
    content: [
      h(
        "div.masthead",
        h("div.titled", h("p.kicker", column), heading(h("bdi", name))),
        facts(["Documents", whole(documents)], ["Tokens", whole(tokens)]),
      ),
      h(
        "div.pair",
        h("div", card("Topics", "Each topic's share of what this author writes.", topicRows(pairs(own)))),
        h("div", alike.length > 0 && card("Similar authors", "How far their topics overlap.", authorRows(alike))),
      ),
    ],
  });

  moreTabs.set("authors", "Authors");
  views.set("authors", (rest) => {
    if (!rest) return everyone();
    const author = authors[numberIn(rest)];
    return author ? one(author) : missing("There is no such author.");
  });
  moreCards.push((topic) => {
    const own = byTopic[topic.id];
    return own?.length ? card("Authors", "Who wrote the topic's tokens.", authorRows(own, own[0][1])) : null;
  });
}
