// The frame around the views, and the start.

const tabs = new Map([["", h("a", { href: "#/" }, "Overview")]]);
if (data.topics.length) tabs.set("topic", h("a", { href: topicAddress(data.topics[0]) }, "Topics"));
moreTabs.forEach((label, name) => tabs.set(name, h("a", { href: `#/${name}` }, label)));
if (data.served) tabs.set("search", h("a", { href: "#/search" }, "Search"));
fill(byId("tabs"), [...tabs.values()]);

const ribbon = new Map(
  data.topics.map((topic) => {
    const css = { "flex-grow": 1000 * topic.share };
    return [
      topic,
      h("a", { href: topicAddress(topic), tabindex: -1, tint: topic, css, tip: () => topicTip(topic) }),
    ];
  }),
);
fill(byId("ribbon"), [...ribbon.values()]);

let currentTopic;

function markPlace(name, topic) {
  currentTopic = topic;
  tabs.forEach((tab, key) => (tab.ariaCurrent = key === name ? "page" : null));
  if (topic) tabs.get("topic").setAttribute("href", topicAddress(topic));
  byId("ribbon").classList.toggle("lit", topic != null);
  ribbon.forEach((piece, each) => piece.classList.toggle("near", each === topic));
  if (name !== "find") byId("find").value = "";
  byId("back").disabled = depth === 0;
  byId("forward").disabled = depth >= deepest;
}

function find(event) {
  const text = event.target.value;
  const next = text.trim() ? `#/find?${new URLSearchParams({ text })}` : "#/";
  if (!event.isComposing) go(next, { replace: address.startsWith("#/find"), focus: false });
}

function useKey(event) {
  const field = event.target.matches("textarea, input:not([type=range])");
  if (event.key === "Escape") showTip(null);
  if (event.key === "Enter" && event.target.id === "find" && !event.isComposing) {
    event.preventDefault();
    byId("view").querySelector(".card a")?.focus();
  }
  // Some keyboards type a bracket with Ctrl and Alt together.
  if (field || event.metaKey || (event.ctrlKey && !event.altKey)) return;
  const step = { "[": -1, "]": 1, х: -1, ъ: 1 }[event.key];
  if (step && data.topics.length)
    go(topicAddress(currentTopic ? neighbour(currentTopic, step) : data.topics[0]));
  if (event.key === "/") {
    event.preventDefault();
    byId("find").focus();
  }
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

byId("back").hidden = byId("forward").hidden = !framed;
byId("back").addEventListener("click", () => history.back());
byId("forward").addEventListener("click", () => history.forward());
byId("theme").addEventListener("click", switchTheme);
for (const event of ["input", "compositionend"]) byId("find").addEventListener(event, find);
document.addEventListener("click", followLink);
document.addEventListener("keydown", useKey);
document.addEventListener("pointermove", (event) => showTip(event.target, event));
document.addEventListener("focusin", ({ target }) =>
  showTip(target.matches(":focus-visible") ? target : null),
);
document.documentElement.addEventListener("pointerleave", () => showTip(null));
addEventListener("scroll", () => showTip(null));
addEventListener("resize", drawSized);
addEventListener("popstate", restore);
history.scrollRestoration = "manual";
restore();
