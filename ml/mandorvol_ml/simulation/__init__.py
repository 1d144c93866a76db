"""One model of how simulated people search and rate, for rehearsals and for planning."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
