// Searching the whole collection, on a page that has a server. The address holds the whole query.

const ROW_LISTS = ["like", "relevant", "irrelevant"];
const RESULTS_A_STEP = 20;

function readQuery(rest) {
  const fields = new URLSearchParams(rest);
  const numbers = (name) => fields.getAll(name).map(numberIn).filter(Number.isInteger);
  return {
    query: fields.get("query") ?? "",
    ...Object.fromEntries([...ROW_LISTS, "topics"].map((name) => [name, numbers(name)])),
    filters: JSON.parse(fields.get("filters") ?? "{}"),
    limit: numbers("limit")[0] ?? RESULTS_A_STEP,
  };
}

function searchAddress(query) {
  const fields = new URLSearchParams(query.query ? { query: query.query } : {});
  for (const name of [...ROW_LISTS, "topics"]) for (const value of query[name]) fields.append(name, value);
  if (Object.keys(query.filters).length) fields.set("filters", JSON.stringify(query.filters));
  if (query.limit !== RESULTS_A_STEP) fields.set("limit", query.limit);
  return `#/search?${fields}`;
}

async function searchView(rest) {
  const query = readQuery(rest);
  const asked = query.query.trim() || query.like.length || query.relevant.length || query.topics.length;
  const answer = asked
    ? await ask("search", query).catch(({ message }) => ({ results: [], notes: [message] }))
    : null;
  const { form, filters, current } = searchForm(query);
  const change = (changes) => go(searchAddress({ ...current(), ...changes }), { focus: false, stay: true });
  const notes = answer ? answer.notes : ["Type a few words, or paste a page of text."];
  if (answer && !answer.results.length && !notes.length) notes.push("No document matches.");
  const results = h(
    "div",
    h(
      "div",
      { role: "status" },
      notes.map((text) => h("p.lead", text)),
    ),
    answer?.groups?.map((group) => resultGroup(group, answer.results, query, change)),
    answer?.results.length === query.limit &&
      query.limit < 1000 &&
      h(
        "button.button",
        { id: "more-results", onclick: () => change({ limit: Math.min(1000, 2 * query.limit) }) },
        "More results",
      ),
  );
  const own = (answer?.topics ?? []).flatMap(({ id, share }) => [id, share]);
  const next = (answer?.adjacent ?? []).map(({ id }) => topics.get(id)).filter(Boolean);
  const side = h(
    "aside",
    own.length > 0 && card("The query's topics", null, topicRows(pairs(own))),
    next.length > 0 &&
      card(
        "Read next",
        "Topics adjacent to the query's.",
        h(
          "ul.plain",
          next.map((topic) => h("li", topicLink(topic), h("a.more", { href: topicSearch(topic) }, "Read"))),
        ),
      ),
    filters,
  );
  return {
    title: "Search",
    content: [
      h("div.masthead", heading("Search")),
      form,
      conditions(query, change),
      h("div.spread", side, results),
    ],
    shown: () => asked || form.querySelector("textarea").focus(),
  };
}

if (data.served) views.set("search", searchView);

function searchForm(query) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  const text = h(
    "textarea",
    {
      id: "query",
      rows: 2,
      dir: "auto",
      "aria-label": "Query",
      placeholder: "A few words, or a page of text",
      onkeydown,
    },
    query.query,
  );
  const inputs = data.columns.map((column, i) => filterInput(column, i, query.filters));
  const current = () => {
    const others = Object.entries(query.filters).filter(
      ([name]) => !data.columns.some((column) => column.name === name),
    );
    const set = inputs.map(({ name, value }) => [name, value()]).filter(([, value]) => value != null);
    return { ...query, query: text.value, filters: Object.fromEntries([...others, ...set]) };
  };
  const onsubmit = (event) => {
    event.preventDefault();
    // What was marked under one text says nothing about another.
    const fresh = text.value !== query.query && { relevant: [], irrelevant: [], limit: RESULTS_A_STEP };
    go(searchAddress({ ...current(), ...fresh }), { focus: false, stay: true });
  };
  const form = h("form.query", { onsubmit }, text, h("button.button.primary", { id: "ask" }, "Search"));
  const apply = h("button.button", { id: "apply" }, "Apply");
  const filters =
    inputs.length > 0 &&
    card(
      "Filters",
      null,
      h(
        "form.filters",
        { onsubmit },
        inputs.map(({ field }) => field),
        apply,
      ),
    );
  return { form, filters, current };
}

function filterInput({ name, kind, labels, numeric }, place, filters) {
  const given = Object.hasOwn(filters, name) ? filters[name] : undefined;
  const id = `filter-${place}`;
  if (kind === "category") {
    const input = h("input", { id, list: `${id}-values`, placeholder: "Any", value: given && String(given) });
    const values = h(
      "datalist",
      { id: `${id}-values` },
      labels.map((value) => h("option", { value })),
    );
    return { name, field: h("label", h("span", name), input, values), value: () => input.value || null };
  }
  const ends = [
    ["min", "From"],
    ["max", "To"],
  ].map(([end, placeholder]) => {
    const attributes = {
      type: numeric ? "number" : "date",
      step: numeric && "any",
      "aria-label": `${name}: ${placeholder}`,
    };
    return [end, h("input", { id: `${id}-${end}`, placeholder, value: given?.[end], ...attributes })];
  });
  const value = () => {
    const set = ends
      .filter(([, input]) => input.value)
      .map(([end, input]) => [end, numeric ? Number(input.value) : input.value]);
    return set.length ? Object.fromEntries(set) : null;
  };
  return {
    name,
    field: h(
      "div.ends",
      h("span", name),
      ends.map(([, input]) => input),
    ),
    value,
  };
}

/** What narrows or steers the search besides its text, each with a way to drop it. */
function conditions(query, change) {
  const labels = {
    like: `Like ${counted(query.like.length, "document")}`,
    relevant: `${query.relevant.length} marked relevant`,
    irrelevant: `${query.irrelevant.length} marked not relevant`,
    topics: `Only ${query.topics.map((id) => (topics.get(id) ?? upperTopics.get(id))?.name ?? id).join("; ")}`,
  };
  const chip = ([name, label]) =>
    h("button.chip", { title: "Remove", onclick: () => change({ [name]: [] }) }, label, " ✕");
  return h(
    "div.chips.conditions",
    Object.entries(labels)
      .filter(([name]) => query[name].length)
      .map(chip),
  );
}
