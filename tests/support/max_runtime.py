"""A stand-in for Live and Max that runs the built device: its patch, its script and real UDP.

Time is simulated, and passes only in `Live.run`.
"""

import json
import math
import random
import shutil
import socket
import subprocess
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import OscMessageBuilder

from livegroove.ports.device_protocol import APP_PORT
from tests.support.amxd import shipped
from tests.support.max_objects import BANG, OBJECTS, atoms, known_as, number


class Sounded(NamedTuple):
    tick: float  # Live's song position
    pitch: int
    velocity: int
    at_ms: float


class LiveSet:
    """The device's script under Node, with the mock API of live_api.js."""

    def __init__(self, script):
        if not shutil.which("node"):
            pytest.skip("node is not installed")
        command = ["node", Path(__file__).with_name("live_api.js")]
        self._node = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._exchange(script=script)

    def do(self, code, given=None):
        return self._exchange(code=code, given=given).get("value")

    def send(self, message, song_beat=0.0):
        # A launched Session clip's position moves with the song's.
        code = """
            song.current_song_time = given;
            const clip = track.clip_slots[track.playing_slot_index]?.clip;
            if (clip) clip.playing_position = (given - clip.start_time) % clip.loop_end;"""
        return self._exchange(code=code, given=song_beat, message=message)["outlets"]

    def close(self):
        self._node.communicate()

    def _exchange(self, **request):
        self._node.stdin.write(json.dumps(request).encode() + b"\n")
        self._node.stdin.flush()
        reply = json.loads(self._node.stdout.readline())
        assert reply["posts"] == []
        return reply


class Live:
    """The transport and the scheduler, which every device shares."""

    def __init__(self):
        self.now_ms, self.ticks, self.bpm, self.running = 0.0, 0.0, 120.0, False
        self.meter, self.meter_from = (4, 4), (1, 0)  # the bar and tick where it began
        self.loop_ticks = None
        self.app_port = None  # stands in for the port that the patch names
        self.devices = []
        self.timers = {}
        self._moved = True

    def play(self, from_beat=None):
        self.running = True
        self.seek(self.ticks / 480 if from_beat is None else from_beat)

    def seek(self, beat):
        self.ticks, self._moved = beat * 480.0, True

    def loop(self, start_beat, end_beat):
        self.loop_ticks = start_beat * 480, end_beat * 480
        for device in self.devices:
            fields = {"loop": 1, "loop_start": start_beat, "loop_length": end_beat - start_beat}
            device.set.do("void Object.assign(song, given)", fields)

    def report(self):
        """A transport object's outlets."""
        beats, units = divmod(self.ticks - self.meter_from[1], 1920 / self.meter[1])
        bars, beat = divmod(int(beats), self.meter[0])
        place = [[bars + self.meter_from[0]], [beat + 1], [units], [480.0]]
        return [*place, [self.bpm], list(self.meter), [int(self.running)], [self.ticks]]

    def run(self, for_ms):
        end_ms = self.now_ms + for_ms
        while self.now_ms < end_ms:
            if self.running and self._moved:
                self._moved = False
                for device in self.devices:
                    device.at_tick(round(self.ticks))
            next_ms = min(end_ms, *(due for due, _ in self.timers.values()), math.inf)
            if self.running:
                ticks_per_ms = self.bpm / 125
                next_tick = math.floor(self.ticks) + 1
                tick_ms = self.now_ms + (next_tick - self.ticks) / ticks_per_ms
                self.ticks += (next_ms - self.now_ms) * ticks_per_ms
                if tick_ms <= next_ms or self.ticks >= next_tick:
                    wraps = self.loop_ticks and next_tick == self.loop_ticks[1]
                    self.ticks = float(self.loop_ticks[0] if wraps else next_tick)
                    next_ms, self._moved = min(tick_ms, next_ms), True
            self.now_ms = next_ms
            for key in [key for key, (due, _) in self.timers.items() if due <= self.now_ms]:
                if key in self.timers and self.timers[key][0] <= self.now_ms:
                    self.timers.pop(key)[1]()


class Box:
    def __init__(self, device, json):
        self.max, self.json, self.text = device, json, json.get("text", "")
        self.name, self.cords = json["maxclass"], {}
        arguments = atoms(self.text)
        if self.name == "newobj":
            self.name, *arguments = self.text.split()[0], *arguments[1:]
        self.receive = OBJECTS[self.name](self, *arguments)

    def out(self, outlet, message):
        if outlet in self.cords:
            target, inlet = self.cords[outlet]
            target.receive(inlet, message)


class Device:
    """One instance, with the parameter values that a Set has `saved`."""

    def __init__(self, live, saved=None, seed=None):
        self.live, self.random = live, random.Random(seed)
        self.parameters, self.on_grid, self.low_priority = {}, [], deque()
        self.socket = self._set = self.port = None
        self.sender = socket.socket(type=socket.SOCK_DGRAM)
        self.midi = []  # everything that reached the Drum Rack
        self.notes = []  # its note-ons
        self.track_notes = {}  # tick: the (pitch, velocity) pairs that Live's clips play then
        self.loses = lambda message, leaving: False
        self.misses_grid = lambda: False

        patcher, self.scripts = shipped()
        boxes = {each["box"]["id"]: Box(self, each["box"]) for each in patcher["boxes"]}
        for line in patcher["lines"]:
            source, outlet = line["patchline"]["source"]
            target, inlet = line["patchline"]["destination"]
            assert outlet not in boxes[source].cords
            boxes[source].cords[outlet] = boxes[target], inlet
        self.boxes = list(boxes.values())
        live.devices.append(self)
        for name, box in self.parameters.items():
            if box.value is not None:
                box.receive(0, [(saved or {}).get(name, box.value)])
        self.box("live.thisdevice").out(0, BANG)

    @property
    def set(self):
        self._set = self._set or LiveSet(self.scripts[self.box("js").text.split()[1]])
        return self._set

    @property
    def status(self):
        return self.box("live.comment", 0).text

    @property
    def report(self):
        return self.box("live.comment", 1).text

    def box(self, name, which=0):
        return [box for box in self.boxes if box.name == name][which]

    def turn(self, name, value):
        self.parameters[name].receive(0, [value])

    def click(self, name):
        self.parameters[name].out(0, BANG)

    def midi_in(self, *data):
        for byte in data:
            self.box("midiin").out(0, [byte])

    def serve(self):
        """Takes in the packets that have come and empties the low-priority queue."""
        with suppress(BlockingIOError, ConnectionResetError):
            while self.socket:
                packet = OscMessage(self.socket.recv(65536))
                if not self.loses(message := [packet.address, *packet.params], False):
                    self.receiver.out(0, message)
        while self.low_priority:
            self.low_priority.popleft()()

    def close(self):
        self.live.devices.remove(self)
        for key in [key for key in self.live.timers if key[0] is self]:
            del self.live.timers[key]
        for each in filter(None, (self.socket, self.sender, self._set)):
            each.close()

    def after(self, wait_ms, key, action):
        self.live.timers[self, key] = self.live.now_ms + wait_ms, action

    def at_tick(self, tick):
        for pitch, velocity in self.track_notes.get(tick, ()):
            self.midi_in(0x90, pitch, velocity)
        for interval, bang in self.on_grid:
            if tick % interval == 0 and not self.misses_grid():
                bang()

    def sounded(self, status, first, second):
        self.midi.append((status, first, second))
        if status == 0x90 and second:
            self.notes.append(Sounded(self.live.ticks, first, second, self.live.now_ms))


@known_as("udpreceive")
def udpreceive(box, parking_port):
    """It binds to loopback only, and never to the parking port, which another run might hold."""
    device = box.max
    device.receiver = box

    def receive(inlet, message):
        assert message[0] == "port"
        if device.socket:
            device.socket.close()
        device.port, device.socket = number(message[1:]), socket.socket(type=socket.SOCK_DGRAM)
        device.socket.setblocking(False)
        try:
            device.socket.bind(("127.0.0.1", device.port))
        except OSError:  # Max says so on its console alone
            device.socket = device.socket.close()

    return receive


@known_as("udpsend")
def udpsend(box, host, port):
    assert host == "127.0.0.1"
    device = box.max

    def receive(inlet, message):
        nonlocal port
        if message[0] == "port":
            port = number(message[1:])
            return
        packet = OscMessageBuilder(message[0])
        for atom in message[1:]:
            packet.add_arg(atom)
        datagram = packet.build().dgram
        assert message[0].startswith("/") and len(datagram) <= 5096
        # A probe for a port that someone else holds is dropped here, not sent to them.
        target = device.live.app_port if port == APP_PORT else device.socket and port
        if target and not device.loses(message, True):
            device.sender.sendto(datagram, (host, target))

    return receive


@known_as("js")
def js(box, name):
    def receive(inlet, message):
        assert message[0] == "part", "js obeys words such as compile"
        for outlet, reply in box.max.set.send(message, box.max.live.ticks / 480):
            box.out(outlet, reply)

    return receive
