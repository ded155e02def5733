"""Rewords the options that a warning suggests as the keywords of `search`."""

import re
import shlex

# One word of a shell's command, as `pasteable` in src/text.rs writes it.
_WORD = r"(?:[\w.,=+/:@%-]|'[^']*'|\\')+"
# A name between backticks is the user's own text, and is matched only so that it is passed over.
_OPTIONS = re.compile(
    r"`[^`]*`"
    rf"|(?P<keys>--set {_WORD}(?: --set {_WORD})*)"
    rf"|--(?P<keyword>preset|meta|columns|exclude|adjust|given) (?P<value>{_WORD})"
)


def with_keywords(message: str) -> str:
    """`--given site` becomes `given='site'`, and `--set a=1 --set b=2` one dict for `set`.

    The values stay text, which `search` reads as the command does.
    """
    return _OPTIONS.sub(_reworded, message)


def _reworded(match: re.Match[str]) -> str:
    if match["keyword"]:
        return f"{match['keyword']}={shlex.split(match['value'])[0]!r}"
    if match["keys"]:
        settings = (word.partition("=") for word in shlex.split(match["keys"])[1::2])
        keys = {key: value for key, _, value in settings}
        return f"set={keys!r}"
    return match[0]
