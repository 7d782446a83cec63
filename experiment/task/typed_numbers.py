"""A number that the participant types.

Every key that prints something is shown in the field. If one were passed over, 7,5 or 7:30 would be stored as
75 or 730.
"""

import re

# By PsychoPy's name for each key, on the main keyboard and on the number pad.
PUNCTUATION = {
    "comma": ",",
    "period": ".",
    "decimal": ".",
    "minus": "-",
    "subtract": "-",
    "slash": "/",
    "divide": "/",
    "multiply": "*",
    "add": "+",
    "equal": "=",
    "semicolon": ";",
    "apostrophe": "'",
    "backslash": "\\",
    "bracketleft": "[",
    "bracketright": "]",
    "quoteleft": "`",
    "grave": "`",
}


def typed_number(typed: str) -> float:
    """The number, with a decimal comma or point. It is NaN if there is none, or if it could be two, as 1,000 can."""
    is_plain = re.fullmatch(r"-?[0-9]+([.,][0-9]+)?", typed)
    is_grouped = re.fullmatch(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}", typed)
    return float(typed.replace(",", ".")) if is_plain and not is_grouped else float("nan")
