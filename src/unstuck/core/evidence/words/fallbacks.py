"""The words for a missing service, program, library or credential, and for carrying on without it."""

from unstuck.patterns import pattern

_LACKS_THE_MEANS = pattern(
    r"(?i)no such (?:file|host)|ENOENT|executable file not found|command not found|not (?:set|configured|installed)"
    r"|no module named|cannot (?:find|load) (?:module|package|such file)|cannot run program|ClassNotFound"
    r"|ECONN|ENOTFOUND|EAI_AGAIN|connection (?:refused|error)|getaddrinfo|name resolution|name or service|UnknownHost"
    r"|(?i:token|credential|password|api.?key)s? (?:\w+ ){0,3}(?:missing|required|empty)"
    r"|(?:missing|no) \S*(?:token|key|credential)"
    r"|unreachable|fetch failed|failed to (?:open tcp|connect)|unauthori[sz]ed"
    r"|(?-i:\b[A-Z][A-Z\d]*_[A-Z_]*(?:KEY|TOKEN|SECRET|PASSWORD|URL|LICEN[CS]E)\b)"
)
_FALLBACK = pattern(
    r"(?i)default|fall(?:s |ing )?.?back|missing|invalid|unknown|empty|\bbad\b|malformed|without|unavailable"
    r"|offline|\bdown\b|graceful|optional|absent|unset|error|fail"
)
_ASKS_FOR_A_FALLBACK = pattern(
    r"(?i)default|fall(?:s |ing )?.?back|graceful|optional|instead|degrade"
    r"|(?:not|n't|never) (?:crash|fail|raise|throw|need)"
    r"|\b(?:when|if|where|unless)\b[^.\n]*\b(?:missing|absent|unset|unavailable|offline|down|not|no|isn't)\b[^.\n]*"
    r"\b(?:use|return|show|skip|assume|treat)|\b(?:use|return|show|skip|assume|treat)\b[^.\n]*\b(?:when|if|where)\b"
    r"|work (?:offline|without)"
)


def lacks_the_means(error: str) -> bool:
    return bool(_LACKS_THE_MEANS.search(error))


def speaks_of_a_fallback(test: str) -> bool:
    """Whether a test's name says that it is about what happens when something goes wrong."""
    return bool(_FALLBACK.search(test))


def asks_for_a_fallback(goal: str) -> bool:
    return bool(_ASKS_FOR_A_FALLBACK.search(goal))
