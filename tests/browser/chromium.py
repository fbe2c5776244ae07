import os
import shutil
from pathlib import Path


def find_chromium(playwright):
    on_path = map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"])
    candidates = [os.environ.get("WORKBENCH_CHROMIUM"), *on_path, playwright.chromium.executable_path]
    return next((path for path in candidates if path and Path(path).exists()), None)
