"""What is written for Windows, macOS and the standalone app, against stand-ins for them."""

import ctypes
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from livegroove import errors
from livegroove.errors import LivegrooveError, how_to_add
from livegroove.files import atomic
from livegroove.ports.priority import stay_alert


@pytest.mark.parametrize(("refusals", "kept"), [(2, "new"), (3, "old")])
def test_a_file_that_windows_finds_busy_is_tried_again(refusals, kept, tmp_path, monkeypatch):
    path, replace, left = tmp_path / "settings.toml", Path.replace, iter(range(refusals))
    path.write_text("old")

    def busy(draft, target):
        if next(left, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(draft, target)

    monkeypatch.setattr(atomic, "BUSY_WAITS_S", (0, 0))
    monkeypatch.setattr(Path, "replace", busy)
    try:
        atomic.write_atomically(path, "new")
    except LivegrooveError as error:
        assert kept == "old" and "Access is denied" in str(error)
    assert path.read_text() == kept and list(tmp_path.iterdir()) == [path]


def test_windows_is_asked_to_turn_throttling_off(monkeypatch):
    windll = MagicMock()
    with monkeypatch.context() as patch:
        patch.setattr(ctypes, "windll", windll, raising=False)
        patch.setattr(sys, "platform", "win32")
        stay_alert()
    states = [list(call.args[2]) for call in windll.kernel32.SetProcessInformation.call_args_list]
    assert states == [[1, 1, 0], [1, 5, 0]]


def test_the_app_offers_its_own_wheel_for_a_missing_extra(tmp_path, monkeypatch):
    assert how_to_add("train").endswith('`pip install "livegroove[train]"`')
    (wheel := tmp_path / "livegroove-1.0-py3-none-any.whl").touch()
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(errors, "__file__", str(tmp_path / "livegroove" / "errors.py"))
    assert f'"{wheel}[train]"' in how_to_add("train") and "pip install" not in how_to_add("train")
