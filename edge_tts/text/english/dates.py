"""Dates, timestamps, weekdays and years."""

import re

from edge_tts.text.english import times
from edge_tts.text.english.cues import MONTHS, counts_something, full_stop
from edge_tts.text.english.numbers import cardinal, is_british, ordinal, pairs, plural, year
from edge_tts.text.english.units import UNIT
from edge_tts.text.locale import Locale
from edge_tts.text.rules import Match, Rules, follows, precedes, spaced
from edge_tts.text.tables import any_of

RULES = Rules()
YEAR_RULES = Rules()

MONTH_NUMBERS = {
    form: index for index, name in enumerate(MONTHS, start=1) for form in (name, name[:3])
} | {"Sept": 9}
WEEKDAYS = {
    form: f"{stem}day"
    for stem in ("Mon", "Tues", "Wednes", "Thurs", "Fri", "Satur", "Sun")
    for form in (stem[:3], f"{stem}day")
} | {"Tues": "Tuesday", "Weds": "Wednesday", "Thur": "Thursday", "Thurs": "Thursday"}

_MONTH = f"(?i:{any_of(MONTH_NUMBERS)})"
_WEEKDAY = f"(?i:{any_of(WEEKDAYS)})"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_NTH = r"(?i:st|nd|rd|th)?"
_YEAR = r"(?:1\d|20)\d\d"
_END = r"(?![\w%°]|[.:,/]\d)"
_YEAR_BEFORE = (
    r"\b(?:in|since|by|from|until|till|before|after|during|year(?: is| was)?|circa|c\.|class of|"
    r"(?:spring|summer|autumn|fall|winter|end|start|\w+ of)(?: of)?|early|late|mid|born|est\.?|"
    rf"copyright|established|founded|built|AD|Q[1-4]|{_MONTH}\.?(?: {_DAY}{_NTH})?,?)[ -]"
)
_AMOUNT_BEFORE = (
    r"(?:\b(?:is|are|was|were|at|of|to|than|about|reached|reads|scored?|total|count|equals|plus|"
    r"minus|times|by|have|has|only)|[:=+×*/−-]) ?"
)


def date(day: int, month: int, year_text: str | None, locale: Locale, the: str = "the") -> str:
    name, nth = MONTHS[month - 1], ordinal(day, locale)
    spoken = spaced(the, nth, "of", name) if is_british(locale) else f"{name} {nth}"
    return _with_year(spoken, year_text, locale)


def _with_year(spoken: str, year_text: str | None, locale: Locale) -> str:
    if not year_text:
        return spoken
    if len(year_text) == 2:
        year_text = ("20" if int(year_text) < 50 else "19") + year_text
    return f"{spoken}{'' if is_british(locale) else ','} {year(year_text, locale)}"


def _article(found: Match) -> str:
    return "" if follows(found, r"\b(?:the|your|our|my) ") else "the"


def _checked(found: Match, day: str, month: str, year_: str | None, locale: Locale) -> str | None:
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return None
    return date(int(day), int(month), year_, locale, _article(found))


def _zone(offset: str | None, locale: Locale) -> str:
    """Only UTC is named: any other offset is taken to be the listener's own."""
    return "U T C" if offset and not offset.strip("+-:0Z") else ""


@RULES.add(
    rf"({_YEAR})([-/.])(\d\d?)\2(\d\d?)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?"
    r"(?! ?[AaPp]\.?[Mm]\b)(Z|(?<=:\d\d:\d\d)-\d\d:?\d\d|(?<=\d{3})-\d\d:?\d\d|\+\d\d:?\d\d)?)?(?!\d)"
)
def iso(found: Match, locale: Locale) -> str | None:
    year_text, _, month, day, hour, minute, seconds, offset = found.groups()
    spoken = _checked(found, day, month, year_text, locale)
    if spoken is None or hour is None:
        return spoken
    time = times.with_seconds(times.clock(int(hour), int(minute), locale), seconds, locale)
    return spaced(spoken, "at", time, _zone(offset, locale))


@RULES.add(rf"(\d\d?)([-/.])(\d\d?)\2({_YEAR}|(?<=/)\d\d){_END}")
def numeric(found: Match, locale: Locale) -> str | None:
    day, separator, month, year_text = found.groups()
    if not is_british(locale) and separator != ".":
        day, month = month, day
    return _checked(found, day, month, year_text, locale) or _checked(
        found, month, day, year_text, locale
    )


@RULES.add(rf"(\d\d?)/(\d\d?|{_YEAR}){_END}")
def without_year(found: Match, locale: Locale) -> str | None:
    first, second = found.groups()
    if (
        len(second) == 4
        or follows(found, r"\b(?:expires|expiry|exp|valid thru)\W+(?=$)")
        and (int(second) > 24 and first.startswith("0"))
    ):
        if not 1 <= int(first) <= 12:
            return None
        return f"{MONTHS[int(first) - 1]} {year(second.rjust(4, '#').replace('##', '20'), locale)}"
    cue = rf"\b(?:on|due|until|till|since|from|before|after|dated?|expires|starting|{_WEEKDAY})\W+"
    if not follows(found, cue) or precedes(found, r" (?:of|cups?|inch|mile|power|speed)\b"):
        return None
    if found[0] == "24/7":
        return None
    day, month = (first, second) if is_british(locale) else (second, first)
    return _checked(found, day, month, None, locale) or _checked(found, month, day, None, locale)


@RULES.add(
    rf"(?P<month>{_MONTH})\.? (?P<day>{_DAY}){_NTH}(?: ?[-–] ?(?P<last>{_DAY}){_NTH})?"
    rf"(?:,? (?P<year>{_YEAR}))?{_END}(?! ?[AaPp]\.?[Mm]\b)"
)
def month_first(found: Match, locale: Locale) -> str | None:
    if found["month"] in ("may", "march", "mar", "dec", "sep") and not found["year"]:
        return None
    spoken = spaced(
        MONTHS[MONTH_NUMBERS[found["month"].title()] - 1],
        "the" if is_british(locale) else "",
        ordinal(int(found["day"]), locale),
        found["last"] and f"to {ordinal(int(found['last']), locale)}",
    )
    return _with_year(spoken, found["year"], locale)


@RULES.add(
    rf"(?P<day>{_DAY}){_NTH}(?: ?[-–] ?(?P<last>{_DAY}){_NTH})?(?: of |[ -])(?P<month>{_MONTH})\b"
    rf"(?:\.?,?[ -](?P<year>{_YEAR}){_END}|(?<=[ -]\w\w\w)\.(?= [a-z]))?"
)
def day_first(found: Match, locale: Locale) -> str | None:
    if found["month"] in ("may", "march", "mar", "MAY") and not found["year"]:
        return None
    spoken = spaced(
        _article(found),
        ordinal(int(found["day"]), locale),
        found["last"] and f"to the {ordinal(int(found['last']), locale)}",
        "of",
        MONTHS[MONTH_NUMBERS[found["month"].title()] - 1],
    )
    return _with_year(spoken, found["year"], locale)


@RULES.add(rf"(?=[A-Z])({_MONTH})\b\.?")
def month_alone(found: Match, locale: Locale) -> str | None:
    name = MONTHS[MONTH_NUMBERS[found[1].title()] - 1]
    if found[1].title() == name:
        return None
    is_dated = precedes(found, rf" {_YEAR}| ?[-–] ?{_MONTH}\b") or follows(
        found, rf"\b(?:in|since|until|{_MONTH} ?(?:[-–]|to)) ?"
    )
    is_plain = found[1] in ("Feb", "Apr", "Aug", "Sep", "Sept", "Oct", "Nov", "Dec")
    return name + full_stop(found) if is_dated or is_plain else None


@RULES.add(rf"(?=[A-Z])({_WEEKDAY})\b(\.?)(?:( ?[-–] ?|/)(?={_WEEKDAY}\b))?(?!['’])")
def weekday(found: Match, locale: Locale) -> str | None:
    short, stop, link = found.groups()
    name = WEEKDAYS[short.title()]
    if link:
        return f"{name} {'and' if link == '/' else 'to'} "
    if short.title() == name:
        return None
    if short in ("Sat", "Sun", "Wed", "Mon") or short.isupper():
        cue = rf"\b(?:on|next|last|this|every|until|by|from|closed|open|due|{_WEEKDAY}\W*(?:to|and|or)?)"
        is_dated = precedes(
            found, rf",? (?:\d|{_MONTH}\b|(?:to|and|or|&) {_WEEKDAY}\b|at \d)|[,:]$"
        )
        is_name = follows(found, r"\bthe ") or re.match(r" [A-Z][a-z]", found.string[found.end() :])
        if not (is_dated or follows(found, cue + r"\W{1,3}")) or (is_name and not is_dated):
            return None
        if follows(found, r"\bthe "):
            return None
    return name + full_stop(found)


@RULES.add(r"(?:(?P<century>1\d|20)|['’]?)(?P<decade>\d0)['’]?s\b")
def decade(found: Match, locale: Locale) -> str | None:
    if found["century"]:
        spoken = year(found["century"] + found["decade"], locale)
        return plural(spoken.removeprefix("one "))
    is_decade = not found[0].isalnum() or follows(
        found,
        r"\b(?:the|his|her|their|my|your|our|early|mid|late|low|high|upper|0s(?: and| or|,))[ -]",
    )
    if found["decade"] == "00" or not (is_decade or precedes(found, " (?:music|songs?|hits|rock)")):
        return None
    return plural(cardinal(int(found["decade"]), locale))


@YEAR_RULES.add(rf"({_YEAR}) ?[-–/] ?({_YEAR}|\d\d)(?![\w%°-]|[.:,/]\d| {UNIT})")
def years(found: Match, locale: Locale) -> str | None:
    first, last = found.groups()
    is_round = first.endswith("00") and last.endswith("00") and not follows(found, _YEAR_BEFORE)
    if counts_something(found) or is_round or int(first[-len(last) :]) >= int(last):
        return None
    return f"{year(first, locale)} to {year(last, locale) if last[2:] else pairs(last, locale)}"


@YEAR_RULES.add(rf"{_YEAR}{_END}")
def single_year(found: Match, locale: Locale) -> str | None:
    if counts_something(found) and not follows(found, r"\b(?:in|since|the) "):
        return None
    if precedes(found, r" (?:years|days|hours|minutes|seconds|steps|feet|meters|metres|miles)\b"):
        return None
    is_cued = follows(found, _YEAR_BEFORE) and not follows(
        found, r"\b(?:total|score|count|value|reading|limit|goal|target|out|\w+ed) (?:of|by) "
    )
    is_paired = follows(found, rf"\b{_YEAR}(?: and| to| or|,) ") or precedes(
        found, rf" (?:and|to) {_YEAR}\b| (?:AD|BCE?|CE)\b"
    )
    is_recent = 1900 < int(found[0]) < 2040 and not follows(found, _AMOUNT_BEFORE)
    is_now = 2010 <= int(found[0]) < 2040 and follows(found, r"\b(?:it(?: is| was|['’]s)|of|to) ")
    return year(found[0], locale) if is_cued or is_paired or is_recent or is_now else None
