"""exp and log for a compiled model file, good to 14 digits for any argument.

The C library's versions keep a loop from being vectorised, which makes a fit several times slower. The shorter
series in rules/bayesian.py will not do, since they rely on the bounds of its parameters.
"""

import math

import numpy as np
from scipy import special

from analysis.models.compiling import inlined

_LN2 = math.log(2)
_LN2_HEAD, _LN2_TAIL = 0.693145751953125, 1.4286068203094173e-06  # The head's multiples are exact.
_ROUNDER = 1.5 * 2.0**52  # Adding this leaves a whole number in the lowest bits.
_ROUNDER_BITS = int(np.float64(_ROUNDER).view(np.int64))
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@inlined
def _bits(x: float) -> int:
    return np.float64(x).view(np.int64)  # type: ignore[return-value]


@inlined
def _from_bits(bits: int) -> float:
    return np.int64(bits).view(np.float64)


@inlined
def exp(x: float) -> float:
    """As 2^n exp(r), where r is within ±0.35."""
    x = -746.0 if x < -746 else 710.0 if x > 710 else float(x)  # Unlike min and max, this keeps a NaN.
    rounded = x * (1 / _LN2) + _ROUNDER
    n = _bits(rounded) - _ROUNDER_BITS
    r = (x - (rounded - _ROUNDER) * _LN2_HEAD) - (rounded - _ROUNDER) * _LN2_TAIL
    r2 = r * r  # The terms go in pairs, which the processor works out at once.
    first = (1 + r) + r2 * (1 / 2 + r * (1 / 6))
    second = (1 / 24 + r * (1 / 120)) + r2 * (1 / 720 + r * (1 / 5040))
    third = (1 / 40320 + r * (1 / 362880)) + r2 * (1 / 3628800 + r * (1 / 39916800))
    series = first + r2 * r2 * (second + r2 * r2 * third)
    # 2^n comes in two halves, so that the result overflows and underflows as it should.
    return series * _from_bits(((n >> 1) + 1023) << 52) * _from_bits((n - (n >> 1) + 1023) << 52)


@inlined
def _ln(x: float) -> float:
    """As n ln 2 + 2 atanh((m − 1) / (m + 1)), where x = 2^n m and m is near 1."""
    is_tiny = x < 1e-300
    bits = _bits(x * 2.0**64 if is_tiny else x)
    n = (bits - _ROOT_HALF_BITS) >> 52
    m = _from_bits(bits - (n << 52))
    ratio = (m - 1) / (m + 1)
    y = ratio * ratio
    y2 = y * y
    first = (2 + y * (2 / 3)) + y2 * (2 / 5 + y * (2 / 7))
    second = (2 / 9 + y * (2 / 11)) + y2 * (2 / 13 + y * (2 / 15))
    power = _from_bits(n + _ROUNDER_BITS) - _ROUNDER - 64.0 * is_tiny
    result = power * _LN2 + ratio * (first + y2 * y2 * (second + y2 * y2 * (2 / 17)))
    return result if (x > 0) & (x < math.inf) else -math.inf if x == 0 else math.nan if x < 0 else x


@inlined
def log(x: float, base: float = math.e) -> float:
    return _ln(float(x)) if base == math.e else _ln(float(x)) / math.log(base)


@inlined
def log2(x: float) -> float:
    return _ln(float(x)) * (1 / _LN2)


@inlined
def expit(x: float) -> float:
    return 1 / (1 + exp(-x))


SWAPS = {
    math.exp: exp,
    np.exp: exp,
    math.log: log,
    np.log: log,
    math.log2: log2,
    np.log2: log2,
    special.expit: expit,
}
