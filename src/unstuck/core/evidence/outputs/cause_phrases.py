"""Names the cause of an error from its own words."""

from functools import lru_cache

from unstuck.causes import Cause
from unstuck.hints import Hints
from unstuck.patterns import pattern

# What an assertion quotes is the test's data: `assert 403 == 200` is wrong behaviour, not a denial.
_ASSERTIONS = ("assert", "expect(", "expected:", "expected <", "not equal", "comparisonfailure")

# Tried in order, on the error in lower case.
PHRASES: dict[Cause, tuple[str, ...]] = {
    "permission-denied": (
        *("permission denied", "permissionerror", "operation not permitted", "eacces", "eperm"),
        *("read-only file system", "access denied", "access is denied", "accessdenied", "insufficient permission"),
        *("are you root", "authentication failed", "authentication required", "bad credentials"),
        *("could not read username", "not authorized", "401 unauthorized", "403 forbidden", "invalid api key"),
        *("not accessible by", "hook error", "by hook", "hook declined", "by policy", "has been denied", "was denied"),
        *("blocked:", "command rejected", "script failed (code", "action was rejected", "requires approval"),
        *("requested permissions", "was blocked", "protected branch", "externally-managed-environment"),
        *("a password is required", "outside the allowed", "within one of the workspace", "403: forbidden"),
    ),
    "network": (
        *("connection refused", "connectionrefused", "econnrefused", "connection reset", "econnreset", "enotfound "),
        *("could not resolve host", "temporary failure in name resolution", "temporary failure resolving"),
        *("eai_again", "name or service not known", "nodename nor servname", "no such host", "unknownhost"),
        *("unable to resolve host", "network is unreachable", "no route to host", "connection timed out", "etimedout"),
        *("i/o timeout", "failed to connect", "couldn't connect", "could not connect", "cannot connect"),
        *("error connecting to", "connectionerror", "connecterror", "connecttimeout", "max retries exceeded"),
        *("proxyerror", "fetch failed", "too many requests", "rate limit", "bad gateway", "service unavailable"),
        *("gateway timeout", "socket hang up", "certificate verify failed", "ssl certificate problem"),
        *("tls handshake", "could not transfer artifact", "dns error", "connection failed"),
    ),
    "infrastructure": (
        *("timed out", "timeouterror", "timeoutexpired", "exceeded timeout", "deadline exceeded", "out of memory"),
        *("outofmemory", "memoryerror", "cannot allocate memory", "oomkilled", "signal: killed", "no space left"),
        *("enospc", "disk quota exceeded", "too many open files", "resource temporarily unavailable"),
        *("lost communication with the server", "received a shutdown signal", "exceeded the maximum execution time"),
    ),
    "import-error": (
        *("modulenotfounderror", "importerror", "no module named", "cannot find module", "module not found"),
        *("module_not_found", "failed to resolve import", "cannot find package", "no required module provides"),
        *("missing go.sum entry", "is not in std", "unresolved import", "can't find crate", "could not be resolved"),
        *("classnotfound", "noclassdeffound", "cannot load such file", "could not find or load main class"),
        *("cannot find implementation or library stub", "cannot open shared object", "could not resolve dependencies"),
        *("no matching distribution", "could not find a version that satisfies", "does not provide an export"),
        "is not in goroot",
    ),
    "syntax-error": (
        *("syntaxerror", "indentationerror", "taberror", "syntax error", "invalid-syntax", "invalid syntax"),
        *("[syntax]", "parse error", "parsing error", "unexpected token", "unclosed delimiter"),
        *("unexpected closing delimiter", "illegal start of", "reached end of file while parsing", "' expected"),
        *("> expected", "; expected", "expected ';'", "expected \u2018;\u2019", "expected `;`", "expected one of"),
        *("expected expression", "unterminated", "expected declaration", "was not closed", "not a statement"),
        *("or enum expected", "or record expected", "', found ", "missing ',' "),
    ),
    "type-error": (
        *("typeerror", "attributeerror", "nomethoderror", "classcastexception", "invalidcastexception"),
        *("mismatched types", "incompatible type", "is not assignable", "cannot convert", "interface conversion"),
    ),
    "tool-error": (
        *("command not found", ": not found", "is not recognized as", "no such file or directory", "enoent"),
        *("does not exist", "not a directory", "is a directory", "can't open file", "executable file not found"),
        *("usage:", "unrecognized argument", "unrecognized option", "unknown option", "unknown flag"),
        *("invalid option", "unknown command", "illegal option", "no such option", "invalid choice"),
        *("flag provided but not defined", "arguments are required", "missing script", "no rule to make target"),
        *("not a git repository", "pathspec", "file or directory not found", "unable to locate package"),
        *("bad substitution", "event not found", "java_home", "no installation candidate", "can't find rust compiler"),
        *("is not installed", "directory not found", "not a valid statement separator"),
    ),
}
_HINTS = Hints(PHRASES)
_STATUS_CAUSES: dict[str, Cause] = {"401": "permission-denied", "403": "permission-denied", "429": "network"}
_HTTP_STATUS = pattern(
    r"(?:http(?:/[\d.]{1,3})?(?: ?error)?|status(?:[ _]?code)?|returned error|error code)[:= ]{1,2}(40[13]|429|5\d\d)\b"
)
_SHELL_SYNTAX = (
    "syntax error near unexpected",
    "unexpected eof while looking",
    "parse error near",
    "syntax error: unexpected end of file",
)

_PATH = r"[ '\u2018\"]([^\s'\u2018\u2019\"]+)['\u2019\"]?"
_DENIED_PATH = pattern(
    rf"{_PATH}: (?:\[Errno \d+\] )?(?:[Pp]ermission denied|[Oo]peration not permitted|[Rr]ead-only file system)"
)
_DENIED_IN_NODE = pattern(r"E(?:ACCES|PERM|ROFS): [a-z -]+, \w+ '([^']+)'")
_STRAY_CHARACTER = pattern(r"sh: (?:line \d+: )?[:,!]\S{0,200}: (?:command not found|No such file)")
# Faults that many commands can meet, each in its own words: (hint, name, the thing at fault).
_SHARED_FAULTS = (
    ("Permission denied: '", "access denied to", pattern(r"Permission denied: '([^']+)'")),
    ("not permitted: '", "access denied to", pattern(r"not permitted: '([^']+)'")),
    ("file system: '", "access denied to", pattern(r"Read-only file system: '([^']+)'")),
    ("EACCES: ", "access denied to", _DENIED_IN_NODE),
    ("EPERM: ", "access denied to", _DENIED_IN_NODE),
    ("EROFS: ", "access denied to", _DENIED_IN_NODE),
    ("ermission denied", "access denied to", _DENIED_PATH),
    ("peration not permitted", "access denied to", _DENIED_PATH),
    ("ead-only file system", "access denied to", _DENIED_PATH),
    ("denied: ", "access denied to", pattern(r"permission denied: (\S+)$")),
    ("command not found: ", "missing program", pattern(r"command not found: (\S+)")),
    ("not found", "missing program", pattern(r"(?:^|: )([^:\s]+): (?:command )?not found")),
    ("not recognized as", "missing program", pattern(r"'([^'\s]+)' is not recognized as")),
    ("executable file not", "missing program", pattern(r'"([^"\s]+)": executable file not found')),
    ("matching version found", "no such version of", pattern(r"version found for (@?[^@\s]+)@")),
    ("find any versions", "no such version of", pattern(r'versions for "([^"]+)"')),
    ("No version matching", "no such version of", pattern(r'for specifier "([^"]+)"')),
    ("No matching distribution", "no such version of", pattern(r"found for ([\w.-]+)")),
    ("satisfies the requirement", "no such version of", pattern(r"the requirement ([\w.-]+)")),
    ("there is no version of", "no such version of", pattern(r"no version of ([\w.-]+)")),
    ("select a version", "no such version of", pattern(r"for the requirement `([\w-]+)")),
    ("unknown revision", "no such version of", pattern(r"([\w./-]+)@\S+: .{0,80}unknown revision")),
    ("Could not find a valid gem", "no such version of", pattern(r"valid gem '([^']+)'")),
    ("Could not find artifact", "no such version of", pattern(r"find artifact ([\w.-]+:[\w.-]+)")),
    ("' was not found", "no such version of", pattern(r"Version '[^']+' for '([^']+)'")),
    ("manifest for ", "no such version of", pattern(r"manifest for (\S+):[\w.-]+ not found")),
    ("no chart version", "no such version of", pattern(r'chart "([^"]+)" matching')),
    ("models/", "no such", pattern(r"\b(model)s/\S+ is not found")),
    ("The model ", "no such", pattern(r"The (model) \S+ does not exist")),
    ("not_found_error", "no such", pattern(r"\b(model): ")),
    ("Can't load ", "no download of", pattern(r"Can't load (?:the )?\w+ (?:for|of) '([^']+)'")),
    ("No module named", "missing module", pattern(r"No module named '?([\w.]+)")),
    ("Cannot find ", "missing module", pattern(r"Cannot find (?:module|package) '([^'\s]+)'")),
    ("resolve host", "unresolved host", pattern(r"resolve host(?:name| address)?:? ['\u2018]?([\w.-]*\w)")),
    ("o resolve '", "unresolved host", pattern(r"to resolve '([\w.-]+)'")),
    ("failure resolving", "unresolved host", pattern(r"failure resolving '([\w.-]+)'")),
    ("getaddrinfo E", "unresolved host", pattern(r"getaddrinfo E[A-Z_]+ ([\w.-]+)")),
    ("no such host", "unresolved host", pattern(r"lookup ([\w.-]+)(?: on \S+)?: no such host")),
    ("No such file or directory: '", "missing path", pattern(r"No such file or directory: '([^']+)'")),
    ("No such file", "missing path", pattern(rf"{_PATH}: (?:\[Errno 2\] )?No such file or dir")),
)


@lru_cache(maxsize=256)  # One error is asked about several times, and comes again.
def cause_of(error: str, otherwise: Cause = "unknown") -> Cause:
    """The most specific cause that the error states. Pass it no test name and no source text."""
    words = error.lower()
    if words == "killed" or " Killed  " in error:
        return "infrastructure"
    if any(phrase in words[:60] for phrase in _ASSERTIONS):
        return "test-failure"
    if any(phrase in words for phrase in _SHELL_SYNTAX):
        return "tool-error"
    if ("40" in words or "429" in words or "50" in words) and (status := _HTTP_STATUS.search(words)):
        return _STATUS_CAUSES.get(status[1], "network")
    return next(iter(_HINTS.names_for(words)), otherwise)


def shared_fault(error: str) -> str | None:
    """A name for the fault that is the same whichever program met it."""
    if "sh: " in error and _STRAY_CHARACTER.search(error):
        return "stray character before the command"
    for hint, name, subject in _SHARED_FAULTS:
        if hint in error and (match := subject.search(error)):
            return f"{name} {match[1]}"
    return None
