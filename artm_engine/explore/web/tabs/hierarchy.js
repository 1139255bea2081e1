// The hierarchy: a tree to open, a page for each upper topic, and the parents on a subtopic's page.
{
  const own = data.tabs.hierarchy;
  const upper = upperTopics;
  for (const topic of own.topics) upper.set(topic.id, topic);
  const any = (id) => upper.get(id) ?? topics.get(id);
  const [above, below] = [new Map(), new Map()];
  for (const [parent, child, ofParent, ofChild] of own.links) {
    const link = { parent: any(parent), child: any(child), ofParent, ofChild, main: !above.has(child) };
    above.set(child, [...(above.get(child) ?? []), link]);
    below.set(parent, [...(below.get(parent) ?? []), link]);
  }
  below.forEach((links) => links.sort((a, b) => b.ofParent - a.ofParent));
  // A parent takes the colour of its largest child, so the lower levels go first.
  for (const topic of own.topics.toReversed()) topic.hue = below.get(topic.id)[0].child.hue;
  const roots = own.topics.filter((topic) => topic.level === 1).sort((a, b) => b.share - a.share);
  const opened = new Set(own.topics.length <= 12 ? roots.map((topic) => topic.id) : []);

  function line(topic, from) {
    const share = topic.share * (from?.ofChild ?? 1);
    const shared = from?.ofChild < 1 && h("small.shared", `${percent(from.ofChild)} of it`);
    return h(
      "span.limb",
      { tint: topic },
      h("span.label", topicLink(topic), shared),
      h("bdi.leading", topic.words.slice(0, 8).join(", ")),
      bar(share, roots[0].share),
      h("span.value", percent(share)),
    );
  }

  /** A branch is filled when it is first opened, as a subtopic may be under several. */
  function branch(topic, from) {
    if (!upper.has(topic.id)) return h("li.leaf", line(topic, from));
    const inside = h("div");
    const grow = () => inside.firstChild ?? fill(inside, children(topic));
    const ontoggle = ({ target }) => {
      opened[target.open ? "add" : "delete"](topic.id);
      grow();
    };
    const open = opened.has(topic.id);
    if (open) grow();
    return h("li", h("details", { open, ontoggle }, h("summary", line(topic, from)), inside));
  }

  const children = (topic) =>
    h(
      "ul.tree",
      below.get(topic.id).map((from) => branch(from.child, from)),
    );

  function parentsCard(topic) {
    const row = ({ parent, ofChild }) =>
      h("li", { tint: parent }, h("span.label", topicLink(parent)), bar(ofChild, 1), h("span.value", percent(ofChild)));
    const links = above.get(topic.id);
    const about = "How much of this topic belongs to each.";
    return links ? card("Parent topics", about, h("ul.rows.topic-rows", links.map(row))) : null;
  }

  function overview() {
    const about = `${own.levels} levels. Open a topic to see its subtopics; the bars are shares of the tokens.`;
    const tree = h(
      "ul.tree",
      roots.map((topic) => branch(topic)),
    );
    return { title: "Tree", content: [h("div.masthead", heading("Tree")), card("Topics", about, tree)] };
  }

  function page(topic) {
    const path = [];
    for (let at = topic; above.has(at.id); ) path.unshift((at = above.get(at.id)[0].parent));
    const trail = [h("a", { href: "#/tree" }, "Tree"), ...path.map((step) => topicLink(step))].map((step) => [step, " › "]);
    const item = ([row, share]) => {
      const each = documents.get(row);
      const under = ({ topic: id }) => below.get(topic.id).some(({ child }) => holds(child, id));
      return documentItem(each, h("span.rank", percent(share)), snippet(each, under));
    };
    const search = data.served && h("a.more", { href: topicSearch(topic) }, "Search within this topic");
    const content = h(
      "article",
      { tint: topic },
      h(
        "div.masthead",
        h("div.titled", h("p.kicker", trail, `Topic ${topic.id}`), heading(dot(topic), h("bdi", topic.name))),
        facts(["Level", topic.level], ["Share of tokens", percent(topic.share)]),
      ),
      card("Subtopics", null, children(topic)),
      h(
        "div.pair",
        h("div", card("Words", null, h("p", h("bdi", topic.words.join(", ")))), parentsCard(topic)),
        h("div", card("Documents", null, h("ol.documents", topic.best.map(item)), search)),
      ),
    );
    return { title: topic.name, content };
  }

  const holds = (topic, id) => topic.id === id || below.get(topic.id)?.some(({ child }) => holds(child, id));

  views.set("tree", (rest) => {
    const topic = upper.get(numberIn(rest));
    return topic ? page(topic) : rest ? missing("There is no such topic.") : overview();
  });
  moreTabs.set("tree", "Tree");
  moreCards.push(parentsCard);
}
