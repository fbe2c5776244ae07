import numpy as np

from workbench.types.arrays import Ints


class TimeIndex:
    """Slots that fall due at a time.

    They lie in sorted runs of falling length, which merge as they grow, so a call costs in proportion to the slots
    that it adds or takes and not to those that wait.
    """

    def __init__(self) -> None:
        self._runs: list[tuple[Ints, Ints]] = []

    def add(self, times: Ints, slots: Ints) -> None:
        if len(slots) == 0:
            return
        while self._runs and len(self._runs[-1][0]) <= 2 * len(times):
            older_times, older_slots = self._runs.pop()
            times, slots = np.concatenate((older_times, times)), np.concatenate((older_slots, slots))
        order = np.argsort(times, kind="stable")
        self._runs.append((times[order], slots[order]))

    def earliest(self) -> int | None:
        return min((int(times[0]) for times, _ in self._runs), default=None)

    def take_due(self, now: int) -> Ints:
        """Remove and return the slots whose time is not after `now`, in no set order."""
        due, left = [np.empty(0, np.int64)], []
        for times, slots in self._runs:
            count = np.searchsorted(times, now, "right")
            due.append(slots[:count])
            if count < len(times):
                left.append((times[count:], slots[count:]))
        self._runs = left
        return np.concatenate(due)
