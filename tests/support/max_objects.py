"""The Max objects that the device uses, as Max's reference describes them.

A message is a list of atoms. Each function makes one object from its `box` and typed arguments,
and returns what it does with (inlet, message). What Max would not understand fails the test.
"""

import re

BANG = ["bang"]
OBJECTS = {}


def known_as(*names):
    return lambda maker: OBJECTS.update(dict.fromkeys(names, maker)) or maker


def atoms(text):
    kinds = ((r"-?\d+", int), (r"-?\d+\.\d*", float), (r".*", str))
    return [next(k(word) for p, k in kinds if re.fullmatch(p, word)) for word in text.split()]


def selector(message):
    if isinstance(message[0], str):
        return message[0]
    return "list" if len(message) > 1 else type(message[0]).__name__


def number(message):
    assert selector(message) in ("int", "float"), f"{message} is not a number"
    return message[0]


@known_as("t")
def trigger(box, *kinds):
    def receive(inlet, message):
        for outlet, kind in reversed(list(enumerate(kinds))):
            if kind in "if":
                box.out(outlet, [{"i": int, "f": float}[kind](number(message))])
            else:
                box.out(outlet, {"b": BANG, "l": message}[kind])

    return receive


@known_as("message")
def message_box(box, *contents):
    def receive(inlet, message):
        assert inlet == 0 and selector(message) in ("bang", "int", "float", "list")
        assert "$1" not in contents or message != BANG
        box.out(0, [message[0] if atom == "$1" else atom for atom in contents])

    return receive


@known_as("route")
def route(box, *keys):
    def receive(inlet, message):
        assert inlet == 0
        for outlet, key in enumerate(keys):
            if key in ("list", "int") and selector(message) == key:
                return box.out(outlet, message[1:] or BANG if message[0] == key else message)
            if message[0] == key:
                return box.out(outlet, message[1:] or BANG)
        return box.out(len(keys), message)

    return receive


@known_as("sel")
def select(box, *given):
    keys = list(given)

    def receive(inlet, message):
        if inlet:
            [_] = keys  # the right inlet exists for a single number only
            keys[0] = number(message)
        elif message[0] in keys:
            box.out(keys.index(message[0]), BANG)
        else:
            box.out(len(keys), message)

    return receive


@known_as("prepend")
def prepend(box, *given):
    prefix = list(given)

    def receive(inlet, message):
        if message[0] == "set":
            prefix[:] = message[1:]
        else:
            assert len(prefix + message) <= 256
            box.out(0, prefix + message)

    return receive


@known_as("pack", "pak", "int")
def pack(box, *given):
    values = list(given) or [0]

    def receive(inlet, message):
        quiet = message[0] == "set" or (inlet > 0 and box.name != "pak")
        if message != BANG:
            start = 0 if box.name == "int" else inlet
            items = message[1:] if message[0] == "set" else message
            assert not isinstance(items[0], str)
            for place, item in zip(range(start, len(values)), items, strict=False):
                values[place] = type(values[place])(0 if isinstance(item, str) else item)
        if not quiet:
            box.out(0, list(values))

    return receive


@known_as("unpack")
def unpack(box, *kinds):
    def receive(inlet, message):
        for outlet, (kind, item) in reversed(list(enumerate(zip(kinds, message, strict=False)))):
            box.out(outlet, [type(kind)(0 if isinstance(item, str) else item)])

    return receive


def calculator(box, formula, values):
    def receive(inlet, message):
        values[inlet] = number(message)
        if inlet == 0 and (result := formula(values)) is not None:
            box.out(0, [result])

    return receive


@known_as("+", "-", "==")
def arithmetic(box, operand):
    formula = eval(f"lambda v: int(int(v[0]) {box.name} int(v[1]))")
    return calculator(box, formula, [0, operand])


@known_as("expr", "if")
def expression(box, *_):
    text = box.text.split(" ", 1)[1].replace("&&", " and ").replace("||", " or ")
    text = re.sub(r"\$i(\d)", r"int(v[\1 - 1])", re.sub(r"\$f(\d)", r"float(v[\1 - 1])", text))
    if box.name == "if":
        text = "{1} if {0} else None".format(*text.split(" then "))
    elif " or " in text:
        text = f"int(bool({text}))"
    return calculator(box, eval(f"lambda v: {text}"), [0] * 9)


@known_as("split")
def split(box, low, high):
    return lambda inlet, message: box.out(int(not low <= number(message) <= high), message)


@known_as("change")
def change(box, last):
    def receive(inlet, message):
        nonlocal last
        if number(message) != last:
            last = message[0]
            box.out(0, message)

    return receive


@known_as("gate")
def gate(box):
    is_open = 0

    def receive(inlet, message):
        nonlocal is_open
        if inlet == 0:
            is_open = number(message)
        elif is_open:
            box.out(0, message)

    return receive


@known_as("onebang")
def onebang(box, armed):
    def receive(inlet, message):
        nonlocal armed
        passes, armed = armed, 0
        box.out(0 if passes else 1, BANG)

    return receive


@known_as("uzi")
def uzi(box):
    return lambda inlet, message: [box.out(2, [i + 1]) for i in range(number(message))]


@known_as("random")
def random(box, limit):
    return lambda inlet, message: box.out(0, [box.max.random.randrange(limit)])


@known_as("zl.slice", "zl.iter")
def zl(box, size):
    def receive(inlet, message):
        assert selector(message) in ("list", "int", "float"), "zl obeys words"
        message = message[:256]
        if box.name == "zl.iter":
            for start in range(0, len(message), size):
                box.out(0, message[start : start + size])
        else:
            if message[size:]:
                box.out(1, message[size:])
            box.out(0, message[:size])

    return receive


@known_as("coll")
def coll(box):
    box.entries = entries = {}

    def receive(inlet, message):
        match selector(message):
            case "list":
                entries[int(message[0])] = message[1:]
            case "int":
                if message[0] in entries:
                    box.out(0, entries[message[0]])
            case "remove":
                entries.pop(message[1], None)
            case "clear":
                entries.clear()
            case word:
                raise AssertionError(f"a coll was told to {word}")

    return receive


@known_as("delay")
def delay(box, wait_ms):
    def receive(inlet, message):
        assert (inlet, message) == (0, BANG)
        box.max.after(wait_ms, box, lambda: box.out(0, BANG))

    return receive


@known_as("metro")
def metro(box, interval, *more):
    if more:
        assert more == ("ticks", "@quantize", interval, "ticks", "@active", 1)
        box.max.on_grid.append((interval, lambda: box.out(0, BANG)))

    def receive(inlet=0, message=BANG):
        assert (inlet, message, more) == (0, BANG, ())
        box.max.after(interval, box, receive)
        box.out(0, BANG)

    return receive


@known_as("deferlow")
def deferlow(box):
    return lambda inlet, message: box.max.low_priority.append(lambda: box.out(0, message))


@known_as("transport")
def transport(box):
    def receive(inlet, message):
        assert (inlet, message) == (0, BANG), "a number would start, stop or move Live"
        for outlet, value in reversed(list(enumerate(box.max.live.report()))):
            box.out(outlet, value)

    return receive


@known_as("makenote")
def makenote(box, velocity, length_ms, *attributes):
    assert attributes == ("@repeatmode", 1)
    values, held = [0, velocity, length_ms], set()

    def sound(pitch, velocity):
        box.out(1, [velocity])
        box.out(0, [pitch])

    def release(pitch):
        if pitch in held:
            held.remove(pitch)
            sound(pitch, 0)

    def receive(inlet, message):
        if message == ["stop"]:
            for pitch in list(held):
                release(pitch)
            return
        values[inlet] = pitch = number(message)
        if inlet == 0:
            release(pitch)
            held.add(pitch)
            sound(pitch, values[1])
            box.max.after(values[2], (box, pitch), lambda: release(pitch))

    return receive


@known_as("midiselect", "midiparse", "midiout")
def midi_reader(box, *attributes):
    """Only three-byte messages are played here."""
    assert attributes in ((), ("@ch", "all", "@note", "all"))
    data = []

    def receive(inlet, message):
        data.append(number(message))
        if len(data) < 3:
            return
        status, first, second = whole = data.copy()
        data.clear()
        if box.name == "midiout":
            box.max.sounded(status, first, second)
        elif status >> 4 in (8, 9):
            box.out(0, [first, second if status >> 4 == 9 else 0])
        elif box.name == "midiselect":
            for byte in whole:
                box.out(7, [byte])
        elif status >> 4 == 11:
            box.out(2, [first, second])

    return receive


@known_as("midiformat")
def midiformat(box):
    def receive(inlet, message):
        pitch, velocity = message
        for byte in (0x90, pitch, velocity):
            box.out(0, [byte])

    return receive


@known_as("live.dial", "live.menu", "live.text")
def parameter(box, *_):
    stored = box.json["saved_attribute_attributes"]["valueof"]
    box.max.parameters[stored["parameter_longname"]] = box
    box.value = stored.get("parameter_initial", [None])[0]

    def receive(inlet, message):
        value = min(max(number(message), stored.get("parameter_mmin", 0)), stored["parameter_mmax"])
        box.value = float(value) if box.name == "live.dial" else int(value)
        box.out(0, [box.value])

    return receive


@known_as("live.comment")
def comment(box, *_):
    def receive(inlet, message):
        assert message[0] == "set"
        box.text = " ".join(map(str, message[1:]))

    return receive


@known_as("comment", "midiin", "live.banks", "live.thisdevice")
def deaf(box, *_):
    return None
