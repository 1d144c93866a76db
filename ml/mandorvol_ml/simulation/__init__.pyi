from .design import Condition as Condition
from .design import Habits as Habits
from .design import thesis_conditions as thesis_conditions
from .design import thesis_habits as thesis_habits
from .study import SimulatedStudy as SimulatedStudy
from .study import simulate_study as simulate_study
