"""A study's language, country and currency, as the Unicode locale data know them."""

from typing import Annotated

from pydantic import AfterValidator

from analysis.common.money import Money


def locale_named(given: str) -> str:
    """The usual spelling of a locale, with the country filled in: de gives de_DE, and de-at gives de_AT."""
    if given == Money.locale:
        return given
    from babel import Locale, UnknownLocaleError
    from babel.core import get_global, parse_locale

    try:
        locale = Locale.parse(given.strip().replace("-", "_"))
        if not locale.territory:
            likely = get_global("likely_subtags")
            country = parse_locale(likely.get(str(locale)) or likely[locale.language])[1]
            locale = Locale.parse(f"{locale}_{country}")
    except (ValueError, KeyError, UnknownLocaleError):
        raise ValueError(
            f"should be a language's code, alone or with a country's, such as de or de_CH, but is {given[:40]!r}."
        ) from None
    return str(locale)


def currency_of(locale: str) -> str:
    """The currency of the locale's country."""
    from babel import Locale
    from babel.numbers import get_territory_currencies

    return next(iter(get_territory_currencies(Locale.parse(locale).territory or "")), Money.currency)


def currency_named(given: str) -> str:
    if given == Money.currency:
        return given
    from babel.numbers import is_currency

    if not is_currency(code := given.strip().upper()):
        raise ValueError(
            f"should be a currency's three-letter code, such as EUR or GBP, but is {given[:40]!r}."
        )
    return code


LocaleName = Annotated[str, AfterValidator(locale_named)]
Currency = Annotated[str, AfterValidator(currency_named)]
