// The guide that a topic follows.

moreCards.push((topic) => {
  const guide = data.tabs.guides[topic.id];
  if (!guide) return null;
  const seeds = guide.seeds.length > 0 && h("p", { dir: "auto" }, `Seed words: ${guide.seeds.join(", ")}`);
  return card("Guide", ["This topic was asked for, as ", h("bdi", guide.name), "."], seeds);
});
