"""Labels as people type them, and the order in which they are declared."""

import unicodedata

import numpy as np
import pandas as pd

from .loaded import shown


def label_key(label: str) -> str:
    """What remains of a label without its case, spacing and final stop."""
    text = " ".join(unicodedata.normalize("NFKC", label).split())
    # Single letters are codes, in which case may matter.
    return text if len(text) < 2 else text.casefold().removesuffix(".")


def unify_spellings(labels: pd.Categorical, name: str, notes: list[str]) -> pd.Categorical:
    """Give each label its commonest spelling. They are sorted: row order decides nothing."""
    spellings = labels.categories.tolist()
    merged, _ = pd.factorize(np.array([label_key(text) for text in spellings], object))
    counts = np.bincount(labels.codes + 1, minlength=len(spellings) + 1)[1:]
    chosen: dict[int, str] = {}
    changed = []
    for index in np.argsort(-counts, kind="stable"):
        spelling = chosen.setdefault(merged[index], unicodedata.normalize("NFC", spellings[index]))
        if spelling != unicodedata.normalize("NFC", spellings[index]):
            changed.append(f"{shown(spellings[index])} is read as {shown(spelling)}")
    if changed:
        notes.append(f"In {name}, {', '.join(changed[:3])}{', and so on' * (len(changed) > 3)}.")
    categories = pd.Index([chosen[index] for index in range(len(chosen))], dtype="str")
    unified = pd.Categorical.from_codes(np.append(merged, -1)[labels.codes], categories)
    return unified.reorder_categories(categories.sort_values())


def respell(column: pd.Series, labels: tuple[str, ...]) -> pd.Series:
    """A nominal column with these labels first, in this spelling, then its others."""
    by_key = {label_key(label): label for label in labels}
    own = column.cat.categories.tolist()
    spelt = [text if text in labels else by_key.get(label_key(text), text) for text in own]
    categories = pd.Index(list(dict.fromkeys([*labels, *spelt])), dtype="str")
    codes = np.append(categories.get_indexer(spelt), -1)[column.cat.codes]
    return pd.Series(pd.Categorical.from_codes(codes, categories), column.index, name=column.name)
