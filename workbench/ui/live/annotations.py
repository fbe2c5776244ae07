"""Labels that give way to the marks and to each other."""

from workbench.ui.live.drawing import Drawing, Label

_PLOT_WIDTH = 520  # the server cannot know it; on a wider screen labels only stand further apart
_CHARACTER_WIDTH = 6
_HALF_LINE = 6


class Annotations:
    """First come, first served, so add the most telling labels first."""

    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self._taken: list[tuple[float, float, float, float]] = []

    def keep_clear(self, x: float, y: float, y2: float, margin: float = 0) -> None:
        """Keep labels off a vertical stroke, or a dot."""
        (left, bottom), (_, top) = self._pixels(x, y), self._pixels(x, y2)
        self._taken.append((left - margin, left + margin, top - margin, bottom + margin))

    def add(self, *lines: Label) -> bool:
        """Add all of the lines if there is room, and otherwise none."""
        layout = self._drawing.layout
        boxes = [self._box(line) for line in lines]
        for left, right, top, bottom in boxes:
            if left < 0 or right > _PLOT_WIDTH + layout.right or bottom > layout.plot_height + 2 * _HALF_LINE + 2:
                return False
            if any(left < x2 and x < right and top < y2 and y < bottom for x, x2, y, y2 in self._taken):
                return False
        self._taken += boxes
        self._drawing.labels += lines
        return True

    def add_first_that_fits(self, *choices: Label) -> None:
        for label in choices:
            if self.add(label):
                return

    def _box(self, label: Label) -> tuple[float, float, float, float]:
        x, y = self._pixels(label.x, label.y)
        width = _CHARACTER_WIDTH * len(label.text)
        left = x + label.dx - (width if label.align == "right" else 0)
        return left, left + width, y + label.dy - _HALF_LINE, y + label.dy + _HALF_LINE

    def _pixels(self, x: float, y: float) -> tuple[float, float]:
        left, right, low, high = self._drawing.extent
        return (x - left) / (right - left) * _PLOT_WIDTH, (high - y) / (high - low) * self._drawing.layout.plot_height
