"""A Gaussian process over designs, for rewards that were measured from shared starts.

The reward of the design x, in round t, over k episodes, is taken to be

    y = -Σ fall·x² + f(x) + level(t) + g(t, x)/√k + error.

The first term is the prior belief that the user's design, at x = 0, beats a random change to it.
Each round has a free level, since its starts may be easy or hard. The functions f, and g for each
round, have the Matérn correlation (1 + r)·exp(-r), where r² = Σ relevance·Δx². So g is the luck
that similar designs share when they meet the same starts.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import NamedTuple, ParamSpec, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from hbrl.core.arrays import Floats, Integers

P = ParamSpec("P")
T = TypeVar("T")

LEVEL = 25.0
"""The variance of a round's level. It is large, so only differences within a round count."""
SETBACK = 0.5
"""A reward y < 0 has 1 + SETBACK·y² times the error's variance, since failures are erratic."""
WAVES = 96
"""How many random Fourier features make up a draw from the prior."""


def on_one_thread(function: Callable[P, T]) -> Callable[P, T]:
    """Keep BLAS to one thread in a call. On a busy machine, more take dozens of times as long."""

    @wraps(function)
    def limited(*arguments: P.args, **keywords: P.kwargs) -> T:
        with _thread_pools().limit(limits=1, user_api="blas"):
            return function(*arguments, **keywords)

    return limited


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 - it has a BLAS of its own, and is slow to import

    return ThreadpoolController()


class Variances(NamedTuple):
    """The sizes of the model's terms, for as many episodes as the latest round gave a design."""

    signal: float
    """Of f."""
    luck: float
    """Of g."""
    noise: float
    """Of the part of the error that more episodes would average out."""
    roughness: float
    """Of the rest of the error, which is what f is too smooth to follow."""


EXPECTED = Variances(1.0, 0.1, 0.1, 0.03)
DOUBT, RELEVANCE_DOUBT = Variances(1.0, 4.0, 4.0, 4.0), 3.0
"""The prior variances of the logarithms of the model's parameters."""
LONGEST_STEP = 0.6


class Data(NamedTuple):
    """Some designs that have run, oldest first."""

    features: Floats
    """(designs, features)."""
    rewards: Floats
    """On a scale of about 1, and about 0 for a good design."""
    rounds: Integers
    """Designs of one round ran from the same starts."""
    starts: Integers
    """How many episodes each reward is the mean of."""


class Prior(NamedTuple):
    """What is expected of each feature before any episode."""

    relevance: Floats
    fall: Floats


class Model:
    """The posterior of a design's mean reward, up to a constant.

    Args:
        data: What has been measured.
        prior: What was expected.
        fitted: The logarithm of each parameter over its expected value: first the `Variances`, and
            then each feature's relevance.
    """

    def __init__(self, data: Data, prior: Prior, fitted: Floats) -> None:
        from scipy.linalg import lapack  # slow to import

        self._data, self._fall, self._fitted, self._lapack = data, prior.fall, fitted, lapack
        variances, relevances = np.split(np.exp(fitted), [len(EXPECTED)])
        self._sizes = sizes = Variances(*variances * EXPECTED)
        self._stretch = np.sqrt(relevances * prior.relevance)
        self._points = data.features * self._stretch
        distances = _distances(self._points, self._points)
        self._decay = np.exp(-distances)
        self._correlation = (1 + distances) * self._decay
        together = data.rounds[:, None] == data.rounds
        self._share = data.starts[-1] / data.starts
        self._lucky = together * self._share
        self._amplitude = sizes.signal + sizes.luck * self._lucky
        self._erratic = 1 + SETBACK * np.minimum(data.rewards, 0) ** 2
        self._errors = (sizes.noise * self._share + sizes.roughness) * self._erratic + 1e-6
        covariance = self._amplitude * self._correlation + LEVEL * together
        covariance.flat[:: len(covariance) + 1] += self._errors
        self._cholesky = lapack.dpotrf(covariance, lower=1)[0]
        self._weights = self._solve(data.rewards - self._expected(data.features))

    @property
    def noisy(self) -> bool:
        """Whether a reward's error is larger than the differences between designs."""
        return self._sizes.noise + self._sizes.roughness > self._sizes.signal

    def mean(self, features: Floats) -> Floats:
        """Return m(x) + k(x, X)·α, where α = K⁻¹·(y - m(X)) and m is the prior mean."""
        return self._expected(features) + self._covariance(features) @ self._weights

    def draws(self, random: np.random.Generator, boldness: Floats) -> Callable[[Floats], Floats]:
        """Draw functions from the posterior. The result maps rows of features to a column of each.

        A draw is mean(x) + boldness·(h(x) - k(x, X)·K⁻¹·(h(X) + ε)), where the function h and the
        levels and errors ε are drawn from the prior (Matheron's rule).
        """
        data, count = self._data, len(boldness)
        # The spectrum of this Matérn correlation is Student's t with three degrees of freedom.
        frequencies = random.standard_normal((len(self._stretch), WAVES))
        frequencies *= self._stretch[:, None] / np.sqrt(random.chisquare(3, WAVES))
        phases = random.uniform(0, 2 * np.pi, WAVES)
        heights = random.normal(0, np.sqrt(2 * self._sizes.signal / WAVES), (WAVES, count))

        def waves(features: Floats) -> Floats:
            angles = (features @ frequencies + phases).astype(np.float32)  # for a fast cosine
            drawn: Floats = np.cos(angles) @ (heights * boldness)
            return drawn

        rounds = data.rounds - data.rounds[0]
        errors = random.standard_normal((len(rounds), count)) * np.sqrt(self._errors)[:, None]
        errors += random.normal(0, np.sqrt(LEVEL), (rounds[-1] + 1, count))[rounds]
        weights = self._weights[:, None] - self._solve(waves(data.features) + boldness * errors)
        return lambda x: self._expected(x)[:, None] + waves(x) + self._covariance(x) @ weights

    def gradient(self) -> Floats:
        """Return the slope of the log likelihood in each of `fitted`: ½·tr((α·αᵀ - K⁻¹)·∂K)."""
        sizes, points = self._sizes, self._points
        lower = self._lapack.dpotri(self._cholesky, lower=1)[0]
        surprise = np.outer(self._weights, self._weights) - lower - lower.T
        surprise.flat[:: len(surprise) + 1] += lower.diagonal()
        smooth, own = surprise * self._correlation, surprise.diagonal() * self._erratic
        variances = Variances(
            sizes.signal * smooth.sum(),
            sizes.luck * float(np.vdot(smooth, self._lucky)),
            sizes.noise * own @ self._share,
            sizes.roughness * own.sum(),
        )
        pull = surprise * self._amplitude * self._decay
        relevances = (points * (pull @ points)).sum(axis=0) - pull.sum(axis=1) @ points**2
        slopes: Floats = 0.5 * np.concatenate([variances, relevances])
        return slopes

    def refitted(self) -> Floats:
        """Return `fitted` after one step up the log posterior: rate·(gradient - fitted/doubt).

        Every design bears on the variances, so their rate falls with the number of designs.
        """
        features, designs = len(self._stretch), len(self._points)
        doubts = np.concatenate([DOUBT, np.full(features, RELEVANCE_DOUBT)])
        rates = np.concatenate(
            [np.array([24, 24, 12, 12]) / (12 + designs), np.full(features, 0.5)]
        )
        step = rates * (self.gradient() - self._fitted / doubts)
        stepped: Floats = self._fitted + np.clip(step, -LONGEST_STEP, LONGEST_STEP)
        return stepped

    def _expected(self, features: Floats) -> Floats:
        return -(features**2 @ self._fall)

    def _solve(self, right: Floats) -> Floats:
        solved: Floats = self._lapack.dpotrs(self._cholesky, right, lower=1)[0]
        return solved

    def _covariance(self, features: Floats) -> Floats:
        distances = _distances(features * self._stretch, self._points)
        return self._sizes.signal * (1 + distances) * np.exp(-distances)


def _distances(first: Floats, second: Floats) -> Floats:
    squares = (-2 * first) @ second.T
    squares += np.einsum("ij,ij->i", first, first)[:, None]
    squares += np.einsum("ij,ij->i", second, second)
    distances: Floats = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
    return distances
