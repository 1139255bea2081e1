"""NLTK's TextTiling, for each pair of a pseudo-sentence's words and a block's size. Prints JSON.

It cuts only between paragraphs, so each sentence is made one. It cannot be given the number of segments.
"""

import json
import time
from itertools import accumulate
from pathlib import Path

from nltk.tokenize.texttiling import TextTilingTokenizer


def main() -> None:
    job = json.loads(Path("job.json").read_text("utf-8"))
    results = []
    for words, block in job["settings"]:
        tokenizer = TextTilingTokenizer(w=words, k=block, stopwords=job["stop_words"])
        start = time.process_time()
        found = [tokenizer.tokenize(text.replace("\n", "\n\n")) for text in job["texts"]]
        seconds = time.process_time() - start
        sizes = [[sum(bool(line) for line in piece.split("\n")) for piece in pieces] for pieces in found]
        results.append({"seconds": seconds, "ends": [list(accumulate(own)) for own in sizes]})
    print(json.dumps(results))


if __name__ == "__main__":
    main()
