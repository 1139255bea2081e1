// Addresses and history. A frame may not change its address, so there the address is kept in the state.

const framed = window.self !== window.top;
const views = new Map();
// Extensions add to these: views with their tabs' labels, and functions that give a topic's page a card.
const moreTabs = new Map();
const moreCards = [];
// The topics of a hierarchy's upper levels, by id.
const upperTopics = new Map();
let address = "#/";
let depth = 0;
let deepest = 0;
let turn = 0;

/** `stay` keeps the scroll position, for a change within one view. */
function go(next, { replace = false, focus = true, stay = false } = {}) {
  // A browser refuses a very long address, as a pasted query may give.
  const shown = framed || next.length > 100_000 ? undefined : next;
  if (!replace && next !== address) {
    history.replaceState({ address, depth, scroll: scrollY }, "");
    deepest = ++depth;
    history.pushState({ address: next, depth }, "", shown);
  } else {
    history.replaceState({ address: next, depth }, "", shown);
  }
  show(next, { focus, scroll: stay ? scrollY : 0 });
}

function restore() {
  depth = history.state?.depth ?? 0;
  show(history.state?.address ?? (location.hash || "#/"), { scroll: history.state?.scroll });
}

/** A view takes the rest of the address, and gives its title and its content, now or later. */
async function show(next, { focus = false, scroll = 0 }) {
  address = next;
  const own = ++turn;
  const [, name = "", rest = ""] = next.match(/^#\/([a-z]*)[/?]?(.*)$/s) ?? [];
  let view;
  try {
    view = (views.get(name) ?? (() => missing("There is no such view.")))(rest);
    if (view instanceof Promise) view = await view;
  } catch (error) {
    view = missing(error.message);
  }
  if (own !== turn) return;
  document.title = view.title ? `${view.title} · ${data.title}` : data.title;
  byId("view").className = `view-${name || "overview"}`;
  const focused = document.activeElement?.id;
  fill(byId("view"), view.content);
  showTip(null);
  drawSized();
  markPlace(name, view.topic);
  scrollTo(0, scroll);
  if (focus) byId("view").querySelector("h1").focus({ preventScroll: true });
  else if (focused) byId(focused)?.focus({ preventScroll: true });
  view.shown?.();
}

function missing(reason) {
  const content = [heading("Not found"), h("p.lead", reason), h("a", { href: "#/" }, "Go to the overview")];
  return { title: "Not found", content };
}

/** A number from an address, or NaN. */
const numberIn = (text) => (/^\d+$/.test(text) ? Number(text) : NaN);

function followLink(event) {
  const target = event.target.closest("a")?.getAttribute("href");
  const newTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!target || (newTab && !framed)) return;
  event.preventDefault();
  go(target);
}
