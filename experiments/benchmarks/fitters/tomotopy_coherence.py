"""tomotopy's coherence. Adding the documents to its corpus is not timed."""

import tomotopy

from experiments.benchmarks.fitters.coherence_job import finish, word_lists
from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    corpus, lists = tomotopy.utils.Corpus(), word_lists(job)
    for text in job.documents.texts():
        corpus.add_doc(words=text)
    targets = sorted({word for words in lists for word in words})

    def each_list(measure: str) -> list[float]:
        scorer = tomotopy.coherence.Coherence(corpus, measure, targets=targets, top_n=len(lists[0]))
        return [scorer.get_score(words) for words in lists]

    finish(lambda: [*map(each_list, job.options["measures"])])


if __name__ == "__main__":
    main()
