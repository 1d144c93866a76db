"""One page that answers a study's questions, with its figures and tables as files.

material -> analysis -> sections (a document) -> charts and formats -> folder
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
