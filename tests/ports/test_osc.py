import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegroove.errors import LivegrooveError
from livegroove.ports.osc import Do, Note, OscIn, OscOut, Set, read_packet
from tests.support.osc_nonsense import NONSENSE, bundle, packet


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        (packet("note", 36, 100), [Note(36, 100)]),
        (packet("note", 36.0, 99.6, 10), [Note(36, 100)]),
        (packet("note", 36, 0), []),
        (packet("set/tempo", 96), [Set("tempo", 96.0)]),
        (packet("set/phrase", 8.0), [Set("phrase", 8)]),
        (packet("set/mode", " Trade"), [Set("mode", "trade")]),
        (packet("set/hold", True), [Set("hold", True)]),
        (packet("do/fill"), [Do("fill")]),
        (b"/livegroove/do/fill\0", [Do("fill")]),
        (packet("do/fill", 1.0), [Do("fill")]),
        (packet("do/fill", 0.0), []),
        (packet("do/preset", 3.0), [Do("preset", 3)]),
        (bundle(bundle(packet("do/new")), packet("do/play")), [Do("new"), Do("play")]),
    ],
)
def test_a_message_is_read_as_its_sender_meant(sent, meant):
    assert list(read_packet(sent)) == meant


@pytest.mark.parametrize("sent", NONSENSE)
def test_nonsense_is_one_line_of_complaint(sent):
    [error] = read_packet(sent)
    assert isinstance(error, LivegrooveError) and "\n" not in str(error)


@given(
    st.sampled_from([b"", bundle(), packet("set/swing")[:-4], packet("note", 1, 2)]), st.binary()
)
def test_any_bytes_are_read_without_raising(start, rest):
    for request in read_packet(start + rest):
        assert isinstance(request, Note | Set | Do | LivegrooveError)


def test_it_listens_on_loopback_unless_told_otherwise():
    port = OscIn(0)
    port.close()
    assert port.address[0] == "127.0.0.1"


@pytest.mark.parametrize("target", ["", "localhost", "127.0.0.1:0", "127.0.0.1:65536", ":9x"])
def test_a_bad_target_says_how_to_write_one(target):
    with pytest.raises(LivegrooveError, match="write one"):
        OscOut(target)
