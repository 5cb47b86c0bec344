"""How a person or a judge is named to a reader."""


def shown_name(name: str, simulated: bool) -> str:
    """The demo's must never pass for real ones."""
    return f"{name} (simulated)" if simulated else name
