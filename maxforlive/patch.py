"""The device's patch. ports/device_protocol.py lists the words that it sends and hears.

Native objects do all the timing, in Live's own scheduler. A trigger (`t`) fires from right to
left, so its outlets are wired here in that order, and the code reads in the order that it runs.
"""

from livegroove.maxforlive.panel import add_panel
from livegroove.maxforlive.patcher import Box, Patcher
from livegroove.ports.device_protocol import (
    ADDRESS,
    APP_PORT,
    HOST,
    LATE_SLOTS,
    PARAMETERS,
    SLOT_TICKS,
    STEP_TICKS,
    VERSION,
    Table,
)
from livegroove.rhythm.maps import PEDAL_CC

STATUSES = {
    "connected": "Connected",
    "absent": "The livegroove app is not running. Your notes pass through.",
    "taken": "This device's port is taken. Trying another.",
    "differs": "Versions differ. Run livegroove install-device and load this device again.",
}
WORDS = ("probe", "welcome", "differs", "pong", "put", "turn", "part")

PARKING_PORT = 9362  # udpreceive needs a port until it is given its own
FIRST_PORT, PORTS = 20_000, 10_000  # below the ports that systems hand out
TOKENS = 16_000_000  # exact even as a 32-bit float
HELLO_MS, CLOCK_MS = 250, 25
PORT_PATIENCE_MS, APP_PATIENCE_MS = 1000, 1500

NOWHERE = -1_000_000  # the last slot played, while Live is stopped
JITTER_SLOTS = 4  # a step back this small is no jump
CATCH_UP_SLOTS = 60  # nor is a step forward this small, and every slot passed is played
LOOK_BACK_SLOTS = 8  # after a jump, so that a late first tick keeps the downbeat

BAR, BEAT, UNITS, TEMPO, METER, RUNNING, TICKS = 0, 1, 2, 4, 5, 6, 7  # transport's outlets


class DevicePatch(Patcher):
    def __init__(self, script_name: str) -> None:
        super().__init__()
        self.panel = add_panel(self)
        self._network()
        self._tables()
        self._clock()
        self._player()
        self._track_notes()
        self._controls()
        self._script(script_name)
        self._link()
        self._start()

    def _network(self) -> None:
        self.section("Only a known word, after this device's token, gets in")
        self.to_app = self.object(f"prepend {ADDRESS} 0")
        self.to_app >> f"udpsend {HOST} {APP_PORT}"

        self.receiver = self.object(f"udpreceive {PARKING_PORT}")
        self.is_token = self.object("== -1")
        door = self.object("gate")
        packet = self.receiver >> f"route {ADDRESS}" >> "route list" >> "t l l"
        packet[1] >> self.message("$1") >> self.is_token >> door
        (packet[0] >> "zl.slice 1")[1] >> door[1]
        words = door >> f"route {' '.join(WORDS)}"
        self.heard = {word: words[outlet] for outlet, word in enumerate(WORDS)}

    def _tell(self, word: str) -> Box:
        prefix = self.object(f"prepend {word}")
        prefix >> self.to_app
        return prefix

    def _tables(self) -> None:
        self.section("The hits to come, and the track's notes that they stand in for")
        self.hits, self.taken = self.object("coll"), self.object("coll")
        put = self.heard["put"] >> "route list" >> "zl.slice 1"
        tables = put[1] >> "route list" >> f"route {' '.join(str(t.value) for t in Table)}"
        put[0] >> self._tell("got")

        # A coll obeys words such as `write`, so nothing but numbers may reach one.
        for table, coll in ((Table.HITS, self.hits), (Table.TAKEN, self.taken)):
            entry = tables[table] >> "route list int"
            entry[0] >> coll
            entry[1] >> self.message("remove $1") >> coll

        rushed = tables[Table.RUSHED_HITS] >> "route list" >> "t l l"
        rushed[1] >> self.hits
        self.just_missed = self.object(f"if ($i1 <= $i2) && (($i2 - $i1) < {LATE_SLOTS}) then $i1")
        rushed[0] >> self.message("$1") >> self.just_missed >> self.hits

    def _clock(self) -> None:
        self.section("Live's transport, for the app")
        self.clock_metro = self.object(f"metro {CLOCK_MS}")
        self.clock = transport = self.clock_metro >> "transport"
        report = self.object("pack 0 0 0 0. 0 0 0 0")
        transport[TICKS] >> report[7]
        running = transport[RUNNING] >> "t i i"
        running[1] >> report[6]
        self.stopped = running[0] >> "change -1" >> "sel 0"
        meter = transport[METER] >> "unpack 0 0"
        meter[1] >> report[5]
        meter[0] >> report[4]
        transport[TEMPO] >> report[3]
        transport[UNITS] >> report[2]
        transport[BEAT] >> report[1]
        transport[BAR] >> report >> self._tell("clock")

    def _player(self) -> None:
        self.section("Every slot that Live passes is looked up and played")
        grid = f"{SLOT_TICKS} ticks"
        transport = self.object(f"metro {grid} @quantize {grid} @active 1") >> "transport"
        slot = transport[TICKS] >> f"expr int($f1 / {SLOT_TICKS}. + 0.5)" >> "t i i"
        now = self.object("int")
        slot[1] >> now[1]
        step = slot[0] >> f"- {NOWHERE}"
        moved = (step >> f"split -{JITTER_SLOTS} 0")[1] >> f"split 1 {CATCH_UP_SLOTS}"
        count = moved[0] >> "t i i b"
        jump = moved[1] >> "t b b"
        jump[1] >> self.message(str(LOOK_BACK_SLOTS + 1)) >> count
        jump[0] >> self.clock

        passed = self.object("expr $i2 - $i3 + $i1")
        last = count[2] >> now >> "t i i i"
        last[2] >> step[1]
        last[1] >> self.just_missed[1]
        last[0] >> passed[1]
        count[1] >> passed[2]
        (count[0] >> "uzi")[2] >> passed >> self.hits

        hit = self.hits >> "zl.iter 3" >> "unpack 0 0 0"
        self.voice = self.object("makenote 100 100 @repeatmode 1")
        for field in (2, 1, 0):
            hit[field] >> self.voice[field]
        note = self.object("pack 0 0")
        self.voice[1] >> note[1]
        self.notes_out = self.voice[0] >> note >> "midiformat"
        self.midi_out = self.notes_out >> "midiout"

        stopped = self.stopped >> "t b b"
        stopped[1] >> self.message(str(NOWHERE)) >> last
        stopped[0] >> self.message("stop") >> self.voice

    def _track_notes(self) -> None:
        self.section("The track's notes go to the app, and on unless a hit stands in")
        midi = self.object("midiin") >> "midiselect @ch all @note all"
        other = midi[7] >> "t i i"
        other[1] >> self.midi_out
        (other[0] >> "midiparse")[2] >> f"route {PEDAL_CC}" >> self._tell("pedal")

        note = midi[0] >> "t l l b l b"
        # A note-off always passes, so no change of mode or of link can leave a note hanging.
        passes, door = self.object("expr $i1 || ($i2 == 0)"), self.object("gate")
        self.thru, is_taken = self.object("int 1"), self.object("sel -1")
        stamped, step = self.object("pack 0 0 0"), self.object("int")
        stamp = self.object("transport")

        note[4] >> self.thru >> (verdict := self.object("int"))[1]
        fields = note[3] >> "unpack 0 0"
        fields[1] >> passes[1]
        fields[0] >> is_taken[1]
        note[2] >> stamp
        ticks = stamp[TICKS] >> "t f f"
        ticks[1] >> stamped[2]
        ticks[0] >> f"expr int($f1 / {STEP_TICKS}. + 0.5)" >> step[1]
        stamp[RUNNING] >> "sel 1" >> step >> self.taken
        self.taken >> "zl.iter 1" >> is_taken >> self.message("0") >> verdict[1]

        onward = note[1] >> "t l b"
        onward[1] >> verdict >> passes >> door
        onward[0] >> door[1] >> self.notes_out
        note[0] >> stamped >> self._tell("note")

    def _controls(self) -> None:
        self.section("The panel and the app keep each other in step")
        defaults = (float(each.to_live(each.control.default)) for each in PARAMETERS)
        self.values = self.object(f"pak {' '.join(map(str, defaults))}")
        self.values >> self._tell("panel")
        places = " ".join(map(str, range(len(PARAMETERS))))
        turn = self.heard["turn"] >> "route list" >> "pack 0 0." >> "deferlow" >> f"route {places}"
        for place, parameter in enumerate(self.panel.parameters):
            turn[place] >> parameter >> self.values[place]

        press = self._tell("press")
        for place, button in enumerate(self.panel.buttons):
            # A click gives a bang. Should a mapped button give 1 and 0, only its 1 counts.
            (button >> "sel 0")[1] >> self.message(str(place)) >> press

    def _script(self, name: str) -> None:
        self.section("Clips and pad names, away from the timing")
        saved = {"filename": name, "parameter_enable": 0}
        script = self.object(f"js {name}", saved_object_attributes=saved)
        self.heard["part"] >> "route list" >> "prepend part" >> "deferlow" >> script
        script[0] >> self._tell("part")
        script[1] >> self.panel.report

    def _link(self) -> None:
        self.section("Whether the app is there")
        shown = self.object("change -1")
        lines = shown >> f"sel {' '.join(map(str, range(len(STATUSES))))}"
        self.show = {}
        for place, (status, line) in enumerate(STATUSES.items()):
            lines[place] >> self.message(f"set {line}") >> self.panel.status
            self.show[status] = self.message(str(place))
            self.show[status] >> shown

        self.hello = self.object(f"pack 0 {VERSION} 0")
        self.hello >> self._tell("hello")
        self.forget = self.object("t b b b b")
        self.forget[3] >> self.message("0") >> self.hello[2]
        self.forget[2] >> self.message("1") >> self.thru[1]
        self.forget[1] >> self.message("clear") >> self.taken
        self.forget[0] >> self.message("clear") >> self.hits

        self.app_watch = self.object(f"delay {APP_PATIENCE_MS}")
        self._each(self.app_watch, self.forget, self.show["absent"])
        self._each(self.heard["differs"], self.app_watch, self.forget, self.show["differs"])
        pong = self.heard["pong"] >> "route int" >> "t b i"
        pong[1] >> self.thru[1]
        self._each(pong[0], self.app_watch, self.show["connected"])
        welcome = self.heard["welcome"] >> "route int" >> "t b i b"
        welcome[2] >> self.forget
        welcome[1] >> self.hello[2]
        self._each(welcome[0], self.app_watch, self.hello, self.values)

    def _start(self) -> None:
        self.section("It draws a token and a port, and proves the port by calling itself")
        draw_token = self.object(f"random {TOKENS}")
        token = draw_token >> "+ 1" >> "t i i i"
        token[2] >> self.is_token[1]
        token[1] >> self.message(f"set {ADDRESS} $1") >> self.to_app
        own_token = token[0] >> self.object("int")[1]

        to_self = self.object(f"udpsend {HOST} {PARKING_PORT}")
        draw_port = self.object(f"random {PORTS}")
        port = draw_port >> f"+ {FIRST_PORT}" >> "t b i i i"
        port[3] >> self.message("port $1") >> self.receiver
        port[2] >> self.message("port $1") >> to_self
        port[1] >> self.message("set $1") >> self.hello
        port_watch = self.object(f"delay {PORT_PATIENCE_MS}")
        self._each(port[0], port_watch, self.app_watch)
        self._each(port_watch, self.forget, self.show["taken"], draw_port)

        pulse = self.object(f"metro {HELLO_MS}")
        pulse >> own_token >> self.message(f"{ADDRESS} $1 probe") >> to_self
        self._each(self.heard["probe"], port_watch, self.hello, self.values)

        # live.thisdevice bangs again for every preset, and the groove should play on through that.
        ready = self.object("live.thisdevice") >> "onebang 1"
        self._each(ready, draw_token, draw_port, pulse, self.clock_metro)

    def _each(self, source: Box, *targets: Box) -> None:
        """Bangs the targets in the order given."""
        trigger = source >> f"t {' '.join('b' * len(targets))}"
        for outlet, target in enumerate(reversed(targets)):
            trigger[outlet] >> target
