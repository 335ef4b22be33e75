"""Takes secrets out of text before it is stored or shown, and leaves ordinary code and errors verbatim."""

import re

from unstuck.credentials import holds_credentials
from unstuck.hints import Hints
from unstuck.patterns import pattern

REDACTED = "[redacted]"

_VENDOR_PREFIXES = (
    *("sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghs_", "ghu_", "ghr_"),
    *("github_pat_", "glpat-", "glrt-", "xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "AIza", "GOCSPX-"),
    *("ya29.", "pypi-Ag", "dckr_pat_", "dop_v1_", "shpat_", "lin_api_", "hvs.", "sbp_", "AGE-SECRET-KEY-"),
)
# These also start ordinary names, such as `npm_config_cache`, so only an unbroken run may follow.
_SHORT_PREFIXES = ("hf_", "npm_", "gsk_", "xai-", "r8_", "pplx-")
_ARGUMENT = r"""(?:'[^'\n$]{1,200}+'|"[^"\n$]{1,200}+"|[^\s'"$\[<`-][^\s'"`]{0,200}+)"""
_SAME_COMMAND = r"[^\n|;&]{0,200}?"
_LITERAL = r"(?![$<{%\[])[^\n'\"]{4,200}+"
_SECRET_WORD = r"(?:passw(?:or)?d|passphrase|secret|(?:api|access|private|secret)[_.-]?key|[_.-]token)"
# A line's number, a diff's sign, a log's time or a container's name, as far as it can be told from what follows.
_LINE_PREFIX = r"[^\n]{0,120}?"

# Secrets that their shape or place gives away. A pattern runs only if the lower-cased text holds one of its hints.
# Group 1 is what stays.
_SHAPES: dict[str, tuple[tuple[str, ...], re.Pattern[str]]] = {
    "private key": (
        ("private key",),
        pattern(
            r"()-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----"
            rf"(?=(?:\s|\\[nr]){{0,40}}+(?:[\w+/]{{16}}|[\w-]+: )|[^\n]{{0,9}}\n(?:{_LINE_PREFIX}\n)?{_LINE_PREFIX}"
            r"(?:[A-Za-z0-9+/]{32}|Proc-Type: ))"
            r"(?:[^-]|-(?!----))*+(?:-----END [A-Z ]{1,45}-----)?"
        ),
    ),
    "vendor token": (
        tuple(prefix.lower() for prefix in _VENDOR_PREFIXES + _SHORT_PREFIXES),
        pattern(
            rf"(^|[^\w-]|\\n)(?:(?:{'|'.join(_VENDOR_PREFIXES).replace('.', '[.]')})(?![a-z]+(?:-[a-z]+)++(?![\w-]))"
            rf"[\w-]{{16,}}|(?:{'|'.join(_SHORT_PREFIXES)})[A-Za-z0-9]{{30,}})"
        ),
    ),
    "AWS key id": (("akia", "asia"), pattern(r"()\bA[KS]IA[A-Z0-9]{16}\b")),
    "SendGrid key": (("sg.",), pattern(r"()(?<![\w-])SG\.[\w-]{16,}+\.[\w-]{16,}")),
    "JSON web token": (("eyj",), pattern(r"()(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*")),
    "webhook address": (
        ("hooks.slack.com", "/api/webhooks/"),
        pattern(r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]{20,}"),
    ),
    "Telegram bot": (("telegram.org/bot",), pattern(r"(telegram\.org/bot)\d+:[\w-]+")),
    "key in a query": (
        ("key=", "sig=", "signature=", "code="),
        pattern(r"(?i)([?&](?:[\w-]{0,30}(?:key|signature)|sig|code)=)(?=[a-z%-]{0,40}\d)[\w%.+/=-]{12,}"),
    ),
    "key in a sentence": (
        ("key: ", 'key": ', "key provided"),
        pattern(r"(?i)(\bapi key(?: provided)?: (?=[a-z_-]{0,40}\d)|\bkey\"?: \"?(?=[0-9a-f]{32}))[\w-]{8,}"),
    ),
    "connection string": (("pwd=",), pattern(r"(?i)(; ?pwd=)(?![$%\[])[^;\s'\"]{3,}")),
    "XML element": (
        ("</",),
        pattern(rf"(?i)(<(?:[\w:.-]{{0,40}}{_SECRET_WORD}|token)>)(?![$%{{\[])[^<\n]{{4,200}}+(?=</)"),
    ),
    "value beside its name": (
        ("value",),
        pattern(
            rf"(?i)(\b(?:name|key)['\"]?[:=] ?['\"]?[\w.-]{{0,60}}{_SECRET_WORD}['\"]?,?(?: |\r?\n{_LINE_PREFIX})"
            r"['\"]?\bvalue['\"]?[:=] ?['\"]?)(?![$<{%\[])[^\s'\"]{4,}"
        ),
    ),
    "argument after its name": (
        ("env(", "env.", "environ", "define(", "property(", "setdefault(", "header("),
        pattern(
            r"(?i)((?:env(?:iron)?(?:\.(?:get|fetch))?|define|[gs]etProperty|setdefault|header)\( ?['\"]"
            rf"[\w.-]{{0,60}}{_SECRET_WORD}['\"], ?(?:default=)?['\"]){_LITERAL}"
        ),
    ),
    "fallback for a variable": (
        (" || '", ' || "', " ?? ", " or '", ' or "', ":-"),
        pattern(
            rf"(?i)({_SECRET_WORD}(?:['\"][\])])? (?:\|\||\?\?|or) ['\"](?=[^\s'\"]+['\"])|{_SECRET_WORD}:-)"
            r"(?![$<{%\[])[^\s'\"}]{4,}"
        ),
    ),
    "SQL password": (
        ("identified ", "password '"),
        pattern(
            r"(?i)(\bidentified (?:with \w{1,40} )?by ['\"]"
            rf"|\b(?:create|alter) (?:user|role) [^\n;]{{1,100}}? password '){_LITERAL}"
        ),
    ),
    "netrc password": (
        ("machine ",),
        pattern(r"(\bmachine \S{1,100}\s{1,9}login \S{1,100}\s{1,9}password )(?![$\[])\S+"),
    ),
    "pgpass line": ((":5432:",), pattern(r"(:5432:[\w*-]{1,60}:[\w-]{1,60}:)(?![$\[])\S+")),
    "password hash": (("$2", "$6$", "$apr1$", "$argon2"), pattern(r"()\$(?:2[aby]|6|apr1|argon2id?)\$[\w$./+=,]{20,}")),
    "pair of user and password": (
        ("auth",),
        pattern(rf"((?:\bauth=|BasicAuth)\(['\"][^'\"\n]{{1,100}}['\"], ?['\"]){_LITERAL}"),
    ),
    "Go database address": (("@tcp(",), pattern(r"(\b\w{1,60}:)(?![$%\[/])[^\s'\"]{3,200}(?=@tcp\()")),
    "OpenSSL password": ((" pass:",), pattern(rf"( -pass(?:in|out|word)? pass:){_ARGUMENT}")),
    "secret on standard input": (
        ("sudo -s", "--password-stdin", "--with-token", "secret put", "secret set", "secret create", "env add"),
        pattern(
            rf"(\b(?:echo (?:-n )?|printf (?:['\"]?%s['\"]? )?)){_ARGUMENT}(?= ?\| ?(?:sudo -S|{_SAME_COMMAND}"
            r"(?:--password-stdin|--with-token| secret (?:put|set|create) | env add )))"
        ),
    ),
    "value for a store of secrets": (
        ("dotenv", "secrets set ", "env:set ", "env set "),
        pattern(
            rf"((?:\bdotenvx?(?: -f \S{{1,100}})? set|[ -]secrets set| env[: ]set) ['\"]?[\w:.]{{1,100}}+['\"]?[ =])"
            rf"{_ARGUMENT}"
        ),
    ),
    "literal of a secret": (
        ("create secret ",),
        pattern(rf"(--from-literal[ =]['\"]?[\w.-]{{1,100}}+=){_ARGUMENT}"),
    ),
    "value of a setting": (
        ("config ", "configure "),
        pattern(
            rf"(?i)(\bconfig(?:ure)? (?:set |--[a-z]+ ){{0,3}}[\w./:@-]{{0,100}}(?:{_SECRET_WORD}|authtoken) )"
            rf"(?=\S*[\d'\"]){_ARGUMENT}"
        ),
    ),
    "authorization header": (
        ("authorization",),
        pattern(
            r"(?i)(authorization[\\'\"\]]{0,3} ?[:=,] ?[\\'\"]{0,2}(?:(?:basic|bearer|token|bot|apikey) (?!token\b)"
            r"|(?=[a-z]{0,40}\d)(?=[\w+/=-]{16})))[\w.~+/=-]{6,}"
        ),
    ),
    "bearer token": (("bearer ",), pattern(r"(?i)(\bbearer )(?=[a-z._-]{0,40}\d|[a-z]{20})[\w.~+/=-]{8,}")),
    "cookie header": (("cookie: ",), pattern(r"(?i)(\bcookie: [\w.-]{1,60}+=)[^\n'\"]{8,}")),
    "password in an address": (
        ("://",),
        pattern(r"(://[^\s/:@'\"]{0,100}+:)(?![$\[{<%*]|\d{1,5}[,'\"?])[^\s/'\"]{1,200}(?=@[\w\[])"),
    ),
    "token in an address": (("://",), pattern(r"(://)(?=[A-Za-z]{0,40}\d)\w{20,200}+(?=@)")),
    "MySQL password": (
        ("mysql", "mariadb"),
        pattern(rf"(\b(?:mysql|mariadb)(?:dump|admin)?(?= ){_SAME_COMMAND} -p)(?!\d+:\d){_ARGUMENT}"),
    ),
    "curl password": (
        ("curl ",),
        pattern(
            rf"(\bcurl(?= ){_SAME_COMMAND} (?:-[a-zA-Z]{{0,5}}u ?|--user[ =])['\"]?[^\s:'\"]{{0,100}}+:){_ARGUMENT}"
        ),
    ),
    "token to sign in with": (
        ("vault ", "redis-cli", "htpasswd "),
        pattern(
            r"(\bvault (?:login|operator unseal) (?:-[\w-]+(?:=\S+)? ){0,5}(?![\w-]+=|[a-z]{1,9}\b)"
            rf"|\bredis-cli(?= ){_SAME_COMMAND} (?:AUTH|auth) (?:[\w-]+ (?=[\w'\"]))?+"
            rf"|\bhtpasswd -[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}} \S{{1,200}} \S{{1,100}} ){_ARGUMENT}"
        ),
    ),
    "login password": (
        ("sshpass", " login ", "redis-cli", "mongo", "sqlcmd", "storepass", "keypass", "ldap", "secret set"),
        pattern(
            rf"(\bsshpass -p ?|\b(?:(?:docker|podman|az) login|mongo(?:sh|dump|restore)?)(?= ){_SAME_COMMAND} -p "
            rf"(?!\d+:\d)|\bsqlcmd(?= ){_SAME_COMMAND} -P | -(?:store|key)pass "
            rf"|\bldap[a-z]+(?= ){_SAME_COMMAND} -w |\bgh secret set(?= ){_SAME_COMMAND} (?:-b|--body) "
            rf"|\bredis-cli(?= ){_SAME_COMMAND} -a ){_ARGUMENT}"
        ),
    ),
}

# Secrets that only their name gives away.
_KINDS_OF_KEY = ("encryption", "signing", "license", "master", "app", "subscription")
_NAME_HINTS = (
    *("secret", "token", "pass", "pwd", "psk", "salt", "credential", "_key", "-key", "key-data"),
    *(f"auth{link}" for link in "=: \t'\"]\\"),
    *(f"{kind}key" for kind in ("api", "access", "private", "account", *_KINDS_OF_KEY)),
)
_BY_NAME = "named secret"
_HINTS = Hints({kind: hints for kind, (hints, _) in _SHAPES.items()} | {_BY_NAME: _NAME_HINTS})
_BARE = r"[^\s'\"`\\,;&(){}\[\]<>]"
_REST_OF_VALUE = pattern(f"{_BARE}*")
# A variable's value ends only at a space. Before that, `;` or `&&` may start the next command.
_REST_OF_VARIABLE = pattern(r"(?:(?!&&|[;&]\w+=|[;,)\]}](?!\S)|\\n)[^\s'\"`])*")
_NAMED_VALUE = pattern(
    r"(?i)(?<![\w-])(?=[\w-]{0,60}?(?:secret|token|pass|key|credential|pwd|psk|salt|auth))(?P<name>[\w-]{3,80}+)"
    r"(?P<link>[\\'\"\]]{0,3}(?:: &?[Ss]tr(?:ing)?)?[ \t]{0,20}+(?::=|=>|=(?!=)|:(?!:))[ \t]{0,20}+| is |[ \t])"
    r"(?=(?P<quote>\"{3}|\\?['\"]|(?<== )`)(?!\s)(?P<literal>[^\n]{0,200}?)(?P=quote)"
    rf"|(?:\\?['\"])?(?P<bare>{_BARE}{{1,100}}+)(?P<after>(?:\(|\[(?!redacted\]))?))"
)
_SECRET_NAME = pattern(
    r"(?i)(?:pass(?:word|wd|phrase)|[_-]pwd|secret|secret_key_base|(?:api|access|private|secret|account)[_-]?key"
    r"|(?:access|auth|api|refresh|bot|session)[_-]?token|key-data)(?:[_-](?:prod|production|live|dev|test|staging|old|new"
    r"|v?\d+))?$|(?-i:[A-Z]_PASS|^(?:[A-Z_]+_)?TOKEN)$"
)
# Lexers have tokens too, and tables have keys, so under these names a value must look made up by a machine.
_DOUBTFUL_NAME = pattern(
    r"(?i)(?:token|credentials?|(?:^|[_-])(?:auth|psk|salt|(?-i:pwd|pass))|[_-]pass|requirepass|secret_?string|"
    rf"(?-i:[A-Z]_KEY)|(?:{'|'.join(_KINDS_OF_KEY)})[_-]?key)$"
    r"|(?-i:(?:SECRET|PASSWORD|API_KEY|TOKEN)_(?!.*(?:ID|NAME|FILE|PATH|URL|TYPE|TTL)$)[A-Z_]+$)"
)
_LOOKS_RANDOM = pattern(r"(?=.*\d)(?=.*[A-Za-z])\S{6,}|(?=.*[a-z])(?=(?:.*?[A-Z]){2})[A-Za-z+/=]{24,}")
_STANDS_FOR_A_VALUE = pattern(
    r"(?i)[$<{%*\[~-]|\.{0,2}/[a-z]+/|\.{1,3}(?:/|$)|[\d.]{1,5}$"
    r"|(?:none|null|nil|true|false|undefined|str|string|bytes|bool|boolean|required|optional|text|flag|option|argument"
    r"|requires|is|was|must|and|or|to|for|not|await|new|inherit|write|read)\W?$"
)
# What `cat -n`, `grep -n`, a diff, pytest or Docker Compose puts before a line.
_MARGIN = pattern(r"(?:[\w./-]+:\d+:|[\w.-]+ +\||E | *\d+(?: \||[:→|\t -]))?[ \t<>+-]*")
_EXPRESSION = pattern(
    r"(?i)[a-z_]\w*(?:\.[a-z_]\w*)+[:!?]?$|[a-z_]*(?:secret|token|pass|key|pwd?)[a-z_]*[:!?]?$|[a-z_./]+\.\w+:\d"
)

# Secrets that nothing but their randomness gives away: one word, or a stretch of base64.
_LONG_WORD = pattern(r"(?<![\w+-])(?:(?<![./])[A-Za-z0-9+/]{40,}+(?![\w.-])|[\w+-]{24,}+)=?=?", re.ASCII)
# Looking for a dozen letters and digits in a row first is far quicker.
_LETTERS_AND_DIGITS = bytes(chr(code).isalnum() for code in range(256))
_UNBROKEN = b"\1" * 12
_SYLLABLES = pattern(r"[A-Z]?[a-z]{3,}|[A-Z]{5,}|[_/-]")
# Checksums, the ids of requests and calls, and the names that compilers make up.
_PUBLIC_STARTS = (
    *("sha1-", "sha256-", "sha384-", "sha512-", "_Z", "__Z"),
    *("req_", "msg_", "toolu_", "call_", "chatcmpl-", "ses_"),
)
_PUBLIC_LABELS = ("h1:", "SHA256:", "sha256=")

# As `grep` prints a match, and as a shell complains of a line that it has read.
_LINE_OF_A_FILE = pattern(r"(?m)^(?P<path>[^\s:]{1,200}?)(?::\d+:|: line \d+: |-\d+-|:(?=\S))(?P<text>.+)")


def redact(text: str) -> str:
    """Text that may hold colour codes goes through `quoting`, which takes those off first."""
    lowered = text.lower()
    if ":" in text:
        text = _LINE_OF_A_FILE.sub(_without_credentials, text)
    # Nearly every test run says "passed", which would otherwise be taken for a hint of a password.
    for kind in _HINTS.names_for(lowered.replace("passed", " ")):
        text = _without_named_secrets(text) if kind == _BY_NAME else _SHAPES[kind][1].sub(rf"\1{REDACTED}", text)
    may_be_random = text != lowered and _UNBROKEN in text.encode("ascii", "replace").translate(_LETTERS_AND_DIGITS)
    return _LONG_WORD.sub(_without_randomness, text) if may_be_random else text


def _without_credentials(line: re.Match[str]) -> str:
    return line[0].removesuffix(line["text"]) + REDACTED if holds_credentials(line["path"]) else line[0]


def _without_randomness(found: re.Match[str]) -> str:
    word = found[0]
    if word.startswith(_PUBLIC_STARTS) or found.string.endswith(_PUBLIC_LABELS, 0, found.start()):
        return word
    # Names are made of syllables, and hashes have one case.
    rest = _SYLLABLES.sub("", word)
    is_mixed = min(sum(map(str.isupper, rest)), sum(map(str.islower, rest))) >= 3
    return REDACTED if is_mixed and len(rest) > 0.45 * len(word) else word


def _without_named_secrets(text: str) -> str:
    kept, position = [], 0
    for found in _NAMED_VALUE.finditer(text):
        if found.start() >= position and _is_secret(found):
            start, end = found.span("literal" if found["quote"] else "bare")
            kept += [text[position:start], REDACTED]
            position = end if found["quote"] else _end_of_value(found)
    return "".join([*kept, text[position:]])


def _end_of_value(found: re.Match[str]) -> int:
    """A value is judged by its start, which keeps the time linear. All of it goes."""
    is_setting = _is_variable(found) or (":" in found["link"] and _starts_its_line(found))
    rest = (_REST_OF_VARIABLE if is_setting else _REST_OF_VALUE).match(found.string, found.end("bare"))
    return rest.end() if rest else found.end("bare")


def _is_variable(found: re.Match[str]) -> bool:
    return found["name"].isupper() and found["link"] == "="


def _is_secret(found: re.Match[str]) -> bool:
    name, link, value = found["name"], found["link"], found["literal"] or found["bare"] or ""
    certain = bool(_SECRET_NAME.search(name))
    if not (certain or _DOUBTFUL_NAME.search(name)) or _STANDS_FOR_A_VALUE.match(value):
        return False
    if len(value) < 4 and (found["quote"] or _end_of_value(found) - found.start("bare") < 4):
        return False
    is_flag = name.startswith("--")
    looks_random = bool(_LOOKS_RANDOM.fullmatch(value))
    is_variable = _is_variable(found)
    is_call = found["after"] and not (is_variable and ("-" in value or (looks_random and "." not in value)))
    if not found["quote"] and (is_call or (_EXPRESSION.match(value) and not (is_flag or is_variable))):
        return False
    if link in (" ", "\t", " is ") and not is_flag:
        return looks_random and (certain or (len(value) >= 12 and name != "pass"))
    is_literal = bool(found["quote"]) or is_flag or link == "=" or (":" in link and _fills_its_line(found))
    return looks_random or (certain and is_literal)


def _fills_its_line(found: re.Match[str]) -> bool:
    """As a YAML setting or a header does, and an error's sentence does not."""
    if not _starts_its_line(found):
        return False
    end = _end_of_value(found)
    return found.string[end : end + 1] in ("", "\n", "\r")


def _starts_its_line(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 120) : found.start()].rpartition("\n")[2]
    return bool(_MARGIN.fullmatch(before))
