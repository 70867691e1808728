"""Where livegroove keeps what a user has set up."""

import os
from pathlib import Path


def settings_folder() -> Path:
    """The platform's usual folder, or LIVEGROOVE_HOME. It may not exist yet."""
    if home := os.environ.get("LIVEGROOVE_HOME"):
        return Path(home)
    from platformdirs import user_config_path

    return user_config_path("livegroove", appauthor=False, roaming=True)
