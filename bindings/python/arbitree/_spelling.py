"""A misspelt optional method would only never be called."""

import difflib
import warnings


def warn_of_near_misses(name: str, leaf: object, lacking: list[str]) -> None:
    for own in dir(leaf):
        for meant in difflib.get_close_matches(own, lacking, n=1, cutoff=0.85):
            if not own.startswith("_") and callable(getattr(leaf, own, None)):
                warnings.warn(f"the native `{name}` has `{own}`, and no `{meant}`", stacklevel=2)
