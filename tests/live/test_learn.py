import pytest

from livegroove.controls import ACTIONS, CONTROLS, DEFAULTS
from livegroove.errors import LivegrooveError
from livegroove.files.bindings import Binding
from livegroove.live.echo import Echo
from livegroove.live.learn import Command, Learner

FILL = [Command("do", "fill", None)]


def taught(target, *messages):
    learner = Learner()
    learner.learn(target)
    for message in messages:
        assert not learner.hear(bytes(message), 100.0, DEFAULTS)
    return learner


def cc(learner, *levels, at_s=110.0):
    return [learner.hear(bytes([0xB0, 64, level]), at_s, DEFAULTS) for level in levels]


@pytest.mark.parametrize("name", CONTROLS)
def test_a_controller_can_change_every_control(name):
    learner = taught(f"set/{name}", [0xB0, 64, 10])
    values = {c.value for commands in cc(learner, *range(128)) for c in commands}
    assert values - {DEFAULTS[name]}
    assert all(CONTROLS[name].parse(value) == value for value in values)


def test_a_knob_reaches_both_ends_and_the_centre():
    moves = cc(taught("set/density", [0xB0, 64, 3]), 0, 64, 127)
    assert [command.value for (command,) in moves] == [0.0, 0.5, 1.0]


@pytest.mark.parametrize("name", ACTIONS)
def test_a_pad_can_do_every_action_and_is_then_no_drum(name):
    learner = taught(f"do/{name}", [0xB9, 88, 5], [0x99, 60, 90], [0x89, 60, 0])
    (command,) = learner.hear(bytes([0x99, 60, 1]), 101, DEFAULTS)
    assert command[:2] == ("do", name)
    assert learner.hear(bytes([0x99, 60, 0]), 101, DEFAULTS) == []
    assert learner.hear(bytes([0x99, 61, 90]), 101, DEFAULTS) is None
    assert learner.hear(bytes([0x90, 60, 90]), 101, DEFAULTS) is None


@pytest.mark.parametrize(("down", "up"), [(127, 0), (0, 127)])
def test_a_footswitch_of_either_polarity_acts_when_pressed(down, up):
    learner = taught("do/fill", [0xB0, 64, down], [0xB0, 64, up])
    saved = {target: Binding.parse(str(bound)) for target, bound in learner.bindings.items()}
    for either in (learner, Learner(saved)):
        assert cc(either, down, up, down, up) == [FILL, [], FILL, []]


@pytest.mark.parametrize("stomps", [(0, 127, 0), (127, 127, 127)])
def test_a_switch_that_sends_once_a_stomp_acts_each_time(stomps):
    assert cc(taught("do/fill", [0xB0, 64, 127]), *stomps) == [FILL] * 3


def test_a_half_damper_pedal_acts_once_a_press():
    learner = taught("do/fill", [0xB0, 64, 8])
    assert sum(cc(learner, 0, 20, 70, 127, 90, 30, 0), []) == FILL  # noqa: RUF017


def test_a_pad_flips_a_switch_and_steps_through_choices():
    pad = bytes([0x90, 40, 99])
    hold, mode = taught("set/hold", pad), taught("set/mode", pad)
    assert hold.hear(pad, 101, {"hold": True}) == [Command("set", "hold", False)]
    assert mode.hear(pad, 101, {"mode": "trade"}) == [Command("set", "mode", "generate")]


def test_program_changes_recall_presets():
    learner = taught("do/preset", [0xB0, 0, 0], [0xC0, 0])
    assert learner.hear(bytes([0xC0, 6]), 101, DEFAULTS) == [Command("do", "preset", 7)]
    assert learner.hear(bytes([0xC1, 6]), 101, DEFAULTS) is None
    third = taught("do/preset/3", [0x90, 40, 99])
    assert third.hear(bytes([0x90, 40, 9]), 101, DEFAULTS) == [Command("do", "preset", 3)]


def test_a_source_has_one_target_and_can_be_forgotten():
    learner = taught("set/swing", [0xF8], [0xB0, 64, 3])
    learner.learn("set/density")
    cc(learner, 4)
    assert list(learner.bindings) == ["set/density"]
    learner.forget("set/density")
    assert cc(learner, 5) == [None]
    with pytest.raises(LivegrooveError, match="did you mean 'swing'"):
        learner.learn("set/swign")


def test_every_echo_is_known_from_the_first_and_the_player_is_still_heard():
    echo = Echo()
    for step in range(16):
        echo.sent(42, 60 + step, step / 8)
        assert not echo.is_echo(42, 100, step / 8 + 0.001)
        assert echo.is_echo(42, 60 + step, step / 8 + 0.005)
        assert not echo.is_echo(42, 60 + step, step / 8 + 0.01)
    assert echo.looping


def test_a_player_who_happens_to_match_us_is_no_echo():
    echo = Echo()
    for step in range(64):
        echo.sent(38, 100, step / 8)
        if step % 8 == 4:
            assert not echo.is_echo(38, 100, step / 8 + 0.01)
    assert not echo.looping


def test_a_loop_made_in_mid_song_is_caught_by_its_second_note():
    echo = Echo()
    for step in range(16):
        echo.sent(38, 100, step / 8)
    caught = []
    for step in range(16, 24):
        echo.sent(38, 100, step / 8)
        caught.append(echo.is_echo(38, 100, step / 8 + 0.01))
    assert caught == [False] + [True] * 7
