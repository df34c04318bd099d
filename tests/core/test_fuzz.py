"""A short run of the fuzzer."""

import pytest

from tests.fuzz import attempt


@pytest.mark.parametrize("kind", ["data", "experiment"])
def test_a_mutated_file_gives_a_result_or_a_refusal(kind, tmp_path):
    assert {attempt(kind, number, tmp_path) for number in range(300)} == {True, False}
