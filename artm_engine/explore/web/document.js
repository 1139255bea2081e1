// One document: its topics, and its text with each word in the colour of its likeliest topic.

const COLOURED = 6;

views.set("document", (rest) => {
  const row = numberIn(rest);
  if (!(row < data.size)) return missing("There is no such document.");
  if (data.served) return ask(`documents/${row}`).then(documentView);
  if (documents.has(row)) return documentView(documents.get(row));
  return missing("This file holds only the topics' best documents; artm explore opens any.");
});

/** Hues for a document's largest topics: their own, moved only as far as it takes to tell them apart. */
function distinctHues(entries) {
  const shades = new Map();
  const room = (hue) =>
    Math.min(65, ...[...shades.values()].map((used) => Math.abs(((hue - used.hue + 540) % 360) - 180)));
  for (const [topic] of entries.filter(([each]) => "hue" in each).slice(0, COLOURED)) {
    const nearby = Array.from(
      { length: 61 },
      (_, i) => (topic.hue + 360 + 6 * Math.ceil(i / 2) * (-1) ** i) % 360,
    );
    shades.set(topic.id, { hue: nearby.reduce((best, hue) => (room(hue) > room(best) ? hue : best)) });
  }
  return shades;
}

function documentView(each) {
  const entries = pairs(each.topics);
  const shades = distinctHues(entries);
  const word = (text, { word: id, topic, sureness }) => {
    if (!topics.has(topic)) return text;
    const likely = sureness != null && h("div.muted", `${percent(sureness)} likely for this word here`);
    const tip = () => [h("strong.named", dot(shades.get(topic) ?? {}), topics.get(topic).name), likely];
    const css = { "--sureness": sureness ?? 1 };
    // Hundreds of words would stand between the keyboard and the rest of the page.
    const tabindex = sureness != null && -1;
    return wordLink(
      id,
      { class: "word", "data-topic": topic, tint: shades.get(topic), tip, css, tabindex },
      text,
    );
  };
  const content = h("section.card.reading", documentText(each, word), documentTokens(each, word));
  const light = (topic) => {
    content.classList.toggle("lit", topic != null);
    for (const element of content.querySelectorAll(".word")) {
      element.classList.toggle("near", Number(element.dataset.topic) === topic?.id);
    }
  };
  const row = ([topic, share]) => {
    const [on, off, shade] = [() => light(topic), () => light(null), shades.get(topic.id) ?? {}];
    const events = { onpointerenter: on, onfocusin: on, onpointerleave: off, onfocusout: off };
    const link = h("a.named", { href: topicAddress(topic) }, dot(shade), h("bdi", topic.name));
    return h(
      "li",
      { tint: shade, ...events },
      h("span.label", link),
      bar(share),
      h("span.value", percent(share)),
    );
  };
  const fields = [["id", each.id], ...each.metadata, ["known tokens", whole(each.length)]];
  const side = h(
    "aside",
    card(
      "Topics",
      null,
      entries.length
        ? h("ul.rows.topic-rows", entries.map(row))
        : note(each.length ? "None that is shown." : "None: it has no word that the model knows."),
    ),
    card(
      "Details",
      null,
      h(
        "dl.details",
        fields.map(([name, value]) => [h("dt", name), h("dd", { dir: "auto" }, value)]),
      ),
    ),
  );
  const similar =
    data.served && each.length > 0 && h("a.button", { href: `#/search?like=${each.row}` }, "More like this");
  const title = h("div.titled", h("p.kicker", "Document"), heading(h("bdi", documentName(each))));
  return {
    title: documentName(each),
    content: [h("div.masthead", title, similar), h("div.spread", side, content)],
  };
}

function documentText(each, word) {
  if (!data.excerpts) return note("The documents' text is left out.");
  if (!each.text) return !each.tokens?.length && note("This document is empty.");
  const { characters, marks } = reading(each);
  const cut = each.start + characters.length < each.characters;
  return [
    h("div.text", { dir: "auto" }, each.start > 0 && "… ", marked(characters, marks, word), cut && " …"),
    characters.length < each.characters &&
      note(`An excerpt: ${whole(characters.length)} of ${whole(each.characters)} characters.`),
  ];
}

function documentTokens(each, word) {
  const tokens = each.tokens ?? [];
  const token = ([id, label, , count, topic]) =>
    h("span", word(label, { word: id, topic }), count !== 1 && h("small", ` ×${count}`));
  return [...new Set(tokens.map(([, , modality]) => modality))].map((name) => [
    h("h3", name === "text" ? "Most frequent words" : name),
    h("div.tokens", tokens.filter(([, , modality]) => modality === name).map(token)),
  ]);
}
