"""Between a jam and a device: Live's position goes in, and the device's tables come out."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from livegroove.errors import LivegrooveError
from livegroove.files.notes import Notes
from livegroove.live.jam import Jam
from livegroove.live.strokes import HALF_STEP_BEATS, Stroke, step_of, to_hits
from livegroove.live.timeline import SongBar, Timeline, Transport
from livegroove.ports.device_protocol import BEAT_TICKS, SLOT_TICKS, STEP_TICKS, Table
from livegroove.ports.device_song import AHEAD_BEATS, Reading, WrittenNote
from livegroove.ports.device_table import Entry, Key
from livegroove.rhythm.maps import DrumMap
from livegroove.rhythm.meter import STEPS_PER_BEAT, Meter

TABLE_BEHIND_BEATS, TABLE_AHEAD_BEATS = 0.25, 2.0
PLANNED_BEATS = AHEAD_BEATS - 4  # short of the far end, where each reading brings new notes
NOTE_MS, LONGEST_NOTE_MS = 100, 10_000
JUMP_BEATS = 0.3  # a position this far from where the tempo would have taken it
RUSH_BEATS = 0.5  # how long after a jump a late hit is still worth playing
STAMP_BEATS = 1 / 48  # how far off a note's stamp, or the first tick after a jump, may be
TRIP_S = 0.06  # for a table to reach the device
PITCHES = 128  # a clip's note is tagged with its pitch plus this times its length in ms


class Playback:
    def __init__(self, jam: Jam, kit: DrumMap) -> None:
        self.jam, self.kit = jam, kit
        self.song = Timeline()
        self.bar = SongBar(0, 0.0, Meter())
        self.pedal: int | None = None
        self._known_bar = self.bar  # the last whose downbeat Live reported
        self._reading = Reading()
        self._players_pads: set[int] = set()  # struck since Live started
        self._from_clips = self._played_by_hand = False
        # Places on the road are counted in beats travelled, which a wrap of the loop does not undo.
        self._travelled_beats = self._landing = 0.0
        self._takeover: float | None = None  # from here on, hits stand in for a clip's notes

    @property
    def humanizing(self) -> bool:
        return self.jam.controls["mode"] == "humanize"

    @property
    def drumifying(self) -> bool:
        return self.jam.controls["mode"] == "drumify"

    @property
    def thru(self) -> bool:
        """Keys must not reach the drums."""
        return not self.drumifying and self.jam.controls["instrument"] != "keys"

    @property
    def rushing(self) -> bool:
        """A clip's own note has already sounded where its hit is late, so that is never rushed."""
        return self._travelled_beats - self._landing < RUSH_BEATS and not self.humanizing

    def follow(self, clock: Sequence[float], now_s: float) -> bool:
        """Takes in a clock report, and says whether Live has jumped or started."""
        bar, beat, units, bpm, numerator, denominator, running, ticks = clock
        meter = Meter.parse(f"{numerator:g}/{denominator:g}")
        if not 1 <= bpm <= 1000:
            raise LivegrooveError(f"{bpm:g} is not a tempo.")
        before, song = self.song, Timeline(bpm, ticks / BEAT_TICKS, now_s, bool(running))
        moved_beats = self._beats_to(song.beat)
        expected_beats = before.beat_at(now_s) - before.beat
        jumped = not -STAMP_BEATS <= moved_beats <= expected_beats + JUMP_BEATS
        self.song = song
        self._travelled_beats += moved_beats
        if not song.running:
            self._players_pads.clear()
        if jumped or not song.running:
            self._landing, self._takeover = self._travelled_beats - self._past_the_step_beats, None

        # Only on a bar's first beat does it not matter what Max takes a beat of 6/8 to be.
        if beat == 1:
            downbeat = round((ticks - units) / STEP_TICKS) / STEPS_PER_BEAT
            self._known_bar = SongBar(int(bar) - 1, downbeat, meter)
        number, start_beat, _ = self._known_bar
        bars = math.floor((song.beat - start_beat) / meter.length_beats)
        self.bar = SongBar(number + bars, start_beat + bars * meter.length_beats, meter)
        self.jam.follow(Transport(song, self.bar, self._reading.loop_beats), now_s)
        return jumped or song.running != before.running

    def hear(self, pitch: int, velocity: int, beat: float) -> None:
        self._played_by_hand = self._reading.notes is None
        self._players_pads.add(pitch)
        self.jam.hear_at(beat, self.kit.piece(pitch, self.pedal), velocity, pitch)

    def read(self, reading: Reading) -> None:
        # Any other loop breaks a bar at each wrap, which is better met as a seek.
        if not all(map(self._is_bar_line, reading.loop_beats or ())):
            reading = reading._replace(loop_beats=None)
        before, self._reading = self._reading, reading
        if reading.notes is None:
            self._takeover = None
        # When a clip stops the drummer stops too, until somebody plays.
        from_clips = reading.notes is not None or (self._from_clips and not self._played_by_hand)
        if from_clips != self._from_clips or self._planned(before) != self._planned(reading):
            self.jam.read_ahead(self._written if from_clips else None)
        self._from_clips, self._played_by_hand = from_clips, False

    def tables(self, now_s: float) -> dict[Key, Entry]:
        behind, ahead = TABLE_BEHIND_BEATS, TABLE_AHEAD_BEATS
        if loop := self._reading.loop_beats:  # the table must never hold two passes at once
            behind, ahead = (
                min(behind, (loop[1] - loop[0]) / 4),
                min(ahead, (loop[1] - loop[0]) / 2),
            )
        strokes = self.jam.coming(now_s, behind, ahead)
        strokes = [each for each in strokes if self._place(each.beat) > self._landing - 1e-3]
        taken: list[tuple[float, int]] = []
        if self.humanizing:
            # Both tables end on the same step, so that a clip plays on unbroken if the app dies.
            first, last = self._take_over(strokes), self._travelled_beats + ahead - behind
            strokes = [s for s in strokes if self._step_place(s.beat) < last]
            strokes = [s for s in strokes if s.tag < PITCHES or first <= self._step_place(s.beat)]
            taken = [(each.beat, each.tag) for each in strokes if 0 <= each.tag < PITCHES]
            taken += [
                (note.beat, note.pitch)
                for note in self._reading.notes or ()
                if max(first, self._travelled_beats - behind) <= self._step_place(note.beat) < last
                and self.kit.piece(note.pitch) is not None
            ]
        return {**self._hits(strokes), **self._taken(taken)}

    def _hits(self, strokes: list[Stroke]) -> dict[Key, Entry]:
        """The drummer's own hits go to the kit's pads, and a humanized note keeps its own."""
        own = to_hits(s for s in strokes if s.tag < 0 and not self._doubles_the_player(s))
        notes = Notes.played(own, self.kit, -math.inf, math.inf)
        columns = notes.beat.tolist(), notes.pitch.tolist(), notes.velocity.tolist()
        tagged = [(each.beat, each.tag, each.velocity) for each in strokes if each.tag >= 0]
        slots: dict[int, dict[int, Entry]] = defaultdict(dict)
        for beat, tag, velocity in (*zip(*columns, strict=True), *tagged):
            length_ms, pad = divmod(tag, PITCHES)
            slot = self._index(beat, BEAT_TICKS // SLOT_TICKS)
            slots[slot][pad] = pad, velocity, length_ms or NOTE_MS
        return {(Table.HITS, slot): sum(sorted(hits.values()), ()) for slot, hits in slots.items()}

    def _doubles_the_player(self, stroke: Stroke) -> bool:
        """A drum that the rack lacks goes to another's pad, which may be the player's."""
        pad = self.kit.note(stroke.piece)
        if self.jam.controls["mode"] != "accompany" or pad not in self._players_pads:
            return False
        piece = self.kit.piece(pad)
        return piece is None or piece.drum != stroke.drum

    def _taken(self, notes: Iterable[tuple[float, int]]) -> dict[Key, Entry]:
        steps: dict[int, set[int]] = defaultdict(set)
        for beat, pitch in notes:
            for stamp in (beat - STAMP_BEATS, beat + STAMP_BEATS):
                steps[step_of(stamp)].add(pitch)
                steps[self._index(stamp, STEPS_PER_BEAT)].add(pitch)
        return {(Table.TAKEN, step): tuple(sorted(pitches)) for step, pitches in steps.items()}

    def _index(self, beat: float, per_beat: int) -> int:
        """The nearest slot or step. Live never gets to the loop's end: that is the loop's start."""
        index, loop = math.floor(beat * per_beat + 0.5), self._reading.loop_beats
        if loop and beat < loop[1] <= index / per_beat:
            return math.ceil(loop[0] * per_beat)
        return index

    def _take_over(self, strokes: list[Stroke]) -> float:
        """The first step for which both a hit and the silencing of its note can arrive in time."""
        from_clip = [self._step_place(each.beat) for each in strokes if each.tag >= PITCHES]
        if self._takeover is None and from_clip and self._reading.notes is not None:
            self._takeover = max(min(from_clip), self._landing) - 1e-3
            if self.song.running:
                trip_beats = TRIP_S * self.song.bpm / 60 + HALF_STEP_BEATS
                self._takeover = max(self._takeover, self._travelled_beats + trip_beats)
        return math.inf if self._takeover is None else self._takeover

    def _written(self, start_beat: float, end_beat: float) -> Iterator[Stroke]:
        """Called on the model's thread."""
        for note in self._reading.notes or ():
            if start_beat <= note.beat < end_beat and (
                (piece := self.kit.piece(note.pitch)) is not None
            ):
                length_ms = min(
                    math.ceil(note.length_beats * 60e3 / self.song.bpm), LONGEST_NOTE_MS
                )
                yield Stroke(note.beat, piece, note.velocity, note.pitch + PITCHES * length_ms)

    def _planned(self, reading: Reading) -> list[WrittenNote]:
        """The notes that the jam may have asked for, and has yet to play."""
        now, loop = self.song.beat, self._reading.loop_beats
        lap_beats = loop[1] - loop[0] if loop and now < loop[1] else math.inf
        return [
            note
            for note in reading.notes or ()
            if note.beat - now + (lap_beats if note.beat < now else 0) < PLANNED_BEATS
        ]

    @property
    def _past_the_step_beats(self) -> float:
        """Live lands on a sixteenth, but may be a few ticks on before it is first heard from."""
        past_beats = self.song.beat % (1 / STEPS_PER_BEAT)
        return past_beats if past_beats <= STAMP_BEATS else 0.0

    def _is_bar_line(self, beat: float) -> bool:
        return abs(math.remainder(beat - self.bar.start_beat, self.bar.meter.length_beats)) < 1e-3

    def _place(self, beat: float) -> float:
        return self._travelled_beats + self._beats_to(beat)

    def _step_place(self, beat: float) -> float:
        return self._place(beat) + step_of(beat) / STEPS_PER_BEAT - beat

    def _beats_to(self, beat: float) -> float:
        """How far ahead of Live a song beat is. Over two thirds of a loop ahead is behind."""
        now, loop = self.song.beat, self._reading.loop_beats
        if loop and loop[0] <= now < loop[1] and loop[0] <= beat < loop[1]:
            length_beats = loop[1] - loop[0]
            return (beat - now + length_beats / 3) % length_beats - length_beats / 3
        return beat - now
