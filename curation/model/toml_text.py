"""Reading the TOML files that people write: settings, rubrics and judges."""

import tomllib
from typing import Any

from curation.errors import BadInput

LARGEST_TOML = 1_000_000


def parse_toml(data: bytes, *, where: str) -> dict[str, Any]:
    if len(data) > LARGEST_TOML:
        raise BadInput(f"{where} is over {LARGEST_TOML:,} bytes. Is it the right file?")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadInput(f"{where} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{where} is not valid TOML: {error}.") from None
    except RecursionError:
        raise BadInput(f"{where} is nested too deeply.") from None
