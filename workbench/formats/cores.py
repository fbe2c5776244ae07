"""How a block is shared among the cores."""

from contextvars import ContextVar

import pyarrow as pa

_LEAST_SHARE = 2**18

IS_AHEAD = ContextVar("is_ahead", default=False)
"""Whether the job has rows in store. Its reader then leaves it a core of its own."""


def count_shares(size: int) -> int:
    return max(min(size // _LEAST_SHARE, pa.cpu_count() - IS_AHEAD.get()), 1)
