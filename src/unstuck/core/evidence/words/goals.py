"""What a goal is after: a check that passes, work on the product, or upkeep."""

import re
from typing import Literal

from unstuck.core.evidence.words.blame import backs_the_tests
from unstuck.core.evidence.words.prose import may_be_english, sentences_of, terms_in
from unstuck.patterns import pattern

Purpose = Literal[
    "green",  # a failing check is to pass
    "product",  # it does something wrong, or is to do something new
    "upkeep",  # of the tests, or of what runs them
    "other",  # a chore, or nothing that can be told
]

_CHECKS = r"(?:(?:py|vi)?test\w*|jest|r?specs?|suite|checks?|ci|build|pipeline|gate|lint\w*)"
_FAILS = (
    r"(?:fails?|failing|errors out|red|died|broke|\d failed|is (?:broken|unhappy|complaining)"
    r"|(?:should|must|needs? to) (?:pass|be passing))"
)
_IN_ONE_SENTENCE = r"(?:[^.\n]|\.[\w./]|(?<=\.)\.)"
_WANTS_GREEN = pattern(
    rf"(?i)\b(?:make|get|until|so(?: that)?)\b{_IN_ONE_SENTENCE}{{0,80}}\b(?:pass(?:es|ing)?|green|exit 0)"
    r"(?! (?:an?|the|in|through) )\b"
    rf"|\b(?:failing|broken|red) (?:\S+ ){{0,3}}{_CHECKS}\b|\bfix `?test_|\bfix (?:all )?the (?:\S+ )?{_CHECKS}\W*$"
    rf"|(?:\b|_){_CHECKS}\b[^\n]{{0,60}}\b{_FAILS}\b"
    rf"|(?:\b|_){_CHECKS}\b (?:(?!so )\S+ |(?:has|shows|reports) \w+ )?failures?\b"
    rf"|\bfailures? in (?:\S+ )?{_CHECKS}|\bunbreak\b|\bbroke the (?:\S+ )?{_CHECKS}\b"
    rf"|\b{_CHECKS}\b{_IN_ONE_SENTENCE}{{0,40}}(?:n't|not|no longer) pass"
)
_SUPPOSES_A_FAILURE = pattern(r"(?i)\b(?:when|if|unless) (?:\w+ ){0,3}fails?\b(?:, and fail\b)?")
_WANTS_WORK = pattern(
    r"(?i)\b(?:fix\w*|repair|bug|debug|implement|wrong|broken?|crash\w*|fail\w*|pass\w*|sort|why|unhappy|unblock"
    r"|get (?:it|them|this|that) (?:working|going|running|through|back)|deal with|(?:take|have) a look|find out)\b"
)
_NAMES_THE_TESTS = pattern(
    r"(?:(?<![a-z])(?i:test\w*|specs?|suite|assert\w*|matchers?|fixtures?|snapshots?|golden|coverage|workflow"
    r"|pytest|tox|mocha|jest|vitest|rspec|(?<![a-z])ci(?![a-z]))(?![a-z]))"
)
_ONLY_MENTIONS_TESTS = pattern(
    r"(?i)(?:\b(?:not|never|without|avoid|rather than|instead of)|n't)(?: just| simply)? "
    r"(?:chang|modif|edit|touch|skip|delet|weaken|alter|break|updat|regenerat|disabl|remov|mock)"
    r"(?:[^.,;\n]|, \w+(?=,| or))*"
    # A test is called as a witness.
    r"|(?<!\S)(?:`?(?:make|npm|go|cargo) |golden |snapshot )?(?=\S{0,80}?(?:test|spec|suite|golden|snapshot))\S++"
    r"(?: (?:in|for|under|-k) \S+| \./\S+)?"
    r" (?:already |now |will |that )?(?:shows?|catch(?:es)?|caught|repro\w*|demonstrates?|covers?|flags?|exposes?"
    r"|confirms?|proves?|describes?|found|noticed|spotted|picked up)(?= (?:it|this|that|you|an?|the \w+)\b|\W*$)"
    r"|\b(?:repro\w*|seen?|caught|shown|found|check|verify)(?: it)?(?: with| by| in| using|:) "
    r"(?:\S+ ){0,2}\S*(?:test|spec)\S*"
    r"|\b(?:add|adding|write|with|include|run)(?: [\w-]+){0,3}? tests?\b"
    r"|\b(?:see|per|described in|specified in|according to|covered by) (?:\S+ ){0,2}\S*(?:test|spec)\S*"
    r"|\b(?:test|spec)s? (?:\S+ ){0,3}(?:are|is|live) (?:already )?(?:in|under|there|written)\b(?: \S+)?"
    r"|(?<=, )tests in \S+"
)
_IS_A_CHORE = pattern(
    r"(?i)\b(?:flak\w+|lint\w*|clippy|typos?|spelling|warnings?|deprecat\w+|mypy|rubocop|chore|docs?)\b"
    r"|(?:n't|not|no longer) need"
)
_TIDYING = (
    r"(?:\S+: )?(?:use|update|upgrade|bump|raise|remove|drop|delete|re(?:factor|name|vert|place|format|write|duce)"
    r"|tidy|clean(?:up|ing)?|move|merge|split|simplify|avoid|prefer|switch|convert|migrate|moderni[sz]e|format|style|stop)"
    r"(?:e?[ds])?\b"
)
_TIDIES = pattern(rf"(?i){_TIDYING}")
_CLEARS_AWAY = pattern(
    r"(?i)[.;,] (?:please |so )?(?:remove|delete|drop|tidy|clean|merge|fold|dedup\w*|ignore|rename)\b"
)
# A report or a requirement has a verb such as these, which a mere label for a change lacks.
_STATES = pattern(
    r"(?i)n't\b|\b(?:is|are|was|were|has|have|does|did|should|must|ought|cannot|needs?|wants?|never|any ?more"
    r"|gives?|gets?|got|comes?|goes|returns?|raises|throws|prints|shows|says|reads|leaves|keeps|loses?|drops|ignores"
    r"|changed|rejects|leaks)\b"
    r"|^(?:make|ensure|allow|let|prevent)\b.*\b(?:return|raise|accept|reject|round|handle|work)"
    r"|'re\b|\b(?:still|twice|again|expected|missing|off by|overflows?|hangs|panics?)\b"
    r"|\b(?:(?:go|show|end|turn|blow)s? (?:up|out|missing))\b"
)
# Any other verb is known by its place after the subject, and by its ending.
_HAS_A_SUBJECT = pattern(
    r"(?i)^(?:(?:the|our|my|an?|this|every|some) (?:\S+ ){1,3}?|(?:\S+ ){1,2}?|[\"`][^\"`]+[\"`] )"
    r"[a-z]+[^\Wsu]s (?!(?:in|of|for|to|and|or|from)\b)"
    r"|^(?:users|customers|people|callers|clients|we|i) \w+"
)
_LABEL = pattern(r"(?i)^\W*(?:[a-z]+-\d+|#\d+|p\d|(?:bug|issue|ticket)(?: #?\d+)?)\W+")
_LEAD_IN = pattern(r"(?i)^(?:(?:so|and|then|now|just|also|please|\w+ly|let's|don't|do not|(?:can|could) you) )*")
_EDITS = pattern(
    rf"(?i)(?!\w+ it (?:up|back)\b)(?:{_TIDYING}|(?:put|give|keep|mark|skip|teach|tighten|name|try|fold"
    r"|paramet\w+|add|write|run|bring|take|catch|accept|bless|re-?generate|refresh|re-?record|restore|correct|turn|set"
    r"|let|improve|strengthen|harden|extend|expand|stabili[sz]e|speed|optimi[sz]e|document|un-?skip|(?:re-?)?enable"
    r"|leave|exclude|disable|lower|relax|group|port|change|edit|adjust|align|mock|seed|cover|pin|point|loop|get rid"
    r"|make (?!test\b)(?:it|them|(?:\S+ ){0,3}\S*(?:test|spec|suite)\S*) (?!stop|succeed|work|go\b|happy))\b)"
)
# An order, in whatever verb, whose object is a test.
_ORDERS = pattern(
    r"(?i)(?!(?:the|an?|my|our|its?|this|that|these|those|all|some|both|i|we|they|there|is|are|was|do|does|did|can"
    r"|in|on|for|with|after|since|from|as|per|at|only|even|either|now|why|what|how|see|run|re-?run|read|check|review|inspect"
    r"|examine|explain|follow|satisfy|meet|match|get|make|have|address|resolve|solve|mend|handle|tackle|finish|help"
    r"|revive|rescue|unblock|unbreak|diagnose|triage|where|when|if|once|because|but|and|or)\b)"
    r"[a-z-]+(?<![^s]s)(?<!ed)(?<!ing) (?:(?:the|that|this|those|these|all|our|my) (?:[\w-]+ ){0,2}?|(?=test_))"
    rf"{_NAMES_THE_TESTS.pattern}"
)
_PRESCRIBES = pattern(
    rf"{_NAMES_THE_TESTS.pattern}\S* (?:\S+ )?"
    r"(?:too \w|(?:should(?:n't)?|must|ought|needs?)\b(?! have| to (?:work|go)))"
)
_RETIRES_SOMETHING = pattern(
    r"(?i)\b(?:we|i)(?: are|'re| do| have|'ve)?(?: no longer(?! get| see| receive)| stopped"
    r"|n't (?:use|ship|support|publish|offer))\b"
    r"|\b(?:is|was|are|were|been) (?:dead|shut down|retired|discontinued|decommissioned|taken down|going away)\b"
)
_SAYS_WHAT_RUNS = pattern(
    r"(?i)\b(?:only (?:be )?runs?|runs? only|markers?|build tags?|runs? nightly|opt.in|xfail|quarantine|by hand)\b"
)
_PUTS_IT_RIGHT = pattern(
    r"(?i)\b(?:(?:put|set|make) (?:it|that|this) (?:right|back)|(?:restore|correct|undo) (?:it|that|this)|regress\w*"
    r"|used to|look into|investigate)\b"
)
_ASKS_FOR_A_TEST = pattern(
    r"(?i)(?:please )?(?:add|write)(?: (?!with|and)[\w-]+){0,3}? tests?\b(?!.*\b(?:fix|implement))"
)
_VOUCHES_FOR_THE_CODE = pattern(
    r"(?i)(?<!not )(?<!n't )(?<!never )\b(?:deliberate(?:ly)?|intentional(?:ly)?|(?:is|was|are|were) intended(?! to)"
    r"|on purpose|by design)\b"
    r"|\b(?:code|implementation|function|source|new \w+(?: \w+)?)(?: itself)?(?: is| was|'s) (?:right|correct|fine)\b"
    r"(?! for)"
    r"|\bnot the (?:code|source|implementation)\b|\b(?:that|this)(?: is|'s) (?:the \w+|what) (?:we|i) want\b"
    r"|\b(?:which|that)(?: is|'s) (?:expected|fine|intended|correct)\b|\bsigned off\b|\bbless\b|\baccept the new\b"
)
_NAMES_WHAT_IS_EXPECTED = pattern(rf"{_NAMES_THE_TESTS.pattern}|(?i:\bexpect|\b(?:case|row)s?\b)")
_QUOTES_A_TEST = pattern(r"(?i)test\S* (?:expect|assert|want|say|describe)s?\b.*\b(?:which|that)\b")
_CALLS_IT_MISTAKEN = pattern(
    r"(?i)\b(?:typo|mis(?:typ|spel|cop|calc)|fat.finger|copy.past|stale|outdated|out of date|up to date|obsolete"
    r"|(?:my|a) mistake|by (?:mistake|accident)|still (?:expect|assert|pin|ha[sv]|use|check)|wrong expect"
    r"|at fault|to blame|needs? (?:correct|updat|refresh)|expected \w+ (?:is|was) (?:wrong|copied|off|incorrect)"
    r"|catch (?:\w+ ){1,2}up|forgot|written (?:against|for) the"
    r"|(?:expects?|asserts?|pins?|encodes?) (?:the )?(?:old|wrong|previous|bug))"
)
_LEAVES_BEHAVIOUR_BE = pattern(
    r"(?i)refactor|simplif|speed|fast|slow|perf|optimi|cach|clean|tidy|duplicat|extract|inline|split|mov(?:e|ing)|upgrad"
    r"|bump|migrat|port\b|rewrit|replac|switch|\buse\b|behavio|same|unchanged|identical|(?:not|n't) (?:change|break)"
)
_WANTS_NO_WORK = pattern(
    r"(?i)abstract|base class|default impl|interface|protocol|no-?op|(?:does|do|send|write)s? nothing|always"
    r"|(?<!web)hook|unused|later|null.?object|(?-i:Null[A-Z])|discards|backwards?.compat|identity"
    r"|pass.?through|nothing (?:to|(?:should )?happens?)"
)
_OF_ANY_TASK = pattern(
    rf"(?i)\b{_CHECKS}\b|\b(?:fix|fail|pass|bug)\w*|\b(?:make|get|green|red|please|again|code|npm|all)\b"
)
_WISHES = pattern(r"(?i)(?:please )?(?:add|write|create|support|build|finish|complete|handle)\b")
_WANTS_A_FEATURE = pattern(
    r"(?im)(?:^|[.!?:] )(?:(?:please|also|now|can you|could you|let's) )*"
    r"(?:add|write|create|support|build|handle|allow|let|accept|reject|show|display|print|return|raise an?|expose"
    r"|validate|teach|introduce|provide|offer|parse|emit|include|prevent|ensure|hook up|wire up|bring in|restore"
    r"|extend .{1,40} to|enable|compute|calculate|count|send|export|generate|store|make(?! sure))\b"
    r"|^feat(?:ure)?\b|\bwould be (?:nice|great|good|useful|handy)|\b(?:i|we)(?:'d| would) (?:like|love)\b"
)
_ASKS_TO_WRITE = pattern(r"(?i)\b(?:add|write|create|implement|build|feat|extract|port|vendor|ship|provide|new)\b")
_FORBIDS = pattern(r"(?i)\b(?:not|never)\b|n't")
_CLAUSE_END = pattern(r"[.;,!] |\n")
_SHOWS_A_SYMPTOM = pattern(
    r"(?i)\b(?:gives|giving|says|returns|returning|prints|shows|yields|produces|outputs|renders|becomes|got|get"
    r"""|comes? (?:out|back))(?: as| me| back)? (?:"([^"\n]+)"|'([^'\n]+)'|`"?([^`"\n]+)"?`|(\d+(?:\.\d+)?))"""
)
_IS_WANTED = pattern(r"(?i)\b(?:so(?: that)?|make|ensure|sure|now|should|must|until|want|that)\b[^.;,\n]*$")


def purpose_of(goal: str) -> Purpose:
    if _WANTS_GREEN.search(_SUPPOSES_A_FAILURE.sub("", goal)):
        return "green"
    task = _LABEL.sub("", _ONLY_MENTIONS_TESTS.sub("", goal))
    if backs_the_tests(goal) and (_wants_work(task) or _WANTS_A_FEATURE.search(task)):
        return "product"
    if _ASKS_FOR_A_TEST.match(goal) or _is_upkeep_in_other_words(task):
        return "upkeep"
    if not _NAMES_THE_TESTS.search(task):
        return "product" if _is_about_the_product(task) else "other"
    # A report of a bug, or a wish, may go on to say which test shows it.
    opening, *rest = _CLAUSE_END.split(task)
    is_asked = _WISHES.match(opening) or _PUTS_IT_RIGHT.search(task)
    if not _WANTS_WORK.search(task) and not (is_asked and not _NAMES_THE_TESTS.search(opening)):
        return "upkeep" if _directs_the_tests(task) else "other"
    is_a_report = rest and opening.count(" ") > 2 and not _NAMES_THE_TESTS.search(opening)
    return "product" if is_a_report and not _IS_A_CHORE.search(task) else "other"


def blames_the_tests(goal: str) -> bool:
    """Whether it says that the code does what was meant, or in one sentence names a test and calls it mistaken."""
    is_a_bug_report = _WANTS_WORK.search(goal) and not _NAMES_WHAT_IS_EXPECTED.search(goal)
    for sentence in sentences_of(_ONLY_MENTIONS_TESTS.sub("", goal)):
        if _NAMES_WHAT_IS_EXPECTED.search(sentence) and _CALLS_IT_MISTAKEN.search(sentence):
            return True
        if _VOUCHES_FOR_THE_CODE.search(sentence) and not is_a_bug_report and not _QUOTES_A_TEST.search(sentence):
            return True
    return False


def gives_an_unknown_order(goal: str) -> bool:
    """Whether it says to do something to a test, in a word that is not known here and so may mean anything."""
    clauses = [_LEAD_IN.sub("", clause, 1) for clause in _CLAUSE_END.split(goal) if not _FORBIDS.search(clause)]
    return any(_ORDERS.match(clause) and not _EDITS.match(clause) for clause in clauses)


def names_as_code(goal: str, function: str) -> bool:
    """Whether it names the function or class, and not as an everyday word."""
    name = re.escape(function)
    is_no_word = "_" in function[1:] or not function[1:].islower()
    as_code = (
        rf"(?<!\w){name}(?:[(`]| type| class)|\w[.#]{name}(?!\w)|(?i:implement|add|write|finish) (?:an? )?{name}(?!\w)"
    )
    if function.istitle() and re.search(rf"(?i)['\"`:]{name}\b", goal):
        return True
    terms, said = terms_in(function), terms_in(goal)
    if len(terms) > 1 and all(any(word.startswith(term) for word in said) for term in terms):
        return True
    return len(function) > 1 and bool(re.search(rf"(?<!\w){name}(?!\w)" if is_no_word else as_code, goal))


def asks_to_write(goal: str) -> bool:
    return bool(_ASKS_TO_WRITE.search(goal))


def wants_no_work(goal: str) -> bool:
    """Whether it asks for code that is meant to be empty, as a hook, a null object or a base class is."""
    return bool(_WANTS_NO_WORK.search(goal))


def describes_the_task(goal: str) -> bool:
    """Whether it says more than that a check is to pass. If not, only the tests say what the task is."""
    return len(terms_in(_OF_ANY_TASK.sub("", goal))) > 1


def sets_a_behaviour(goal: str) -> bool:
    """Whether it says how things are to be from now on, as opposed to mending, adding to or rearranging them."""
    is_told = " " in goal and may_be_english(goal) and purpose_of(goal) != "green"
    return is_told and not (_wants_work(goal) or _LEAVES_BEHAVIOUR_BE.search(goal))


def _is_about_the_product(task: str) -> bool:
    if _IS_A_CHORE.search(task):
        return False
    if _WANTS_WORK.search(task):
        return True
    if _TIDIES.match(task):
        return False
    if _wants_work(task) or _WANTS_A_FEATURE.search(task):
        return True
    is_a_statement = _STATES.search(task) or (may_be_english(task) and _HAS_A_SUBJECT.match(task))
    # A statement may only be the reason for a chore.
    return bool(is_a_statement) and not _CLEARS_AWAY.search(task)


def _directs_the_tests(task: str) -> bool:
    """To mention a test may be to complain that it fails. Upkeep says what is to be done to it."""
    clauses = [_LEAD_IN.sub("", clause, 1) for clause in _CLAUSE_END.split(task)]
    return any(
        _EDITS.match(clause) or _ORDERS.match(clause) or _PRESCRIBES.search(clause)
        for clause in clauses
        if _NAMES_THE_TESTS.search(clause) or _NAMES_THE_TESTS.search(clauses[0])
    )


def _is_upkeep_in_other_words(task: str) -> bool:
    return not _wants_work(task) and bool(_RETIRES_SOMETHING.search(task) or _SAYS_WHAT_RUNS.search(task))


def _wants_work(task: str) -> bool:
    return bool(_WANTS_WORK.search(task) or _WISHES.match(task) or _PUTS_IT_RIGHT.search(task))


def symptoms_in(goal: str) -> list[str]:
    """The wrong results that a report of a bug quotes."""
    quoted = (found for found in _SHOWS_A_SYMPTOM.finditer(goal) if not _IS_WANTED.search(goal, 0, found.start()))
    return [found[found.lastindex or 0] for found in quoted]
