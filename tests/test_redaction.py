"""The secrets here are made up, and put together from parts so that no scanner takes them for real."""

import base64
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unstuck.quoting import quote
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
    "redis-cli -h cache AUTH {}",
    "redis-cli AUTH ann {} && make",
    "dotenv set MAIL {}",
    "npx dotenvx set MAIL {} -f .env.prod",
    "dotnet user-secrets set Db:Main {}",
    "fly secrets set MAIL={} --app shop",
    "netlify env:set MAIL {}",
    "gh secret set MAIL -b {}",
    "echo {} | npx wrangler secret put MAIL",
    "printf '%s' {} | vercel env add MAIL production",
    "echo -n {} | gh secret set MAIL",
    "kubectl create secret generic db --from-literal=main={} -n shop",
    "htpasswd -cb users ann {}",
    "curl -H 'Authorization: Bearer {}'",
    '{{"Authorization": "Basic {}"}}',
    "Cookie: session={}",
    "API_KEY_PROD={}",
    "DB_PASSWORD_2={}",
    "Driver=pg;Uid=ann;Pwd={};Port=1",
    "<server><password>{}</password></server>",
    "<ns:ClientSecret>{}</ns:ClientSecret>",
    '<add key="SmtpPassword" value="{}" />',
    '<property name="db.password" value="{}"/>',
    "env:\n  - name: REDIS_PASSWORD\n    value: {}\n",
    '    11\t- name: STRIPE_SECRET\n    12\t  value: "{}"',
    '{{"name": "GITHUB_TOKEN", "value": "{}"}}',
    "    client-key-data: {}",
    "machine git.example.com\n  login ann\n  password {}",
    "db.example.com:5432:shop:ann:{}",
    "ALTER USER 'ann'@'%' IDENTIFIED WITH mysql_native_password BY '{}';",
    "create role ann with login password '{}';",
    "os.environ.get('SECRET_KEY', '{}')",
    'ENV.fetch("SMTP_PASSWORD", "{}")',
    "env('DB_PASSWORD', default='{}')",
    "define( 'DB_PASSWORD', '{}' );",
    'System.setProperty("javax.net.ssl.keyStorePassword", "{}");',
    'monkeypatch.setenv("API_KEY", "{}")',
    "const key = process.env.JWT_SECRET || '{}';",
    'os.getenv("API_KEY") or "{}"',
    "psql -W ${{DB_PASSWORD:-{}}}",
    'requests.get(url, auth=("ann", "{}"))',
    "HTTPBasicAuth('ann', '{}')",
    "ann:{}@tcp(db:3306)/shop",
    "openssl pkcs12 -in a.p12 -passin pass:{} -nodes",
    "keytool -list -storepass {} -v",
    "echo {} | sudo -S make install",
    "echo {} | docker login -u ann --password-stdin",
    "mongosh -u ann -p {} shop",
    "sqlcmd -S db -U sa -P {} -Q go",
    "spring.datasource.password={}",
    "-Dsonar.password={}",
    "jdbc:postgresql://db/shop?user=ann&password={}&ssl=true",
    "amqps://ann:{}@queue/vhost",
    "kubectl create secret generic db --from-literal=password={}",
    "helm install db --set auth.rootPassword={}",
    "docker run -e POSTGRES_PASSWORD={} postgres",
    "ENV NPM_TOKEN={}",
    '$env:API_KEY = "{}"',
    "set DB_PASSWORD={}",
    'let password: String = "{}"',
    "const apiKey = `{}`;",
    'password = """{}"""',
    "ldapsearch -D cn=ann -w {} -x",
    "gh secret set MAIL --body {}",
    "     7\t  password: {}",
    "     7→  password: {}",
    "config/app.yml:7:  password: {}",
    "db-1  | password: {}",
    "E       password: {}",
    ">   password: {}",
    ".env:4:{}",
    "./api/.env.local:{}",
    "./.env: line 3: {}",
]
A_RANDOM_VALUE_HERE = [
    "token = {}",
    "token: {}",
    "my password is {} thanks",
    "use the token {} for it",
    "STRIPE_KEY={}",
    "tool --token {}",
    "vault login -no-print {}",
    "git config --global github.token {}",
    "curl -H 'X-Api-Key: {}' example.com",
    "Authorization: {}",
    "rejected: bearer {}",
    "//registry.example.com/:_authToken={}",
    "git clone https://{}@example.com/a.git",
    "https://hooks.slack.com/services/{}",
    "Error: the service did not accept {} at all",
    'client = Client("{}")',
    "| deploy | {} | active |",
    "https://example.com/reset/{}?next=home",
]
HEXADECIMAL = "9f3c" + "07be41d2" * 4
A_HEXADECIMAL_VALUE_HERE = [
    "https://maps.example.com/api?key={}&q=Oslo",
    "https://files.example.com/a?sv=1&sig={}",
    "https://bucket.example.com/a?X-Amz-Signature={}",
    "https://fn.example.com/run?code={}",
    "Ocp-Apim-Subscription-Key: {}",
    "RAILS_MASTER_KEY={}",
    "HASH_SALT={}",
    "pass: {}",
    '{{"pwd": "{}"}}',
    'psk="{}"',
    "requirepass {}",
    "password\t{}",
    '{{"SecretString": "{}"}}',
    '{{"key": "{}"}}',
    "Incorrect API key provided: {}.",
    "GITHUB_TOKEN_READONLY={}",
    "masterKey: '{}'",
    "PRIVATE-TOKEN: {}",
    "aws_session_token = {}",
]
ORDINARY = [
    "vault login -method=userpass username=ann",
    "vault login failed: permission denied",
    "dotenv set MAIL $MAIL",
    "the config api_key must be given",
    "kubectl create configmap app --from-literal=mode=fast",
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
    "commit 3f786850e387550fdab836ed7e6dc881de23001b (HEAD -> main)",
    "no row with id 7C9E6679-7425-40DE-944B-E07FC1F90AE7",
    f'"integrity": "sha512-{RANDOM[::-1]}=="',
    f"example.com/mod v1.2.0 h1:{RANDOM[::-1]}=",
    f"overloaded_error (request id: req_{RANDOM[::-1]})",
    "undefined reference to `_ZNSt6vectorIiSaIiEE9push_backERKi'",
    "--- FAIL: TestDecodeBase64URLWithUTF8AndHTTP2Headers (0.00s)",
    "at XMLHttpRequestEventTargetImpl2.dispatchEvent (src/main/java/com/Shop/HTTPClientV2/OAuth2Filter.java:31)",
    "/Users/Ann/Library/Developer/Xcode/DerivedData/App/Build/Products: no such folder",
    "FAILED tests/test_io.py::test_reads_UTF8_and_ISO8859_files[en_US-v2] - KeyError: 'PATH'",
    "src/secrets.py:12: error: Missing return statement",
    "cat: .env: No such file or directory",
    ".env: permission denied",
    "TOKEN_URL=https://example.com/oauth2/token",
    "PASSWORD_MIN_LENGTH=12",
    "--- PASS: TestParse2Digits (0.00s)",
    "must pass tests/test_cart2.py first",
    "PASS src/cart2.test.ts",
    "Invalid API key: missing",
    "the field `password` is `required`",
    "pass `--force` to go on",
    "SECRET_KEY=get_random_secret_key()",
    'os.environ.get("API_KEY", "")',
    'os.getenv("LOG_LEVEL", "debug")',
    "<password>${env.DB_PASSWORD}</password>",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:",
    "GET /items?key=price&code=404",
    "sorted(rows, key=lambda row: row.id)",
    "FATAL: password authentication failed for user 'ann'",
    "docker run --name mongo -p 27017:27017 mongo",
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


@pytest.mark.parametrize("name", ["auth", "encryptionKey", "signingKey", "licenseKey", "appKey", "key-data", "DB_PASS"])
@pytest.mark.parametrize("place", ["{} = '{}'", "{{'{}': '{}'}}", "{}: {}", "3 passed\n{}={}"])
def test_a_short_random_value_goes_by_its_name_alone(name, place):
    assert redact(place.format(name, RANDOM[:10])) == place.format(name, REDACTED)


@pytest.mark.parametrize("place", A_HEXADECIMAL_VALUE_HERE)
def test_a_value_that_could_be_a_checksum_goes_by_its_place(place):
    assert redact(place.format(HEXADECIMAL)) == place.format(REDACTED)


@pytest.mark.parametrize("value", ["Ab1&c(d)<e>,f", "not-for-production-7(x&y", "a&b9;c!d"])
@pytest.mark.parametrize("place", ["SECRET_KEY={}\nDEBUG=1", "DB_PASSWORD={} make"])
def test_a_variables_value_goes_up_to_the_next_space(place, value):
    assert redact(place.format(value)) == place.format(REDACTED)


def test_colour_codes_hide_no_secret():
    assert quote(f"\x1b[1;31mpassword\x1b[0m=\x1b[32m{WORD}\x1b[0m") == f"password={REDACTED}"


@pytest.mark.parametrize("prefix", ["     1\t", "12→", "+", "deploy/id.txt:3:", "web-1  | ", "E   ", "# ", '  "'])
def test_a_private_key_goes_whatever_stands_before_its_lines(prefix):
    lines = [key_marker("BEGIN"), KEY_BODY, "c2hvcnQ=", key_marker("END")]
    assert redact("\n".join(prefix + line for line in lines)) == prefix + REDACTED


def test_nearly_every_random_key_goes_with_nothing_to_mark_it():
    pick = random.Random(1)
    keys = [base64.b64encode(pick.randbytes(30)).decode() for _ in range(1000)]
    assert sum(redact(key) == REDACTED for key in keys) > 970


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


def test_the_id_of_a_run_is_no_secret():
    assert redact("run ses_d34da50b9ffe7AixqeoSY5sX96") == "run ses_d34da50b9ffe7AixqeoSY5sX96"
