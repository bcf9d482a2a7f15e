"""The chance of being in a sample that takes whole bundles, in random order, until it has enough items."""

import math
from collections import Counter
from collections.abc import Mapping

NODES = 64  # of the quadrature


def by_bundle_size(bundles: Counter[int], sample: int) -> Mapping[int, float]:
    """`bundles` says how many there are of each size. A bundle is taken if fewer than `sample` items precede it."""
    total = sum(size * count for size, count in bundles.items())
    if sample >= total:
        return dict.fromkeys(bundles, 1.0)
    if len(bundles) == 1:
        [(size, count)] = bundles.items()
        return {size: math.ceil(sample / size) / count}
    return _of_unequal_bundles(bundles, sample, total)


def _of_unequal_bundles(bundles: Counter[int], sample: int, total: int) -> dict[int, float]:
    """Shuffling is sorting by uniform random numbers. Given that a bundle's number is u, each other bundle precedes
    it with chance u, independently, so the Fourier transform of the count of preceding items is a product.
    The answer is the chance that this count is below `sample`, integrated over u.
    """
    import numpy as np

    # By Bernstein's inequality the count is all but surely within `reach` of its mean, which is about u * total.
    # So the bundle is taken for any u below `low`, and for none above `high`.
    largest = max(bundles)
    reach = math.ceil(8 * math.sqrt(largest * min(sample, total - sample))) + 70 * largest
    low = max((sample - reach) / total, 0)
    high = min((sample + reach) / total, 1)

    # Between them the count is within 2 * reach of `sample`, so it can be told from its remainder by `period`.
    period = min(4 * reach, total)
    is_taken = np.zeros(period)
    is_taken[np.arange(max(sample - 2 * reach, 0), sample) % period] = 1
    angles = -2 * np.pi * np.arange(period // 2 + 1) / period
    shifts = {size: np.exp(1j * angles * size) for size in bundles}
    # Parseval's identity. Each frequency stands for its negative too, unless it is its own.
    terms = np.fft.rfft(is_taken).conj() * 2 / period
    terms[0] /= 2
    if period % 2 == 0:
        terms[-1] /= 2
    # At each frequency the product is at most exp(-u * (1 - u) * decay), which is nothing for nearly all of them.
    decay = sum(count * (1 - shifts[size].real) for size, count in bundles.items()) - 2

    chances = dict.fromkeys(bundles, low)
    for node, weight in zip(*np.polynomial.legendre.leggauss(NODES), strict=True):
        u = low + (high - low) * (node + 1) / 2
        matters = np.flatnonzero(u * (1 - u) * decay < 30)
        factors = {size: 1 - u + u * shift[matters] for size, shift in shifts.items()}
        of_all = terms[matters] * math.prod(factors[size] ** count for size, count in bundles.items())
        for size, factor in factors.items():
            chances[size] += (of_all / factor).real.sum() * weight * (high - low) / 2
    return {size: min(float(chance), 1.0) for size, chance in chances.items()}
