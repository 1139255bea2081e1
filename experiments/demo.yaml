# `make demo` writes the input and runs this file.
input: ../demo/sotu.jsonl
out: ../demo/topics
project: State of the Union
topics: 30
seed: 0
