"""Makes the sound effects, as WAV files of 8-bit samples."""

import io
import math
import random
import wave
from collections.abc import Callable

RATE = 11025

Samples = list[float]
Curve = Callable[[float], float]  # of how far through the sound it is, from 0 to 1


def files() -> dict[str, bytes]:
    sounds = {
        "pickitem": ping(988, 0.05) + ping(1319, 0.16),
        "caught": tone(0.14, lambda t: 2300 + 250 * math.sin(40 * t), lambda t: 0.5)
        + tone(0.42, lambda t: 420 - 330 * t, lambda t: 1 - t),
        "rolling": rumble(0.5, lambda t: swell(t) * (0.6 + 0.4 * math.cos(50 * t))),
        "flyby": tone(0.5, lambda t: 260 - 60 * math.tanh(8 * t - 4), lambda t: 0.4 * swell(t)),
        "alarm": tone(0.7, lambda t: 700 + 450 * (3 * t % 1), lambda t: min(0.7, 8 - 8 * t)),
        "chime": ping(523, 0.08) + ping(659, 0.08) + ping(784, 0.08) + ping(1047, 0.3),
    }
    return {f"{name}.wav": wav(samples) for name, samples in sounds.items()}


def tone(seconds: float, hertz: Curve, loudness: Curve) -> Samples:
    count, phase, samples = round(seconds * RATE), 0.0, []
    for index in range(count):
        phase += math.tau * hertz(index / count) / RATE
        samples.append(loudness(index / count) * math.tanh(2.5 * math.sin(phase)))
    return samples


def ping(hertz: float, seconds: float) -> Samples:
    return tone(seconds, lambda t: hertz, lambda t: 0.7 * (1 - t))


def rumble(seconds: float, loudness: Curve) -> Samples:
    noise = random.Random(1)
    count, level, samples = round(seconds * RATE), 0.0, []
    for index in range(count):
        level += 0.15 * (2 * noise.random() - 1 - level)
        samples.append(2 * level * loudness(index / count))
    return samples


def swell(t: float) -> float:
    return math.sin(math.pi * t)


def wav(samples: Samples) -> bytes:
    contents = io.BytesIO()
    with wave.open(contents, "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(1)
        file.setframerate(RATE)
        file.writeframes(bytes(128 + round(90 * max(-1, min(1, level))) for level in samples))
    return contents.getvalue()
