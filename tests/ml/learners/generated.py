"""Simulated tables for testing learners, and an ARFF writer that owes nothing to the product's."""

import numpy as np
import pandas as pd

RATINGS = ["Satisfied", "Partially Satisfied", "Dissatisfied"]
EXITS = ["back", "new_query", "link", "typed", "closed_tab", "closed_browser", "other"]


def nominal(codes, labels):
    return pd.Categorical.from_codes(codes, labels)


def thesis_shaped(rows, seed=0, missing=0.1):
    """The thesis's 13 attributes and class; three have gaps, and a tree is about 2/3 right."""
    random = np.random.default_rng(seed)

    def lognormal(median, spread):
        return random.lognormal(np.log(median), spread, rows)

    def with_gaps(values):
        return np.where(random.random(rows) < missing, np.nan, values.round())

    page = random.choice([1, 2, 3, 4], rows, p=[0.85, 0.1, 0.03, 0.02])
    position = np.minimum(random.geometric(0.3, rows) - 1, 9)
    seconds, browsed = lognormal(20, 1.2).round(3), random.random(rows) < 0.35
    exits = random.choice(7, rows, p=[0.45, 0.15, 0.25, 0.05, 0.05, 0.03, 0.02])
    X = pd.DataFrame(
        {
            "absolute_position": 10 * (page - 1) + position,
            "behavior_type": nominal(browsed.astype(int), ["visited_result", "browsed_away"]),
            "behavior_url_length": lognormal(55, 0.5).round(),
            "description_length": (lognormal(110, 0.6) * (random.random(rows) < 0.7)).round(),
            "duration_seconds": seconds,
            "exit_type": nominal(exits, EXITS),
            "file_size": with_gaps(lognormal(30_000, 1)),
            "image_count": with_gaps(lognormal(12, 1)),
            "link_text_length": lognormal(40, 0.4).round(),
            "page": page,
            "page_position": position,
            "script_length": with_gaps(lognormal(8_000, 1.3)),
            "search_result_url_length": lognormal(50, 0.45).round(),
        }
    )
    liking = 0.8 * np.log(seconds / 20) - 0.15 * position + 0.6 * browsed - 0.8 * (exits < 2)
    liking += 0.3 * np.log(X["file_size"].fillna(30_000) / 30_000) + random.normal(0, 1, rows)
    return X, pd.Series(nominal(np.digitize(-liking, [0.5, 1.3]), RATINGS), name="feedback_option")


def odd_table(seed, only_nominal=False, most_rows=400):
    """X, y and weights (or None), with whatever might trip a learner, in random measure."""
    random = np.random.default_rng(seed)
    rows = int(np.exp(random.uniform(np.log(12), np.log(most_rows))))
    gaps = 0 if only_nominal else random.choice([0, 0, 0.05, 0.3, 0.6])
    columns, signal = {}, np.zeros(rows)
    for place in range(random.integers(1, 8)):
        missing = random.random(rows) < gaps * (random.random() < 0.7)
        if only_nominal or random.random() < 0.4:
            labels = random.choice([1, 2, 2, 3, 5, 12, 40])
            codes = random.integers(0, max(labels - random.integers(0, 2), 1), rows)
            signal += random.normal(0, 1, labels)[codes]
            names = [f"v{label}" for label in random.permutation(labels)]
            columns[f"a{place}"] = nominal(np.where(missing, -1, codes), names)
        else:
            base = random.normal(0, 1, rows)
            signal += np.sin(base * random.uniform(0, 3)) * random.uniform(0, 2)
            forms = [base, base.round(1), (2 * base).round(), base * 1e-4, (base * 1e8).round()]
            forms += [np.exp(3 * base).round(4), np.ones(rows)]
            columns[f"a{place}"] = np.where(missing, np.nan, forms[random.integers(7)] + 0.0)
    if random.random() < 0.15:
        columns["twin"] = columns["a0"]
    classes = random.choice([2, 2, 3, 3, 4, 7])
    signal += random.normal(0, random.choice([0.01, 0.5, 2]), rows)
    used = classes - (classes > 2 and random.random() < 0.2)
    codes = np.digitize(signal, np.quantile(signal, np.sort(random.uniform(0.1, 0.9, used - 1))))
    if random.random() < 0.2:
        codes[random.random(rows) < 0.1] = -1
    y = pd.Series(nominal(codes, [f"c{k}" for k in random.permutation(classes)]), name="class")
    weights = random.choice([0.25, 0.5, 1, 1, 2, 7.3], rows) if random.random() < 0.2 else None
    return pd.DataFrame(columns), y, weights


def write_arff(path, X, y, weights=None):
    header, cells = ["@relation simulated"], []
    for name, column in [*X.items(), (y.name, y)]:
        if isinstance(column.dtype, pd.CategoricalDtype):
            labels = ",".join(f"'{label}'" for label in column.cat.categories)
            header.append(f"@attribute {name} {{{labels}}}")
            cells.append([f"'{label}'" if isinstance(label, str) else "?" for label in column])
        else:
            header.append(f"@attribute {name} numeric")
            cells.append(["?" if x != x else repr(x).removesuffix(".0") for x in column.tolist()])
    if weights is not None:
        cells.append([f"{{{weight}}}" for weight in weights])
    lines = [*header, "@data", *map(",".join, zip(*cells, strict=True))]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def simulated_people(people=30, visits=40, seed=0):
    """X, y and participants. `habit` tells who a person is, and so their leniency, and no more."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), visits)
    seconds = random.lognormal(3, 1, len(person)).round(1)
    liking = 1.0 * (seconds > 20) + random.normal(0, 0.8, people)[person]
    liking += random.normal(0, 0.4, len(person))
    X = pd.DataFrame(
        {
            "seconds": seconds,
            "habit": random.random(people).round(3)[person],
            "noise": random.random(len(person)).round(2),
        }
    )
    return X, pd.Series(np.where(liking > 0.5, "yes", "no")), person
