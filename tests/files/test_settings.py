import pytest

from livegroove.controls import CONTROLS, DEFAULTS
from livegroove.errors import LivegrooveError
from livegroove.files import presets
from livegroove.files.bindings import Binding, Source
from livegroove.files.settings import Settings, load_settings, update_settings


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LIVEGROOVE_HOME", str(tmp_path))
    return tmp_path


def test_with_no_files_the_defaults_stand_and_nothing_is_written(home):
    assert load_settings() == Settings()
    assert (presets.preset_names(), presets.preset_problems(), list(home.iterdir())) == ([], [], [])


def test_the_window_and_the_engine_save_without_undoing_each_other(home):
    pedal = Binding(Source("cc", 64, 1), "reversed")
    update_settings(midi_in='Ü "TD-17"', samples=home / "kit")
    rig = (home / "settings.toml").stat()
    update_settings(controls={"tempo": 97, "count_in": 1}, bindings={"do/play_stop": pedal})
    assert (home / "settings.toml").stat().st_ino == rig.st_ino
    update_settings(midi_channel=1)
    assert load_settings() == Settings(
        midi_in='Ü "TD-17"',
        midi_channel=1,
        samples=str(home / "kit"),
        controls={**DEFAULTS, "tempo": 97.0, "count_in": 1},
        bindings={"do/play_stop": pedal},
    )


def test_files_as_people_type_them(home):
    typed = '\ufeffVersion = 1\r\n[Controls]\r\n"Count in" = "2"\r\nSTYLE = " Funk"\r\n'
    typed += '[bindings]\r\n"do/Next preset" = "CC64,  Channel 2 Latching"\r\n'
    (home / "controls.toml").write_bytes(typed.encode())
    settings = load_settings()
    assert settings.problems == ()
    assert (settings.controls["count_in"], settings.controls["style"]) == (2, "funk")
    assert settings.bindings == {"do/next_preset": Binding(Source("cc", 64, 2), "latching")}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (b"", "no version"),
        (b"\xff\xfe\x00\x01", "UTF-8"),
        (b'version = 1\nmidi_in = "TD\n', "line 2"),
        (b"version = 2", "version 2"),
        (b"version = 1\nmidi_inn = 'a'", "did you mean 'midi_in'"),
        (b"version = 1\nmidi_channel = 17", "1 to 16"),
        (b"version = 1\nx = " + b"[" * 5000, "TOML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_named_and_outlives_the_next_save(home, damage, cause):
    (home / "settings.toml").write_bytes(damage)
    load_settings()
    (problem,) = load_settings().problems  # the second process to look hears of it too
    (aside,) = home.glob("*.damaged-*")
    assert cause in problem and str(aside) in problem and "\n" not in problem
    assert update_settings(audio="off") == Settings(audio="off")
    assert aside.read_bytes() == damage


def test_one_bad_value_costs_only_itself(home):
    (home / "controls.toml").write_text("version = 1\n[controls]\ntempo = nan\nswing = 0.5")
    settings = load_settings()
    assert settings.controls == {**DEFAULTS, "swing": 0.5}
    assert "tempo cannot be nan" in settings.problems[0]


def test_nonsense_is_not_saved(home):
    for change in ({"controls": {"tempo": 9}}, {"device": "tpu"}, {"colour": "red"}):
        with pytest.raises(LivegrooveError):
            update_settings(**change)
    assert list(home.iterdir()) == []


def test_a_preset_holds_the_song_and_not_the_rig():
    presets.save_preset("Ballad", {**DEFAULTS, "tempo": 66.0, "volume": 0.1})
    song = {name: control.default for name, control in CONTROLS.items() if control.in_presets}
    assert presets.load_preset(" ballad") == {**song, "tempo": 66.0}
    with pytest.raises(LivegrooveError, match="did you mean 'Ballad'"):
        presets.load_preset("Balad")


@pytest.mark.parametrize("name", ["AC/DC: 6/8?", "../../up", "..", "CON", "100%41", "夜", "a.b"])
def test_any_name_stays_in_the_folder_and_comes_back(home, name):
    assert presets.save_preset(name, {"swing": 0.25}).parent == home / "presets"
    assert presets.preset_names() == [name]
    assert presets.load_preset(name)["swing"] == 0.25


def test_the_set_list_keeps_its_order():
    for name in ("Opener", "Ballad", "Encore", "opener"):
        presets.save_preset(name, {})
    assert presets.preset_names() == ["Opener", "Ballad", "Encore"]
    presets.save_set_list(["encore", "Lost", "Opener"])
    assert presets.preset_names() == ["Encore", "Opener", "Ballad"]
    assert "'Lost'" in presets.preset_problems()[0]
    presets.delete_preset("Opener")
    assert (presets.preset_names(), presets.preset_problems()) == (["Encore", "Ballad"], [])


def test_a_damaged_preset_is_refused_and_kept(home):
    path = presets.save_preset("Ballad", {})
    path.write_text("version = 1\n[controls]\nstyle = 'funck'")
    with pytest.raises(LivegrooveError, match=r"Ballad.toml.*did you mean 'funk'"):
        presets.load_preset("Ballad")
    presets.save_preset("Ballad", {})
    assert "funck" in next(path.parent.glob("*.damaged-*")).read_text()
    assert presets.preset_names() == ["Ballad"]
