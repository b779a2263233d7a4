import os

from hypothesis import settings

# Tests already run on every core, and the libraries' own threads would only contend with them.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"):
    os.environ.setdefault(variable, "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Commands and workers that a test starts fail on the same warnings as the test itself."""
    os.environ["PYTHONWARNINGS"] = ",".join(config.getini("filterwarnings"))
