"""Dates as people write them. A month or a quarter counts from its first day."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import lru_cache

from core.data.numbers import is_missing


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


_CLOCK = re.compile(
    r"[T, ]*([上下]午)? *(\d{1,2})(?:[:时点](\d\d?)(?:[:分](\d\d?(?:\.\d+)?))?[分秒]?|[时点]) *([ap]m)?$",
    re.I,
)
_WEEKDAY = re.compile(r"[ ,(]*(星期|周)[一二三四五六日天]\)?")
_QUARTER = re.compile(r"(\d{4})[-年 ]*(?:Q([1-4])|第?([一二三四1-4])季度)|Q([1-4])[-/ ]*(\d{4})", re.I)
_YEAR_FIRST = re.compile(
    r"(\d{4}|\d\d(?= *年)) *[-/.年년M] *(\d\d?) *(?:[-/.月월] *(?:(\d\d?) *[日号號일.]?|份)?)?"
)
_MONTH_FIRST = re.compile(r"(\d\d?)[-/.](\d{4})")
_THREE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d\d|\d{4})")
_NAMED_MONTH = re.compile(r"([a-z]{3,9})[-'’](\d\d)", re.I)  # Excel's Mar-24


def are_dates(texts: Iterable[str]) -> bool:
    filled = [text for text in texts if not is_missing(text)]
    read = sum(any(moment(text, order) for order in DateOrder) for text in filled)
    return 2 * read > len(filled)


def possible_orders(texts: Collection[str]) -> list[DateOrder]:
    """The orders that read the most of these, less any that reads them all as an earlier one does."""
    fields = [found for text in texts if (found := _THREE.match(text))]
    days = {found[0] for found in fields}
    # The year stands last, unless the first number is plainly the steadier. With full stops the day leads.
    steady_first = len({found[1] for found in fields}) < len({found[4] for found in fields})
    usual = {
        DateOrder.DMY: True,
        DateOrder.MDY: not all("." in day for day in days),
        DateOrder.YMD: steady_first,
    }
    readings = {order: [moment(day, order) for day in days] for order in DateOrder}
    fewest = min(each.count(None) for each in readings.values())
    best = [order for order in DateOrder if readings[order].count(None) == fewest]
    best = [order for order in best if usual[order]] or best
    return [order for k, order in enumerate(best) if all(readings[order] != readings[o] for o in best[:k])]


def moment(text: str, order: DateOrder) -> datetime | None:
    """A time with a zone is given in UTC."""
    if not 4 < len(text) < 60:
        return None
    if text[4] == "-":
        with suppress(ValueError, OverflowError):
            return _in_utc(datetime.fromisoformat(text))
    text = _WEEKDAY.sub("", unicodedata.normalize("NFKC", text)).strip()
    if not (clock := _CLOCK.search(text)):
        return _day(text, order)
    day, (chinese_half, hour, minute, second, half) = _day(text[: clock.start()], order), clock.groups()
    hours = int(hour)
    if half := (half or chinese_half or "").lower():
        hours = hours % 12 + (12 if half in ("pm", "下午") else 0)
    with suppress(OverflowError):
        return day and day + timedelta(hours=hours, minutes=int(minute or 0), seconds=float(second or 0))
    return None


@lru_cache(maxsize=1 << 14)
def _day(text: str, order: DateOrder) -> datetime | None:
    try:
        if found := _QUARTER.fullmatch(text):
            quarter = "1234一二三四".index(found[2] or found[3] or found[4]) % 4
            return datetime(int(found[1] or found[5]), 3 * quarter + 1, 1)
        if found := _YEAR_FIRST.fullmatch(text):
            return datetime(_year(found[1]), int(found[2]), int(found[3] or 1))
        if found := _MONTH_FIRST.fullmatch(text):
            return datetime(int(found[2]), int(found[1]), 1)
        if found := _THREE.fullmatch(text):
            parts = dict(zip(order, (found[1], found[3], found[4]), strict=True))
            return datetime(_year(parts["y"]), int(parts["m"]), int(parts["d"]))
        if found := _NAMED_MONTH.fullmatch(text):
            text = f"{found[1]} {_year(found[2])}"
        return _in_words(text) if re.search(r"[A-Za-z]{3}", text) else None
    except (ValueError, OverflowError):
        return None


def _in_words(text: str) -> datetime | None:
    """It must give its own year and month, as it does if other defaults change neither."""
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> int | None:
        return offset

    one, other = (parser.parse(text, default=datetime(k, k, 1), tzinfos=zone) for k in (1, 2))
    return _in_utc(one) if one == other and one.year >= 1000 else None


def _year(digits: str) -> int:
    """Two digits are read as Excel reads them: 29 is 2029, and 30 is 1930."""
    if len(digits) < 2:
        raise ValueError(digits)
    return int(digits) + (0 if len(digits) > 2 else 2000 if int(digits) < 30 else 1900)


def _in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
