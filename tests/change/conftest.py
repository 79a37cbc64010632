import pytest

from tests.change.project import Project
from tests.share.fixtures import github, origin, own_command, sealed  # noqa: F401


@pytest.fixture
def project(sealed, cli, tmp_path):  # noqa: F811
    return Project(tmp_path, sealed, cli)
