import os

import pytest

from tests.integration.hosts.programs import PROGRAMS
from tests.integration.hosts.rig import Rig

# Read before the environment is emptied.
STARTED_BY_THE_SUITE = "UNSTUCK_HOSTS_SUITE" in os.environ


@pytest.fixture
def rig(tmp_path):
    if not STARTED_BY_THE_SUITE:
        pytest.exit("Run these tests with .ci/suites/hosts: it installs the agents and cuts them off from the network.")
    rig = Rig(tmp_path)
    yield rig
    rig.model.close()


@pytest.fixture(params=PROGRAMS)
def host(request):
    return request.param
