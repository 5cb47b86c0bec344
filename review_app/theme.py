"""Colours and sizes. The app follows the system's light or dark mode, and the menu can switch."""

_BOTH = {
    "baseFontSize": 15,
    "baseRadius": "0.5rem",
    "headingFontSizes": ["1.75rem", "1.2rem", "1.1rem", "1rem", "0.95rem", "0.9rem"],
    "headingFontWeights": [700, 600, 600, 600, 600, 600],
    "paddingTop": "0.25rem",
    "paddingBottom": "3rem",
    "showSidebarBorder": True,
    "showWidgetBorder": True,
}
_LIGHT = {
    "primaryColor": "#8f5f00",
    "backgroundColor": "#ffffff",
    "secondaryBackgroundColor": "#f6f5f1",
    "textColor": "#1f2328",
    "borderColor": "#dcdad3",
    "linkColor": "#1a5fb4",
}
_DARK = {
    "primaryColor": "#9c6b0c",
    "backgroundColor": "#15171b",
    "secondaryBackgroundColor": "#1f2228",
    "textColor": "#e9e8e4",
    "borderColor": "#383c45",
    "linkColor": "#8ab8f5",
}

THEME: dict[str, object] = {
    **{f"theme.{name}": value for name, value in _BOTH.items()},
    **{f"theme.light.{name}": value for name, value in _LIGHT.items()},
    **{f"theme.dark.{name}": value for name, value in _DARK.items()},
}
