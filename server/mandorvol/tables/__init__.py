"""One fold from events to the eight tables, which the dashboard, exports and analyses all read.

The public names are in __init__.pyi. They load lazily, so that serving needs no pandas.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
