"""A pretrained multilingual encoder, from a model hub or a folder. Only this file uses torch."""

import threading
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from kinlang.errors import KinlangError
from kinlang.kernels.arrays import Floats

LONGEST_WINDOW = 512  # pieces
LONGEST_WORD = 64  # characters
PIECES_PER_BATCH = {"cpu": 1024, "cuda": 16384, "mps": 4096}

_LOCK = threading.Lock()  # Threads share one model, and a tokeniser is not safe among them.


class EncoderChoice(NamedTuple):
    name: str
    layer: int | None
    quantise: bool
    device: str


def load_encoder(choice: EncoderChoice) -> "Encoder":
    with _LOCK:
        return _loaded(choice)


@lru_cache(maxsize=1)
def _loaded(choice: EncoderChoice) -> "Encoder":
    try:
        import torch
        import transformers
    except ImportError as error:
        raise KinlangError(
            f"--method encoder needs {error.name}, wherever its tasks run. "
            "In kinlang's folder, run: pip install '.[encoder]'. --method auto needs no extra."
        ) from None
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    device = "cpu" if choice.quantise else choice.device
    device = next(filter(present.get, present)) if device == "auto" else device
    if not present[device]:
        raise KinlangError(f"--device {device} was asked for, and torch finds none. Leave --device out.")
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # It would list the weights of the layers that are left out.
    transformers.logging.disable_progress_bar()
    try:
        return Encoder(choice, device)
    except KinlangError:
        raise
    except Exception as error:  # The hub, the files and the model's own code each raise their own kinds.
        cause = str(error).strip().partition("\n")[0]
        raise KinlangError(
            f"cannot load the encoder {choice.name}: {cause}\nGive --encoder the hub name or the folder of a "
            "text encoder such as XLM-R or BERT. Without a network, copy its folder to every machine."
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)


class Encoder:
    def __init__(self, choice: EncoderChoice, device: str) -> None:
        import torch
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        config = AutoConfig.from_pretrained(choice.name, trust_remote_code=False)
        if choice.layer is not None and not 1 <= choice.layer <= config.num_hidden_layers:
            raise KinlangError(f"--layer must be from 1 to {config.num_hidden_layers} for {choice.name}")
        # The top layers specialise in each language. They are not even loaded.
        config.num_hidden_layers = choice.layer or max(2 * config.num_hidden_layers // 3, 1)
        self._tokeniser = AutoTokenizer.from_pretrained(
            choice.name, add_prefix_space=True, trust_remote_code=False
        )
        model = AutoModel.from_pretrained(
            choice.name, config=config, dtype=torch.float32, trust_remote_code=False
        )
        self._model, self.device = (_quantised(model) if choice.quantise else model).eval().to(device), device
        positions = getattr(config, "max_position_embeddings", LONGEST_WINDOW + 2) - 2
        self._window = min(LONGEST_WINDOW, self._tokeniser.model_max_length, positions)
        self._pool(*self._windows([["a"]]), np.array([0, 1]))  # A model that cannot encode text fails here.

    def encode(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """(words, width) the mean of each word's pieces."""
        import torch

        if self.device == "cpu":
            torch.set_num_threads(1)  # Dask supplies the threads.
        with _LOCK:
            windows = self._windows(sentences)
        return self._pool(*windows, np.cumsum([0, *map(len, sentences)]))

    def _windows(self, sentences: Sequence[Sequence[str]]) -> tuple[list[list[int]], list[Any], list[int]]:
        """Each window's pieces, the word of each piece or None, and the window's sentence."""
        found = self._tokeniser(
            [[word[:LONGEST_WORD] for word in sentence] for sentence in sentences],
            is_split_into_words=True,
            truncation=True,
            max_length=self._window,
            return_overflowing_tokens=True,
        )
        pieces = found["input_ids"]
        return pieces, list(map(found.word_ids, range(len(pieces)))), found["overflow_to_sample_mapping"]

    def _pool(self, pieces: list[list[int]], words: list[Any], sentence: list[int], start: Any) -> Floats:
        import torch

        # One row more takes the special pieces and the padding.
        spare, sums, counts = int(start[-1]), None, np.zeros(start[-1] + 1)
        waiting = sorted(range(len(pieces)), key=lambda window: -len(pieces[window]))
        while waiting:
            longest = len(pieces[waiting[0]])
            size = max(PIECES_PER_BATCH[self.device] // longest, 1)
            batch, waiting = waiting[:size], waiting[size:]
            ids = np.full((len(batch), longest), self._tokeniser.pad_token_id or 0)
            owner, mask = np.full(ids.shape, spare), np.zeros(ids.shape, np.int64)
            for row, window in enumerate(batch):
                first, length = start[sentence[window]], len(pieces[window])
                ids[row, :length], mask[row, :length] = pieces[window], 1
                owner[row, :length] = [spare if word is None else first + word for word in words[window]]
            with torch.inference_mode():
                ids_there, mask_there = (torch.from_numpy(array).to(self.device) for array in (ids, mask))
                states = self._model(input_ids=ids_there, attention_mask=mask_there).last_hidden_state.cpu()
                sums = torch.zeros(spare + 1, states.shape[-1]) if sums is None else sums
                sums.index_add_(0, torch.from_numpy(owner.ravel()), states.flatten(0, 1))
            np.add.at(counts, owner, 1)
        return np.asarray(np.asarray(sums)[:-1] / np.maximum(counts[:-1, None], 1), np.float32)


def _quantised(model: Any) -> Any:
    """The linear layers in 8 bits, but for those that narrow: their inputs have outliers that 8 bits lose."""
    import torch
    from torch.ao import quantization

    with warnings.catch_warnings(action="ignore"):
        recipe = {
            name: quantization.per_channel_dynamic_qconfig
            for name, layer in model.named_modules()
            if isinstance(layer, torch.nn.Linear) and layer.in_features <= layer.out_features
        }
        return quantization.quantize_dynamic(model, recipe, inplace=True)
