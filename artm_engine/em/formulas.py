"""The arithmetic that the CPU and the GPU share. Each compiles it for its own vectors."""

from typing import Any

from artm_engine.em.simd import below, maximum, minimum, where_not_negative
from artm_engine.jit import inlined

# A larger n_j / (x·y_j) means that x·y_j is zero or as good as zero: the token is assigned to no topic.
LARGEST_RATIO = 1e30
# The share of φ_wt or θ_td that is left however large a token's own part in it.
LEAST_LEFT = 0.05
# An extrapolated count keeps at least this share of the fresh one, since a zero could never grow again.
LARGEST_FALL = 0.3


@inlined
def token_ratio(n: Any, p: Any) -> Any:
    """r_dw, by which a non-zero's row is added."""
    return below(n / p, LARGEST_RATIO)


@inlined
def own_ratio(n: Any, p: Any) -> Any:
    """r_dw of the one token that the collapsed E-step takes out."""
    return below(minimum(n, 1) / p, LARGEST_RATIO)


@inlined
def left_over(own: Any, value: Any) -> Any:
    """The factor that takes a token's own part, the product of these, out of φ_wt or θ_td."""
    return maximum(1 - own * value, LEAST_LEFT)


@inlined
def fixed_addend(a: Any, e: Any, n_d: Any) -> Any:
    return a + e * n_d


@inlined
def varying_addend(b: Any, c: Any, theta: Any, n_td: Any) -> Any:
    return b * theta + c * n_td


@inlined
def polynomial(a: Any, b: Any, c: Any, phi: Any) -> Any:
    return a + phi * (b + phi * c)


@inlined
def smoothed(n: Any, pseudo_count: Any) -> Any:
    """Only what the addends leave gets the pseudo-count."""
    return where_not_negative(n, n + pseudo_count)


@inlined
def extrapolated(new: Any, old: Any, momentum: Any) -> Any:
    return maximum(new + (new - old) * momentum, new * LARGEST_FALL)
