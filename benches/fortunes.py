"""Tables of real texts with rare sources: Debian's fortune cookies, embedded by all-MiniLM-L6-v2.

They need the packages fortunes, fortunes-bofh-excuses, fortunes-debian-hints, fortunes-de,
fortunes-es and fortunes-it. `FORTUNES` names another folder than Debian's.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

FOLDER = Path(os.environ.get("FORTUNES", "/usr/share/games/fortunes"))
CACHE = Path(__file__).parent.parent / "target" / "fortunes.parquet"
MODEL = "Xenova/all-MiniLM-L6-v2"

COMMON = ["art", "education", "humorists", "literature", "people", "politics", "wisdom", "work"]
# Half 0 is for settling designs on, and half 1 only for checking them.
RARE = [
    ["startrek", "de/witze", "debian-hints", "food", "it/leggi", "law"],
    ["bofh-excuses", "es/refranes.fortunes", "perl", "tao", "sports", "riddles"],
]
COMMON_ROWS = 2000
RARE_ROWS = 25


def cookies(source: str, count: int) -> list[str]:
    texts = (FOLDER / source).read_text(errors="replace").split("\n%\n")
    usable = sorted({text for text in texts if 20 <= len(text) <= 600})
    return [usable[index] for index in np.random.default_rng(0).permutation(len(usable))[:count]]


def embed(texts: list[str]) -> NDArray[np.float32]:
    """The mean of each text's token vectors, at unit length, as sentence-transformers gives it."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    means = []
    for text in texts:
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        means.append(model.run(None, inputs)[0][0].mean(axis=0))
    return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), dtype=np.float32)


def pool() -> pd.DataFrame:
    if not CACHE.exists():
        counts = dict.fromkeys(COMMON, 400) | dict.fromkeys(RARE[0] + RARE[1], 2 * RARE_ROWS)
        rows = [(text, own) for own, count in counts.items() for text in cookies(own, count)]
        frame = pd.DataFrame(rows, columns=["text", "source"])
        frame.assign(embedding=list(embed(list(frame.text)))).to_parquet(CACHE)
    return pd.read_parquet(CACHE)


def tables(half: int, seeds: range) -> Iterator[pd.DataFrame]:
    """For each seed, two tables of common texts with three rare sources each."""
    texts = pool()
    for seed in seeds:
        for sources in (RARE[half][:3], RARE[half][3:]):
            parts = [texts[texts.source.isin(COMMON)].sample(COMMON_ROWS, random_state=seed)]
            for source in sources:
                parts.append(texts[texts.source == source].sample(RARE_ROWS, random_state=seed))
            yield pd.concat(parts).sample(frac=1, random_state=seed).reset_index(drop=True)
