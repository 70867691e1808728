"""The built-in kit.

Each piece is two layers: the body, which any stroke has, and the bite, which only a hard one
brings out. So the timbre changes smoothly over all 127 velocities.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from livegroove.kit.sounds import Sound, Wave, loudness
from livegroove.kit.synthesis import Band, Random, add, in_a_room, noise, overtones, tone
from livegroove.rhythm.drums import ARTICULATIONS, Piece

CLICK = -1  # in place of a Piece: the count-in's sticks

Layers = tuple[Wave, Wave]


def _kick(random: Random) -> Layers:
    body = add(
        tone(54, 0.36, bend=1.5, bend_s=0.016),
        tone(91, 0.13, 0.35, bend=0.8, bend_s=0.012),
        noise([Band(260, 0.13, 0.07, octaves=1.6), Band(1500, 0.03, 0.025, octaves=1.5)], random),
    )
    beater = [Band(900, 0.1, 0.035), Band(3400, 0.2, 0.03, octaves=1.5)]
    return body, add(noise(beater, random), tone(140, 0.07, 0.3, bend=1.2, bend_s=0.008))


def _snare(random: Random, rim: float = 0) -> Layers:
    wires = [Band(1900, 0.16, 0.27, 0.002, 1.6), Band(5000, 0.17, 0.28, 0.002, 1.5)]
    body = add(
        tone(192, 0.22, 0.75, bend=0.22, bend_s=0.012),
        overtones(192, 0.3, 0.42, 0.05, random),
        noise([Band(700, 0.13, 0.11, octaves=1.5), *wires], random),
    )
    crack = [
        Band(1600, 0.2 + 0.3 * rim, 0.06, octaves=1.5),
        Band(3800, 0.2 + 0.2 * rim, 0.17, octaves=1.4),
    ]
    bite = noise([*crack, Band(9000, 0.14, 0.2, 0.001, 1.2)], random)
    shell = [tone(hz, decay_s, rim * 0.2) for hz, decay_s in ((478, 0.4), (872, 0.3), (1310, 0.2))]
    return add(body, *shell), bite


def _wood(random: Random, modes_hz: tuple[float, ...], decay_s: float) -> Layers:
    body = add(*(tone(hz, decay_s * 0.8**i, (-0.8) ** i) for i, hz in enumerate(modes_hz)))
    knock = noise([Band(modes_hz[1], 0.3, decay_s / 2, octaves=1.5)], random)
    return add(body, knock), noise([Band(5000, 0.55, 0.025, octaves=1.6)], random)


def _tom(random: Random, hz: float, rim: float = 0) -> Layers:
    decay_s = 7.5 / hz**0.5
    body = add(
        tone(hz, decay_s, bend=0.24, bend_s=0.07),
        tone(hz * 1.07, decay_s * 0.7, 0.1, bend=0.1, bend_s=0.07),  # the bottom head
        overtones(hz, decay_s * 0.8, 0.6, 0.14, random),
        noise([Band(hz * 6, 0.13, 0.16, octaves=2)], random),
    )
    stick = [
        Band(1200, 0.13 + 0.25 * rim, 0.07, octaves=1.5),
        Band(4200, 0.15 + 0.2 * rim, 0.04, octaves=1.5),
    ]
    return body, add(
        noise(stick, random), overtones(hz * 2.6, 0.35, 0.25 + 0.25 * rim, 0.05, random)
    )


def _hat(random: Random, decay_s: float, edge: float = 0) -> Layers:
    body = [
        Band(420, 0.1 + 0.1 * edge, min(decay_s, 0.4)),
        Band(1400, 0.12 + 0.2 * edge, decay_s * 0.7, octaves=1.4),
        Band(4200, 0.45 + 0.3 * edge, decay_s, 0.0003 + 0.002 * edge),
        Band(8000, 0.8, decay_s * 0.9, 0.0003 + 0.002 * edge),
        Band(5500, 0.9 - 0.5 * edge, 0.02, octaves=1.8),
    ]
    bite = [
        Band(2800, 0.3, decay_s * 0.5, octaves=1.4),
        Band(12000, 1.0, decay_s * 0.8, octaves=0.9),
    ]
    return noise(body, random, plate=1, ring=0.55), noise(bite, random, plate=1, ring=0.3)


def _pedal(random: Random) -> Layers:
    chick = [
        Band(330, 0.25, 0.05, 0.001),
        Band(1500, 0.4, 0.06, 0.001, 1.4),
        Band(5200, 0.8, 0.085, 0.002, 1.3),
    ]
    return noise(chick, random, 1, 0.5), noise([Band(10000, 0.7, 0.07, 0.002)], random)


def _crash(random: Random, plate: int, size: float, edge: float = 0) -> Layers:
    """Energy climbs from a cymbal's low modes to its high ones, so the top swells last."""
    body = [
        Band(450 / size, 0.22, 2.6 * size, 0.001),
        Band(1200 / size, 0.35, 2.5 * size, 0.002, 1.3),
        Band(3200 / size, 0.65, 2.5 * size, 0.004 + 0.006 * edge, 1.2),
        Band(6500 / size, 0.45, 1.9 * size, 0.01 + 0.01 * edge),
        Band(4000, 1.3 - 0.5 * edge, 0.05, octaves=2.2),
    ]
    wash = [
        Band(4800 / size, 0.5 + 0.3 * edge, 1.9 * size, 0.008, 1.3),
        Band(10500, 0.6 + 0.3 * edge, 1.5 * size, 0.02),
    ]
    return noise(body, random, plate, 0.7), noise(wash, random, plate, 0.3)


def _ride(random: Random, wash: float, bell: float = 0) -> Layers:
    body = [
        Band(400, 0.1 * wash, 3.0, 0.002),
        Band(1200, 0.08 * wash, 2.6, 0.003, 1.3),
        Band(3600, 0.22 * wash, 2.6, 0.001),
        Band(6200, 0.4, 1.0),
        Band(7000, 0.8, 0.035, octaves=1.6),
    ]
    partials = (
        (742, 1.9, 0.35),
        (1236, 1.7, 0.4),
        (2478, 1.6, 1),
        (3051, 1.4, 0.8),
        (3790, 1.1, 0.6),
        (5310, 0.8, 0.5),
    )
    cup = [tone(hz, decay_s, level * (0.04 + bell)) for hz, decay_s, level in partials]
    bite = [Band(5000, 0.13 * wash, 1.9, 0.01, 1.4), Band(11000, 0.5, 0.6), Band(10000, 0.6, 0.03)]
    return add(noise(body, random, 4, 0.92), *cup), noise(bite, random, 4, 0.7)


class _Recipe(NamedTuple):
    strike: Callable[[Random], Layers]
    peak: float  # at velocity 127, before panning
    pan: float = 0  # from -1 at the drummer's left
    room: float = 0
    takes: int = 1  # strokes in turn, so that a roll is not one sample repeated


# fmt: off
_RECIPES: dict[int, _Recipe] = {
    Piece.KICK: _Recipe(_kick, 0.78, room=0.15),
    Piece.SNARE: _Recipe(_snare, 0.80, -0.05, 0.2, takes=3),
    Piece.SNARE_RIM: _Recipe(partial(_snare, rim=1), 0.98, -0.05, 0.24, takes=2),
    Piece.CROSS_STICK: _Recipe(partial(_wood, modes_hz=(455, 1130, 1790, 2640), decay_s=0.085),
                               0.66, -0.05, 0.2),
    Piece.CLOSED_HAT: _Recipe(partial(_hat, decay_s=0.12), 0.36, -0.35, 0.1, takes=3),
    Piece.CLOSED_HAT_EDGE: _Recipe(partial(_hat, decay_s=0.19, edge=1), 0.36, -0.35, 0.1, takes=3),
    Piece.PEDAL_HAT: _Recipe(_pedal, 0.26, -0.35, 0.1, takes=2),
    Piece.OPEN_HAT: _Recipe(partial(_hat, decay_s=1.2), 0.30, -0.35),
    Piece.OPEN_HAT_EDGE: _Recipe(partial(_hat, decay_s=1.5, edge=1), 0.33, -0.35),
    Piece.LOW_TOM: _Recipe(partial(_tom, hz=82), 0.72, 0.4, 0.12),
    Piece.LOW_TOM_RIM: _Recipe(partial(_tom, hz=82, rim=1), 0.9, 0.4, 0.12),
    Piece.MID_TOM: _Recipe(partial(_tom, hz=112), 0.70, 0.1, 0.12),
    Piece.MID_TOM_RIM: _Recipe(partial(_tom, hz=112, rim=1), 0.9, 0.1, 0.12),
    Piece.HIGH_TOM: _Recipe(partial(_tom, hz=149), 0.68, -0.2, 0.12),
    Piece.HIGH_TOM_RIM: _Recipe(partial(_tom, hz=149, rim=1), 0.9, -0.2, 0.12),
    Piece.CRASH: _Recipe(partial(_crash, plate=2, size=1.0), 0.40, -0.4),
    Piece.CRASH_EDGE: _Recipe(partial(_crash, plate=2, size=1.0, edge=1), 0.44, -0.4),
    Piece.CRASH_2: _Recipe(partial(_crash, plate=3, size=1.18), 0.40, 0.45),
    Piece.CRASH_2_EDGE: _Recipe(partial(_crash, plate=3, size=1.18, edge=1), 0.44, 0.45),
    Piece.RIDE: _Recipe(partial(_ride, wash=1), 0.30, 0.35, takes=2),
    Piece.RIDE_EDGE: _Recipe(partial(_ride, wash=3), 0.32, 0.35),
    Piece.RIDE_BELL: _Recipe(partial(_ride, wash=0.7, bell=0.7), 0.36, 0.35),
    CLICK: _Recipe(partial(_wood, modes_hz=(1850, 2760, 4300), decay_s=0.07), 0.65, room=0.12),
}
# fmt: on


@cache
def _layers(piece: int, take: int) -> Wave:
    recipe = _RECIPES[piece]
    waves = list(recipe.strike(np.random.default_rng([piece // ARTICULATIONS + 1, take])))
    if recipe.room:
        waves = [in_a_room(wave, recipe.room, corner) for corner, wave in enumerate(waves)]
    layers = np.zeros((max(map(len, waves)), 2), np.float32)
    for column, wave in enumerate(waves):
        layers[: len(wave), column] = wave
    layers *= recipe.peak / np.abs(layers[:, 0] + layers[:, 1]).max()
    audible = np.flatnonzero(np.abs(layers.ravel()) > 3e-5)
    return layers[: audible[-1] // 2 + 1].copy()


@cache
def _gains(piece: int, velocity: int) -> Wave:
    # The layers sit a little apart, which gives each piece some width.
    angles = (_RECIPES[piece].pan + np.array([-0.04, 0.16]) + 1) * np.pi / 4
    levels = loudness(velocity) * np.array([[1], [(velocity / 127) ** 1.3]])
    return np.asarray(levels * np.stack([np.cos(angles), np.sin(angles)], axis=1), np.float32)


def built_in_kit(piece: int, velocity: int, turn: int) -> Sound:
    """A piece is synthesized when it is first struck, in some milliseconds."""
    return Sound(_layers(piece, turn % _RECIPES[piece].takes), _gains(piece, velocity))


def warm_up(pieces: Iterable[int] = tuple(_RECIPES)) -> None:
    """Synthesize now what would otherwise hold up a stroke."""
    for piece in pieces:
        for take in range(_RECIPES[piece].takes):
            _layers(piece, take)
