"""OSC packets that must change nothing."""

from pythonosc.osc_message_builder import build_msg


def packet(tail, *arguments):
    return build_msg(f"/livegroove/{tail}", list(arguments)).dgram


def bundle(*packets):
    return b"#bundle\0" + bytes(8) + b"".join(len(p).to_bytes(4) + p for p in packets)


NAN, INF = float("nan"), float("inf")
NONSENSE = [
    b"",
    b"hello",
    b"\xff" * 64,
    b"/livegroove/\xff\xfe\0\0,\0\0\0",
    packet("set/density", 0.9)[:-4],
    packet("set/density", 0.9)[:-2],
    packet("set/density", 0.9).replace(b",f", b",?"),
    bundle(packet("do/stop"))[:-4],
    bundle() + b"\xff\xff\xff\xfc",
    *(packet("set/tempo", value) for value in (NAN, INF, -1, 0, 1e9, "fast", b"\1", None)),
    *(packet("set/density", value) for value in (NAN, 1.5, -0.1, "0.5", True)),
    *(packet("set/mode", value) for value in (1, 2.0, "polka", "../../x")),
    packet("set/phrase", 2.5),
    packet("set/hold", 0.5),
    packet("set/tempo"),
    packet("set/tempo", 90, 91),
    packet("set/model", "/etc/passwd"),
    packet("set", 1),
    packet("do/keep", "/tmp/x.mid"),
    packet("do/preset", "../x"),
    packet("do/stop", NAN),
    packet("do/dance"),
    packet("hit", 36, 100, 0.0),
    *(packet("note", *pair) for pair in ((36,), (128, 9), (-1, 9), (36, 999), (NAN, 9), ("C", 9))),
]
