"""Run a sentence-embedding model on this machine. Needs the `semantic` extra."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer, Truncation

_MOST_TOKENS = 256


def load(model: str) -> Callable[[Sequence[str]], NDArray[np.float32]]:
    """A backend for a model on the Hugging Face hub, or for the full path of a folder laid out like one."""
    tokenizer = Tokenizer.from_file(_file(model, "tokenizer.json")).compile()
    session = onnxruntime.InferenceSession(
        _file(model, "onnx/model.onnx"), providers=["CPUExecutionProvider"]
    )

    def encode(texts: Sequence[str]) -> NDArray[np.float32]:
        encoded = tokenizer.encode_batch(texts, padding=Padding(), truncation=Truncation(_MOST_TOKENS))
        ids = np.array([one.ids for one in encoded], dtype=np.int64)
        mask = np.array([one.attention_mask for one in encoded], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = session.run(None, {each.name: known[each.name] for each in session.get_inputs()})[0]
        pooled: NDArray[np.float32] = np.einsum("ntd,nt->nd", states, mask.astype(np.float32))
        return pooled

    return encode


def _file(model: str, name: str) -> str:
    if (folder := Path(model).expanduser()).is_absolute():
        return str(folder / name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # Looking in the cache first keeps every later use off the network.
    cached = try_to_load_from_cache(model, name)
    return cached if isinstance(cached, str) else hf_hub_download(model, name)
