"""Builds the device: `python -m livegroove.maxforlive.build`."""

import hashlib
import json
from pathlib import Path

from livegroove.files.atomic import write_atomically
from livegroove.maxforlive.container import DATE_S, freeze
from livegroove.maxforlive.install import DEVICE
from livegroove.maxforlive.panel import HEIGHT, WIDTH, parameter_index
from livegroove.maxforlive.patch import DevicePatch
from livegroove.maxforlive.patcher import Json

SCRIPT = Path(__file__).with_name("script.js")

# Max refuses a device that has no project.
PROJECT: Json = {
    "version": 1,
    "creationdate": DATE_S,
    "modificationdate": DATE_S,
    "viewrect": [0, 0, 300, 500],
    "autoorganize": 1,
    "hideprojectwindow": 1,
    "showdependencies": 1,
    "autolocalize": 0,
    "contents": {"patchers": {}},
    "layout": {},
    "searchpath": {},
    "detailsvisible": 0,
    "amxdtype": int.from_bytes(b"mmmm"),
    "readonly": 0,
    "devpathtype": 0,
    "devpath": ".",
    "sortmode": 0,
    "viewmode": 0,
    "includepackages": 0,
}


def build_device() -> bytes:
    script = SCRIPT.read_text(encoding="utf-8")
    # Max finds a script by its bare name, among those of every device that is loaded.
    script_name = f"livegroove-{hashlib.sha256(script.encode()).hexdigest()[:8]}.js"
    patch = DevicePatch(script_name)
    patcher = {
        "fileversion": 1,
        "appversion": {"major": 8, "minor": 2, "revision": 1, "architecture": "x64", "modernui": 1},
        "classnamespace": "box",
        "rect": [40, 80, 1200, 800],
        "openrect": [0, 0, WIDTH, HEIGHT],
        "openinpresentation": 1,
        "devicewidth": WIDTH,
        "description": "A drummer. Put it before a Drum Rack and open the livegroove app.",
        **patch.contents(),
        "parameters": parameter_index(patch),
        "dependency_cache": [{"name": script_name, "bootpath": ".", "type": "TEXT", "implicit": 1}],
        "latency": 0,
        "is_mpe": 0,
        "minimum_live_version": "",
        "minimum_max_version": "",
        "platform_compatibility": 0,
        "project": PROJECT,
        "autosave": 0,
    }
    return freeze(DEVICE.name, json.dumps({"patcher": patcher}, indent="\t"), {script_name: script})


if __name__ == "__main__":
    write_atomically(DEVICE, build_device())
    print(DEVICE)
