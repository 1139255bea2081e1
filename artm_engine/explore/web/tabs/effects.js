// The effects of columns on the topics' shares.
{
  const effects = data.tabs.effects;
  const points = (share) => `${share < 0 ? "−" : "+"}${figure(Math.abs(100 * share))}`;
  const about = "The change in a document's share of the topic, in percentage points, with its 95% interval.";

  const effect = (term, i) => ({
    term: term.name,
    topic: topics.get(term.ids[i]),
    y: term.estimate[i],
    low: term.low[i],
    high: term.high[i],
    q: term.q_value[i],
  });
  const all = (term) => term.ids.map((_, i) => effect(term, i));
  const widest = (found) => largest(found.flatMap(({ y, low, high }) => [y, low, high].map(Math.abs)));

  /** Zero is in the middle, and the ends are at ±`top`. */
  const row = ({ topic, y, low, high, q }, label, top) => {
    const at = (value) => along(value + top, 2 * top);
    const tip = () => [
      h("strong", `${points(y)} points`),
      h("div.muted", low == null ? "No interval" : `95% interval ${points(low)} to ${points(high)}`),
      q != null && h("div.muted", `q = ${q < 0.001 ? "under 0.001" : figure(q)}, allowing for the number of topics`),
    ];
    return h(
      low > 0 || high < 0 ? "li" : "li.unsure",
      { tint: topic, tip },
      h("span.label", label),
      h(
        "span.range",
        h("i.mean", { css: { left: at(0) } }),
        low != null && h("i.span", { css: { left: at(low), width: along(high - low, 2 * top) } }),
        h("i.point", { css: { left: at(y) } }),
      ),
      h("span.value", points(y)),
    );
  };
  const list = (rows) => h("ul.rows.intervals.effects", rows);

  moreTabs.set("effects", "Effects");
  views.set("effects", () => {
    const box = h("div");
    const choose = (i) => {
      const found = all(effects.terms[i]).sort((a, b) => b.y - a.y);
      const top = widest(found);
      fill(box, list(found.map((each) => row(each, topicLink(each.topic), top))));
    };
    choose(0);
    const names = effects.terms.map(({ name }) => name);
    const [column, clusters] = effects.clusters ?? [];
    return {
      title: "Effects",
      content: [
        h("div.masthead", heading("Effects")),
        h(
          "p.lead",
          h("bdi", effects.formula),
          `, over ${counted(effects.documents, "document")}`,
          column && [` in ${counted(clusters, "cluster")} by `, h("bdi", column)],
          ".",
        ),
        card(
          "By term",
          `${about} A hollow dot marks an effect that may be zero.`,
          h("div.terms", choices("Term", names, 0, choose)),
          box,
          effects.notes.map((text) => note(text)),
          effects.more > 0 && note(`effects.csv has ${counted(effects.more, "more term")}.`),
        ),
      ],
    };
  });

  moreCards.push((topic) => {
    // Terms have different units, so each is drawn on the scale of its own effects on all the topics.
    const rows = effects.terms
      .filter(({ ids }) => ids.includes(topic.id))
      .map((term) => row(effect(term, term.ids.indexOf(topic.id)), h("bdi", term.name), widest(all(term))));
    return rows.length ? card("Effects", `${about} Each term has its own scale.`, atFirst(rows, 12, list)) : null;
  });
}
