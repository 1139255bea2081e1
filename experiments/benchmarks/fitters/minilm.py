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
    tokenizer.enable_padding()
    tokenizer.enable_truncation(256)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    start, vectors = time.process_time(), np.zeros((len(texts), 384), np.float32)
    # Texts of like length need little padding.
    order = np.argsort([len(tokenizer.encode(text).ids) for text in texts])
    for rows in np.array_split(order, len(texts) // AT_ONCE):
        encoded = tokenizer.encode_batch([texts[row] for row in rows])
        ids, mask = (
            np.array([each.ids for each in encoded]),
            np.array([each.attention_mask for each in encoded]),
        )
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        vectors[rows] = (session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    np.savez("embeddings.npz", vectors=vectors, seconds=time.process_time() - start)


if __name__ == "__main__":
    main()
