import shutil

import pytest

from tests.supervisor.project import Project


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    Project(folder, home=tmp_path_factory.mktemp("home")).create()
    return folder


@pytest.fixture
def project(repository, tmp_path, home, monkeypatch):
    folder = shutil.copytree(repository, tmp_path / "my café")
    monkeypatch.chdir(folder)
    return Project(folder, home)
