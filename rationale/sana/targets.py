"""An attention target α: a share for each word, which sums to 1, or is 0 throughout.

The names below are those of a prediction's further arrays.
"""

import numpy as np

from rationale.data.document import Marks
from rationale.data.prediction import Scores

ATTENTION = "attention"
TARGET = "target"  # before any round
DECAYS = "decays"  # bit r is set if round r + 1 decayed the word
SHIFT = "shift"  # of the probability, without the word's attention
VOTE = "vote"  # the logit that the word alone would give, where the classifier is linear
MAX_ROUNDS = 24  # the bits that a float32 holds exactly


def from_marks(marks: Marks, logit: float) -> Scores:
    """Return α = softmax(logit · A), or zeros if no word is marked."""
    return normalised(np.where(marks, 1.0, np.exp(-logit)) * marks.any())


def normalised(weights: "np.typing.ArrayLike") -> Scores:
    exact = np.asarray(weights, np.float64)
    return np.asarray(exact / (exact.sum() or 1), np.float32)


def marked(target: Scores) -> Marks:
    """Return the words that hold at least the uniform share. Unread words hold nothing."""
    return target * np.count_nonzero(target) >= 0.999


def after(target: Scores, decays: Scores, decay: float, rounds: int = MAX_ROUNDS) -> Scores:
    """Return the target after so many rounds."""
    times = np.bitwise_count(decays.astype(np.int64) & (1 << rounds) - 1)
    return normalised(target * decay ** times.astype(np.float64))


def ineffective(effects: Scores, marks: Marks, epsilon: float, as_quantile: bool) -> Marks:
    """Return the marked words that a round decays. A quantile is taken of their effects alone."""
    if as_quantile and marks.any():
        epsilon = float(np.quantile(effects[marks], epsilon))
    return marks & (effects < epsilon)
