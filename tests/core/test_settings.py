"""Settings as they are typed, and numbers as they are shown."""

import math

import pytest

from core import InputError
from core.notation import equation, exact, number, padded
from core.training.settings import Settings
from core.typed import typed_setting


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("alpha", "1e-7", 1e-7),
        ("alpha", "０。３", 0.3),
        ("alpha", " Auto ", None),
        ("alpha", "1/8", 0.125),
        ("alpha", "0,001", 0.001),
        ("decay", "0", 0),
        ("iterations", "10,000", 10_000),
        ("iterations", "2,500", 2500),
        ("iterations", "1e6", 1_000_000),
        ("start", "（1，−2.5）", (1, -2.5)),
        ("start", "1 2", (1, 2)),
        ("start", "Random", "random"),
        ("rule", "ADAM", "adam"),
    ],
)
def test_typed_values(key, text, value):
    assert getattr(Settings().changed({key: typed_setting(key, text)}), key) == value


@pytest.mark.parametrize(
    ("key", "text"),
    [
        *(("alpha", text) for text in ("0", "-1", "nan", "inf", "fast", "1,300")),
        *(("iterations", text) for text in ("-1", "1.5", "1,5", "1,0000", "many")),
        ("beta", "1"),
        ("decay", "-0.1"),
        ("tolerance", "-1"),
        ("seed", "4294967296"),
        ("batch_size", "0"),
        ("start", "1,two"),
        ("scaling", "log"),
    ],
)
def test_a_bad_value_is_refused_and_quoted(key, text):
    with pytest.raises(InputError, match=f"not “{text}"):
        Settings().changed({key: typed_setting(key, text)})


@pytest.mark.parametrize(
    "changes", [{"speed": 1}, {"alpha": True}, {"alpha": 10**400}, {"rule": []}, {"shuffle": 1}, {"start": 5}]
)
def test_a_value_of_the_wrong_kind_is_refused(changes):
    with pytest.raises(InputError):
        Settings().changed(changes)


def test_numbers_are_written_as_people_write_them():
    assert list(map(exact, [3.0, 0.1, 1e-7, -0.0, 1e22])) == ["3", "0.1", "1e-7", "0", "1e22"]
    shown = list(map(number, [217833.33, -0.0298491, 2.6549e10, math.inf, math.nan]))
    assert shown == ["217833", "−0.029849", "2.6549e10", "∞", "NaN"]
    assert padded(7.5) == "7.5000"
    assert equation("y", ["a", "b"], [1, -2, 0.5]) == "y = 1 − 2 × a + 0.5 × b"
