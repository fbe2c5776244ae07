"""The folders that lie beside the package in a checkout, and inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

PAGES = _ROOT / "pages"
DEMO_DATA = _ROOT / "demo_data"
FIRST_DEMO = "shop_clicks"
