"""Which version of the study a participant follows."""

from mandorvol.store import Participant, Store
from mandorvol.study import Study, load_study


def study_for(study: Study, store: Store, person: Participant) -> Study:
    """The current one, unless an edit has taken away a condition or task that they were given."""
    if all(
        period.condition in study.conditions and study.tasks.keys() >= set(period.tasks)
        for period in person.periods
    ):
        return study
    versions = {each.version: each.files for each in store.versions.all()}
    return load_study(study.folder, versions[person.study_version])
