"""A number that the participant types.

Every key that prints something is shown in the field. If one were passed over, 7,5 or 7:30 would be stored as
75 or 730.
"""

import re


def typed_number(typed: str) -> float:
    """The number, with a decimal comma or point. It is NaN if there is none, or if it could be two, as 1,000 can."""
    is_plain = re.fullmatch(r"-?\d+([.,]\d+)?", typed)
    is_grouped = re.fullmatch(r"-?(?!0)\d{1,3}[.,]\d{3}", typed)
    return float(typed.replace(",", ".")) if is_plain and not is_grouped else float("nan")
