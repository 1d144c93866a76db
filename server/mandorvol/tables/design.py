"""The design that a study's tables follow."""

from collections.abc import Iterable

import msgspec

from mandorvol.store import Kind, Participant
from mandorvol.study import Study
from mandorvol_ml.data import Design


def design_of(study: Study, kind: Kind, people: Iterable[Participant]) -> Design:
    """People keep the conditions and levels that they were given, though the file has changed."""
    conditions = {name: dict(condition.levels) for name, condition in study.conditions.items()}
    factors = {factor: dict.fromkeys(levels) for factor, levels in study.factors.items()}
    within = dict.fromkeys(study.within)
    definitions = {}
    for person in people:
        for period in person.periods:
            conditions[period.condition] = period.levels
            definitions[period.condition] = period.definition
            for factor, level in period.levels.items():
                factors.setdefault(factor, {}).setdefault(level)
                if level != person.periods[0].levels.get(factor):
                    within.setdefault(factor)
    prompts: dict[str, str] = {
        name: condition.prompt for name, condition in study.conditions.items()
    }
    prompts |= {name: msgspec.json.decode(text)["prompt"] for name, text in definitions.items()}
    return Design(
        title=study.title,
        kind=kind,
        factors={factor: list(levels) for factor, levels in factors.items()},
        within=list(within),
        conditions=conditions,
        prompts=prompts,
        participants=study.participants,
        margin=study.analysis.margin,
        completers_only=study.analysis.completers_only,
        min_visits=study.analysis.min_visits,
        min_answer_seconds=study.analysis.min_answer_seconds,
    )
