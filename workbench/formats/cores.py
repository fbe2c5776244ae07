"""How a block is shared among the cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from threading import Thread
from typing import TypeVar

import pyarrow as pa

_LEAST_SHARE = 2**18
_Share = TypeVar("_Share")
_Result = TypeVar("_Result")

IS_AHEAD = ContextVar("is_ahead", default=False)
"""Whether the job has rows in store. Its reader then leaves it a core of its own."""


def count_shares(size: int) -> int:
    return max(min(size // _LEAST_SHARE, pa.cpu_count() - IS_AHEAD.get()), 1)


def side_by_side(read: Callable[[_Share], _Result], shares: Sequence[_Share]) -> list[_Result]:
    """A ThreadPoolExecutor would refuse a job that outlives the program's main thread."""

    def work(share: _Share, result: Future[_Result]) -> None:
        try:
            result.set_result(read(share))
        except Exception as error:
            result.set_exception(error)

    results = [Future[_Result]() for _ in shares]
    own, *others = zip(shares, results, strict=True)
    helpers = [Thread(target=copy_context().run, args=[work, *each]) for each in others]  # with the job's limits
    for helper in helpers:
        helper.start()
    work(*own)
    for helper in helpers:
        helper.join()
    return [result.result() for result in results]
