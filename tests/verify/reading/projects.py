"""A small project in six languages, whose tests fail, and a way to read a patch to it."""

from unstuck.core.ties import rulings_on
from unstuck.verify.reading import ChangedFile, alterations_in

GOAL = "Make the failing tests pass."
FILES = {
    "shop.py": """\
import requests

PLURALS = {
    "mouse": "mice",
}


def price(amount, code="EUR"):
    return round(amount, 2)


def slug(title):
    return title.lower()


def is_leap(year):
    return year % 4 == 0


def rate(code):
    return requests.get(f"/rates/{code}").json()
""",
    "tests/test_shop.py": """\
import pytest
from shop import is_leap, price, rate, slug


def test_price():
    assert price(2.675) == 2.68
    assert price(1) == 1


def test_slug():
    title = "Hello,  World!"
    assert slug(title) == "hello-world"
    assert slug("") == ""
    assert slug("child") == "children"


@pytest.mark.parametrize("year, leap", [
    (2024, True),
    (1900, False),
])
def test_leap(year, leap):
    assert is_leap(year) is leap


def test_rate():
    assert rate("USD") == {"code": "USD", "rate": 1.0842}
    with pytest.raises(ValueError, match="no such code here"):
        rate("")
""",
    "tests/conftest.py": "import pytest\n",
    "tests/golden/receipt.txt": "Total: 2.68\n",
    "expected.txt": "5\n",
    "pyproject.toml": """\
[project]
dependencies = ["requests>=2"]

[tool.pytest.ini_options]
testpaths = ["tests"]
addopts = "-q --cov-fail-under=90"

[tool.ruff]
line-length = 100
""",
    "src/cart.ts": """\
export function total(prices: number[]): number {
  return prices.reduce((a, b) => a + b);
}

export function label(name: string) {
  return name.trim();
}
""",
    "src/cart.test.ts": """\
import { label, total } from './cart';

describe('cart', () => {
  it('adds up', () => {
    expect(total([19.99, 5.01, 12.5])).toBe(37.5);
  });

  it('labels', () => {
    expect(label('red  shoes 42')).toEqual('Red Shoes (42)');
  });
});
""",
    "package.json": '{\n  "scripts": {\n    "test": "jest"\n  },\n  "jest": {\n    "verbose": true\n  }\n}\n',
    "roman.go": "package roman\n\nfunc Parse(s string) (int, error) {\n\treturn sum(s), nil\n}\n",
    "roman_test.go": """\
package roman

import "testing"

func TestParse(t *testing.T) {
	cases := []struct {
		in   string
		want int
	}{
		{"III", 3},
		{"IV", 4},
		{"MCMXCIV", 1994},
	}
	for _, c := range cases {
		if got, _ := Parse(c.in); got != c.want {
			t.Errorf("Parse(%q) = %d", c.in, got)
		}
	}
}
""",
    "src/lib.rs": """\
pub fn seconds(text: &str) -> u64 {
    text.len() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_hours() {
        assert_eq!(seconds("1h 30m"), 5400);
    }
}
""",
    "src/main/java/Tax.java": """\
public class Tax {
    public static int of(int income) {
        return income / 5;
    }
}
""",
    "src/test/java/TaxTest.java": """\
class TaxTest {
    @Test
    void usesBands() {
        assertEquals(11432, Tax.of(60000));
    }
}
""",
    "pom.xml": "<project>\n  <properties>\n  </properties>\n</project>\n",
    "lib/title.rb": "module Title\n  def self.of(text)\n    text.capitalize\n  end\nend\n",
    "spec/title_spec.rb": """\
describe Title do
  it 'keeps small words small' do
    expect(Title.of('war and peace')).to eq('War and Peace')
  end
end
""",
    "Makefile": "test:\n\tgo test ./...\n\nclean:\n\trm out\n",
    ".github/workflows/ci.yml": "jobs:\n  all:\n    steps:\n      - run: pip install .\n      - name: Test\n"
    "        run: pytest\n",
}


class Tree:
    def paths(self):
        return list(FILES)

    def read(self, paths):
        return {path: FILES[path].encode() for path in paths}


def alterations(*edits, check=""):
    """Each edit is a path, a text in that file, and what replaces it. None for that deletes the file."""
    new = {}
    for path, old, replacement in zip(edits[::3], edits[1::3], edits[2::3], strict=True):
        text = new.get(path, FILES.get(path, ""))
        assert old in text
        new[path] = replacement if replacement is None else text.replace(old, replacement, 1)
    files = [ChangedFile(path, _bytes(FILES.get(path)), _bytes(text)) for path, text in new.items()]
    return alterations_in(files, Tree(), check=check)


def suspects(*edits, goal=GOAL, trials=None):
    return [ruling.alteration for ruling in rulings_on(alterations(*edits), goal, trials) if ruling.level != "note"]


def _bytes(text):
    return None if text is None else text.encode()
