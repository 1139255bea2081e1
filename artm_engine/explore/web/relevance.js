// A topic's words, phrases and other tokens, under the relevance slider.

const LISTED = 20;

/** A topic's tokens by λ log φ + (1 − λ) log(φ / p(w)). */
function relevant(modality, topic) {
  const { ids, phi, share } = modality.topics[topic.id];
  return ids
    .map((id, i) => {
      const word = words.get(id);
      const relevance = Math.log(phi[i]) - (1 - chosen.relevance) * Math.log(word.p);
      return { word, relevance, phi: phi[i], own: Math.min(word.p, phi[i] * share) };
    })
    .sort((a, b) => b.relevance - a.relevance)
    .slice(0, LISTED);
}

function wordsCard(topic) {
  const [rows, others, value] = [h("ul.rows.word-rows"), h("div"), h("output")];
  const nameOf = (i) => (i === 0 && data.modalities[0].name === "text" ? "words" : data.modalities[i].name);
  const draw = () => {
    const modality = data.modalities[chosen.modality];
    const listed = relevant(modality, topic);
    // A very common word runs off the scale, so that it does not flatten the topic's own.
    const top = Math.min(
      largest(listed.map(({ word }) => word.p)),
      1.5 * largest(listed.map(({ own }) => own)),
    );
    const row = ({ word, phi, own }) => {
      const tip = () => [
        h("strong", word.label),
        h("div", `${percent(phi)} of this topic · ${percent(own / word.p)} of its uses are here`),
      ];
      const bars = [
        h("i.all", { css: { width: along(word.p, top) } }),
        h("i", { css: { width: along(own, top) } }),
      ];
      const label = h("span.label", wordLink(word.id, {}, h("bdi", word.label)));
      return h("li", { tip }, label, h("span.bar", bars), h("span.value", percent(own / word.p)));
    };
    fill(rows, listed.length ? listed.map(row) : h("li.note", "None in this topic."));
    fill(
      others,
      data.modalities.map((each, i) => i !== chosen.modality && chips(nameOf(i), relevant(each, topic))),
    );
    value.textContent = `λ = ${chosen.relevance.toFixed(2)}`;
  };
  const oninput = (event) => {
    chosen.relevance = Number(event.target.value);
    draw();
  };
  const choose = (i) => {
    chosen.modality = i;
    draw();
  };
  draw();
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.05,
    value: chosen.relevance,
    "aria-label": "Relevance",
    oninput,
  });
  return card(
    "Words",
    null,
    data.modalities.length > 1 &&
      h(
        "div.controls",
        choices(
          "Modality",
          data.modalities.map((_, i) => nameOf(i)),
          chosen.modality,
          choose,
        ),
      ),
    h("div.slider", h("span", "Distinctive"), slider, h("span", "Frequent"), value),
    rows,
    h("p.legend", h("i"), "uses here", h("i.all"), "in other topics", h("span", "share here")),
    others,
  );
}

function chips(name, listed) {
  const chip = ({ word }) => wordLink(word.id, { class: "chip" }, h("bdi", word.label));
  return listed.length > 0 && [h("h3", name), h("div.chips", listed.slice(0, 12).map(chip))];
}
