"""Where the user's runs, progress and choices are kept."""

import os
from pathlib import Path


def home_folder() -> Path:
    if home := os.environ.get("NLPLAB_HOME"):
        return Path(home).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("nlplab")
