"""Run a search-satisfaction study: collect, watch and export."""
