// The whole model: its map, its spectrum, its topics over time, and its training.

views.set("", () => {
  const flagged = data.topics.filter((topic) => !["ok", "background"].includes(topic.status));
  const background = data.topics.filter((topic) => topic.background).length;
  const { npmi, heldout_perplexity: heldOut } = data.scores;
  const summary = facts(
    ["Documents", whole(data.size)],
    [
      "Topics",
      [whole(data.topics.length - background), background > 0 && h("small", ` + ${background} background`)],
    ],
    ["Vocabulary", whole(data.vocabulary)],
    npmi != null && ["Coherence", fixed(npmi, 3)],
    heldOut != null && ["Held-out perplexity", figure(heldOut)],
    [
      "Health",
      flagged.length
        ? h("button.warning", { onclick: showFlagged }, `${flagged.length} flagged`)
        : "No flags",
    ],
  );
  const hasTopics = data.topics.length > 0;
  return {
    content: [
      h("div.masthead", heading(data.title), summary),
      data.maps[0].ids.length > 0 && mapCard(),
      hasTopics &&
        timeline &&
        card(
          "Topics over time",
          `Each topic's mean share of a document, by ${periodName(timeline)}.`,
          streamChart(timeline),
        ),
      hasTopics ? spectrumCard(flagged) : note("Every topic is hidden."),
      trainingCard(),
      footer(),
    ],
  };
});

const periodName = ({ name, period }) =>
  name.toLowerCase() === period
    ? period
    : `${name} (steps of ${/^\d/.test(period) ? period : `one ${period}`})`;

function mapCard() {
  const [mapped, all] = [data.maps[0].ids.length, data.topics.filter((topic) => "hue" in topic).length];
  const about =
    "Topics with similar words lie close, and lines join the most similar. Area shows size." +
    (data.topics.some((topic) => ["junk", "duplicate"].includes(topic.status))
      ? " Dashed ones are flagged."
      : "") +
    (mapped < all ? ` These are the ${mapped} largest.` : "");
  return card("Topic map", about, h("div.map-box", topicMap()));
}

let spectrumOrder = 0;

function showFlagged() {
  const button = document.querySelector("[aria-label=Order] :last-child");
  button.click();
  button.focus({ preventScroll: true });
  button.closest(".card").scrollIntoView();
}

function spectrumCard(flagged) {
  const top = largest(data.topics.map((topic) => (topic.background ? 0 : topic.share)));
  const row = (topic) =>
    h(
      "tr",
      { tint: topic },
      h("td.id", topic.id),
      h(
        "td.topic",
        h("a.named", { href: topicAddress(topic) }, dot(topic), h("bdi", topic.name)),
        flag(topic),
      ),
      h(
        "td.words",
        h(
          "div",
          flagged.includes(topic) && h("span.warning", `${sentence(topic.reason)} `),
          topic.words.join(", "),
        ),
      ),
      timeline && h("td.trend", sparkline(timeline, topic)),
      h("td.score", topic.npmi == null ? "–" : fixed(topic.npmi, 2)),
      h("td.size", h("div", bar(topic.share, top), h("span.value", percent(topic.share)))),
    );
  const rows = new Map(data.topics.map((topic) => [topic, row(topic)]));
  const orders = [
    ["Spectrum", () => 0],
    ["Size", (topic) => topic.share],
    ["Coherence", (topic) => topic.npmi ?? -2],
    flagged.length > 0 && ["Flags", (topic) => flagged.includes(topic)],
  ].filter(Boolean);
  const body = h("tbody");
  const arrange = (i) => {
    const key = orders[(spectrumOrder = i)][1];
    fill(
      body,
      data.topics.toSorted((a, b) => key(b) - key(a)).map((topic) => rows.get(topic)),
    );
  };
  arrange(spectrumOrder);
  const titles = [
    ["id", "Id"],
    ["topic", "Topic"],
    ["words", "Likeliest words"],
    timeline && ["trend", "Over time"],
    ["score", "Coherence"],
    ["size", "Size"],
  ];
  return card(
    "Topic spectrum",
    "Every topic, in an order in which neighbours are similar. Colours follow this order.",
    h(
      "div.controls",
      choices(
        "Order",
        orders.map(([name]) => name),
        spectrumOrder,
        arrange,
      ),
    ),
    h(
      "table.spectrum",
      h(
        "thead",
        h(
          "tr",
          titles.filter(Boolean).map(([name, title]) => h(`th.${name}`, title)),
        ),
      ),
      body,
    ),
  );
}

const sentence = (text) => (text ? `${text[0].toUpperCase()}${text.slice(1)}.` : "");

function footer() {
  const hasText = data.documents.some((each) => each.text);
  const lines = [
    data.hidden > 0 && `${counted(data.hidden, "topic")} hidden.`,
    data.empty > 0 && `${counted(data.empty, "document")} with no known word left out of the charts.`,
    data.unused.length > 0 &&
      `No chart by ${data.unused.map(([name, why]) => `${name} (${why})`).join(", ")}.`,
    !data.served && hasText && `This file holds excerpts of ${counted(documents.size, "document")}.`,
    !data.excerpts && "The documents' text is left out.",
    "Keys: / finds; [ and ] go along the spectrum.",
  ];
  return h(
    "footer",
    lines.filter(Boolean).map((line) => h("p", line)),
  );
}
