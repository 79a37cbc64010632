from tests.share.fixtures import github, origin, sealed  # noqa: F401
