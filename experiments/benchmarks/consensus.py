"""What a consensus of seeds gains over one of them: `python -m experiments.benchmarks.consensus`."""

from artm_engine import ARTM, fit_consensus
from experiments.benchmarks.quality import mean, scorer
from experiments.benchmarks.tables import print_header, print_row

CASES = [("searchsnippets", 20), ("20ng", 20), ("ru_rt", 50), ("nips", 50)]
SEEDS = 5
SHOWN = {"perplexity": ".0f", "npmi": ".3f", "nmi": ".3f"}


def main() -> None:
    print_header("Corpus, topics", "Held-out perplexity", "NPMI", "NMI with the labels", "Stability")
    for name, topics in CASES:
        score = scorer(name)
        found = fit_consensus(ARTM(topics), score.training.matrix(), SEEDS)
        one, joint = mean(score(each.components_) for each in found.members), score(found.model.components_)
        cells = (
            f"{one[key]:{form}} → {joint[key]:{form}}" if key in one else "" for key, form in SHOWN.items()
        )
        print_row(f"{name}, {topics}", *cells, f"{found.stability.overall:.2f}")


if __name__ == "__main__":
    main()
