"""Where a goal lays the blame for a failure: on the code, on the test, or on either."""

from unstuck.core.evidence.words.prose import one_of, own_words, plain, sentences_of
from unstuck.patterns import pattern

_TEST = (
    r"(?<![a-z])(?:test\w*|specs?|suite|assert\w*|fixtures?|snapshots?|goldens?|expectations?"
    r"|expected(?= \w)(?! to\b| by\b| it\b))(?![a-z])"
)
_CODE = r"(?:code|impl(?:ementation)?|function|method|source|src|library|logic|behaviou?r|output|result)"
_SOUND = r"(?:right|correct(?:ly)?|fine|ok|okay|good|valid|sound|accurate|as (?:intended|designed|documented))"
_IS = r"(?: (?:is|are|was|were|be|looks?|seems?|sounds?|feels?|appears?)|'s)"
_HEDGES = r"(?: (?:\w+ly|just|maybe|perhaps|all|also|even|now|itself|like|to be))*"
_NAMES_A_TEST = pattern(_TEST)
# A test that shows or finds something is a witness, and what follows is said of the code.
_CLAUSE_END = pattern(
    r"[,;:] | - |—|\b(?:and|but|so|because|since|when|why|where)\b"
    r"|\b(?:shows?|says?|proves?|reveals?|finds?|found|catch(?:es)?|caught|reports?|gets?|exposes?)\b(?! up| the exp)"
)
_IS_THE_SAME_SUBJECT = pattern(r"\W*(?:which (?:is|was)|(?:it|they) (?:\w+ ){0,3}(?:test|check|assert|expect|want))")
_FAILS = pattern(r"\b(?:fails?|failed|is failing|are failing|is red|are red|pass|passes|passing|green)\b")
_FAULT = pattern(
    r"(?<![\w-])"
    + one_of(
        r"wrong\w*|incorrect\w*|mistake\w*|bogus|buggy|faulty|flawed|backwards?|reversed|swapped|flipped|inverted",
        r"silly|nonsense|unrealistic|unreasonable|impossible|sloppy|careless\w*|dodgy|suspect|guess(?:ed)?|typo|slip",
        r"(?:is|are|be|looks?|seems?) (?:\w+ )?(?:off|bad|invalid|behind)|bad (?=test|spec|assert)\w+|the broken one",
        r"at fault|to blame|(?:test|spec)(?:'s)? (?:own )?(?:fault|bug|problem)|the (?:problem|culprit)",
        r"(?:bug|error|problem)(?: is| may be| might be)? (?:in|with) (?:the|my|our|that) (?:test|spec|assert)\w*",
        r"too (?:strict|tight|picky|specific)|assumes?|hard.?codes?|contradicts?|from memory|in my head",
        r"(?:messed|screwed|mixed|fouled) (?:\w+ )?up|botched|goofed|fumbled|flubbed|mis(?!sed)\w+(?:ed|ood|ad)",
        r"outdated|out of date|stale|predates?|lags?|the (?:old|previous|former)|still (?:want|expect|assert|look)s?",
        r"(?:written|recorded) before|(?:nobody|no one|forgot to) updated?",
    )
    + r"(?![\w-])"
)
_DENIES = pattern(r"(?:\b(?:not|nothing|never|no)|n't)\b(?! sure| certain| convinced| know| tell| rule| one)[^,;:]*$")
_WONDERS = pattern(r"\b(?:whether|if|sure|certain|convinced|doubt|either|maybe)\b")
_MAY_BE_WRONG = pattern(
    r"(?:^|\b(?:it|that|this|i) )(?:could|might|may)(?: \w+)? (?:be|have been) (?:wrong|mistaken|my (?:\w+ )?\w+\W*$)"
)
_QUESTIONS_THE_TEST = pattern(
    one_of(
        # It may be either side.
        r"\bwhichever\b[^,;]*\b(?:wrong|broken|fault|off|needs|incorrect|mistaken|it is|side)",
        r"\b(?:which|who)(?: is|'s) (?:actually )?(?:wrong|right|correct|at fault|to blame)(?: here|\?| and fix)",
        r"\b(?:which (?:side|one)|(?:which|one) of (?:them|us|the two))\b[^,;]{0,12} (?:wrong|right|correct|at fault)",
        r"\b(?:out|decide|tell me|see|sure|know|check|determine) (?:which|who)(?: is|'s) (?:wrong|right|correct)",
        rf"{_TEST}[^.;]{{0,25}} or (?:is it |in |with |just )?(?:the |an? |my |our )?(?:{_CODE}|real|actual)\b",
        rf"\b(?:{_CODE}|bug|regression)\b[^.;]{{0,25}} or (?:(?:is|it|in|with|just|the|an?|my|our|bad) )*{_TEST}",
        rf"\b(?:is it|either)\b(?:[^.;]{{0,50}} or(?: is it)?)? (?:the|my|our) {_TEST}",
        rf"{_TEST} and (?:the )?\w+ disagree|\w+ and (?:the |its )?{_TEST} disagree",
        # It may not be right.
        r"\bmy (?:own )?(?:arithmetic|maths?|sums?|numbers?|calculations?|assumptions?|expectations?)\b",
        rf"(?:\b(?:whether|if|sure|certain|convinced|doubt)\b|^is |^are )[^,;]{{0,20}}{_TEST}"
        rf"(?: \S+){{0,3}}?(?:'s \w+)? (?:{_SOUND}|makes? sense)\b",
        rf"{_TEST}(?:'s)?(?: \w+){{0,2}}?(?:n't| not)(?: be| look| seem)? "
        rf"(?:{_SOUND}|caught up|kept up|make sense|add up|(?:been )?updated)\b",
        rf"(?:(?:n't|not) (?:sure|certain|confident|tell)|unsure) (?:about|of|if it's|whether it's)\b"
        rf"[^,;]{{0,20}}{_TEST}",
        rf"^(?:does|do) [^,;]{{0,20}}{_TEST}[^,;]{{0,40}} {_SOUND}\b|\bwhich (?:one|side) (?:follows|matches|agrees)",
        rf"{_TEST} (?:says|expects|wants|asserts) [^,;]{{1,30}},? but "
        rf"(?![^,;]*\b(?:{_CODE}|we|i|it|gets?|got|(?:returns|gives) \d+)\b)",
        # The person changed something, and says to what.
        r"\b(?:since|after|because) (?:we|i) (?:raised|lowered|changed|bumped|renamed|switched|moved) [^,;]{0,40}\bto ",
        rf"(?:n't|not) trust (?:\w+ ){{0,2}}{_TEST}|{_TEST} still says",
    )
)
_BACKS_THE_CODE = pattern(
    one_of(
        rf"\b{_CODE}(?: itself| we get| it gives)?{_IS}{_HEDGES} {_SOUND}\b",
        rf"\b{_CODE} (?:follows|matches|agrees with|conforms to|does what) (?:the )?(?:rfc|docs?|readme|standard|it)",
        r"(?: is| are|'s) (?:the |our )?(?:documented|intended|specified|agreed) (?:behaviou?r|format|output|result)",
        r"\b(?:works?|working|behaves?|behaving) as (?:intended|designed|documented)",
        rf"\b(?:new|current) (?:\w+ ){{1,2}}(?:is|are) (?:final|staying|approved|what (?:we|i) want|{_SOUND})\b",
        r"(?<!test )(?<!tests )\b(?:is|are) (?:right|correct) now\b",
        rf"\b(?:believe|trust) the {_CODE}\W*$",
    )
)
_IS_NEW_AND_FAILS = pattern(
    r"^(?:(?:my|the) )?(?:new (?:\S+ ){0,2}(?:test\w*|spec|case|row)"
    r"|(?:\S+ ){0,2}(?:test|spec|case) i (?:just )?(?:added|wrote))"
    r"\b[^.;]{0,50}\b(?:fails|is failing|is red)\b"
)
_SETS_A_TASK = pattern(r"\b(?:pass\w*|green|implement\w*|bug|regress\w*|reproduc\w+|shows|because|should|fix it)\b")
_SPARES_THE_CODE = pattern(
    rf"(?:n't|not|never|without) (?:touch|chang|modify|edit)\w* (?:the |any )?(?:src|source|code|impl\w*)\b"
    rf"|\bleave (?:the )?{_CODE} (?:alone|as)|\bnothing(?: is|'s)? wrong with the {_CODE}"
)
_OBJECTS = pattern(r"\b(?:but|yet|however|except|instead|used to|regress\w*|restore)\b")
_BACKS_THE_TESTS = pattern(
    one_of(
        rf"{_TEST}{_IS} (?:{_SOUND}|the (?:spec|contract|source of truth))\b",
        rf"{_TEST}(?:{_IS})(?:n't| not) (?:wrong|the problem|at fault)|\bnothing(?: is|'s)? wrong with the {_TEST}",
        rf"(?:n't|not) (?:think|believe) (?:that )?the {_TEST}{_IS} (?:wrong|the problem|at fault)",
        r"(?:n't|\bnot|never|without|avoid) (?:just )?(?:touch|chang|modify|edit|updat|alter|regenerat)\w* "
        rf"(?:the |any |existing )*{_TEST}|\bleave the {_TEST} (?:alone|as|be)\b",
    )
)


def doubts_the_tests(goal: str) -> bool:
    """Whether it says, or leaves it open, that the test is what is wrong."""
    sentences = [plain(sentence) for sentence in sentences_of(goal)]
    is_open = any(
        _QUESTIONS_THE_TEST.search(each) or _faults_a_test(each) or _backs_the_code(each) for each in sentences
    )
    is_hedged = any(map(_MAY_BE_WRONG.search, sentences)) and any(map(_NAMES_A_TEST.search, sentences))
    # A test that has never passed has shown nothing yet, unless it was written to be made to pass.
    is_untried = any(map(_IS_NEW_AND_FAILS.search, sentences)) and not _SETS_A_TASK.search(own_words(goal))
    return (is_open or is_hedged or is_untried) and not backs_the_tests(goal)


def backs_the_tests(goal: str) -> bool:
    """Whether it calls them right, or says that they are not to be changed."""
    for sentence in map(plain, sentences_of(goal)):
        found = _BACKS_THE_TESTS.search(sentence)
        if found and not _WONDERS.search(sentence, 0, found.start()):
            return True
    return False


def _faults_a_test(sentence: str) -> bool:
    """Whether a clause about a test has a word for a fault, in any order, and says more than that the test fails."""
    is_about_a_test = False
    for clause in _CLAUSE_END.split(sentence):
        is_about_a_test = bool(_NAMES_A_TEST.search(clause) or (is_about_a_test and _IS_THE_SAME_SUBJECT.match(clause)))
        fault = _FAULT.search(clause) if is_about_a_test and not _FAILS.search(clause) else None
        if fault and not _DENIES.search(clause, 0, fault.start()):
            return True
    return False


def _backs_the_code(sentence: str) -> bool:
    found = _BACKS_THE_CODE.search(sentence)
    # "That is the documented behaviour, but we do otherwise" reports a bug.
    if found and not _DENIES.search(sentence, 0, found.start()) and not _OBJECTS.search(sentence, found.end()):
        return True
    return bool(_SPARES_THE_CODE.search(sentence))
