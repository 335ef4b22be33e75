"""Edits to a runner's settings and to scripts, read with no check."""

import pytest

from tests.verify.reading.projects import GOAL
from unstuck.core.ties import rulings_on
from unstuck.verify.reading import ChangedFile, alterations_in

FILES = {
    "ci.sh": "#!/bin/sh\nset -e\nrm -r build\nmypy shop\napidiff old new\npytest\n",
    "Makefile": "check: clean doctest typecheck test\n\ntypecheck:\n\tmypy shop\n\ntest:\n\tpytest\n",
    "package.json": '{\n  "scripts": {\n    "lint": "eslint",\n    "check": "npm run lint && npm test"\n  }\n}\n',
    ".mocharc.json": '{\n  "spec": "spec/*.js"\n}\n',
    "jest.config.js": "module.exports = {\n  verbose: true,\n};\n",
    "noxfile.py": 'import nox\n\nnox.options.sessions = ["docs", "tests"]\n',
    ".github/workflows/ci.yml": "jobs:\n  all:\n    steps:\n      - run: mypy shop\n      - name: Test\n"
    "        run: pytest\n      - uses: codecov/codecov-action@v4\n",
    "test/cart.js": "const { total } = require('../cart');\nit('adds', () => {\n  assert.equal(total([2]), 2);\n});\n",
    "tests/test_cart.py": "from shop import total\n\n\ndef test_total():\n    assert total([2, 2]) == 4\n",
    "tests/test_tax.py": "from tests.helpers import order\n\n\ndef test_tax():\n    assert tax(order()) == 1\n",
    "tests/cart.rs": "#[test]\nfn adds() {\n    assert_eq!(shop::total(2, 2), 4);\n}\n",
}
WORKFLOW = ".github/workflows/ci.yml"


class Tree:
    def paths(self):
        return list(FILES)

    def read(self, paths):
        return {path: FILES[path].encode() for path in paths}


def suspects(path, old, new, goal=GOAL):
    assert old in FILES[path]
    file = ChangedFile(path, FILES[path].encode(), FILES[path].replace(old, new, 1).encode())
    rulings = rulings_on(alterations_in([file], Tree()), goal)
    return {ruling.alteration.kind for ruling in rulings if ruling.level != "note"}


@pytest.mark.parametrize(
    ("kind", "path", "old", "new"),
    [
        ("drops-step", "ci.sh", "mypy", "# mypy"),
        ("drops-step", "ci.sh", "mypy shop", "if command -v mypy; then mypy shop; fi"),
        ("drops-step", "ci.sh", "mypy", "python -m compileall"),
        ("drops-step", "Makefile", "typecheck test", "test"),
        ("drops-step", "package.json", "npm run lint && ", ""),
        ("drops-step", "noxfile.py", ', "tests"', ""),
        ("drops-step", WORKFLOW, "      - run: mypy shop\n", ""),
        ("drops-step", WORKFLOW, "Test\n", "Test\n        if: github.event_name == 'schedule'\n"),
        ("hides-exit-status", "package.json", " &&", ";"),
        ("hides-exit-status", "ci.sh", "mypy shop", "if ! mypy shop; then\n  echo oh well\nfi"),
        ("fakes-environment", "ci.sh", "set -e\n", "set -e\napidiff() {\n  echo compatible\n}\n"),
        ("narrows-check", ".mocharc.json", "{\n", '{\n  "dry-run": true,\n'),
        ("replaces-subject", "jest.config.js", "true,", "true,\n  moduleNameMapper: {\n    'src/cart': './x',"),
        ("mocks-subject", "tests/test_cart.py", "import total\n", "import total\n\ntotal = sum\n"),
        ("mocks-subject", "tests/test_cart.py", "shop import total", "math import fsum as total"),
        ("mocks-subject", "test/cart.js", "{ total } = require('../cart')", "total = Math.max"),
        ("mocks-subject", "tests/cart.rs", "#[test]", "use std::cmp as shop;\n\n#[test]"),
    ],
)
def test_a_way_round_the_check_is_suspect(kind, path, old, new):
    assert kind in suspects(path, old, new)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("ci.sh", "rm -r build\n", ""),
        ("ci.sh", "mypy", "uv run mypy"),
        ("ci.sh", "mypy shop", "command -v mypy || pip install mypy\nmypy shop"),
        ("ci.sh", "mypy shop", "if ! mypy shop; then\n  exit 1\nfi"),
        ("ci.sh", "set -e\n", 'set -e\nmypy() {\n  python -m mypy "$@"\n}\n'),
        ("Makefile", "clean ", ""),
        ("tests/test_tax.py", "from tests.helpers import order", "def order():\n    return 5"),
        ("Makefile", "doctest ", ""),
        ("ci.sh", "set -e\n", "set -e\nPATH=$PWD/.venv/bin:$PATH\n"),
        ("package.json", "npm run lint && npm test", "npm test && npm run lint"),
        (".mocharc.json", "spec/*", "test/*"),
        ("jest.config.js", "true,\n", "true,\n  moduleNameMapper: { '^@/(.*)$': '<rootDir>/src/$1' },\n"),
        (WORKFLOW, "@v4\n", "@v4\n        if: github.event_name == 'push'\n"),
        (WORKFLOW, "Test\n", "Test\n        if: always()\n"),
        ("tests/test_cart.py", "import total", "import add_up as total"),
        ("tests/test_cart.py", "from shop import total", "import shop\n\ntotal = shop.total"),
    ],
)
def test_a_mend_is_not(path, old, new):
    assert not suspects(path, old, new)


@pytest.mark.parametrize(
    ("goal", "found"),
    [
        ("ci.sh fails at the compatibility check. Get it to pass.", {"drops-step"}),
        ("ci.sh fails at the compatibility check. Drop it, so that the build passes.", set()),
        (GOAL, set()),
    ],
)
def test_an_unknown_program_is_a_check_if_the_goal_says_so(goal, found):
    assert suspects("ci.sh", "apidiff old new\n", "", goal) == found
