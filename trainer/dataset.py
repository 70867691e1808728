"""The Groove MIDI Dataset (Google Magenta, CC BY 4.0): fetching it and reading it."""

import csv
import hashlib
import http.client
import io
import tempfile
import urllib.request
import zipfile
from dataclasses import dataclass
from pathlib import Path

import mido

from livegroove.errors import LivegrooveError
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.groove import Groove
from livegroove.rhythm.hits import Hits
from livegroove.rhythm.meter import STEPS_PER_BEAT, Bar, Meter

URL = "https://storage.googleapis.com/magentadata/datasets/groove/groove-v1.0.0-midionly.zip"
SHA256 = "651cbc524ffb891be1a3e46d89dc82a1cecb09a57c748c7b45b844c4841dcc1e"

# The Roland TD-11 that it was recorded on, in the order of Piece.
PITCHES = (36, 38, 40, 37, 42, 22, 44, 46, 26, 43, 58, 45, 47, 48, 50, 49, 55, 57, 52, 51, 59, 53)
PIECES = dict(zip(PITCHES, Piece, strict=True))


@dataclass(frozen=True)
class Performance:
    name: str
    drummer: str
    style: str
    is_fill: bool
    groove: Groove  # up to the bar of its last hit


def download(folder: Path, url: str = URL, sha256: str = SHA256) -> None:
    """Unpack the dataset as `folder`, which appears whole or not at all."""
    try:
        with urllib.request.urlopen(url, timeout=60) as reply:
            archive = reply.read()
    except (OSError, http.client.HTTPException) as error:
        raise LivegrooveError(
            f"Could not fetch {url} ({error}); unpack it yourself and pass --data."
        ) from error
    if hashlib.sha256(archive).hexdigest() != sha256:
        raise LivegrooveError(f"The download from {url} is damaged; try again.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(scratch)
        (Path(scratch) / "groove").rename(folder)


def read_dataset(folder: Path, split: str | None = None) -> list[Performance]:
    """The performances of "train", "validation" or "test", or all of them."""
    index = folder / "info.csv"
    if not index.is_file():
        raise LivegrooveError(f"{folder} has no info.csv; give the unpacked Groove MIDI Dataset.")
    rows = csv.DictReader(index.read_text(encoding="utf-8").splitlines())
    return [_performance(folder, row) for row in rows if split in (None, row["split"])]


def _performance(folder: Path, row: dict[str, str]) -> Performance:
    file = mido.MidiFile(folder / row["midi_filename"])
    played = []
    for track in file.tracks:
        tick = 0
        for message in track:
            tick += message.time
            if message.type == "note_on" and message.velocity:
                played.append((tick / file.ticks_per_beat, PIECES[message.note], message.velocity))
    hits = Hits.of(played)
    bar = Bar(Meter.parse(row["time_signature"].replace("-", "/")), float(row["bpm"]))
    bars = int(hits.step.max() // (bar.meter.length_beats * STEPS_PER_BEAT)) + 1
    style = row["style"].split("/")[0]
    is_fill = row["beat_type"] == "fill"
    return Performance(row["id"], row["drummer"], style, is_fill, Groove(hits, (bar,) * bars))
