"""The few pieces of HTML that the live view writes itself. All text is escaped here."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

import streamlit as st


class Html(str):
    """Markup that needs no escaping."""


def tag(name: str, css_class: str, *children: str, **attributes: str) -> Html:
    inner = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    named = {"class": css_class, **attributes}
    spelled = "".join(f' {key.replace("_", "-")}="{escape(value)}"' for key, value in named.items() if value)
    return Html(f"<{name}{spelled}>{inner}</{name}>")


def swatch(shape: str, color: str, text: str) -> Html:
    """An entry of a legend. The style sheet draws the shapes."""
    return tag("span", "live-entry", tag("i", f"live-swatch live-{shape}", style=f"color: {color}"), text)


def show_chart_heading(title: str, subtitle: str, legend: Iterable[Html]) -> None:
    heading = tag("div", "live-heading", tag("b", "", title), tag("span", "", subtitle), title=subtitle)
    st.html(tag("div", "", heading, tag("div", "live-legend", *legend)))


def show_caption(text: str) -> None:
    st.html(tag("div", "live-caption", text))


def show_placeholder(text: str, *, for_a_chart: bool = False) -> None:
    """One for a chart is as tall as the chart, so that the page does not jump when the first row comes."""
    st.html(tag("div", "live-placeholder live-tall" if for_a_chart else "live-placeholder", text))


def show_styles() -> None:
    st.html(Path(__file__).with_name("live.css"))
