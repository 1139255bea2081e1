"""Reading a number of topics, or a range, from a curve of held-out likelihood."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The merit of T topics is their gain divided by T to this power: twice the topics must add 19%.
PRICE = 0.25
# The gain has stopped growing where it cannot pay even this price: twice the topics add under 2%.
TOKEN_PRICE = 0.03
# One coarse split, such as of two languages, gains much at once. It must not pass for the whole answer.
LEAST_SHARE = 0.7
# Numbers whose merit is this close to the best are as good.
TOLERANCE = 0.02
# At a corner, the gain rises `BEND` times less over the next factor of `SPAN`, and of 2, than over the last.
SPAN, BEND = 1.25, 4
# To show a corner, the curve must go on to this many times its size.
ROOM = 1.5
# The shares of the gain that the last factors in T have added there. A rounded peak fails the first,
# and a chance bump on a flat curve the last.
RISES = {1.12: 0.02, SPAN: 0.04, 2: 0.16}
# Topics must cut the perplexity by this share, and make the held-out tokens this many times as likely.
MIN_GAIN, MIN_ODDS = 0.002, 1000

Verdict = Literal["clear", "range", "none"]


@dataclass(frozen=True)
class Reading:
    number: int
    low: int
    high: int
    """The data supports the numbers from `low` to `high`."""
    verdict: Verdict
    best: int
    """The measured size that a corner, if there is one, lies nearest to."""
    curve: dict[str, list[float]]
    """The columns `topics`, `heldout_perplexity`, `gain` and `merit`."""


def read_curve(topics: ArrayLike, losses: ArrayLike, n_tokens: float) -> Reading:
    """`losses` are those of a held-out token under models of rising sizes, the first of which is 1."""
    sizes, losses = np.asarray(topics, np.int64), np.asarray(losses, np.float64)
    gain = losses[:1] - losses
    merit = gain / sizes**PRICE
    columns = {"topics": sizes, "heldout_perplexity": np.exp(losses), "gain": gain, "merit": merit}
    curve = {name: values.tolist() for name, values in columns.items()}
    if gain.max(initial=0) < max(MIN_GAIN, np.log(MIN_ODDS) / max(n_tokens, 1)):
        return Reading(1, 1, 1, "none", 1, curve)

    def gain_at(numbers: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(np.interp(np.log(numbers), np.log(sizes), gain))

    def is_corner(size: int) -> bool:
        at = gain_at(size)
        risen = {span: at - gain_at(size / span) for span in RISES}
        steep = all(risen[span] >= share * at for span, share in RISES.items())
        bent = all(risen[span] >= BEND * (gain_at(size * span) - at) for span in (SPAN, 2))
        return bool(steep and bent and size * ROOM <= sizes[-1])

    least, every = LEAST_SHARE * gain.max(), np.arange(1, sizes[-1] + 1)
    place = (merit * (gain >= least)).argmax()
    good = every[gain_at(every) >= np.maximum(least, (1 - TOLERANCE) * merit[place] * every**PRICE)]
    low, high = int(good[0]), int(good[-1])
    # Where the gain itself ends, sharply or soon after, the last topics are small but real.
    end = int(sizes[(gain / sizes**TOKEN_PRICE).argmax()])
    ends = is_corner(end) or (end <= 2 * high and end < sizes[-1])
    best = end if ends else int(sizes[place])
    if is_corner(best):
        return Reading(best, best, best, "clear", best, curve)
    number = best if ends else round((low * high) ** 0.5)
    # With no corner, a narrower range would be an accident of the sample.
    low, high = min(low, best, int(number / SPAN)), max(high, best, int(np.ceil(number * SPAN)))
    return Reading(number, max(1, low), min(high, int(sizes[-1])), "range", best, curve)
