"""Takes secrets out of text before it is stored or shown."""

import re

from unstuck.patterns import pattern

REDACTED = "[redacted]"

# Each pattern runs only if one of its hints is in the lower-cased text. Group 1 is what stays.
_SECRETS: dict[str, tuple[tuple[str, ...], re.Pattern[str]]] = {
    "private key": (
        ("private key",),
        pattern(r"()-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?:[^-]|-(?!----))*+(?:-----END [A-Z ]+-----)?"),
    ),
    "vendor token": (
        ("sk-", "k_live", "k_test", "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "xox", "akia")
        + ("asia", "aiza", "hf_", "npm_", "pypi-", "eyj", "ya29."),
        pattern(
            r"()(?<![\w-])(?:(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza|pypi-|ya29\.)"
            r"[\w-]{16,}|(?:hf|npm)_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"
        ),
    ),
    "authorization header": (
        ("bearer ", "basic ", "authorization"),
        pattern(r"(?i)(\bbearer |authorization['\"]?[:=] ?['\"]?(?:basic|token) )[\w.~+/=-]{8,}"),
    ),
    "password in an address": (("://",), pattern(r"(://[^\s/:@]{0,100}+:)[^\s/@]{1,200}+(?=@)")),
    "named secret": (
        ("secret", "token", "passw", "_key", "-key", "apikey", "credential"),
        pattern(
            r"(?i)((?:secret|token|passw(?:or)?d|(?:api|access|private|secret)[_-]?key|credentials?)"
            r"(?:\\?['\"])?(?: {0,3}(?:=|:(?!:)) {0,3}| (?:is )?(?=[a-z_-]{0,40}\d))(?:\\?['\"])?)"
            r"[^\s'\"\\,;&(){}\[\]<>$=][^\s'\"\\,;&(){}\[\]<>]{5,200}+(?![(\[])"
        ),
    ),
}


def redact(text: str) -> str:
    lowered = text.lower()
    for hints, secret in _SECRETS.values():
        for hint in hints:
            if hint in lowered:
                text = secret.sub(rf"\1{REDACTED}", text)
                break
    return text
