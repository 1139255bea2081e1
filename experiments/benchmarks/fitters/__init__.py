"""One module a library. Each runs in that library's own environment and fits one job (see `job.py`)."""
