"""Each module turns results into one part of the page. None computes a statistic."""
