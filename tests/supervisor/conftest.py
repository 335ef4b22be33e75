import pytest

from tests.supervisor.project import Project


@pytest.fixture
def project(tmp_path, home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, home)
