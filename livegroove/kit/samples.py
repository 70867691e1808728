"""A kit from a user's folder of samples."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from livegroove.errors import LivegrooveError
from livegroove.kit.built_in import CLICK, built_in_kit
from livegroove.kit.sounds import RATE, Kit, Sound, Wave, loudness
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.maps import PIECE_NAMES, piece_called, substitutes

SUFFIXES = (".wav", ".flac", ".aif", ".aiff", ".mp3", ".ogg")
MAX_ENTRIES = 5000
MAX_TOTAL_S = 1200
HEADROOM = 0.5  # samples usually peak at full scale, and several sound at once

_NUMBERED_TOMS = (Piece.HIGH_TOM, Piece.MID_TOM, Piece.LOW_TOM, Piece.LOW_TOM)


def load_kit(folder: str | Path | None = None) -> Kit:
    """The folder's samples, and the built-in sound for each drum that it lacks."""
    if not folder:
        return built_in_kit
    layers: dict[Piece, list[Wave]] = {}
    frames_left = MAX_TOTAL_S * RATE
    for piece, paths in find_samples(folder).items():
        for path in paths:
            layers.setdefault(piece, []).append(wave := _decode(path, frames_left))
            frames_left -= len(wave)
        layers[piece].sort(key=lambda wave: float(np.square(wave[: RATE // 10]).sum()))
    peaks = {piece: [float(np.abs(wave).max()) for wave in layers[piece]] for piece in layers}
    stand_ins: dict[int, Piece | None] = {
        piece: next((s for s in substitutes(piece) if s in layers and s.drum == piece.drum), None)
        for piece in Piece
    }

    def kit(piece: int, velocity: int, turn: int) -> Sound:
        if piece == CLICK or (sampled := stand_ins[piece]) is None:
            return built_in_kit(piece, velocity, turn)
        layer = velocity * len(layers[sampled]) // 128
        # A soft layer is quiet already, so it is raised before the velocity turns it down.
        gain = HEADROOM * loudness(velocity) * min(max(peaks[sampled]), 1) / peaks[sampled][layer]
        return Sound(layers[sampled][layer], np.eye(2, dtype=np.float32) * np.float32(gain))

    return kit


def sample_folder(name: str | Path) -> Path | None:
    """The folder, if it is there."""
    with suppress(OSError, RuntimeError):  # the name is too long, or starts with ~nobody
        if (folder := Path(name).expanduser()).is_dir():
            return folder
    return None


def find_samples(name: str | Path) -> dict[Piece, list[Path]]:
    """The sound files whose own names, or else their folders' names, say what they are."""
    if (folder := sample_folder(name)) is None:
        raise LivegrooveError(f"There is no folder {name}; choose a folder of drum samples.")
    entries = list(islice(folder.rglob("[!.]*"), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise LivegrooveError(f"{folder} holds over {MAX_ENTRIES} files; choose one kit's folder.")
    found: dict[Piece, list[Path]] = {}
    for path in sorted(entries):
        if path.suffix.lower() in SUFFIXES and not path.is_dir():
            names = (path.stem, *reversed(path.relative_to(folder).parts[:-1]))
            if (piece := next((p for p in map(_piece, names) if p is not None), None)) is not None:
                found.setdefault(piece, []).append(path)
    if not found:
        raise LivegrooveError(
            f"{folder} has no drum samples; name them like kick.wav, snare.wav and closed-hat.wav."
        )
    return found


def _piece(name: str) -> Piece | None:
    words = "-".join(re.findall(r"[a-z]+|\d+", name.lower()))
    for known in sorted(PIECE_NAMES, key=len, reverse=True):
        if re.fullmatch(rf"{known}(-(\d+|v|soft|medium|hard))*", words):
            return PIECE_NAMES[known]
    piece = piece_called(name)
    if (
        piece == Piece.MID_TOM
        and "mid" not in words
        and (tom := re.search(r"tom-([1-4])\b", words))
    ):
        return _NUMBERED_TOMS[int(tom[1]) - 1]
    return piece


def _decode(path: Path, max_frames: int) -> Wave:
    import miniaudio

    too_long = LivegrooveError(
        f"The samples last over {MAX_TOTAL_S // 60} minutes by {path}; choose one kit's folder."
    )
    try:
        if path.stat().st_size > max_frames * 8:
            raise too_long
        pieces, frames = [np.zeros(0, np.float32)], 0
        form = miniaudio.SampleFormat.FLOAT32
        for chunk in miniaudio.stream_memory(path.read_bytes(), form, 2, RATE, 16_384):
            pieces.append(np.array(chunk, np.float32))
            if (frames := frames + len(chunk) // 2) > max_frames:
                raise too_long
    except (OSError, miniaudio.MiniaudioError):
        raise LivegrooveError(
            f"{path} will not play; save it as a WAV file or remove it."
        ) from None
    wave = np.nan_to_num(np.concatenate(pieces), posinf=0, neginf=0).reshape(-1, 2)
    if not wave.any():
        raise LivegrooveError(f"{path} is silent; remove it.")
    size = np.abs(wave.ravel())
    return wave[np.argmax(size > size.max() / 300) // 2 :]  # silence in front would make it late
