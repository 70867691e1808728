"""A small language for Max patches: `a[1] >> b[2]` joins a's outlet 1 to b's inlet 2."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

Json = dict[str, Any]

COLUMN_WIDTH, ROW_HEIGHT = 330, 32

# Inlets and outlets, where they do not depend on the arguments.
PORTS = {
    **dict.fromkeys(("+", "-", "==", "delay", "gate", "int", "message"), (2, 1)),
    **dict.fromkeys(("metro", "random"), (2, 1)),
    **dict.fromkeys(("deferlow", "live.banks", "midiin", "prepend", "udpreceive"), (1, 1)),
    **dict.fromkeys(("live.comment", "midiout", "udpsend", "comment"), (1, 0)),
    **dict.fromkeys(("js", "live.dial", "live.text"), (1, 2)),
    **dict.fromkeys(("change", "live.menu", "live.thisdevice"), (1, 3)),
    **dict.fromkeys(("midiparse", "midiselect"), (1, 8)),
    **dict.fromkeys(("onebang", "zl.iter", "zl.slice"), (2, 2)),
    **dict.fromkeys(("makenote", "split"), (3, 2)),
    "coll": (1, 4),
    "midiformat": (7, 2),
    "transport": (2, 9),
    "uzi": (2, 3),
}


def count_ports(text: str) -> tuple[int, int]:
    name, *words = text.split()
    count = len(list(takewhile(lambda word: not word.startswith("@"), words)))
    match name:
        case "route" | "sel":
            return count + 1, count + 1
        case "pack" | "pak":
            return count, 1
        case "t" | "unpack":
            return 1, count
        case "expr" | "if":
            return max(map(int, re.findall(r"\$[if](\d)", text))), 1
    return PORTS[name]


@dataclass(frozen=True)
class Box:
    """A box, and the inlet or outlet that the next cord will use."""

    patcher: "Patcher"
    id: str
    port: int = 0

    def __getitem__(self, port: int) -> "Box":
        return replace(self, port=port)

    def __rshift__(self, other: "Box | str") -> "Box":
        """Joins them, making an object of a text. A chain goes on from the other's outlet 0."""
        target = self.patcher.object(other) if isinstance(other, str) else other
        self.patcher.join(self, target)
        return target[0]


class Patcher:
    def __init__(self) -> None:
        self.boxes: list[Json] = []
        self.cords: dict[tuple[str, int], tuple[str, int]] = {}
        self._column, self._row = -1, 0

    def section(self, title: str) -> None:
        """Starts a column, for whoever opens the device in Max."""
        self._column, self._row = self._column + 1, 0
        self.box("comment", text=title)

    def object(self, text: str, **attributes: Any) -> Box:
        return self._add("newobj", count_ports(text), {"text": text, **attributes})

    def message(self, text: str) -> Box:
        return self.box("message", text=text)

    def box(self, kind: str, **attributes: Any) -> Box:
        return self._add(kind, PORTS[kind], attributes)

    def join(self, source: Box, target: Box) -> None:
        # Max orders the cords of one outlet by where their boxes lie, which nobody can read here.
        if (source.id, source.port) in self.cords:
            raise ValueError(f"Outlet {source.port} of {source.id} has a cord: use a trigger.")
        self.cords[source.id, source.port] = target.id, target.port

    def contents(self) -> Json:
        return {
            "boxes": [{"box": box} for box in self.boxes],
            "lines": [
                {"patchline": {"source": source, "destination": target}}
                for source, target in self.cords.items()
            ],
        }

    def _add(self, kind: str, ports: tuple[int, int], attributes: Json) -> Box:
        name = f"obj-{len(self.boxes) + 1}"
        size = attributes.get("presentation_rect", [0, 0, COLUMN_WIDTH - 40, 22])[2:]
        place = [20 + self._column * COLUMN_WIDTH, 20 + self._row * ROW_HEIGHT]
        self._row += 1 + size[1] // ROW_HEIGHT
        self.boxes.append(
            {
                "id": name,
                "maxclass": kind,
                "numinlets": ports[0],
                "numoutlets": ports[1],
                **({"outlettype": [""] * ports[1]} if ports[1] else {}),
                "patching_rect": [*place, *size],
                **attributes,
            }
        )
        return Box(self, name)
