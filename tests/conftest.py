import os

# So that no test reaches the database or the bucket that its developer has set up.
for name in list(os.environ):
    if name.startswith("AWS_") or name in ("THINKALOUD_DATABASE_URL", "THINKALOUD_STORAGE_URL"):
        del os.environ[name]
