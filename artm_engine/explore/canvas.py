"""A matplotlib figure in the explorer's style, on which users' text stays text."""

import io
from functools import cache
from typing import Self

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.text import Text

PANELS_ACROSS = 3
# matplotlib's own font has no Chinese. These come with Linux, macOS and Windows.
CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Micro Hei",
    "Hiragino Sans GB",
    "Microsoft YaHei",
)


class Canvas(Figure):
    def rows(self, labels: list[str], measure: str, percent: bool = True) -> Axes:
        """Axes with a row for each label, the first on top."""
        axes = self.add_subplot(xlabel=measure, ylim=(max(len(labels), 1) - 0.4, -0.6))
        axes.set_yticks(range(len(labels)), labels, fontsize=9, parse_math=False)
        axes.tick_params(axis="y", length=0)
        if percent:
            axes.xaxis.set_major_formatter(_percent)
        return axes

    def panels(self, n: int) -> list[Axes]:
        """A grid of axes, with the figure sized to hold it."""
        across = max(1, min(n, PANELS_ACROSS))
        down = max(1, -(-n // across))
        self.set_size_inches((6.5, 3) if n == 1 else (3.6 * across, 2.1 * down + 0.3))
        return [self.add_subplot(down, across, i + 1) for i in range(n)]

    def shares_by_date(self, axes: Axes) -> None:
        """x is in days from 1970, and y is a share."""
        locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        axes.yaxis.set_major_formatter(_percent)
        axes.set_ylim(bottom=0)

    def finished(self) -> Self:
        for axes in self.axes:
            axes.spines[["top", "right"]].set_visible(False)
            axes.spines[["left", "bottom"]].set_color("#98a2b3")
            axes.tick_params(color="#98a2b3", labelsize=9)
        for text in self.findobj(Text):
            if text.get_text():
                text.set(parse_math=False, usetex=False, fontfamily=[*text.get_fontfamily(), *_fallbacks()])
        return self

    def _repr_png_(self) -> bytes:
        """A notebook shows a plain figure only once pyplot has been imported."""
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def _percent(share: float, place: float) -> str:
    return f"{100 * share:.3g}%"


@cache
def _fallbacks() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in CHINESE_FONTS if name in installed]
