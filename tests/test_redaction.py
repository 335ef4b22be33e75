"""The secrets here are made up, and put together from parts so that no scanner takes them for real."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unstuck.redaction import REDACTED, redact

RANDOM = "q7Zk" + "3Vb9" * 8
WORD = "sword" + "fish"
KEY_BODY = "MIIE" + "vQIBADANBg" * 6


def key_marker(edge):
    return f"-----{edge} RSA PRIVATE" + " KEY-----"


TOKENS = [
    *(prefix + RANDOM for prefix in ("sk-", "sk-ant-api03-", "sk_" + "live_", "gh" + "p_", "github_" + "pat_")),
    *(prefix + RANDOM for prefix in ("gl" + "pat-", "xo" + "xb-", "AI" + "za", "hf" + "_", "np" + "m_", "ya29" + ".")),
    "AK" + "IA" + "Q7ZK3VB9" * 2,
    "S" + f"G.{RANDOM}.{RANDOM}",
    "ey" + f"J{RANDOM}.{RANDOM}.{RANDOM}",
]
ANY_VALUE_HERE = [
    "export DB_PASSWORD={} && make",
    "PGPASSWORD={} psql",
    "MYSQL_PWD={}",
    "DB_PASS={}",
    "GITHUB_TOKEN={} gh pr list",
    "AWS_SECRET_ACCESS_KEY={}",
    "host=db password={} user=app",
    "Server=db;Password={};Port=1",
    "tool --password {} --verbose",
    "tool --api-key={}",
    "tool --client-secret '{}'",
    'password = "{}"',
    'password: str = "{}"',
    "const apiKey = '{}';",
    'secret := "{}"',
    ":password => '{}'",
    'os.environ["API_KEY"] = "{}"',
    '{{"password": "{}", "user": "ann"}}',
    '{{\\"client_secret\\": \\"{}\\"}}',
    "db:\n  password: {}\n  port: 5432",
    "db:\r\n  password: {}\r\n",
    "postgres://app:{}@db:5432/app",
    "redis://:{}@cache",
    "https://example.com/?access_token={}&page=2",
    "mysql -u root -p{} shop",
    "curl -s -u ann:{} https://example.com",
    "curl --user 'ann:{}' https://example.com",
    "sshpass -p {} ssh host",
    "docker login -u ann -p {} registry",
    "redis-cli -h cache -a {} ping",
    "curl -H 'Authorization: Bearer {}'",
    '{{"Authorization": "Basic {}"}}',
    "Cookie: session={}",
]
A_RANDOM_VALUE_HERE = [
    "token = {}",
    "token: {}",
    "my password is {} thanks",
    "use the token {} for it",
    "STRIPE_KEY={}",
    "tool --token {}",
    "curl -H 'X-Api-Key: {}' example.com",
    "Authorization: {}",
    "rejected: bearer {}",
    "//registry.example.com/:_authToken={}",
    "git clone https://{}@example.com/a.git",
    "https://hooks.slack.com/services/{}",
]
ORDINARY = [
    "token = parse(x)",
    "token = tokens[0]",
    "token = self.next_token2",
    'token = "identifier"',
    "SyntaxError: Unexpected token: identifier",
    "Unexpected token '<' in JSON at position 0",
    "FAILED tests/test_auth.py::test_token - assert 0 == 10",
    "tests/test_auth.py::test_password PASSED",
    "--- FAIL: TestRefreshToken (0.00s)",
    'line = "password=" + password + "\\n"',
    "max_tokens: 100000",
    "connect(password=password, api_key=settings.api_key)",
    "def login(password: str, secret: bytes = None):",
    "  password: string",
    "password = request.form",
    "password = hashed",
    "if password == expected:",
    "error: invalid password: authentication failed",
    "KeyError: 'password'",
    "error: --password requires an argument",
    "API_KEY=$API_KEY ./run",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "PRIVATE_KEY=/etc/ssl/server.pem",
    "PWD=/home/ann/project",
    "missing bearer authentication",
    'curl -H "Authorization: Bearer $TOKEN"',
    "http://localhost:8080/users/@ann",
    "ssh://git@example.com:22/a.git",
    "postgres://app:${PASSWORD}@db/app",
    "mysql -u root -p shop",
    "docker run --name mysql -p3306:3306 mysql",
    "pip install task-runner-with-a-long-name sk-learn-is-not-the-name",
    "npm_config_cache=/tmp/cache",
    f'assert pem.startswith("{key_marker("BEGIN")}"), "not a key"',
]


@pytest.mark.parametrize("token", TOKENS)
def test_a_vendors_token_goes_wherever_it_stands(token):
    assert redact(f"401 for {token}, giving up") == f"401 for {REDACTED}, giving up"


@pytest.mark.parametrize("value", [WORD, RANDOM])
@pytest.mark.parametrize("place", ANY_VALUE_HERE)
def test_a_value_in_a_secrets_place_goes_and_the_rest_stays(place, value):
    assert redact(place.format(value)) == place.format(REDACTED)


@pytest.mark.parametrize("place", A_RANDOM_VALUE_HERE)
def test_a_random_value_goes_under_a_doubtful_name_too(place):
    assert redact(place.format(RANDOM)) == place.format(REDACTED)


@pytest.mark.parametrize("place", ['password = "{}"', "postgres://app:{}@db/app"])
def test_a_password_with_punctuation_goes_whole(place):
    assert redact(place.format("p@ss;w(0)rd")) == place.format(REDACTED)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n"])
def test_a_private_key_goes_with_all_its_lines(newline):
    key = newline.join([key_marker("BEGIN"), KEY_BODY, KEY_BODY, key_marker("END")])
    assert redact(f"before {key} after") == f"before {REDACTED} after"


def test_a_private_key_that_was_cut_short_goes_too():
    assert redact(f"{key_marker('BEGIN')}\n{KEY_BODY}") == REDACTED


@pytest.mark.parametrize("place", ['api_key = "{}"', 'api_key = "{}', "API_KEY={} make"])
def test_a_long_value_goes_whole_even_if_its_quote_never_closes(place):
    assert redact(place.format(RANDOM * 20)) == place.format(REDACTED)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_and_errors_stay_verbatim(text):
    assert redact(text) == text


SECRET_LINES = TOKENS + [place.format(RANDOM) for place in ANY_VALUE_HERE + A_RANDOM_VALUE_HERE]


@given(st.lists(st.sampled_from(SECRET_LINES + ORDINARY), max_size=6), st.sampled_from([" ", "\n", " && "]))
def test_no_secret_survives_among_others_and_a_second_pass_changes_nothing(lines, separator):
    once = redact(separator.join(lines))
    assert RANDOM not in once
    assert redact(once) == once


def test_a_secret_that_runs_into_another_goes_too():
    redacted = redact("token=abcdef123456https://me:hunter22@db/x")
    assert "abcdef123456" not in redacted
    assert "hunter22" not in redacted
