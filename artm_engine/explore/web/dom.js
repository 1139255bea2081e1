// Making elements. Nothing here parses markup, so users' text can only ever be text.

const byId = (id) => document.getElementById(id);
const tips = new WeakMap();
const drawings = new WeakMap();

/** An element from "tag.class.class", optional attributes, and children. */
const h = (name, ...rest) => build((tag) => document.createElement(tag), name, rest);
const svg = (name, ...rest) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), name, rest);

function build(create, name, rest) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (key === "tint") tint(element, value);
    else if (key === "tip") tips.set(element, value);
    else if (key === "css") for (const rule of Object.entries(value)) element.style.setProperty(...rule);
    else if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** Replace an element's children. Lists are flattened, and what is null or false is left out. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

function tint(element, { hue }) {
  element.classList.add("tinted");
  element.style.setProperty("--hue", hue ?? 260);
  element.style.setProperty("--chroma", hue == null ? 0.01 : 0.125);
}

/** A box that `draw(width)` fills once it is on the page, and again when its width changes. */
function sized(draw) {
  const box = h("div.sized");
  drawings.set(box, { draw, width: 0 });
  return box;
}

function drawSized() {
  const boxes = [...document.querySelectorAll(".sized")].map((box) => [box, box.clientWidth]);
  for (const [box, width] of boxes) {
    const drawing = drawings.get(box);
    if (width && width !== drawing.width) fill(box, drawing.draw((drawing.width = width)));
  }
}

/** Show the tip of the element at or above `target`, by the pointer or else under the element. */
function showTip(target, pointer) {
  while (target && !tips.has(target)) target = target.parentElement;
  const content = target && tips.get(target)(pointer);
  const tip = byId("tip");
  tip.hidden = !content;
  if (!content) return;
  fill(tip, content);
  const box = target.getBoundingClientRect();
  const [x, y] = pointer ? [pointer.clientX, pointer.clientY] : [box.left, box.bottom - 8];
  const below = y + 18 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(4, Math.min(x + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${below ? y + 18 : Math.max(4, y - tip.offsetHeight - 12)}px`;
}

const whole = (n) => Math.round(n).toLocaleString("en");
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const figure = (x) => (Math.abs(x) >= 1000 ? whole(x) : String(Number(x.toPrecision(3))));
const fixed = (x, digits) => Number(x.toFixed(digits)).toFixed(digits);
const along = (part, all = 1) => `${Math.min(100, (100 * part) / (all || 1)).toFixed(2)}%`;
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 0);

function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return `${(100 * share).toFixed(share >= 0.0995 || share === 0 ? 0 : 1)}%`;
}
