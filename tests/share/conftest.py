import pytest

from tests.browser.conftest import visit  # noqa: F401
from tests.share.fixtures import github, origin, sealed  # noqa: F401


@pytest.fixture(autouse=True)
def _always_sealed(request):
    request.getfixturevalue("sealed")
