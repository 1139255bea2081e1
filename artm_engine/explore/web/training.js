// The scores by pass, and the regularizers' trajectory.

function trainingCard() {
  const { passes, converged, scores, trajectory } = data.training;
  if (!scores.length) return null;
  const panel = (series, hue) => {
    const points = series.passes.map((x, i) => ({ x, y: series.values[i] }));
    const low = Math.min(...series.values, trajectory.includes(series) ? 0 : Infinity);
    const draw = (width) =>
      lineChart(points, {
        width,
        height: 120,
        from: 1,
        to: passes,
        xTicks: ticks(1, passes, 4)
          .filter((x) => Number.isInteger(x) && x >= 1 && x <= passes)
          .map((x) => [x, String(x)]),
        yTicks: ticks(low, Math.max(...series.values), 3),
        yLabel: numberTick,
        label: `${series.title} by pass`,
        describe: ({ x, y }) => `Pass ${x}: ${figure(y)}`,
      });
    return h(
      "figure",
      { tint: { hue } },
      h("figcaption", series.title, h("strong", figure(points.at(-1).y))),
      sized(draw),
    );
  };
  const heldOut = scores.find(({ name }) => name === "heldout_perplexity")?.passes.at(-1);
  const joined = heldOut < passes ? ` The held-out documents joined the others after pass ${heldOut}.` : "";
  const ending = `${whole(passes)} ${passes === 1 ? "pass" : "passes"}${converged ? ", converged" : ""}`;
  return card(
    "Training",
    `The scores by pass, ${trajectory.length ? "beside the regularizers' strengths τ" : "with no regularizers"}: ${ending}.${joined}`,
    h(
      "div.panels",
      trajectory.map((series) => panel(series, 55)),
      scores.map((series) => panel(series, 265)),
    ),
  );
}
