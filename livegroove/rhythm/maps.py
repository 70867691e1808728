"""Drum maps: which MIDI note is which piece, on the kit that is heard or the one that is played."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from livegroove.rhythm.drums import Drum, Piece

PEDAL_CC = 4  # an e-kit's hi-hat pedal, rising as it closes
PEDAL_CLOSED = 64


def piece_name(piece: Piece) -> str:
    return piece.name.lower().replace("_", "-")


PIECE_NAMES = {piece_name(piece): piece for piece in Piece}

_CLOSED = {Piece.OPEN_HAT: Piece.CLOSED_HAT, Piece.OPEN_HAT_EDGE: Piece.CLOSED_HAT_EDGE}

# Where a drummer's stick goes, best first, when the kit lacks a drum.
_STAND_INS: dict[Drum, tuple[Drum, ...]] = {
    Drum.KICK: (Drum.LOW_TOM,),
    Drum.SNARE: (Drum.HIGH_TOM,),
    Drum.CLOSED_HAT: (Drum.RIDE, Drum.OPEN_HAT),
    Drum.OPEN_HAT: (Drum.CLOSED_HAT, Drum.RIDE),
    Drum.LOW_TOM: (Drum.MID_TOM, Drum.HIGH_TOM, Drum.KICK),
    Drum.MID_TOM: (Drum.HIGH_TOM, Drum.LOW_TOM, Drum.SNARE),
    Drum.HIGH_TOM: (Drum.MID_TOM, Drum.LOW_TOM, Drum.SNARE),
    Drum.CRASH: (Drum.OPEN_HAT, Drum.RIDE, Drum.CLOSED_HAT),
    Drum.RIDE: (Drum.CLOSED_HAT, Drum.OPEN_HAT),
}


def substitutes(piece: Piece) -> list[Piece]:
    """The piece, its drum struck in other ways, and then other drums."""
    same_cymbal = {Piece.CRASH_2_EDGE: [Piece.CRASH_2], Piece.CRASH_2: [Piece.CRASH_2_EDGE]}
    drums = (piece.drum, *_STAND_INS[piece.drum])
    others = [other for drum in drums for other in Piece if other.drum == drum]
    return [piece, *same_cymbal.get(piece, []), *others]


@dataclass(frozen=True)
class DrumMap:
    """A kit's notes. Each piece is heard on any of its `pads`, and played on the first."""

    name: str
    pads: Mapping[Piece, tuple[int, ...]]
    writes: Mapping[Piece, int] = field(default_factory=dict)  # played on another note instead
    chokes: frozenset[int] = frozenset()  # notes that silence a cymbal

    def piece(self, note: int, pedal: int | None = None) -> Piece | None:
        """What a note is, or None for other percussion. `pedal` is the latest CC4, if any came.

        Many e-kits send the open hi-hat's note wherever the pedal is.
        """
        piece = self._pieces.get(note)
        if piece is not None and pedal is not None and pedal >= PEDAL_CLOSED:
            return _CLOSED.get(piece, piece)
        return piece

    def note(self, piece: int) -> int | None:
        """The note to play for a piece: its own, the nearest pad's, or None if none will do."""
        return self._notes.get(piece)

    def pedal(self, piece: int) -> int | None:
        """The CC4 to send just before this piece, on a kit with one note for the whole hi-hat."""
        if Piece.OPEN_HAT not in self.pads or self.writes.get(Piece.CLOSED_HAT) is None:
            return None
        if not self.note(piece) == self.note(Piece.CLOSED_HAT) == self.note(Piece.OPEN_HAT):
            return None
        return 0 if piece in _CLOSED else 127

    def with_pad(self, note: int, piece: Piece) -> "DrumMap":
        """This map with `note` heard as `piece` alone, and played for it."""
        pads = {p: tuple(n for n in notes if n != note) for p, notes in self.pads.items()}
        pads[piece] = (note, *pads.get(piece, ()))
        writes = {p: n for p, n in self.writes.items() if p != piece and n != note}
        return DrumMap(
            self.name, {p: n for p, n in pads.items() if n}, writes, self.chokes - {note}
        )

    @cached_property
    def _pieces(self) -> dict[int, Piece]:
        return {note: piece for piece, notes in self.pads.items() for note in notes}

    @cached_property
    def _notes(self) -> dict[int, int | None]:
        own = {**{piece: notes[0] for piece, notes in self.pads.items()}, **self.writes}
        return {p: next((own[s] for s in substitutes(p) if s in own), None) for p in Piece}


def convert_note(
    note: int, source: DrumMap, target: DrumMap, pedal: int | None = None
) -> int | None:
    """The note that makes the same sound on another kit, or None where it would make a wrong one.

    Other percussion, such as a cowbell, keeps its number unless the target has a drum there.
    """
    if source == target:
        return note
    piece = source.piece(note, pedal)
    if piece is not None:
        return target.note(piece)
    if note in source.chokes:
        return note if note in target.chokes else None
    return None if target.piece(note) is not None or note in target.chokes else note


# The first pattern found in a pad's name decides.
_PAD_WORDS: tuple[tuple[str, Piece | None], ...] = (
    (r"cow ?bell|conga|bongo|clave|shaker|maraca|tamb|choke|reverse", None),
    (r"kick|kik|bass ?drum|bd", Piece.KICK),
    (r"ride.* (bell|cup)|(bell|cup) .*ride", Piece.RIDE_BELL),
    (r"ride|rd", Piece.RIDE),
    (r"pedal|foot|phh?", Piece.PEDAL_HAT),
    (r"ohh?|ohat|(open|op|o) ?(hi ?)?(hat|hh)|(hi ?)?(hat|hh).* (open|op|o)|hho", Piece.OPEN_HAT),
    (r"chh?|chat|hhc?|(closed|hi)? ?hat", Piece.CLOSED_HAT),
    (r"floor|(low?).* tom|tom.* (low?)|lt|ft|lowtom", Piece.LOW_TOM),
    (r"(high|hi).* tom|tom.* (high|hi)|ht|hitom", Piece.HIGH_TOM),
    (r"tom|mt|midtom", Piece.MID_TOM),
    (r"(snare|sd).* rim ?(shot)?|rim ?shot .*snare", Piece.SNARE_RIM),
    (r"rim ?(shot)?|rs|(side|cross|x) ?stick", Piece.CROSS_STICK),
    (r"snare|snr|sd", Piece.SNARE),
    (r"china|splash", Piece.CRASH_2),
    (r"crash|cymbal|cym?", Piece.CRASH),
)
_TOMS = (Piece.LOW_TOM, Piece.MID_TOM, Piece.HIGH_TOM)


def piece_called(name: str) -> Piece | None:
    """The piece that a pad's or a sample's name speaks of. A clap is not one."""
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    found = (piece for pattern, piece in _PAD_WORDS if re.search(rf"\b({pattern})s?\b", words))
    return next(found, None)


def map_from_pad_names(names: Mapping[int, str], name: str = "rack") -> DrumMap:
    """A Drum Rack's map from its pads' names, such as {36: "Kick 909", 42: "Hihat Closed"}."""
    pads: dict[Piece, list[int]] = {}
    claps = []
    for note in sorted(names):
        if (piece := piece_called(names[note])) is not None:
            pads.setdefault(piece, []).append(note)
        elif re.search(r"clap|\bcp\b", names[note], re.IGNORECASE):
            claps.append(note)
    if claps:  # a backbeat, but played only by a kit with no snare
        pads.setdefault(Piece.SNARE, []).extend(claps)
    if [tom for tom in _TOMS if tom in pads] == [Piece.MID_TOM] and len(pads[Piece.MID_TOM]) > 1:
        low, *middle, high = pads.pop(Piece.MID_TOM)  # only numbered, so they rise with the pads
        pads |= dict(zip(_TOMS, ([low], middle, [high]), strict=True))
    if Piece.CRASH_2 not in pads and len(pads.get(Piece.CRASH, ())) > 1:
        pads[Piece.CRASH_2] = [pads[Piece.CRASH].pop(1)]
    return DrumMap(name, {piece: tuple(notes) for piece, notes in pads.items() if notes})


def _kit(
    name: str,
    writes: Mapping[Piece, int] | None = None,
    chokes: Iterable[int] = (),
    **pads: int | tuple[int, ...],
) -> DrumMap:
    notes = {Piece[p.upper()]: (n,) if isinstance(n, int) else n for p, n in pads.items()}
    return DrumMap(name, notes, writes or {}, frozenset(chokes))


# fmt: off
GENERAL_MIDI = _kit(
    "gm",
    kick=(36, 35), snare=(38, 39), snare_rim=40, cross_stick=37,
    closed_hat=42, closed_hat_edge=22, pedal_hat=44, open_hat=46, open_hat_edge=26,
    low_tom=(43, 41), mid_tom=45, mid_tom_rim=47, high_tom=48, high_tom_rim=50,
    crash=49, crash_edge=55, crash_2=57, crash_2_edge=52, ride=51, ride_edge=59, ride_bell=53,
    # General MIDI has nothing on 22 and 26, and a splash and a china on 55 and 52.
    writes={Piece.CLOSED_HAT_EDGE: 42, Piece.OPEN_HAT_EDGE: 46,
            Piece.CRASH_EDGE: 49, Piece.CRASH_2_EDGE: 57},
)

MAPS = {kit.name: kit for kit in (
    GENERAL_MIDI,
    _kit(
        "roland",
        kick=36, snare=38, snare_rim=40, cross_stick=37,
        closed_hat=42, closed_hat_edge=22, pedal_hat=44, open_hat=46, open_hat_edge=26,
        low_tom=43, low_tom_rim=58, mid_tom=45, mid_tom_rim=47, high_tom=48, high_tom_rim=50,
        crash=49, crash_edge=55, crash_2=57, crash_2_edge=52, ride=51, ride_edge=59, ride_bell=53,
    ),
    _kit(
        "alesis-nitro",
        kick=36, snare=38, snare_rim=40, closed_hat=42, pedal_hat=(44, 21), open_hat=(46, 23),
        low_tom=(43, 41), low_tom_rim=(58, 39), mid_tom=45, mid_tom_rim=47,
        high_tom=48, high_tom_rim=50, crash=49, crash_2=57, ride=51,
    ),
    _kit(
        "alesis-crimson",
        kick=36, snare=38, snare_rim=40, open_hat=8, pedal_hat=(22, 23),
        low_tom=(43, 41), low_tom_rim=(75, 73), mid_tom=47, mid_tom_rim=80,
        high_tom=50, high_tom_rim=82, crash=49, crash_2=57, ride=51, ride_edge=59, ride_bell=53,
        writes={Piece.CLOSED_HAT: 8},
    ),
    _kit(
        "yamaha-dtxplorer",
        kick=33, snare=31, snare_rim=34, cross_stick=37,
        closed_hat=42, pedal_hat=(44, 85), open_hat=46, low_tom=43, mid_tom=47, high_tom=48,
        crash=49, crash_edge=57, ride=51, ride_edge=52,
    ),
    _kit(
        "live-808",
        kick=36, snare=(38, 39), cross_stick=37, closed_hat=42, open_hat=46,
        low_tom=41, mid_tom=43, high_tom=45, crash=49,
    ),
    _kit(
        "live-cyndal",
        kick=36, snare=(39, 40), cross_stick=38, closed_hat=(42, 44), pedal_hat=46,
        low_tom=37, mid_tom=45, high_tom=47, crash=49, crash_2=50, ride=51,
    ),
    _kit(
        "addictive-drums",
        kick=36, snare=(38, 40, 43), snare_rim=(37, 39, 41), cross_stick=(42, 44),
        closed_hat=(49, 51, 53), closed_hat_edge=(50, 52), pedal_hat=(48, 59),
        open_hat=(55, 54, 58, 8, 9), open_hat_edge=(56, 57, 7),
        low_tom=(67, 65), low_tom_rim=(68, 66), mid_tom=69, mid_tom_rim=70,
        high_tom=71, high_tom_rim=72, crash=(77, 46, 81, 91), crash_2=(79, 89, 93),
        ride=(60, 45, 84), ride_edge=(62, 86), ride_bell=(61, 85),
        chokes=(63, 87, 78, 80, 82, 90, 92, 94),
    ),
    _kit(
        "ezdrummer",
        kick=36, snare=38, snare_rim=40, cross_stick=37,
        closed_hat=(42, 63), closed_hat_edge=(22, 62), pedal_hat=(21, 23),
        open_hat=(25, 24, 17), open_hat_edge=(26, 60),
        low_tom=(43, 41), mid_tom=(47, 45), high_tom=48,
        crash=(49, 55), crash_2=(57, 52), ride=51, ride_edge=59, ride_bell=53,
        chokes=(50, 54, 56, 58),
    ),
    _kit(
        "superior-drummer",
        kick=(36, 35, 34), snare=(38, 39, 33, 69), snare_rim=40, cross_stick=(37, 71),
        closed_hat=(42, 61, 63), closed_hat_edge=(22, 62), pedal_hat=(21, 23),
        open_hat=(14, 12, 13, 15, 16, 17), open_hat_edge=(25, 46, 64, 24, 26, 60),
        low_tom=(43, 41), mid_tom=45, high_tom=48,
        crash=(49, 55), crash_2=(57, 52), ride=51, ride_edge=59, ride_bell=53,
        chokes=(54, 56, 58),
    ),
    _kit(
        "mpc",
        kick=36, snare=38, snare_rim=40, cross_stick=37, closed_hat=42, pedal_hat=44, open_hat=46,
        low_tom=43, mid_tom=(45, 47), high_tom=48, crash=49, crash_2=55, ride=51, ride_bell=53,
    ),
    _kit(
        "sixteen-pads",
        kick=36, snare=(38, 39), snare_rim=40, cross_stick=37,
        closed_hat=42, pedal_hat=44, open_hat=46,
        low_tom=(43, 41), mid_tom=(45, 47), high_tom=(48, 50), crash=49, ride=51,
    ),
)}
# fmt: on
