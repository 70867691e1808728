"""The frozen .amxd file: a patcher and the files that it needs, in one."""

import struct

# A fixed date, in seconds since 1904, so that a build depends on its source alone.
DATE_S = 3_850_070_400
HEAD_BYTES = 16
FROZEN = 7
MAIN_PATCHER = 17


def freeze(name: str, patcher: str, scripts: dict[str, str]) -> bytes:
    """A MIDI effect, from its file name, its patcher's JSON and its scripts by name."""
    files = [(name, b"JSON", MAIN_PATCHER, patcher.encode() + b"\0")]
    files += [(script, b"TEXT", 0, text.encode()) for script, text in scripts.items()]
    contents = directory = b""
    for file_name, kind, flag, data in files:
        padded_name = file_name.encode().ljust((len(file_name.encode()) // 4 + 1) * 4, b"\0")
        numbers = {
            b"sz32": len(data),
            b"of32": HEAD_BYTES + len(contents),
            b"vers": 0,
            b"flag": flag,
            b"mdat": DATE_S,
        }
        fields = _inner(b"type", kind) + _inner(b"fnam", padded_name)
        fields += b"".join(_inner(tag, struct.pack(">I", value)) for tag, value in numbers.items())
        directory += _inner(b"dire", fields)
        contents += data
    head = b"mx@c" + struct.pack(">IQ", HEAD_BYTES, HEAD_BYTES + len(contents))
    return (
        _outer(b"ampf", b"mmmm")
        + _outer(b"meta", struct.pack("<I", FROZEN))
        + _outer(b"ptch", head + contents + _inner(b"dlst", directory))
    )


def _outer(tag: bytes, payload: bytes) -> bytes:
    return tag + struct.pack("<I", len(payload)) + payload


def _inner(tag: bytes, payload: bytes) -> bytes:
    """Unlike Live's chunks, Max's are big-endian and count their own header."""
    return tag + struct.pack(">I", 8 + len(payload)) + payload
