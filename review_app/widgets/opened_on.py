"""What a page was opened on, which a colleague's work must not replace under the reader."""

from review_app.widgets.drafts import Draft


def opened_on(*about: object, **now: object) -> Draft:
    """A draft whose `data` holds these values as they were when the page was first shown.

    They outlive a lost session. A reload, another page or `discard` starts afresh.
    """
    return Draft("opened on", *about, start=lambda: now)
