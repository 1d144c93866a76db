"""Real Weka as an oracle, through the script in the reference material."""

import importlib.util
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

DEBIAN_JAR = Path("/usr/share/java/weka.jar")  # Weka 3.6, the last with Id3
DEBIAN_EXAMPLES = Path("/usr/share/doc/weka/examples")
WEIGHTS = re.compile(r" \(([\d.E]+)(?:/([\d.E]+))?\)$", re.MULTILINE)


def load_oracle(shared):
    spec = importlib.util.spec_from_file_location("oracle", shared / "weka" / "oracle.py")
    oracle = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(oracle)
    return oracle


def ask_weka(shared, jobs, version="3.9.7"):
    oracle = load_oracle(shared)
    try:
        return oracle.batch(jobs, str(version))
    except oracle.Unavailable as reason:
        pytest.skip(f"real Weka cannot be run: {reason}")


def job(command, path, spec, **more):
    scheme, _, options = spec.partition(" ")
    return {"cmd": command, "file": path, "scheme": scheme, "options": options, **more}


def as_weka_read_it(answer):
    """X, y and weights from the answer to a `read` job."""
    frame = pd.DataFrame(answer["rows"], columns=[each["name"] for each in answer["attributes"]])
    for each in answer["attributes"]:
        kind = pd.CategoricalDtype(each["values"]) if each["type"] == "nominal" else float
        frame[each["name"]] = frame[each["name"]].astype(kind)
    return frame.iloc[:, :-1], frame.iloc[:, -1], answer["weights"]


def assert_same_model(learner, X, answer, case):
    """Text and probabilities. A printed weight that is truly x.xx5 may round either way."""
    assert "error" not in answer, case
    ours, theirs = str(learner), answer["text"]
    assert WEIGHTS.sub("", ours) == WEIGHTS.sub("", theirs), case
    weights = [
        [[float(number or 0) for number in pair] for pair in WEIGHTS.findall(text)]
        for text in (ours, theirs)
    ]
    np.testing.assert_allclose(*weights, rtol=0, atol=0.011, err_msg=case)
    if not X.isna().any(axis=None) and all(total % 1 == 0 for total, _ in weights[1]):
        assert ours == theirs, case
    declared = [list(learner.classes_).index(label) for label in learner.schema_.classes]
    probabilities = learner.predict_proba(X)[:, declared]
    np.testing.assert_allclose(probabilities, answer["probabilities"], 0, 1e-9, err_msg=case)
