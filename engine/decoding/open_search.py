"""A model's next-token log-probabilities, for a search that someone else writes."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.decoding.beam import Prefix
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import _


class OpenSearch:
    """A prefix is the tokens written so far, without the prompt or any token that begins it.

    The last prefixes' states are kept, so asking about their extensions costs one step.
    """

    def __init__(self, generation: Generation) -> None:
        self._generation = generation
        self._start()
        self.end = self._decoder.end
        self.limit = max(generation.limit, generation.room)
        self.size = self._expected.shape[1]

    def log_probabilities(self, prefix: Iterable[Any] = ()) -> NDArray[np.float32]:
        """Of each next token: (size,) after one prefix, or (prefixes, size) after a list."""
        given = _listed(prefix)
        if given and all(isinstance(_plain(each), list | tuple) for each in given):
            prefixes = [self._prefix(each) for each in given]
            found: dict[Prefix, NDArray[np.float32]] = {}
            for length in sorted(set(map(len, prefixes))):
                found |= self._after([each for each in prefixes if len(each) == length])
            return np.stack([found[each] for each in prefixes])
        only = self._prefix(given)
        return self._after([only])[only]

    def text(self, tokens: Iterable[int]) -> str:
        """What these tokens spell. The end token is left out."""
        return self._generation.decode(self._tokens(tokens))

    def tokens(self, text: str) -> list[int]:
        """The tokens of an output, without the end token."""
        return self._generation.encode(text)

    def piece(self, token: int) -> str:
        """One token's name in the vocabulary."""
        return self._generation.piece(*self._tokens([token]))

    def _tokens(self, given: Iterable[Any]) -> Prefix:
        try:
            tokens = tuple(map(operator.index, _listed(given)))
        except TypeError:
            raise InputError(
                _("Tokens are whole numbers, not {given}.", given=quoted(repr(given)))
            ) from None
        if strays := [token for token in tokens if not 0 <= token < self.size]:
            message = _("This model's tokens go from 0 to {last}, not {token}.")
            raise InputError(message.format(last=self.size - 1, token=strays[0]))
        return tokens

    def _prefix(self, given: Iterable[Any]) -> Prefix:
        if len(prefix := self._tokens(given)) >= self.limit:
            raise InputError(
                _("For this input the model writes at most {limit:,} tokens.", limit=self.limit)
            )
        return prefix

    def _start(self) -> None:
        self._decoder = self._generation.decoder()
        self._expected = self._decoder.step(None)
        self._rows: dict[Prefix, int] = {(): 0}  # the decoder's row for each prefix it has read

    def _after(self, prefixes: list[Prefix]) -> dict[Prefix, NDArray[np.float32]]:
        """They are all of one length."""
        read = len(next(iter(self._rows), ()))
        if any(prefix[:read] not in self._rows for prefix in prefixes):
            self._start()
            read = 0
        for length in range(read + 1, len(prefixes[0]) + 1):
            longer = list(dict.fromkeys(prefix[:length] for prefix in prefixes))
            parents = [self._rows[each[:-1]] for each in longer]
            self._rows = {}  # so that after an interrupt, it starts afresh
            self._decoder.keep(np.array(parents))
            self._expected = self._decoder.step(np.array([each[-1] for each in longer]))
            self._rows = {each: row for row, each in enumerate(longer)}
        return {each: self._expected[self._rows[each]].astype(np.float32) for each in prefixes}


def _plain(given: Any) -> Any:
    return given.tolist() if hasattr(given, "tolist") else given


def _listed(given: Any) -> list[Any]:
    if isinstance(given, str) or not isinstance(_plain(given), Iterable):
        raise InputError(
            _("Expected a list of tokens' numbers, not {given}.", given=quoted(repr(given)))
        )
    return list(_plain(given))
