"""The statistics of user research, with one module for each question that a researcher asks.

The public names are in __init__.pyi. Modules import scipy.stats, statsmodels and pandas inside
the functions that need them. Where their wrappers cost more than the arithmetic, a method calls
scipy.special instead, and the tests compare it with the wrapper.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
