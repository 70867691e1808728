"""What a user gets from a wheel, and from a git URL, away from the checkout and without torch."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import mido
import pytest

ROOT = Path(__file__).parents[1]
SOURCES = ["livegroove", "maxforlive", "models", "trainer"]
NO_TORCH = "import sys\nsys.modules.update(torch=None, onnx=None, sklearn=None)\n"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    copy = tmp_path_factory.mktemp("repository")
    for name in SOURCES:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Everything"]):
        run(*git, *words)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "-wn", "-o", folder, repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_under_one_name(wheel, repository):
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {name.split("/")[0].split("-")[0] for name in names} == {"livegroove"}
    for folder in SOURCES:
        for path in (repository / folder).rglob("*.*"):
            inside = path.relative_to(repository).as_posix().removeprefix("livegroove/")
            assert f"livegroove/{inside}" in names


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_runs_once_installed(source, wheel, repository, tmp_path):
    what = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    site = tmp_path / "site"
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "-t",
        site,
        what,
    )
    (site / "sitecustomize.py").write_text(NO_TORCH)
    # The base interpreter borrows the libraries by path, so the editable install is not seen.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    environment = {**os.environ, "PYTHONPATH": path, "LIVEGROOVE_HOME": str(tmp_path / "home")}
    python = sys._base_executable
    where = "import livegroove.models as m; print(m.__file__)"
    assert str(site) in run(python, "-c", where, cwd=tmp_path, env=environment)

    run(python, site / "bin/livegroove", "demo", "-o", "demo.mid", cwd=tmp_path, env=environment)

    [drummer] = (t for t in mido.MidiFile(tmp_path / "demo.mid").tracks if t.name == "Drummer")
    assert sum(message.type == "note_on" for message in drummer) > 30
