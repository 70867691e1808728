import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.jack", "tests.support.serving"]

os.environ["LIVEGROOVE_DEVICE_PORT"] = "0"  # any free port, so that no test meets a running app

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).parents[2] / "shared" / "data"


def data_folder(name):
    if not (DATA / name).is_dir():
        pytest.skip(f"../shared/data/{name} is absent")
    return DATA / name


@pytest.fixture(scope="session")
def groove_dataset():
    return data_folder("groove")


@pytest.fixture(scope="session")
def midi_corpus():
    return data_folder("midi")


@pytest.fixture(scope="session")
def drummer():
    from livegroove.drummer.model import load_drummer

    return load_drummer()
