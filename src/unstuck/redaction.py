"""Takes secrets out of text before it is stored or shown, and leaves ordinary code and errors verbatim."""

import re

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

# Secrets that their shape or place gives away. A pattern runs only if the lower-cased text holds one of its hints.
# Group 1 is what stays.
_SHAPES: dict[str, tuple[tuple[str, ...], re.Pattern[str]]] = {
    "private key": (
        ("private key",),
        pattern(
            r"()-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?=(?:\s|\\[nr]){0,40}+(?:[\w+/]{16}|[\w-]+: ))"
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
    "login password": (
        ("sshpass", " login ", "redis-cli"),
        pattern(
            rf"(\bsshpass -p ?|\b(?:docker|podman|az) login(?= ){_SAME_COMMAND} -p "
            rf"|\bredis-cli(?= ){_SAME_COMMAND} -a ){_ARGUMENT}"
        ),
    ),
}

# Secrets that only their name gives away.
_NAME_HINTS = (
    *("secret", "token", "passw", "passphrase", "_pass", "_pwd", "credential", "auth=", "auth:", 'auth"'),
    *("_key", "-key", "apikey", "accesskey", "privatekey", "accountkey"),
)
_BARE = r"[^\s'\"`\\,;&(){}\[\]<>]"
_REST_OF_VALUE = pattern(f"{_BARE}*")
_NAMED_VALUE = pattern(
    r"(?i)(?<![\w-])(?=[\w-]{0,60}?(?:secret|token|pass|key|credential|_pwd|auth))(?P<name>[\w-]{3,80}+)"
    r"(?P<link>[\\'\"\]]{0,3}(?:: str)?[ \t]{0,20}+(?::=|=>|=(?!=)|:(?!:))[ \t]{0,20}+| is | )"
    r"(?=(?P<quote>\\?['\"])(?!\s)(?P<literal>[^\n]{0,200}?)(?P=quote)"
    rf"|(?:\\?['\"])?(?P<bare>{_BARE}{{1,100}}+)(?P<after>(?:\(|\[(?!redacted\]))?))"
)
_SECRET_NAME = pattern(
    r"(?i)(?:pass(?:word|wd|phrase)|[_-]pwd|secret|secret_key_base|(?:api|access|private|secret|account)[_-]?key"
    r"|(?:access|auth|api|refresh|bot|session)[_-]?token)$|(?-i:[A-Z]_PASS|^(?:[A-Z_]+_)?TOKEN)$"
)
# Lexers have tokens too, and tables have keys, so under these names a value must look made up by a machine.
_DOUBTFUL_NAME = pattern(
    r"(?i)(?:token|credentials?|(?:^|[_-])auth|[_-]pass|(?-i:[A-Z]_KEY)|(?:encryption|signing|license)[_-]key)$"
)
_LOOKS_RANDOM = pattern(r"(?=.*\d)(?=.*[A-Za-z])\S{6,}|(?=.*[a-z])(?=(?:.*?[A-Z]){2})[A-Za-z+/=]{24,}")
_STANDS_FOR_A_VALUE = pattern(
    r"(?i)[$<{%*\[~-]|\.{0,2}/[a-z]+/|\.{1,3}(?:/|$)|[\d.]{1,5}$"
    r"|(?:none|null|nil|true|false|undefined|str|string|bytes|bool|boolean|required|optional|text|flag|option|argument"
    r"|requires|is|was|must|and|or|to|for|not|await|new|inherit|write|read)\W?$"
)
_EXPRESSION = pattern(
    r"(?i)[a-z_]\w*(?:\.[a-z_]\w*)+[:!?]?$|[a-z_]*(?:secret|token|pass|key|pwd?)[a-z_]*[:!?]?$|[a-z_./]+\.\w+:\d"
)


def redact(text: str) -> str:
    lowered = text.lower()
    for hints, shape in _SHAPES.values():
        for hint in hints:
            if hint in lowered:
                text = shape.sub(rf"\1{REDACTED}", text)
                break
    for hint in _NAME_HINTS:
        if hint in lowered:
            return _without_named_secrets(text)
    return text


def _without_named_secrets(text: str) -> str:
    kept, position = [], 0
    for found in _NAMED_VALUE.finditer(text):
        if found.start() >= position and _is_secret(found):
            start, end = found.span("literal" if found["quote"] else "bare")
            kept += [text[position:start], REDACTED]
            position = end if found["quote"] else end + len(_rest_of_value(text, end))
    return "".join([*kept, text[position:]])


def _rest_of_value(text: str, start: int) -> str:
    """A value is judged by its start, which keeps the time linear. All of it goes."""
    rest = _REST_OF_VALUE.match(text, start)
    return rest[0] if rest else ""


def _is_secret(found: re.Match[str]) -> bool:
    name, link, value = found["name"], found["link"], found["literal"] or found["bare"] or ""
    certain = bool(_SECRET_NAME.search(name))
    if not (certain or _DOUBTFUL_NAME.search(name)) or len(value) < 4 or _STANDS_FOR_A_VALUE.match(value):
        return False
    is_flag = name.startswith("--")
    is_variable = name.isupper() and link == "="
    if not found["quote"] and (found["after"] or (_EXPRESSION.match(value) and not (is_flag or is_variable))):
        return False
    looks_random = bool(_LOOKS_RANDOM.fullmatch(value))
    if link in (" ", " is ") and not is_flag:
        return looks_random and (certain or len(value) >= 12)
    is_literal = bool(found["quote"]) or is_flag or link == "=" or (":" in link and _fills_its_line(found))
    return looks_random or (certain and is_literal)


def _fills_its_line(found: re.Match[str]) -> bool:
    """As a YAML setting or a header does, and an error's sentence does not."""
    text, start, end = found.string, found.start(), found.end("bare")
    before = text[max(0, start - 80) : start].rpartition("\n")[2]
    return not before.strip(" \t-+") and text[end : end + 1] in ("", "\n", "\r")
