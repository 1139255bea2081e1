// The pieces that several views share.

const topicAddress = (topic) => `#/${upperTopics.has(topic.id) ? "tree" : "topic"}/${topic.id}`;
const topicSearch = (topic) => `#/search?topics=${topic.id}`;
const heading = (...text) => h("h1", { tabindex: -1 }, text);
const note = (...text) => h("p.note", text);
const dot = (topic) => h("i.dot", { tint: topic });
const topicName = (topic) => h("strong.named", dot(topic), h("bdi", topic.name));
const flag = (topic) =>
  topic.status !== "ok" && h(`span.flag.${topic.status}`, { title: topic.reason }, topic.status);
const bar = (part, all) => h("span.bar", h("i", { css: { width: along(part, all) } }));
const documentName = (each) => each.title || (/^\d+$/.test(each.id) ? `Document ${each.id}` : each.id);

function card(title, about, ...content) {
  return h("section.card", h("header", h("h2", title), about && h("p", about)), content);
}

function facts(...entries) {
  return h(
    "dl.facts",
    entries.filter(Boolean).map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

function topicTip(topic) {
  return [
    topicName(topic),
    h("div", topic.words.join(", ")),
    h("div.muted", `${percent(topic.share)} of the tokens`),
  ];
}

function topicLink(topic, shade = topic) {
  return h(
    "a.named",
    { href: topicAddress(topic), tip: () => topicTip(topic) },
    dot(shade),
    h("bdi", topic.name),
  );
}

/** A link, if the file or the server has the word. */
function wordLink(id, attributes, ...content) {
  const known = data.served || words.has(id);
  return h(known ? "a" : "span", { href: known && `#/word/${id}`, ...attributes }, content);
}

/** A row with a bar for each [topic, value]. */
function topicRows(entries, format = percent, all = 1) {
  const row = ([topic, value]) =>
    h(
      "li",
      { tint: topic },
      h("span.label", topicLink(topic)),
      bar(value, all),
      h("span.value", format(value)),
    );
  return h("ul.rows.topic-rows", entries.map(row));
}

/** Buttons of which one is pressed. */
function choices(label, names, chosen, choose) {
  const buttons = names.map((name, i) => {
    const onclick = () => {
      buttons.forEach((button, k) => button.setAttribute("aria-pressed", k === i));
      choose(i);
      drawSized();
    };
    return h("button", { "aria-pressed": String(i === chosen), onclick }, name);
  });
  return h("div.choices", { role: "group", "aria-label": label }, buttons);
}

/** The first items, and a button for the rest. */
function atFirst(items, most, render) {
  const box = h("div");
  const onclick = () =>
    fill(box, render(items), h("span", { tabindex: -1 })).lastChild.focus({ preventScroll: true });
  const more = items.length > most && h("button.more", { onclick }, `Show all ${whole(items.length)}`);
  return fill(box, render(items.slice(0, most)), more);
}

/** Characters `from` to `to`, with each of `marks` {start, end} that lies inside passed through `wrap`. */
function marked(characters, marks, wrap, from = 0, to = characters.length) {
  const pieces = [];
  for (const mark of marks) {
    if (mark.start < from || mark.end > to) continue;
    pieces.push(characters.slice(from, mark.start).join(""));
    pieces.push(wrap(characters.slice(mark.start, mark.end).join(""), mark));
    from = mark.end;
  }
  return [...pieces, characters.slice(from, to).join("")];
}

/** The stretch of a document with the most words that are `wanted`, which are highlighted. */
function snippet(each, wanted) {
  if (!each.text) {
    const tokens = (each.tokens ?? []).filter(([word, , , , topic]) => wanted({ word, topic }));
    return (
      tokens.length > 0 &&
      h(
        "p.snippet",
        tokens.slice(0, 20).map(([, label]) => [h("mark", label), " "]),
      )
    );
  }
  const { characters, marks } = reading(each);
  const own = marks.filter(wanted);
  const length = /[\u3040-\u9fff]/.test(each.text) ? 130 : 260;
  const worth = (start) =>
    new Set(own.filter((m) => m.start >= start && m.end <= start + length).map((m) => m.word)).size;
  let [from, most] = [0, 1.3 * worth(0)];
  for (const { start } of characters.length > length ? own : []) {
    if (worth(start) > most) [from, most] = [start, worth(start)];
  }
  // It opens and closes on whole words, with a little before the first highlighted one.
  if (from) from = marks.find(({ start }) => start >= Math.min(from - 24, characters.length - length)).start;
  const end = from + length + 24;
  const to =
    end >= characters.length
      ? characters.length
      : (marks.findLast((m) => m.end <= end && m.end > end - 60)?.end ?? end);
  const text = marked(characters, own, (word) => h("mark", word), from, to);
  return h(
    "p.snippet",
    { dir: "auto" },
    from + each.start > 0 && "… ",
    text,
    each.start + to < each.characters && " …",
  );
}

function documentItem(each, aside, ...content) {
  const about = each.metadata
    .map(([, value]) => value)
    .filter((value) => value.length <= 40)
    .slice(0, 4);
  return h(
    "li",
    h("div.entry", h("a", { href: `#/document/${each.row}` }, h("bdi", documentName(each))), aside),
    about.length > 0 &&
      h(
        "div.about",
        about.map((value) => h("bdi", value)),
      ),
    content,
  );
}
