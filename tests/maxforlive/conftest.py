import random
from contextlib import closing

import pytest

from tests.support.live_rig import Rig


@pytest.fixture
def rig(drummer):
    random.seed(1)  # the clip buttons draw their seeds from here
    with closing(Rig(drummer)) as rig:
        yield rig
