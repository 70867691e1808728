"""What the device shows in Live and on Push."""

from dataclasses import dataclass

from livegroove.maxforlive.patcher import Box, Json, Patcher
from livegroove.ports.device_protocol import (
    ACTION_BUTTONS,
    CLIP_BUTTONS,
    PARAMETERS,
    Button,
    Parameter,
)

WIDTH, HEIGHT = 488, 169  # Live fixes the height
MARGIN, COLUMN = 8, 68
BANKS = {
    "Groove": ("Mode", "Style", "Density", "Intensity", "Swing", "Shuffle", "Humanize", "Rolls"),
    "Perform": ("Fill", "New Groove", "Break", "Hold", "Adventure", "Ear", "-", "-"),
}

FLOAT, ENUM = 0, 2
PERCENT = 5
AUTOMATED, HIDDEN = 0, 2


@dataclass(frozen=True)
class Panel:
    parameters: list[Box]  # in the order of PARAMETERS
    buttons: list[Box]  # in the order of BUTTONS
    status: Box
    report: Box


def add_panel(patch: Patcher) -> Panel:
    patch.section("The panel")
    patch.object("live.banks")
    places = {
        "Mode": _cell(0, 6, columns=2),
        "Style": _cell(2, 6, columns=2),
        "Ear": _cell(6, 6),
        "Hold": _cell(3, 84),
    }
    knobs = (parameter for parameter in PARAMETERS if parameter.name not in places)
    places |= {knob.name: _cell(column, 29, height=48) for column, knob in enumerate(knobs)}
    buttons = [
        _button(patch, button, _cell(column, 84), AUTOMATED)
        for column, button in enumerate(ACTION_BUTTONS)
    ]
    # Hidden from Live, so that neither undo nor a preset nor automation can ever edit a clip.
    buttons += [
        _button(patch, button, _cell(column, 128), HIDDEN)
        for column, button in enumerate(CLIP_BUTTONS)
    ]
    return Panel(
        [_parameter(patch, parameter, places[parameter.name]) for parameter in PARAMETERS],
        buttons,
        status=_line(patch, "Looking for the livegroove app", 149),
        report=_line(patch, "Clips", 108),
    )


def parameter_index(patch: Patcher) -> Json:
    """The patcher's own list of its parameters, with Push's pages."""
    index: Json = {}
    for box in patch.boxes:
        if box.get("parameter_enable"):
            names = box["saved_attribute_attributes"]["valueof"]
            index[box["id"]] = [names["parameter_longname"], names["parameter_shortname"], 0]
    index["parameterbanks"] = {
        str(number): {"index": number, "name": name, "parameters": parameters}
        for number, (name, parameters) in enumerate(BANKS.items())
    }
    return index


def _cell(column: int, top: int, columns: int = 1, height: int = 17) -> list[int]:
    return [MARGIN + column * COLUMN, top, columns * COLUMN - 4, height]


def _line(patch: Patcher, text: str, top: int) -> Box:
    rect = _cell(0, top, columns=7, height=18)
    return patch.box("live.comment", text=text, presentation=1, presentation_rect=rect)


def _parameter(patch: Patcher, parameter: Parameter, rect: list[int]) -> Box:
    name, control = parameter
    stored: Json = {"initial_enable": 1, "initial": [parameter.to_live(control.default)]}
    looks: Json = {}
    if control.kind == "number":
        kind = "live.dial"
        low, high = map(parameter.to_live, (control.low, control.high))
        stored |= {"type": FLOAT, "unitstyle": PERCENT, "mmin": low, "mmax": high}
    elif control.kind == "choice":
        kind = "live.menu"
        stored |= _enum([choice.capitalize() for choice in control.choices])
    else:
        kind, looks = "live.text", {"mode": 1, "text": name, "texton": name}
        stored |= _enum(["Off", "On"])
    return _widget(patch, kind, name, control.help, rect, stored, looks)


def _button(patch: Patcher, button: Button, rect: list[int], visibility: int) -> Box:
    label = button.name.removeprefix("Clip ")
    stored = {**_enum(["Off", "On"]), "invisible": visibility}
    looks = {"mode": 0, "text": label, "texton": label}
    return _widget(patch, "live.text", button.name, button.help, rect, stored, looks)


def _enum(labels: list[str]) -> Json:
    return {"type": ENUM, "enum": labels, "mmax": len(labels) - 1}


def _widget(
    patch: Patcher, kind: str, name: str, info: str, rect: list[int], stored: Json, looks: Json
) -> Box:
    stored = {"longname": name, "shortname": name, **stored}
    return patch.box(
        kind,
        varname=name.lower().replace(" ", "_"),
        annotation_name=name,
        annotation=info,
        presentation=1,
        presentation_rect=rect,
        parameter_enable=1,
        saved_attribute_attributes={
            "valueof": {f"parameter_{key}": value for key, value in stored.items()}
        },
        **looks,
    )
