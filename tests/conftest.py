import tempfile

from hypothesis import HealthCheck, configuration, settings

_storage = tempfile.TemporaryDirectory()
configuration.set_hypothesis_home_dir(_storage.name)
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
settings.load_profile("seeded")
