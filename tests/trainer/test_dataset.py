import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import mido
import pytest

from livegroove.errors import LivegrooveError
from livegroove.rhythm.drums import Piece
from livegroove.rhythm.meter import Bar, Meter
from livegroove.rhythm.styles import STYLES
from livegroove.trainer.dataset import download, read_dataset
from tests.support.grooves import read_all, read_split

INDEX = """\
drummer,id,style,bpm,beat_type,time_signature,midi_filename,split
drummer1,one,funk/groove1,138,beat,4-4,take.mid,train
drummer2,two,jazz,90,fill,6-8,take.mid,test
"""


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, output):
        output.write(source.read(20 if self.path.endswith("?cut") else -1))

    def log_message(self, *_):
        pass


@pytest.fixture
def tiny_dataset(tmp_path):
    folder = tmp_path / "site" / "groove"
    folder.mkdir(parents=True)
    (folder / "info.csv").write_text(INDEX)
    track = [
        mido.Message("note_on", note=36, velocity=100),
        mido.Message("note_on", note=36, velocity=0, time=240),
        mido.Message("control_change", control=4, value=90, time=240),
        mido.Message("note_on", note=22, velocity=50),
        mido.Message("note_on", note=58, velocity=70, time=1425),  # an early second downbeat in 4/4
    ]
    mido.MidiFile(ticks_per_beat=480, tracks=[mido.MidiTrack(track)]).save(folder / "take.mid")
    return folder


@pytest.fixture
def site(tiny_dataset, monkeypatch):
    """The address and checksum of the tiny dataset's archive, on a loopback server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    root = tiny_dataset.parent
    shutil.make_archive(root / "groove", "zip", root, "groove")
    sha256 = hashlib.sha256((root / "groove.zip").read_bytes()).hexdigest()
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/groove.zip", sha256
        server.shutdown()


def test_a_performance_has_its_labels_and_every_note_on(tiny_dataset):
    beat, fill = read_dataset(tiny_dataset)
    assert (beat.name, beat.drummer, beat.style, beat.is_fill) == ("one", "drummer1", "funk", False)
    assert list(beat.groove.hits) == [
        (0, Piece.KICK, 100),
        (1, Piece.CLOSED_HAT_EDGE, 50),
        (3.96875, Piece.LOW_TOM_RIM, 70),
    ]
    assert beat.groove.bars == (Bar(Meter(4, 4), 138),) * 2
    assert fill.is_fill and fill.groove.bars == (Bar(Meter(6, 8), 90),) * 2


def test_a_split_is_read_alone(tiny_dataset):
    assert [each.name for each in read_dataset(tiny_dataset, "test")] == ["two"]


def test_a_wrong_folder_is_named(tmp_path):
    with pytest.raises(LivegrooveError, match=r"has no info\.csv"):
        read_dataset(tmp_path)


def test_a_download_unpacks_to_the_folder_and_leaves_nothing_else(site, tiny_dataset, tmp_path):
    folder = tmp_path / "cache" / "dataset"
    download(folder, *site)
    assert read_dataset(folder) == read_dataset(tiny_dataset)
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("suffix", "checksum", "cause"), [("", "0" * 64, "damaged"), (".gone", None, "Could not fetch")]
)
def test_a_failed_download_says_why_and_leaves_nothing(site, tmp_path, suffix, checksum, cause):
    url, sha256 = site
    with pytest.raises(LivegrooveError, match=cause):
        download(tmp_path / "cache" / "dataset", url + suffix, checksum or sha256)
    assert not (tmp_path / "cache").exists()


def test_a_download_that_breaks_off_says_so(site, tmp_path):
    url, sha256 = site
    with pytest.raises(LivegrooveError, match="Could not fetch"):
        download(tmp_path / "dataset", url + "?cut", sha256)


def test_the_whole_dataset_is_read(groove_dataset):
    sizes = [len(read_split(groove_dataset, split)) for split in ("train", "validation", "test")]
    assert sizes == [897, 124, 129]
    everything = read_all(groove_dataset)
    assert {each.style for each in everything} == set(STYLES)
    assert sum(each.is_fill for each in everything) == 647
    assert sum(each.groove.bars[0].meter != Meter(4, 4) for each in everything) == 12
