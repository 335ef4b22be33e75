"""The folder in which a run keeps its files."""

import os
import shutil
import time
import uuid

from unstuck.config import state_folder
from unstuck.workspace.storage import names_in, save

FOLDER = "supervised"


class Artefacts:
    def __init__(self) -> None:
        self.name = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self.folder = os.path.join(state_folder(), FOLDER, self.name)

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def keep(self, name: str, content: str | bytes) -> str:
        path = self.path(name)
        save(path, content if isinstance(content, bytes) else content.encode(errors="replace"))
        return path


def expire(keep_days: int) -> None:
    top = os.path.join(state_folder(), FOLDER)
    for name in names_in(top):
        summary = os.path.join(top, name, "summary.json")
        if os.path.isfile(summary) and os.path.getmtime(summary) < time.time() - keep_days * 86_400:
            shutil.rmtree(os.path.join(top, name), ignore_errors=True)
