// The values in the file, and those that a server adds.

const data = JSON.parse(byId("data").textContent);
const topics = new Map(data.topics.map((topic) => [topic.id, topic]));
const documents = new Map(data.documents.map((each) => [each.row, each]));
const words = new Map();
for (const { words: entries } of data.modalities) {
  for (const [id, label, modality, count, p, topics] of entries) {
    words.set(id, { id, label, modality, count, p, topics });
  }
}
const timeline = data.columns.find((column) => column.kind === "time");

/** [id, value, id, value, ...] as [topic, value] pairs. */
function pairs(flat) {
  const found = [];
  for (let i = 0; i < flat.length; i += 2) {
    if (topics.has(flat[i])) found.push([topics.get(flat[i]), flat[i + 1]]);
  }
  return found;
}

/** A document's characters and its marked words. Offsets count code points, as Python's do. */
function reading(each) {
  const marks = [];
  for (let i = 0, end = 0; i < each.marks.length; i += 5) {
    const [gap, length, word, topic, sureness] = each.marks.slice(i, i + 5);
    marks.push({ start: end + gap, end: (end += gap + length), word, topic, sureness: sureness / 100 });
  }
  return { characters: Array.from(each.text), marks };
}

/** A topic's groups in one column, each with its mean share and the ends of its interval. */
function estimates(column, topic) {
  const { groups, mean, margin } = column.topics[topic.id];
  return groups.map((group, i) => ({
    label: column.labels[group],
    count: column.counts[group],
    x: column.at?.[group],
    y: mean[i],
    known: margin[i] != null,
    low: Math.max(0, mean[i] - (margin[i] ?? 0)),
    high: Math.min(1, mean[i] + (margin[i] ?? 0)),
  }));
}

async function ask(path, body) {
  const sending = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${path}`, body && { ...sending, body: JSON.stringify(body) }).catch(
    () => {
      throw new Error("The server does not answer. Is artm explore still running?");
    },
  );
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? `The server answered with status ${response.status}.`);
  return answer;
}
