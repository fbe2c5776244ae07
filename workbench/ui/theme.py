"""Colours and type, as Streamlit options. static/app.css holds what the options cannot say."""

_SHARED = {
    "baseFontSize": 15,
    "baseRadius": "0.45rem",
    "codeFontSize": "13px",
    "headingFontSizes": ["1.6rem", "1.3rem", "1.1rem", "1rem", "0.95rem", "0.9rem"],
    "headingFontWeights": [650, 600, 600, 600, 600, 600],
    "paddingTop": "1rem",
    "paddingBottom": "4rem",
    "showWidgetBorder": True,
}

# (light, dark)
_COLOURS = {
    "primaryColor": ("#0f766e", "#11877c"),
    "backgroundColor": ("#ffffff", "#11161d"),
    "secondaryBackgroundColor": ("#f5f7f9", "#1a212b"),
    "textColor": ("#1b2430", "#e2e8f0"),
    "linkColor": ("#0f766e", "#5eead4"),
    "borderColor": ("#dde3ea", "#2c3644"),
    "codeTextColor": ("#1b2430", "#e2e8f0"),
    "codeBackgroundColor": ("#f5f7f9", "#1a212b"),
    "dataframeHeaderBackgroundColor": ("#f5f7f9", "#1a212b"),
}

THEME: dict[str, object] = {
    **{f"theme.{name}": value for name, value in _SHARED.items()},
    **{f"theme.light.{name}": light for name, (light, _) in _COLOURS.items()},
    **{f"theme.dark.{name}": dark for name, (_, dark) in _COLOURS.items()},
}
