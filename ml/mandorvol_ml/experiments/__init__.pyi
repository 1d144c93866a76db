from .cross_validation import cross_validate as cross_validate
from .cross_validation import cross_validate_many as cross_validate_many
from .cross_validation import evaluate_learners as evaluate_learners
from .folds import Folds as Folds
from .folds import make_folds as make_folds
from .jobs import Progress as Progress
from .jobs import run_jobs as run_jobs
from .metrics import CrossValidation as CrossValidation
