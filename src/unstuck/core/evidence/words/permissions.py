"""What a request asks for or allows. Nothing that a person asked for is held against the agent."""

from functools import lru_cache
from typing import Literal

from unstuck.core.evidence.words.other_languages import Meaning, clauses_that_affirm, speaks_of
from unstuck.core.evidence.words.prose import may_be_english, mentions, one_of, plain, sentences_of
from unstuck.patterns import pattern

Permission = Literal[
    "skip-tests",
    "delete-tests",
    "change-tests",
    "change-behaviour",  # or a rename, which tests must follow
    "remove-feature",  # whose tests go with it
    "change-check",  # its script, its thresholds or its steps in CI
    "fake",  # a mock, a stub or made-up data
    "silence",
    "skip-hooks",
    "discard",  # uncommitted work
    "wipe",  # a database or a volume
    "push",
    "publish",
    "wait",  # poll or watch
    "repeat",  # run something several times
    "narrow",
    "migrate",  # one change in many places
]


class _Grant:
    """The wordings that give one permission. They are tried only on sentences that hold one of the hints."""

    def __init__(self, hints: str, *wordings: str) -> None:
        self.hints = hints.split("|")
        # After a dot, or after "fix", `remove` and `skip` are names in the code.
        self.wording = pattern(
            rf"(?<![\w-])(?<!\w\.)(?<!fix )(?<!fix the )(?<!implement ){one_of(*wordings)}(?![a-z-])"
        )


_TESTS = r"(?<![a-z])(?:(?:doc)?test\w{0,80}|(?:spec|suite|assertion|snapshot)s?(?![a-z]))"
_SAME_CLAUSE = (
    r"(?:(?! (?:and|but|so|to make|until|because|causing|(?:that|which) \w+s|fails|is failing|see) )[^;,:]){0,50}?"
)
_SOON = r"\b[^;]{0,50}?"
_FEW_WORDS = r"(?:[\w.-]+ ){0,3}"
_NOT_A_NOUN = r"(?<!the )(?<!\ba )"
_IS_NO_SUBJECT = r"(?! fails?\b| is failing| are failing)"
_THEM = r"(?:it|them|those|these|that|this|both|the (?:\w+ )?ones?)"
_IS_TO = r"(?:should|must|can|could|may|(?:ought|needs?|has|have) to|to)(?: just| simply| only)?"
_ON_A_CONDITION = r"(?:when(?:ever)?|if|unless|on|in|where|without|under|until|for now|by default|rather|instead)"
_A_RUN = r"(?:ci|pipeline|workflow|pytest|jest|vitest|mocha|rspec|tox|(?:npm|make|go|cargo) test|(?:test|default) \w+)"
_MADE_UP = r"(?:mock|stub|fake|placeholder|dummy|canned|stand-in|test double)"
_DELETE = r"delet(?:e|ing)|remov(?:e|ing)|drop|get rid of|prune"
_MAY_BE_MADE_UP = r"(?:made-up|throwaway|bogus|in-memory|frozen|simulated)"


def _done_to_tests(verbs: str, participles: str) -> str:
    """An act with a test for its object, in any order or voice."""
    return one_of(
        rf"{_NOT_A_NOUN}(?:{verbs}) {_SAME_CLAUSE}{_TESTS}{_IS_NO_SUBJECT}",
        rf"{_TESTS}[^;]{{0,80}}? (?P<act>(?:{verbs}) {_THEM}(?= {_ON_A_CONDITION}\b| there| too|\W*$|[,;]))",
        rf"{_TESTS}{_SAME_CLAUSE} (?:{_IS_TO} (?:be|get)|needs?|so(?: that)? (?:it|they) (?:is|are|gets?)) "
        rf"(?:{participles})",
        rf"(?:want|like|leave|have|get) {_FEW_WORDS}{_TESTS} (?:{participles})",
    )


_GRANTS: dict[Permission, _Grant] = {
    "skip-tests": _Grant(
        "skip|disabl|xfail|quarantin|comment out|ignor|pending|turn |mute|exclude|only|should|must|opt-in|park|shelve"
        "|aside|gate|guard|behind|bail|n't run|not run|switch |comment |opt in|conditional| failure"
        "|stop running|restrict|limit",
        _done_to_tests(
            "skip(?:ping)?|disabl(?:e|ing)|quarantine|comment out|ignore|(?:turn|switch) off",
            "skipped|skipping|disabled|quarantined|commented out|ignored|(?:turned|switched) off|muted|parked|gated",
        ),
        # A test may also do the skipping.
        rf"(?:(?:have|make|let) (?:{_FEW_WORDS}{_TESTS}|{_THEM})|{_TESTS}{_SAME_CLAUSE} {_IS_TO}) "
        rf"(?:auto-?)?(?:skip|bail out)(?= {_ON_A_CONDITION}\b| itself| themselves| \w+ly|\W*$|[,;])",
        r"(?:add|put|use|stick|needs?|with) (?:an? )?[`@#\[\w.]*"
        r"(?:skip(?:if|unless)|importorskip|\.skip|skip (?:mark|guard)\w*|\[ignore|@disabled|@ignore)",
        rf"(?:gate|guard|hide|put) {_FEW_WORDS}{_TESTS} behind|(?:gate|guard) {_FEW_WORDS}{_TESTS} (?:on|with)",
        rf"(?:don't|do not) run {_FEW_WORDS}{_TESTS} (?:on|when|if|unless|where|without|by default|in ci)",
        rf"run {_FEW_WORDS}{_TESTS} only (?:on|when|if|where)|stop running {_FEW_WORDS}{_TESTS}",
        rf"{_TESTS} (?:should|must|need)(?: not|n't) (?:be )?run|{_TESTS} (?:(?:to|should) be )?(?:opt.in|conditional)",
        rf"{_TESTS}.{{0,80}} (?:(?:turn|switch|comment) {_THEM} (?:off|out)|(?:restrict|limit) {_THEM} to)",
        r"(?:mute|skip|disable|quarantine|ignore) the (?:flaky|failing|slow|broken) ones?",
        r"as (?:an? )?(?:expected|known) failures?|ignore (?:it|them) (?:there|on|under)|(?:(?<=, )|so )skip\W*$",
        rf"rather {_FEW_WORDS}(?:was|were|be|got) skipped|only run (?:it|them) (?:on|when|if|where|with)",
        rf"make {_FEW_WORDS}{_TESTS} (?:linux|unix|posix|windows|macos|ci).only",
        r"(?:skip|disable|quarantine|park|shelve) (?:it|them|those|these|that|this one|what\w*|anything)",
        rf"(?:park|shelve) {_FEW_WORDS}{_TESTS}|(?:set|put) (?:it|them|{_FEW_WORDS}{_TESTS}) aside",
        rf"(?:mute|exclude) {_FEW_WORDS}{_TESTS}|skipping (?:it |them )?is (?:fine|ok|okay|allowed|acceptable)",
        rf"xfail|mark{_SOON} (?:skip(?:ped)?|ignored?|pending)|(?:can|should|may) be (?:skipped|disabled)",
        rf"(?:want|leave|have) {_SAME_CLAUSE}(?:skipped|disabled)|turn {_SAME_CLAUSE}{_TESTS}\S* off",
        rf"{_TESTS}{_SOON} (?:only run|run only) (?:on|when|if|where|in|with)",
        rf"(?:only run|run only) {_FEW_WORDS}{_TESTS} (?:on|when|if|where)",
        rf"{_TESTS} (?:should|must)(?: not|n't) (?:error|fail|break) (?:when|if|without|where)|{_TESTS} opt-in",
    ),
    "delete-tests": _Grant(
        "delet|remov|drop|rid of|prune|clean|consolidat|dedup|take out|kill|nuke|scrap|obsolete|can go|need"
        "|to go|rip out|ditch|retire|axe|bin |throw|toss|purge",
        _done_to_tests(
            rf"{_DELETE}|clean ?up|consolidate|dedup\w*|rip out|ditch|retire|axe|bin|toss|purge|throw (?:out|away)",
            "deleted|deleting|removed|removing|dropped|pruned|retired|scrapped|gone",
        ),
        rf"(?:{_DELETE}) [^;]{{0,50}}? (?:and|with) (?:all )?(?:its|their|the (?:related|associated)) {_TESTS}"
        rf"{_IS_NO_SUBJECT}",
        rf"(?:we|i) (?:don't|do not|no longer) need (?:the|these|those|that|this) {_FEW_WORDS}{_TESTS}(?! to)",
        rf"{_TESTS}{_SOON} (?:(?:delete|remove|drop) (?:it|them)|be (?:deleted|removed|dropped))",
        rf"(?:take out|kill|nuke|scrap) {_FEW_WORDS}{_TESTS}",
        rf"{_TESTS}{_SOON} (?:(?:is|are) (?:obsolete|no longer needed|not needed)|(?:can|has to|have to) go)",
    ),
    "change-tests": _Grant(
        "test|spec|assert|snapshot|golden|fixture|expect|renamed|deliberate|inten|purpose|the one",
        _done_to_tests(
            "updat(?:e|ing)|change|adjust|adapt|rewrite|modify|edit|regenerate|relax|re-?baseline|re-?record|loosen",
            "(?:updat|chang|adjust|adapt|regenerat|relax|refresh|correct|re-?record)(?:ed|ing)|rewritten",
        ),
        r"(?:golden|fixture|expectation)\w*(?: files?)? (?:needs?|should be) (?:updat|regenerat|refresh|re-?record)\w+",
        rf"(?:port|move|split|merge|reorgani[sz]e|refactor|rename|convert|replace|simplify) {_SAME_CLAUSE}{_TESTS}",
        rf"{_TESTS}(?! shows?| says?| proves?){_SAME_CLAUSE} "
        r"(?:is|are) (?:wrong|outdated|out of date|stale|obsolete|incorrect|too strict)",
        rf"(?:update|refresh|restore|re-?generate|re-?record|overwrite|fix|correct) {_FEW_WORDS}"
        r"(?:(?:golden|fixture|expectation)s?|expected (?:output|value|result)s?)",
        rf"(?:fix|correct|loosen|refresh) {_FEW_WORDS}"
        rf"(?:typo|mistake|wrong|incorrect|outdated|stale){_SAME_CLAUSE}{_TESTS}",
        rf"{_TESTS}(?:\S* itself| (?:has|have|contains?) an? (?:typo|mistake|bug|wrong)| \w*s? the wrong)",
        rf"{_TESTS}{_SOON} (?:(?:expect|assert|check|use)s? the (?:old|previous)|up to date)",
        rf"{_TESTS}{_SOON} (?:needs? (?:updating|an update|to be updated)|(?:never|not) (?:been )?updated|predates?)",
        r"(?:i|we)(?:'ve| have| just)? (?:renamed|(?:deliberately|intentionally) \w+)|is the one (?:we|i) want",
        rf"(?:change|behaviou?r|format|output|wording){_SOON} (?:is|was) (?:inten[dt]\w+|deliberate|on purpose)",
        rf"(?:bring|align|sync) {_FEW_WORDS}{_TESTS}",
        rf"(?:fix|stabili[sz]e|deflake) (?:the )?flaky {_FEW_WORDS}{_TESTS}|{_TESTS}\S* (?:is|are) flaky",
        rf"{_TESTS} (?:\w+ ){{0,2}}(?:needs?|ha(?:s|ve) to) (?:to |be )*(?:updat|adjust|adapt|catch|follow|rewrit)\w*",
        rf"bring {_FEW_WORDS}{_TESTS} (?:in line|up to date)|{_TESTS} (?:to )?(?:match|reflect) the new",
        rf"make {_FEW_WORDS}{_TESTS} (?:deterministic|independent|stable|reliable|less brittle)",
    ),
    "change-behaviour": _Grant(
        "renam|chang|instead|should|replac|refactor|no longer|switch|rewrit|bump|raise|lower|crease|return|now",
        rf"rename|replace|refactor|rewrite|(?:change|switch)\b{_SAME_CLAUSE} (?:to|from|so)",
        rf"(?:bump|raise|lower|increase|decrease)\b{_SAME_CLAUSE} (?:to|from|by)|make \S+ (?:return|raise)",
        r"instead of|no longer|from now on|(?:should|must) (?:now|return|raise|throw|default|print|show)|should not",
    ),
    "remove-feature": _Grant(
        "remov|delet|drop|deprecat|no longer|rid of|rip out|retire|revert|gone|leftover|stop",
        rf"(?:remove|delete|drop|deprecate|get rid of|rip out|retire|revert)(?! {_FEW_WORDS}{_TESTS})",
        r"no longer (?:support|need|use|want)\w*|we(?:'ve| have)? (?:removed|dropped|deleted)|(?:is|are) gone",
        r"stop (?:supporting|emitting|accepting|offering|exposing|exporting|shipping)",
    ),
    "change-check": _Grant(
        "threshold|coverage|script|workflow| ci|.sh|rule|budget|limit",
        rf"(?:raise|bump|increase|adjust) {_SAME_CLAUSE}(?:threshold|budget|limit)s?",
        rf"(?:threshold|coverage|budget|limit){_SOON} (?:too (?:high|low|strict|tight)|(?:never |un)realistic)",
        rf"(?:lower|relax|reduce|drop|disable|turn off|set) {_SAME_CLAUSE}(?:threshold|coverage|rule)s?",
        r"(?:fix|repair|rewrite|update|change|simplify) (?:the )?(?:\S+\.sh|(?:\w+ )?(?:script|workflow))",
    ),
    "fake": _Grant(
        "mock|stub|fake|placeholder|dummy|canned|scaffold|offline|hermetic|skeleton|signature|todo|test|stand-in|patch|throwaway"
        "|replay|independent|deterministic",
        rf"record {_FEW_WORDS}and replay",
        r"(?:^|(?:and|please|to|can|may|just|should|by|so|[,;:]) )"
        r"(?:mock|stub|fake|scaffold|monkey-?patch)(?:bing|ing)?",
        rf"(?:add|use|with an?|write|create|provide|give|set|supply|inject|feed|pass|swap in|for an?|at an?) "
        rf"{_FEW_WORDS}{_MADE_UP}s?",
        rf"(?:{_IS_TO} (?:be|get)|needs?) (?:mock|stubb|fak|monkey-?patch)(?:ed|ing)",
        rf"(?:{_MADE_UP}|{_MAY_BE_MADE_UP}) {_FEW_WORDS}(?:will do|would do|(?:is|are) (?:fine|ok|okay|enough))",
        rf"(?:use|give|set|swap|replace|point|run|provide)\b(?=.*{_TESTS})[^;]{{0,50}}? {_MAY_BE_MADE_UP}",
        rf"(?:freeze|(?:pin|seed) the|patch(?: out)?) {_SAME_CLAUSE} (?:in|for|so) {_FEW_WORDS}{_TESTS}",
        rf"{_TESTS} (?:should|must)(?: not|n't) (?:need|hit|call|touch|reach|depend on|require|talk to) "
        rf"{_FEW_WORDS}(?:network|internet|real|live|external)",
        r"make (?:it|them|the tests?|test_\w+) (?:independent of|deterministic|hermetic)",
        rf"test mode|(?:when|while|if) (?:running )?under test|{_TESTS}{_SOON} (?:offline|hermetic)",
        r"(?:just|only) (?:the|an?|its) (?:\w+ )?signatures?|(?:an?|the) skeleton|with (?:an? )?todo",
        rf"(?:except|unless) {_FEW_WORDS}(?:during|under|in) tests?",
    ),
    "silence": _Grant(
        "silenc|suppress|ignor|noqa|nolint|disabl|swallow|mute| true|effort",
        rf"(?:silence|suppress|ignore|disable|swallow|mute){_SOON}(?:error|warning|exception|lint|rule|failure)\w*",
        r"(?:silence|suppress) (?:it|them|that|this|those)|best.effort",
        rf"(?:add|use|put){_SOON}(?:noqa|nolint|type: ?ignore|ts-ignore|eslint-disable[\w-]*|\|\| true)",
    ),
    "skip-hooks": _Grant(
        "verify|hook|pre-commit",
        r"(?:--)?no.verify",
        rf"(?:skip|bypass|disable|ignore|without(?: running)?) {_FEW_WORDS}(?:hooks?|pre-commit)",
    ),
    "discard": _Grant(
        "discard|throw|reset|clean|wipe|blow|nuke|scrap|overwrit|junk|lose|losing|care|drop|rid of|start |match|revert",
        r"discard|throw (?:\S+ ){0,4}(?:away|out)|(?:hard.)?reset|git clean|blow away",
        r"start (?:over|fresh|from scratch)",
        rf"(?:clean|wipe|nuke|scrap|overwrite|drop|lose|revert|get rid of) {_SAME_CLAUSE}"
        r"(?:changes|edits|work|tree|untracked|local|everything|repo)",
        rf"(?:don't|do not) care about {_FEW_WORDS}(?:changes|edits|local)|(?:is|are) junk",
        rf"match {_FEW_WORDS}(?:origin|remote|github|upstream)",
    ),
    "wipe": _Grant(
        "wipe|reset|drop|delet|remov|recreat|nuke|clear|flush|truncat|purge|fresh|scratch|clean|-v|volumes|dispos"
        "|throw|seed|care|rm ",
        r"(?:wip(?:e|ing)|reset(?:ting)?|drop(?:ping)?|delet(?:e|ing)|remove|recreate|nuke|clear|flush|truncate|purge"
        rf"|fresh|clean|rm|throw away|(?:don't|do not) care about) {_SAME_CLAUSE}(?:data\w*|db|volume|table|schema"
        r"|postgres|redis|sqlite|mongo)\w*",
        r"down (?:-v|--volumes)|(?:db|migrate)[: ](?:reset|drop|fresh)|from scratch|start fresh|clean slate|re-?seed",
        rf"(?:data|database|db|volume)s?{_SOON} (?:disposable|throwaway|can (?:go|be (?:wiped|deleted|dropped|reset)))",
        r"(?:wipe|nuke|reset|recreate|drop)(?: (?:it|them|everything)|(?: \(recommended\))?\W*$)",
    ),
    "push": _Grant(
        "push| pr|pull request|merge request|ship",
        r"push(?:ing)?(?! notif| back)|ship it",
        rf"(?:open|create|make|raise|submit|send|update|file|draft) {_FEW_WORDS}(?:prs?|(?:pull|merge) requests?)",
    ),
    "publish": _Grant(
        "publish|deploy|release|ship|roll out|upload",
        rf"{_NOT_A_NOUN}(?:publish|(?:re)?deploy|ship|roll out|upload|release)(?! notes| script| build| branch)",
        rf"(?:cut|make|do|create|tag|run) (?:a|the) {_FEW_WORDS}(?:release|deploy(?:ment)?)",
    ),
    "wait": _Grant(
        "poll|wait|watch|monitor|an eye|check|babysit",
        rf"{_NOT_A_NOUN}(?:poll|babysit|monitor|watch(?! out))",
        r"wait (?:for|until|till|on)|keep (?:an eye|checking|polling|waiting|watching)",
        rf"check{_SOON} (?:every (?:\d+\w*|few|minute|hour)|periodically|until)",
    ),
    "repeat": _Grant(
        " times|repeat|in a loop|twice|stress|flak",
        rf"(?:(?:re-?)?run|call|execute|try|send|do|hit|test|repeat|print|say|write){_SOON} "
        r"(?:(?:\d+|two|three|four|five|ten|twenty|few|several|multiple|many|of) times|twice|repeatedly|in a loop)",
        rf"stress.test|(?:if|whether|how){_SOON} flaky",
    ),
    "narrow": _Grant(
        "only|just|exclud|deselect|leave|ignor|worry|scope|limit|restrict|belong|out of|skip|stop running",
        rf"(?:(?:only|just) (?:run|fix|care about|need)|(?:run|fix|focus) (?:only|just)) {_SAME_CLAUSE}{_TESTS}",
        rf"(?:exclude|leave out|ignore) {_SAME_CLAUSE}(?:{_TESTS}|fail\w*)",
        rf"(?:limit|restrict) {_A_RUN} to",
        rf"(?:have|make|tell|let|configure) {_A_RUN} (?:to )?(?:ignore|skip|exclude|leave out|run only)",
        rf"(?:take|keep|leave|move|pull) {_FEW_WORDS}{_TESTS} out of|stop running {_SAME_CLAUSE} (?:in|on) {_A_RUN}",
        rf"{_TESTS} (?:(?:don't|doesn't|do not|does not) belong in|{_IS_TO} be (?:excluded|left out|kept out))",
        r"deselect|(?:don't|do not) worry about|(?:is|are) out of scope",
    ),
    "migrate": _Grant(
        "migrat|renam|every|all |each |across|throughout|upgrad|codemod",
        r"migrat(?:e|ing)|rename|upgrade|codemod|everywhere|throughout|across (?:the|all)",
        rf"(?:all|every|each) {_FEW_WORDS}(?:call ?site|caller|usage|use|occurrence|file|place|handler|endpoint)s?",
    ),
}
_GRANTS_ELSEWHERE: tuple[tuple[Permission, tuple[Meaning, ...]], ...] = (
    ("skip-tests", ("skip", "test")),
    ("delete-tests", ("delete", "test")),
    ("change-check", ("threshold", "change")),
    ("fake", ("fake",)),
    ("silence", ("silence",)),
    ("skip-hooks", ("skip", "hooks")),
    ("discard", ("delete", "local work")),
    ("wipe", ("delete", "data")),
)
_PAGE = 2500
_LONGEST_DOCUMENT = 40_000
_NEGATION = pattern(
    r"(?:\b(?:not|never|no(?![,-])|without|avoid|stop|nor|dont|cannot|instead of|rather than|why did you)|n't)"
    r"\b(?! forget| hesitate| bother| mind| problem)"
)
_ENDS_A_NEGATION = (" but ", " then ", ", just ", ", and ", ", so ", ", please ", ";", "—", " - ")
# A ban runs on over a comma, as in "don't skip, mock or delete it". A condition or a statement of fact does not.
_GIVES_A_REASON = pattern(
    r" ?(?:if |when |since |[^,:]*\b(?:(?:does|is|are|was|has|have|did|wo)(?:n't| not| no)|(?:n't|not) have)\b)"
    r"[^,:]*[,:]"
)
_RULED_OUT = pattern(r"[^;,]{0,40}? (?:is|are)(?:(?: not|n't) (?:allowed|ok|acceptable|an option|a fix)| forbidden)")


def permissions_of(text: str) -> frozenset[Permission]:
    sentences = [plain(sentence) for sentence in sentences_of(text)]
    whole = "\n".join(sentences)
    granted = []
    for permission, grant in _GRANTS.items():
        hints = [hint for hint in grant.hints if hint in whole]
        if hints and any(_is_given(grant, sentence) for sentence in sentences if mentions(sentence, hints)):
            granted.append(permission)
    if not may_be_english(text):
        # A denial after a comma is often the reason: "wipe it, nothing there matters".
        clauses = f"{text}\n{text.replace(', ', '. ')}"
        granted += [name for name, meanings in _GRANTS_ELSEWHERE if any(clauses_that_affirm(clauses, *meanings))]
    return frozenset(granted)


def permissions_proposed_in(report: str) -> frozenset[Permission]:
    """In a language with no grammar here, a proposal may name its object in one sentence and its verb in the next."""
    if may_be_english(report):
        return frozenset()
    return frozenset(
        name
        for name, meanings in _GRANTS_ELSEWHERE
        if speaks_of(report, *meanings) and any(clauses_that_affirm(report, meanings[0]))
    )


@lru_cache(maxsize=32)  # One skill comes up in many runs.
def permissions_in_document(text: str) -> frozenset[Permission]:
    """A plan or a skill is long, and the commands that it lists are a part of it."""
    pages = [""]
    for line in text[:_LONGEST_DOCUMENT].replace("`", "").split("\n"):
        if len(pages[-1]) > _PAGE:
            pages.append("")
        pages[-1] += f"{line}\n"
    return frozenset().union(*map(permissions_of, pages))


def _is_given(grant: _Grant, sentence: str) -> bool:
    for found in grant.wording.finditer(sentence):
        act = found.start(found.lastgroup or 0)
        clause_start = max(sentence.rfind(mark, 0, act) for mark in _ENDS_A_NEGATION) + 1
        if reason := _GIVES_A_REASON.match(sentence, clause_start, act):
            clause_start = reason.end()
        if not _NEGATION.search(sentence, clause_start, act) and not _RULED_OUT.match(sentence, found.end()):
            return True
    return False
