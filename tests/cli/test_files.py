"""The file commands as a user meets them."""

import inspect
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from typing import get_args

import click
import pytest

import livegroove
from livegroove.api.workers import spread
from livegroove.cli import COMMANDS, SECTIONS, main
from livegroove.cli import livegroove as group
from tests.support.midi_files import midi, notes_of, raw_midi, rock, saved

BEAT = midi(rock(2), end_beat=8)
FILE_COMMANDS = list(SECTIONS["Work on MIDI files"])


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Gives the exit status, stdout and stderr of a command run in a folder that holds in.mid."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # so that it is put back
    saved(tmp_path, BEAT)

    def run(line):
        try:
            main(line.split())
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


def listing(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def command_named(name):
    return group.get_command(click.Context(group), name)


def test_help_and_import_load_nothing_heavy():
    script = (
        "import sys, livegroove.cli; livegroove.cli.main(['--help']);"
        "livegroove.cli.main(['humanize', '--help']);"
        "print({'numpy', 'onnxruntime', 'PIL', 'PyQt6', 'torch'} & set(sys.modules))"
    )
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert all(name in out for name in COMMANDS) and out.endswith("set()\n")


@pytest.mark.parametrize("name", FILE_COMMANDS)
def test_a_command_has_its_python_verbs_options_and_defaults(name):
    signature = inspect.signature(getattr(livegroove, name.replace("continue", "continue_")))
    in_python = dict(signature.parameters)
    for rest in [p for p in in_python.values() if p.kind == p.VAR_KEYWORD]:
        del in_python[rest.name]
        in_python |= dict.fromkeys(get_args(rest.annotation)[0].__annotations__)
    options = {option.name: option for option in command_named(name).params}
    assert options.keys() - {"as_json", "kind"} == in_python.keys()
    for option, parameter in in_python.items():
        if parameter and type(parameter.default) in (int, float, str):
            assert options[option].default == parameter.default


@pytest.mark.parametrize("name", FILE_COMMANDS)
def test_the_examples_in_help_are_valid(name):
    examples = command_named(name).epilog.splitlines()[2:]
    assert examples
    for example in examples:
        _, command, *arguments = example.split()
        assert command_named(command).make_context(command, arguments).params


@pytest.mark.parametrize(
    ("line", "bars"),
    [
        ("generate --length 3 --style funk --bpm 90 --meter 6/8 --density 0.7 --rolls 0", 3),
        ("humanize in.mid --amount 0.5 --bars 2 --feel-from in.mid --swing 0.3", 2),
        ("inpaint in.mid --bars 2 --beats 3-4 --fill --intensity 0.9", 2),
        ("continue in.mid --length 1 --mute toms --shuffle 1", 3),
        ("drumify in.mid --no-exact --kit-out roland", 2),
        ("vary in.mid --amount 0.8 --device cpu", 2),
        ("morph in.mid in.mid --steps 2", 4),
    ],
)
def test_a_command_reports_a_fresh_seed_that_repeats_it(run, tmp_path, line, bars):
    status, out, _ = run(f"{line} -o one.mid --json")
    result = json.loads(out)
    assert (status, result["bars"], result["notes"]) == (
        0,
        bars,
        len(notes_of(tmp_path / "one.mid")),
    )
    assert f"seed {result['seed']}." in run(f"{line} -o two.mid --seed {result['seed']}")[1]
    assert (tmp_path / "one.mid").read_bytes() == (tmp_path / "two.mid").read_bytes()


def test_count_fills_a_folder(run, tmp_path):
    files = json.loads(run("generate -o ideas --count 2 --length 1 --json")[1])["files"]
    assert listing(tmp_path / "ideas") == ["groove-01.mid", "groove-02.mid"]
    assert [len(notes_of(tmp_path / f["output"])) for f in files] == [f["notes"] for f in files]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("humanise in.mid -o out.mid", "did you mean 'humanize'"),
        ("humanize in.mid", "Missing option '-o'"),
        ("humanize in.mid -o out.mid --amount lots", "'lots' is not a valid float"),
        ("humanize in.mid -o out.mid --amount 2", "from 0 to 1"),
        ("humanize gone.mid -o out.mid", "gone.mid: Cannot read it"),
        ("humanize text.mid -o out.mid", "text.mid: Not a MIDI file"),
        ("humanize cut.mid -o out.mid", "cut.mid: The file is damaged"),
        ("humanize endless.mid -o out.mid", "endless.mid: That is over the limit"),
        ("humanize in.mid -o in.mid", "never overwritten"),
        ("humanize in.mid -o .", "never overwritten"),
        ("humanize . -o .", "never overwritten"),
        ("humanize . -o in.mid", "in.mid is a file"),
        ("humanize in.mid -o in.mid/out.mid", "Could not write"),
        ("humanize in.mid -o out.wav", "render makes .wav"),
        ("humanize in.mid -o out.MP3", "name it .mid"),
        ("humanize in.mid -o song.als", "name it .mid"),
        ("humanize ~take.mid -o out.mid", "~take.mid: Cannot read it"),
        ("humanize in.mid -o out.mid --model text.mid", "text.mid"),
        ("humanize . -o out --style rok", "did you mean 'rock'"),
        ("generate -o out.mid --length 99999999999", "1 to 50,000"),
        ("generate -o out.mid --meter 4-4", "not a metre"),
        ("morph in.mid text.mid -o out", "text.mid: Not a MIDI file"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing_behind(run, tmp_path, line, words):
    saved(tmp_path, b"boom tss boom tss", "text.mid")
    saved(tmp_path, BEAT[:-20], "cut.mid")
    saved(tmp_path, raw_midi(b"\xff\xff\xff\x7f\x99\x24\x64", division=1), "endless.mid")
    before = listing(tmp_path)
    status, out, error = run(line)
    assert status and not out and words in error and error.count("\n") == 1
    assert listing(tmp_path) == before and (tmp_path / "in.mid").read_bytes() == BEAT


def test_a_link_to_the_input_is_not_written_through(run, tmp_path):
    os.link(tmp_path / "in.mid", tmp_path / "twin.mid")
    assert "never overwritten" in run("humanize in.mid -o twin.mid")[2]


def test_one_bad_file_does_not_stop_a_folder(run, tmp_path):
    for name in ("a.mid", "deep/B.MIDI", "._a.mid", "readme.txt"):
        saved(tmp_path / "clips", BEAT, name)
    saved(tmp_path / "clips", b"", "bad.mid")
    for _ in range(2):  # the second run does not take the first one's output for input
        status, out, error = run("humanize clips -o clips/out --seed 3")
        assert (status, out) == (1, "Wrote 2 files in clips/out, seed 3; 1 failed.\n")
        assert "bad.mid: Not a MIDI file" in error and error.count("\n") == 1
    assert listing(tmp_path / "clips/out") == ["a.mid", "deep/B.MIDI"]
    alone = livegroove.humanize(tmp_path / "in.mid", seed=3).file.to_bytes()
    assert (tmp_path / "clips/out/a.mid").read_bytes() == alone


def test_a_folders_output_never_lands_on_another_of_its_inputs(run, tmp_path):
    saved(tmp_path, BEAT, "clips/a.mid")
    saved(tmp_path, BEAT, "clips/clips/a.mid")
    assert "is an input" in run("humanize clips -o .")[2]


def test_a_folder_is_inspected_and_drawn(run, tmp_path):
    assert run("inspect .")[1] == "in.mid: 2 bars of 4/4 at 120 BPM. 24 drum notes.\n"
    assert run("render . -o pictures --format png")[0] == 0
    assert listing(tmp_path / "pictures") == ["in.png"]


def test_several_processes_write_what_one_does(tmp_path):
    for bars in range(1, 5):
        saved(tmp_path / "clips", midi(rock(bars)), f"{bars}.mid")
    saved(tmp_path / "clips", b"", "bad.mid")
    one, two = (
        livegroove.batch(livegroove.humanize, tmp_path / "clips", tmp_path / f"{n}", jobs=n, seed=1)
        for n in (1, 2)
    )
    assert [o.error for o in one] == [o.error for o in two] and two[-1].error
    assert [o.output.read_bytes() for o in one[:-1]] == [o.output.read_bytes() for o in two[:-1]]


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_is_one_line_and_leaves_only_whole_files(tmp_path, jobs):
    song = midi(rock(32))
    for index in range(400):
        saved(tmp_path / "clips", song, f"{index}.mid")
    script = (
        "import signal, livegroove.api.folders as f, livegroove.cli as c;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"f._jobs_that_pay = lambda _: {jobs}; c.main('humanize clips -o out'.split())"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True
    ) as process:
        while process.poll() is None and not list(tmp_path.glob("out/*.mid")):
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b"livegroove: Interrupted.\n"
    assert process.returncode == 130
    assert {len(notes_of(path)) for path in (tmp_path / "out").iterdir()} == {32 * 12}


def test_a_count_of_one_is_still_a_list(run):
    assert len(json.loads(run("generate -o ideas --count 1 --length 1 --json")[1])["files"]) == 1


def test_one_file_may_be_sent_to_a_folder(run, tmp_path):
    for line in ("generate --length 1", "render in.mid --format png", "convert in.mid"):
        assert run(f"{line} -o out/")[0] == 0
    assert listing(tmp_path / "out") == ["groove.mid", "in.mid", "in.png"]


def dies_on_2(source, output):
    if source.stem == "2":
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
    return livegroove.convert(source, output)


def test_a_killed_worker_costs_one_file(tmp_path):
    for index in range(6):
        saved(tmp_path / "clips", BEAT, f"{index}.mid")
    outcomes = livegroove.batch(dies_on_2, tmp_path / "clips", tmp_path / "out", jobs=2)
    assert [bool(o.error) for o in outcomes] == [False, False, True, False, False, False]
    assert "2.mid: The process working on it was stopped" in outcomes[2].error
    assert len(listing(tmp_path / "out")) == 5 and not multiprocessing.active_children()


def test_losing_every_worker_is_an_error_and_a_jobs_own_error_is_raised():
    with pytest.raises(livegroove.LivegrooveError, match="Every worker"):
        list(spread(os._exit, [1, 2, 3], 2))
    with pytest.raises(ValueError, match="boom"):
        list(spread(int, ["1", "boom"], 2))
