// The topics against the labels and the target.

{
  const { scores, label, target } = data.tabs.supervision;
  const titles = {
    heldout_accuracy: "Accuracy",
    heldout_f1_micro: "Micro F1",
    heldout_f1_macro: "Macro F1",
    heldout_r2: "R²",
    heldout_rmse: "RMS error",
  };
  const signed = (x) => `${x < 0 ? "−" : "+"}${figure(Math.abs(x))}`;

  const effectsCard = () => {
    const effects = target.effects.toSorted((a, b) => b[1] - a[1]);
    const span = 2 * largest(effects.map(([, effect]) => Math.abs(effect))) || 1;
    const row = ([id, effect]) => {
      const css = { left: along(span / 2 + Math.min(0, effect), span), width: along(Math.abs(effect), span) };
      return h(
        "li",
        { tint: topics.get(id) },
        h("span.label", topicLink(topics.get(id))),
        h("span.bar", h("i", { css })),
        h("span.value", signed(effect)),
      );
    };
    return card(
      ["Topics and ", h("bdi", target.name)],
      `How the prediction moves from the mean, ${figure(target.mean)}, when a tenth of a document goes to the topic.`,
      h("ul.rows.topic-rows.target-effects", effects.map(row)),
    );
  };

  const labelsCard = () => {
    const entry = (each) =>
      h(
        "section",
        h("h3", h("bdi", each.name), " ", h("small.muted", counted(each.size, "document"))),
        topicRows(pairs(each.topics)),
      );
    return card(
      ["Topics by ", h("bdi", label.name)],
      "The largest topics of each label's documents.",
      atFirst(label.labels, 24, (some) => h("div.label-topics", some.map(entry))),
    );
  };

  moreTabs.set("predictions", "Predictions");
  views.set("predictions", () => {
    const known = Object.entries(titles).filter(([name]) => scores[name] != null);
    return {
      title: "Predictions",
      content: [
        h(
          "div.masthead",
          h("div", heading("Predictions"), known.length > 0 && note("Scored on held-out documents.")),
          facts(...known.map(([name, title]) => [title, figure(scores[name])])),
        ),
        target && effectsCard(),
        label && labelsCard(),
      ],
    };
  });

  moreCards.push((topic) => {
    const own = label?.byTopic[topic.id] ?? [];
    const row = ([place, share]) =>
      h(
        "li",
        { tint: topic },
        h("span.label", h("bdi", label.labels[place].name)),
        bar(share, 1),
        h("span.value", percent(share)),
      );
    if (!own.length) return null;
    const about = "The share of this topic that lies in documents with each label.";
    return card("Labels", about, h("ul.rows.topic-rows", own.map(row)));
  });

  moreCards.push((topic) => {
    const [, effect] = target?.effects.find(([id]) => id === topic.id) ?? [];
    if (effect == null) return null;
    const change = ["A tenth of a document in this topic changes the predicted ", h("bdi", target.name)];
    return card("Target", [change, ` by ${signed(effect)}.`]);
  });
}
