"""gensim's coherence, in one process. Making its dictionary and bags of words is not timed."""

from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from experiments.benchmarks.fitters.coherence_job import finish, word_lists
from experiments.benchmarks.fitters.job import Job


def main() -> None:
    job = Job()
    texts, lists = job.documents.texts(), word_lists(job)
    dictionary = Dictionary(texts)
    common = {"topics": lists, "dictionary": dictionary, "topn": len(lists[0]), "processes": 1}
    sources = {
        measure: {"corpus": [*map(dictionary.doc2bow, texts)]} if measure == "u_mass" else {"texts": texts}
        for measure in job.options["measures"]
    }
    finish(
        lambda: [
            CoherenceModel(coherence=measure, **source, **common).get_coherence_per_topic()
            for measure, source in sources.items()
        ]
    )


if __name__ == "__main__":
    main()
