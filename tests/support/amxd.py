"""Reads a frozen .amxd by its published layout, sharing no code with the writer."""

import json
from functools import cache

from livegroove.maxforlive.install import DEVICE


def chunks(data, order, header_counts):
    while data:
        end = int.from_bytes(data[4:8], order) + (0 if header_counts else 8)
        assert 8 <= end <= len(data)
        yield data[:4].decode(), data[8:end]
        data = data[end:]


def frozen_files(data):
    """Each file's directory entry, with its bytes under "data"."""
    payload = dict(chunks(data, "little", header_counts=False))["ptch"]
    [(tag, directory)] = chunks(payload[int.from_bytes(payload[8:16]) :], "big", True)
    assert tag == "dlst"
    for tag, entry in chunks(directory, "big", True):
        assert tag == "dire"
        fields = dict(chunks(entry, "big", True))
        start = int.from_bytes(fields["of32"])
        yield {**fields, "data": payload[start : start + int.from_bytes(fields["sz32"])]}


@cache
def shipped():
    """The built device's patcher, and its scripts by name."""
    main, *scripts = frozen_files(DEVICE.read_bytes())
    by_name = {each["fnam"].rstrip(b"\0").decode(): each["data"].decode() for each in scripts}
    return json.loads(main["data"][:-1])["patcher"], by_name
