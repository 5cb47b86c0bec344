"""Validates card numbers, IBANs and national ids with Presidio, one short value at a time.

Presidio's engine is not used. It skips a pattern that times out with only a warning, and its
time grows faster than the text.
"""

from functools import cache
from typing import Any

import regex

from curation.errors import Unavailable

# Those whose values cannot be mistaken for an order number. Bare digits need a cue.
NATIONAL_IDS = (
    "EsNifRecognizer",
    "EsNieRecognizer",
    "FiPersonalIdentityCodeRecognizer",
    "ItFiscalCodeRecognizer",
    "KrRrnRecognizer",
    "SePersonnummerRecognizer",
    "SgFinRecognizer",
    "UkNinoRecognizer",
    "UkDrivingLicenceRecognizer",
    "InPanRecognizer",
    "InAadhaarRecognizer",
    "DeSocialSecurityRecognizer",
)
_SURE_WITHOUT_CHECKSUM = 0.5


def is_card(digits: str) -> bool:
    return bool(_recogniser("CreditCardRecognizer").validate_result(digits))


def is_iban(value: str) -> bool:
    return bool(_recogniser("IbanRecognizer").validate_result(value.upper()))


def is_national_id(value: str) -> bool:
    for name in NATIONAL_IDS:
        recogniser = _recogniser(name)
        for pattern in recogniser.patterns:
            if regex.fullmatch(pattern.regex, value, regex.IGNORECASE):
                valid = recogniser.validate_result(value)
                if valid or (valid is None and pattern.score >= _SURE_WITHOUT_CHECKSUM):
                    return True
    return False


@cache
def _recogniser(name: str) -> Any:
    # Importing Presidio takes seconds, which a note without such a number should not wait for.
    try:
        from presidio_analyzer import predefined_recognizers

        return getattr(predefined_recognizers, name)()
    except (ImportError, AttributeError):
        raise Unavailable(
            f"Presidio's {name} is missing, and nothing is stored without it. "
            "Install Goldsift again, with its dependencies."
        ) from None
