import pytest

from skillpress.base.errors import UsageError
from skillpress.settings.policy import parse_policy


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("title = “Skills”", "curly"),
        ('title\xa0= "Skills"', "no-break"),
        ('exclude = ["skills\\old"]', "backslash"),
        ("title: Skills", "key = value"),
        ("lean = True", "lower case"),
        ("title = Skills", "quotes"),
        ('lean = true\rtitle = ""', "carriage return"),
    ],
)
def test_a_slip_in_the_settings_is_named(line, hint):
    with pytest.raises(UsageError, match="line 2") as raised:
        parse_policy(f"[catalog]\r\n{line}\r\n".encode())
    assert hint in raised.value.hint
