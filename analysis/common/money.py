"""Writes amounts and numbers as the study's language writes them."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Money:
    """`locale` is a language and a country, such as de_DE. `currency` is an ISO 4217 code, such as EUR."""

    locale: str = "en_US"
    currency: str = "USD"

    def exact(self, amount: float) -> str:
        """With two decimals, as in $7.50 or 7,50 €."""
        return _written(self, amount, "0.00")

    def brief(self, amount: float) -> str:
        """With no decimals if the amount is whole, as in $10."""
        return _written(self, amount, "0.00" if round(100 * amount) % 100 else "0")

    def padded(self, amount: float) -> str:
        """Always with four digits, as in $07.50, so that every outcome takes the same room."""
        return _written(self, amount, "00.00")

    def number(self, value: float) -> str:
        """A number that is not money, with the language's decimal sign."""
        from babel.numbers import format_decimal

        return format_decimal(value, locale=self.locale, group_separator=False)

    @property
    def symbol(self) -> str:
        from babel.numbers import get_currency_symbol

        return get_currency_symbol(self.currency, self.locale)

    @property
    def in_english(self) -> "Money":
        """The same currency for English prose and tables, whose other numbers have a decimal point."""
        return self if self.locale.startswith("en") else Money(currency=self.currency)


def money_of(config: Mapping[str, Any]) -> Money:
    """The money of a config, as a session stores it. One that names none is in US dollars."""
    protocol = config.get("protocol") or {}
    return Money(protocol.get("locale", Money.locale), protocol.get("currency", Money.currency).upper())


@functools.lru_cache(maxsize=4096)
def _written(money: Money, amount: float, digits: str) -> str:
    from babel import Locale  # Most commands write no amount, and need not wait for it.
    from babel.numbers import format_currency

    pattern = Locale.parse(money.locale).currency_formats["standard"].pattern.replace("0.00", digits)
    return format_currency(round(amount, 2), money.currency, pattern, money.locale, currency_digits=False)
