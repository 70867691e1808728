"""The built file: its container, its patch against Max's reference, and its stored names."""

import json
from itertools import combinations

import pyjsparser
import pytest
from py2max import Patcher, maxref
from py2max.lint import lint
from py2max.maxref.porttypes import port_counts

from livegroove.maxforlive.build import SCRIPT, build_device
from livegroove.maxforlive.install import DEVICE
from tests.support.amxd import chunks, frozen_files, shipped

PATCHER, SCRIPTS = shipped()
BOXES = [each["box"] for each in PATCHER["boxes"]]
STORED = {
    box["saved_attribute_attributes"]["valueof"]["parameter_longname"]: {
        key.removeprefix("parameter_"): value
        for key, value in box["saved_attribute_attributes"]["valueof"].items()
    }
    for box in BOXES
    if box.get("parameter_enable")
}


def test_the_built_device_is_current():
    assert DEVICE.read_bytes() == build_device(), "run python -m livegroove.maxforlive.build"


def test_the_container_has_the_published_layout():
    data = DEVICE.read_bytes()
    assert data[:24] == b"ampf\4\0\0\0mmmm" + b"meta\4\0\0\0\7\0\0\0"
    assert data[24:32] == b"ptch" + (len(data) - 32).to_bytes(4, "little")
    assert data[32:40] == b"mx@c\0\0\0\x10"
    assert [tag for tag, _ in chunks(data, "little", False)] == ["ampf", "meta", "ptch"]

    main, script = frozen_files(data)
    assert list(main) == ["type", "fnam", "sz32", "of32", "vers", "flag", "mdat", "data"]
    assert (main["type"], main["fnam"]) == (b"JSON", b"livegroove.amxd\0")
    assert (script["type"], len(script["fnam"]) % 4, script["fnam"][-1]) == (b"TEXT", 0, 0)
    assert [int.from_bytes(file["flag"]) for file in (main, script)] == [17, 0]
    assert main["data"].endswith(b"}\0")
    assert data[48:].startswith(main["data"] + script["data"] + b"dlst")
    assert PATCHER["project"]["amxdtype"] == 1835887981


def test_the_script_is_inside_under_the_name_that_the_patch_asks_for():
    [name] = [box["text"].split()[1] for box in BOXES if box.get("text", "").startswith("js ")]
    assert {name: SCRIPT.read_text(encoding="utf-8")} == SCRIPTS
    assert [each["name"] for each in PATCHER["dependency_cache"]] == [name]


def test_the_script_is_es5():
    [script] = SCRIPTS.values()
    assert script.isascii()
    tree = json.dumps(pyjsparser.parse(script))
    assert '"kind": "let"' not in tree and '"kind": "const"' not in tree
    for newer in ("var f = (a) => a;", "var s = `a`;", "for (var a of b) {}", "class A {}"):
        with pytest.raises(Exception, match=r"Line 1|ECMA"):
            pyjsparser.parse(newer)


def test_each_box_agrees_with_the_reference():
    for box in BOXES:
        text = box["text"] if box["maxclass"] == "newobj" else box["maxclass"]
        name, *words = text.split()
        name = maxref.aliases.ALIASES.get(name, name)
        attributes = maxref.get_object_info(name)["attributes"]
        assert {word[1:] for word in words if word.startswith("@")} <= set(attributes), text
        if name != "js":  # its script sets its outlets
            assert (box["numinlets"], box["numoutlets"]) == port_counts(name, text), text


def test_the_patch_passes_py2maxs_lint(tmp_path):
    (tmp_path / "device.maxpat").write_text(json.dumps({"patcher": PATCHER}))
    findings = lint(Patcher.from_file(tmp_path / "device.maxpat"))
    assert [str(each) for each in findings if each.code != "W-OFFCANVAS"] == []  # windows scroll


def test_no_text_holds_a_character_that_max_would_take_for_syntax():
    texts = [box["text"] for box in BOXES if box["maxclass"] in ("newobj", "message")]
    assert not [text for text in texts if set(text) & set(',;"\\#')]


def test_the_panel_fits_and_nothing_on_it_overlaps():
    rects = [box["presentation_rect"] for box in BOXES if box.get("presentation")]
    assert all(x + w <= PATCHER["devicewidth"] and y + h <= 169 for x, y, w, h in rects)
    for (x, y, w, h), (left, top, width, height) in combinations(rects, 2):
        assert x + w <= left or left + width <= x or y + h <= top or top + height <= y


def test_what_sets_store_never_changes():
    """A saved Set holds these names, ranges and menu places. Add to them; change none."""
    knobs = {
        name: (v["mmin"], v["mmax"], *v["initial"]) for name, v in STORED.items() if "mmin" in v
    }
    assert knobs == {
        "Density": (0, 100, 50),
        "Intensity": (0, 100, 50),
        "Swing": (0, 100, 0),
        "Shuffle": (0, 100, 0),
        "Humanize": (0, 100, 100),
        "Rolls": (0, 100, 50),
        "Adventure": (0, 200, 100),
    }
    menus = {name: " ".join(v["enum"]) for name, v in STORED.items() if "enum" in v}
    assert {name: menus[name] for name in menus if not name.startswith("Clip ")} == {
        "Mode": "Generate Humanize Accompany Drumify Trade",
        "Style": "Auto Afrobeat Afrocuban Blues Country Dance Funk Gospel Highlife Hiphop Jazz "
        "Latin Middleeastern Neworleans Pop Punk Reggae Rock Soul",
        **dict.fromkeys(("Hold", "Ear", "Fill", "New Groove", "Break"), "Off On"),
    }


def test_push_has_every_parameter_that_live_can_automate_and_no_clip_button():
    banks = PATCHER["parameters"]["parameterbanks"].values()
    assert all(len(bank["parameters"]) == 8 for bank in banks)
    banked = {name for bank in banks for name in bank["parameters"]} - {"-"}
    assert banked == {name for name, stored in STORED.items() if not stored.get("invisible")}
    assert banked == {name for name in STORED if not name.startswith("Clip ")}
    assert len(PATCHER["parameters"]) - 1 == len(STORED)
