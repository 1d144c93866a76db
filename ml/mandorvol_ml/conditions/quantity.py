"""H1: under which level do people rate more? Those who never rated count."""

import numpy as np

from mandorvol_ml.conditions.contrasts import Floats, compare_means, unshown
from mandorvol_ml.conditions.ratios import feedback_ratios
from mandorvol_ml.conditions.results import Measure, Quantity
from mandorvol_ml.conditions.sample import Sample

FEEDBACK_RATIO = Measure(
    name="feedback_ratio",
    title="Feedback ratio",
    description="Each person's ratings over their visits, averaged over people.",
    claim="people rate a {} share of their visits",
    words=("larger", "smaller"),
)
OPPORTUNITY_RATIO = Measure(
    name="opportunity_ratio",
    title="Feedback-to-opportunity ratio",
    description="Each person's ratings over the pages of their visits, averaged over people.",
    claim="people give {} ratings for each page seen",
    words=("more", "fewer"),
)
RATINGS_PER_PERSON = Measure(
    name="ratings_per_person",
    title="Ratings a person",
    description="The mean number of ratings, counting people who gave none.",
    claim="each person gives {} ratings",
    words=("more", "fewer"),
    digits=1,
    most=None,
)
_ASKED = "people who were asked for a rating"


def unit_ratios(sample: Sample) -> tuple[Floats, Floats]:
    """Each unit's feedback ratio and feedback-to-opportunity ratio; NaN if it was never asked."""
    needed = [name for name in ("shown", "sampled", "page_count") if name in sample.visits]
    visits = sample.visits[needed].assign(
        participant=sample.unit, feedback_option=sample.visits[sample.target]
    )
    each = feedback_ratios(visits, None).people.set_index("participant")
    each = each.reindex(range(sample.units))
    return each["feedback_ratio"].to_numpy(float), each["opportunity_ratio"].to_numpy(float)


def compare_quantity(sample: Sample) -> Quantity:
    ratio, opportunity = unit_ratios(sample)
    notes = []
    if len(sample.rated) and sample.rated.all():
        notes.append(
            "Every visit in the data has a rating. If unrated visits were removed, the ratios "
            "mean nothing."
        )
    if unasked := int(np.isnan(ratio).sum()):
        notes.append(
            f"{'Periods' if sample.units > len(sample.people) else 'People'} with nothing to rate "
            f"({unasked:,}) have no ratio, but count in the ratings a person."
        )
    return Quantity(
        **vars(compare_means(sample, FEEDBACK_RATIO, ratio, _ASKED, *notes)),
        opportunity_ratio=(
            compare_means(sample, OPPORTUNITY_RATIO, opportunity, _ASKED)
            if "page_count" in sample.visits
            else unshown(OPPORTUNITY_RATIO, "the table has no page_count")
        ),
        ratings_per_person=compare_means(sample, RATINGS_PER_PERSON, sample.count(sample.rated)),
    )
