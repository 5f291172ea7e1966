"""A Gaussian process over designs, for rewards that were measured on shared starts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from hbrl.core.arrays import Floats, Integers

K: dict = {}


def knob(name, default):
    """Return a setting under study."""
    return K.get(name, default)


LEVEL = 25.0
"""The variance of a round's level. It is large, so only differences within a round count."""
WAVES = 96
"""How many random Fourier features make up a draw from the prior."""
VARIANCES = 4


class Data(NamedTuple):
    """Some designs that have run, oldest first."""

    features: Floats
    """(designs, features), all zero for the start."""
    rewards: Floats
    """On a scale of about 1."""
    rounds: Integers
    """Designs of one round ran from the same starts."""
    starts: Integers
    """How many episodes each reward is the mean of."""


class Model:
    """The posterior of the mean reward."""

    def __init__(self, data: Data, logs: Floats, spans: Floats) -> None:
        self._data, self._spans = data, spans
        self._signal, self._shared, self._noise, self._rough = np.exp(logs[:VARIANCES])
        self._scales = np.exp(logs[VARIANCES:] / 2)
        self._points = data.features * self._scales
        distances = _distances(self._points, self._points)
        self._decay = np.exp(-distances)
        self._correlation = (1 + distances) * self._decay
        together = data.rounds[:, None] == data.rounds
        self._share = data.starts[-1] / data.starts
        self._tied = together * self._share
        self._amplitude = self._signal + self._shared * self._tied
        self._doubt = 1 + knob("het", 0.5) * np.minimum(data.rewards, 0) ** 2
        self._errors = (self._noise * self._share + self._rough) * self._doubt + 1e-6
        self._drop = self._bowl(data.features)
        covariance = self._amplitude * self._correlation + LEVEL * together
        self._bv = knob("bv", 0.0)
        if self._bv:
            covariance += self._bv * np.outer(self._drop, self._drop)
        covariance.flat[:: len(covariance) + 1] += self._errors
        self._cholesky = lapack.dpotrf(covariance, lower=1)[0]
        self._weights = self._solve(data.rewards + self._drop)
        self._last = data.rounds == data.rounds[-1]

    def _bowl(self, features):
        return knob("bowl", 0.3) * (features**2 @ self._spans)

    def _anchored(self):
        gamma = knob("gamma", None)
        if gamma is None:
            return self._weights
        h = self._solve(25.0 * self._last)
        level = 25.0 * self._last @ self._weights
        var = 25.0 - 25.0 * self._last @ h
        return self._weights - h * min(0, -gamma * np.sqrt(self._signal) - level) / var

    def mean(self, features: Floats) -> Floats:
        """Return the expected reward."""
        return self._covariance(features) @ self._anchored() - self._bowl(features)

    def draws(self, random: np.random.Generator, boldness: Floats) -> Callable[[Floats], Floats]:
        """Draw functions from the posterior."""
        data, count = self._data, len(boldness)
        frequencies = random.standard_normal((len(self._scales), WAVES))
        frequencies *= self._scales[:, None] / np.sqrt(random.chisquare(3, WAVES))
        phases = random.uniform(0, 2 * np.pi, WAVES)
        heights = random.standard_normal((WAVES, count)) * np.sqrt(2 * self._signal / WAVES)

        def prior(features: Floats) -> Floats:
            angles = (features @ frequencies + phases).astype(np.float32)
            return np.cos(angles) @ (heights * boldness)

        rounds = data.rounds - data.rounds[0]
        errors = random.standard_normal((len(rounds), count)) * np.sqrt(self._errors)[:, None]
        errors += np.sqrt(LEVEL) * random.standard_normal((rounds[-1] + 1, count))[rounds]
        weights = self._anchored()[:, None] - self._solve(prior(data.features) + boldness * errors)
        return lambda features: (
            prior(features) + self._covariance(features) @ weights - self._bowl(features)[:, None]
        )

    def gradient(self) -> Floats:
        """Return the gradient of the log likelihood."""
        inverse = lapack.dpotri(self._cholesky, lower=1)[0]
        slack = np.outer(self._weights, self._weights) - inverse - inverse.T
        slack.flat[:: len(slack) + 1] += inverse.diagonal()
        smooth, own = slack * self._correlation, slack.diagonal() * self._doubt
        pull, points = slack * self._amplitude * self._decay, self._points
        variances = [
            self._signal * smooth.sum(),
            self._shared * np.vdot(smooth, self._tied),
            self._noise * own @ self._share,
            self._rough * own.sum(),
        ]
        relevances = (points * (pull @ points)).sum(axis=0) - pull.sum(axis=1) @ points**2
        return 0.5 * np.concatenate([variances, relevances])

    def _solve(self, right: Floats) -> Floats:
        solved: Floats = lapack.dpotrs(self._cholesky, right, lower=1)[0]
        return solved

    def _covariance(self, features: Floats) -> Floats:
        distances = _distances(features * self._scales, self._points)
        covariance = self._signal * (1 + distances) * np.exp(-distances)
        if self._bv:
            covariance += self._bv * np.outer(self._bowl(features), self._drop)
        return covariance


def _distances(first: Floats, second: Floats) -> Floats:
    squares = (-2 * first) @ second.T
    squares += np.einsum("ij,ij->i", first, first)[:, None]
    squares += np.einsum("ij,ij->i", second, second)
    distances: Floats = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
    return distances
