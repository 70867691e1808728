"""MIDI files in, and MIDI or WAV out."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from PyQt6.QtCore import QMimeData, QUrl
from PyQt6.QtWidgets import QFileDialog, QWidget

from livegroove.controls import CONTROLS
from livegroove.errors import LivegrooveError
from livegroove.files.atomic import write_atomically
from livegroove.files.grooves import read_groove, write_grooves
from livegroove.files.settings import load_settings
from livegroove.rhythm.groove import Groove, Region
from livegroove.window import edits
from livegroove.window.studio import Studio
from livegroove.window.takes import KeptTake
from livegroove.window.worker import Worker

MIDI_FILES = "MIDI files (*.mid *.midi *.rmi *.kar *.MID)"
MOST_BARS = 2000


def ask_for_path(
    parent: QWidget, title: str, then: Callable[[Path], object], kinds: str = "", name: str = ""
) -> None:
    """Choose a folder; or with `kinds`, a file; or with `name` too, where to save. Never waits."""
    dialog = QFileDialog(parent, title, "", kinds)
    if name:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.selectFile(name)
    else:
        modes = QFileDialog.FileMode
        dialog.setFileMode(modes.ExistingFile if kinds else modes.Directory)
    dialog.fileSelected.connect(lambda path: then(Path(path)))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


class Exchange:
    def __init__(self, studio: Studio, disk: Worker) -> None:
        self.studio, self.link, self.disk = studio, studio.link, disk
        self._opened: set[Path] = set()
        # On Windows, a file that a DAW still has open cannot be removed.
        self._dragged = TemporaryDirectory(prefix="livegroove-", ignore_cleanup_errors=True)

    def open(self, path: Path) -> None:
        """Make a file's drums the loop. While stopped, its tempo becomes the tempo."""

        def read() -> Groove:
            groove = read_groove(path, load_settings().kit_out)
            if len(groove.bars) > MOST_BARS:
                raise LivegrooveError(f"{path} has over {MOST_BARS} bars; open a shorter part.")
            return groove

        def play(groove: Groove) -> None:
            self._opened.add(path.resolve())
            if not self.link.snapshot.jam.playing:
                tempo = CONTROLS["tempo"]
                self.link.set(
                    "tempo", min(max(round(groove.bars[0].bpm, 2), tempo.low), tempo.high)
                )
            self.studio.open(path.stem, groove)
            self.link.said.emit(f"Opened {path.name}.", True)

        self.disk.run(read, play)

    def export_midi(self, path: Path) -> None:
        self._export(path, lambda groove: write_grooves(path, groove, load_settings().kit_out))

    def export_wav(self, path: Path) -> None:
        def write(groove: Groove) -> None:
            from livegroove.kit.render import render_wav

            samples = load_settings().samples
            write_atomically(path, render_wav(groove, Path(samples) if samples else None))

        self._export(path, write)

    def file_name(self, suffix: str) -> str:
        take = self.studio.takes.current
        return f"livegroove{f' take {take.number}' if take and self.studio.loop else ''}{suffix}"

    def dragged(self, take: KeptTake) -> QMimeData:
        """A take as a MIDI file, for a drop on a DAW or the desktop."""
        path = Path(self._dragged.name) / f"livegroove take {take.number}.mid"
        write_grooves(path, self._as_heard(take.groove), load_settings().kit_out)
        carried = QMimeData()
        carried.setUrls([QUrl.fromLocalFile(str(path))])
        return carried

    def close(self) -> None:
        self._dragged.cleanup()

    def _export(self, path: Path, write: Callable[[Groove], None]) -> None:
        heard = self._as_heard(self.studio.loop or self.studio.ring().groove)
        if path.exists() and any(old.exists() and path.samefile(old) for old in self._opened):
            self.link.said.emit(f"{path.name} is the file you opened; choose another name.", False)
        elif not len(heard.hits):
            self.link.said.emit("There is nothing to export; play something first.", False)
        else:
            self.disk.run(
                lambda: write(heard), lambda _: self.link.said.emit(f"Saved {path}", True)
            )

    def _as_heard(self, groove: Groove) -> Groove:
        """At the present tempo, and without the muted drums."""
        jam = self.link.snapshot.jam
        bpm = jam.timeline.bpm if jam.playing else float(self.link.values["tempo"])
        groove = edits.cleared(groove, Region(0.0, groove.length_beats, self.link.mutes))
        return replace(groove, bars=tuple(bar._replace(bpm=bpm) for bar in groove.bars))
