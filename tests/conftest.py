import os
from pathlib import Path

# So that no test reaches the database or the bucket that its developer has set up.
for name in list(os.environ):
    if name.startswith("AWS_") or name in ("THINKALOUD_DATABASE_URL", "THINKALOUD_STORAGE_URL"):
        del os.environ[name]

# The test processes fill the cores, and a model's threads would spin waiting for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

SLOWEST_FIRST = ("browser", "faults", "simulation", "pages", "thinkaloud", "test_installing.py")


def pytest_collection_modifyitems(items):
    """So that no process is left with a slow file while the others stand idle."""

    def rank(item):
        area = item.path.relative_to(Path(__file__).parent).parts[0]
        return SLOWEST_FIRST.index(area) if area in SLOWEST_FIRST else len(SLOWEST_FIRST)

    items.sort(key=rank)
