from .ratios import FeedbackRatios as FeedbackRatios
from .ratios import GroupRatios as GroupRatios
from .ratios import Share as Share
from .ratios import feedback_ratios as feedback_ratios
