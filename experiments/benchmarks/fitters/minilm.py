"""Embed the JSON list in `texts.json` with all-MiniLM-L6-v2, from its ONNX copy, into `embeddings.npz`."""

import json
import time
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
AT_ONCE = 64


def main() -> None:
    texts = json.loads(Path("texts.json").read_text())
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.padding = None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    start, vectors = time.process_time(), np.zeros((len(texts), 384), np.float32)
    tokens = [each.ids for each in tokenizer.compile().encode_batch(texts)]
    lengths = np.array([len(each) for each in tokens])
    # Texts of one length need no padding.
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for rows in np.array_split(alike, 1 + len(alike) // AT_ONCE):
            ids = np.array([tokens[row] for row in rows], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
            vectors[rows] = session.run(None, inputs)[0].mean(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    np.savez("embeddings.npz", vectors=vectors, seconds=time.process_time() - start)


if __name__ == "__main__":
    main()
