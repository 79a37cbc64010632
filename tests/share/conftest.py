import pytest

from tests.browser.conftest import visit  # noqa: F401
from tests.share.fixtures import bucket, github, gitlab, origin, own_command, s3_server, sealed  # noqa: F401


@pytest.fixture(autouse=True)
def _always_sealed(request):
    request.getfixturevalue("sealed")
