from collections.abc import Callable
from typing import NoReturn

from workbench.errors import UnsupportedError


def not_yet(owner: str) -> Callable[[str], NoReturn]:
    """A `__getattr__` that refuses the parts of PyFlink that we lack."""

    def refuse(name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise UnsupportedError(f"{owner}.{name} is not supported yet.", fix="Write SQL, and run it with execute_sql().")

    return refuse
