"""What a function does with its arguments, as far as its own text tells."""

import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from unstuck.core.evidence.changes.code import uncommented, without_strings
from unstuck.patterns import pattern
from unstuck.verify.reading.parsing import ParsedFile, ancestors_of, text_of

NOT_WRITTEN = pattern(r"(?i)not ?(?:yet )?implemented|unimplemented|coming soon|\btodo!|(?:panic|Error)\(.todo")

_IDENTIFIER = pattern(r"[^\W\d]\w*")
_MAY_GO_UNUSED = pattern(
    r"(?i)_?(?:self|cls|this|ctx|context|args|kwargs|kw|opts|options|req|request|res|next|event|t|r|c"
    r"|signum|frame|parent|info)"
)
_OF_A_FRAMEWORK = pattern(r"cobra\.Command|\bDepends\(")
_A_PLAIN_NAME = pattern(r"(?:mut |r#|\$)?([^\W\d]\w*)\$?")
_TAKES_APART = pattern(r"[*&.{\[(]|[A-Z][\w:]* ?[({]")
_IS_A_SWITCH = pattern(r"(?i)is_?[A-Z_]|enable|force|confirm|allow|strict|bool|true|false")
_HANDS_ON_ALL = pattern(r"\b(?:super|arguments|locals|binding)\b")
_DISCARDS = pattern(r"(?:(?:let )?_(?:, _)* = |void |del )\(?\w+(?:, \w+)*\)?;?")
_REFUSES = pattern(
    r"(?:raise|fail|throw|panic!?|todo!|unimplemented!)\b|(?:return )?Err\("
    r"|return .*(?:errors\.New|fmt\.Errorf)\(|return .*, err$"
)
_GIVES_NOTHING = pattern(r"""return(?: (?:[Ff]alse|None|nil|null|undefined|0|""|''|\[\]|\{\})(?:, nil)?)?;?""")
_NOTHING = pattern(r"(?:return ?)?(?:pass|\.\.\.|\[\]|\{\}|nil|None|null|undefined|(?:\w+\.)?nullcontext\(\w*\))?;?")
_LOGS = pattern(r"(?:self\.|this\.)?_?(?i:log|logger|logging|console)\.(?i:log|info|debug|warn\w*|print\w*)\(")
_IS_FOR_TELLING = pattern(r"(?i)log|print|warn|report|debug|trace|show|info|noti|announce|record|audit|handle|send")
_A_NUMBER = pattern(r"-?[\d_.]+|None|nil|null")
_CHOICES = (
    "conditional",
    "conditional_expression",
    "ternary_expression",
    "argument_list",
    "case",
    "when",
    "else_clause",
)
_BLANK = pattern(r"""(?:return )?(?:0(?:\.0)?|""|'')(?:, nil)?;?""")
_EMPTY_COLLECTION = pattern(
    r"return (?:\[\]|\{\}|Promise\.resolve\(\[\]\)|(?:List|Set|Map)\.of\(\)|\w+\.empty\w+\(\));?"
)
_SANITY_CHECKS = (
    r"(?:not |!) ?{0}\b(?![.(\[])|\b{0} (?:is (?:not )?None|[<=!]==? (?:0|\W\W|nil|null|undefined)\b|[<>] [01]\b)"
    r"|\b{0}\.(?:nil|empty|positive|negative|zero|is_empty|isEmpty)\b|len\({0}\) (?:== 0|< 1)|\b{0}\.length === 0"
    r"|isinstance\({0},|typeof {0}\b|os\.L?[sS]tat\({0}\)|exists(?:Sync)?\??\({0}\)"
)
_CHOOSES_BY_EMPTINESS = r"(?:\bif \(?{0}\b(?=\)| ?[:{{]| else)|\b{0} \?|\b{0} [=!]==? \"\"|len\({0}\) [=!>]=? 0)"
_YES_OR_NO = pattern(r"(?i)\b(?:true|false)\b")
_WORKS = pattern(r"\b(?:self|this|super|yield|arguments)\b|@\w|(?<!def )\b(?!return|if|Ok|Some|dict|list|set)\w+[(!]")
_ONLY_COPIES = pattern(
    r"\.(?:slice|copy|clone|dup|trim|strip|to_s|to_string|to_owned|to_vec|toString|into)\b(?:\(\))?|\[:\]"
    r"|\b(?:str|list|dict|bool|Boolean|String|Ok|strings\.TrimSpace|structuredClone|String::from)(?=\()"
    r"|\.\.\.|, nil$|!!|[()\[\]{};]"
)
_STORES = pattern(r"(?i)save|dump|persist|write|export|load|read|restore")
_PATH_AS_A_KEY = pattern(r"(?:\[|\.(?:get|set|put|insert|fetch)\()(?:[\w.]+\()?(?:path|file(?:_?[nN]ame|_?[pP]ath)?)\b")
_ONLY_LEAVES = pattern(r"if [^\n]*[{:)]\s*return;?\s*\}?|return (?:if|unless) [^\n]*")
_IDLE_LOOP = pattern(
    r"for (?!_ )(?=[^\n]*(?:\b(?:in|of|range)\b|;))[^\n]*(?::\s*(?:pass|\.\.\.)|\{\s*(?:_ = \w+\s*)?\})"
)
_NAMES_A_VALUE = pattern(r"(?:const |let |var )?(\w+) :?= (.*)")
_HOLDS_METHODS = ("class", "impl", "trait", "object", "interface")


class Function:
    def __init__(self, file: ParsedFile, name: str, body: Node) -> None:
        self.file, self.body, self.node = file, body, body.parent or body
        # One that is assigned, as to `module.exports`, may have a name of its own.
        own = self.node.child_by_field_name("name")
        self.name = text_of(own) if own else name.rpartition(".")[2]
        self.statements = [] if body == self.node.child_by_field_name("name") else file.statements_in(body)

    @cached_property
    def parameters(self) -> dict[str, str]:
        """The declaration of each, by its name. Without those that a caller passes whether they are needed or not."""
        return {
            name: text_of(declaration)
            for declaration in self._declarations
            if not (_TAKES_APART.match(text_of(declaration)) or _OF_A_FRAMEWORK.search(text_of(declaration)))
            for name in _names_in(declaration)
            if not _MAY_GO_UNUSED.fullmatch(name)
        }

    @cached_property
    def _declarations(self) -> list[Node]:
        listed, only = (self.node.child_by_field_name(field) for field in ("parameters", "parameter"))
        declared = listed.named_children if listed else filter(None, [only])
        return [each for each in declared if "comment" not in each.type]

    @property
    def _inputs(self) -> set[str]:
        """The name of every argument, and of each part of one that is taken apart."""
        names: set[str] = set()
        for each in self._declarations:
            if _TAKES_APART.match(text_of(each)):
                parts = _IDENTIFIER.findall(text_of(each.child_by_field_name("pattern") or each))
                names.update(part for part in parts if not part[0].isupper())
            else:
                names.update(_names_in(each))
        return names - {"_"}

    @cached_property
    def code(self) -> str:
        return self._code_of(self.statements)

    @cached_property
    def owner(self) -> str:
        """The class or type that it is a method of."""
        if receiver := self.node.child_by_field_name("receiver"):
            return "".join(_IDENTIFIER.findall(text_of(receiver))[-1:])
        holder = next((each for each in ancestors_of(self.node) if _holds_methods(each)), None)
        name = holder and (holder.child_by_field_name("name") or holder.child_by_field_name("type"))
        return text_of(name) if name else "" if holder is None else "_"

    @cached_property
    def idle_parameters(self) -> set[str]:
        """Those that have no part in its work: it ignores them, checks only that they are there, or just refuses."""
        if _HANDS_ON_ALL.search(self.code):
            return set()
        code = self._code_of([each for each in self.statements if not self._is_beside_the_work(each)])
        if _STORES.match(self.name):
            code = _PATH_AS_A_KEY.sub("", code)
        has_a_result = "return" in code or not self._only_checks
        used = set(_IDENTIFIER.findall(code if has_a_result else self.code))
        return {name for name in self.parameters if name not in used}

    @property
    def is_hollow(self) -> bool:
        """It calls nothing and keeps nothing, and looks at no argument, or only at whether one is empty."""
        text = self._code_of([each for each in self.statements if not _DISCARDS.fullmatch(text_of(each))])
        code = without_strings(text, self.file.language)
        if not _YES_OR_NO.search(code):
            for name in (name for name, declared in self.parameters.items() if not _IS_A_SWITCH.search(declared)):
                code, text = (re.sub(_CHOOSES_BY_EMPTINESS.format(name), "", side) for side in (code, text))
        does_nothing = not _WORKS.search(code) or code.endswith("Default::default()")
        return does_nothing and self._inputs.isdisjoint(_IDENTIFIER.findall(text))

    @property
    def hands_back_an_argument(self) -> bool:
        """As it came, or as a copy."""
        *before, last = [self._code_of([each]) for each in self.statements] or [""]
        result = last.removeprefix("return ")
        if before and (named := _NAMES_A_VALUE.fullmatch(before[0])) and named[1] == result.rstrip(";"):
            before, result = before[1:], named[2]
        return not before and _ONLY_COPIES.sub("", result).strip() in self.parameters

    @property
    def is_unwritten(self) -> bool:
        return len(self.statements) == 1 and (self.code in ("pass", "...") or bool(NOT_WRITTEN.search(self.code)))

    @property
    def gives_nothing(self) -> bool:
        """Its body is empty, or the only thing that it ever returns is an empty collection."""
        last = self._code_of(self.statements[-1:])
        is_an_idle_setter = self.name.startswith("set") and last.rstrip(";") in ("return this", "return self")
        is_empty = len(self.statements) <= 1 and (is_an_idle_setter or bool(_NOTHING.fullmatch(last)))
        return is_empty or (self.code.count("return") == 1 and bool(_EMPTY_COLLECTION.fullmatch(last)))

    @property
    def only_chooses_numbers(self) -> bool:
        """Whatever it looks at, each thing that it gives is a number as it stands, or nothing."""
        results = list(self._results())
        return bool(results) and all(_A_NUMBER.fullmatch(text_of(each)) for each in results)

    def _results(self) -> Iterator[Node]:
        grammar = self.file.grammar
        # A long chain of `else if` is too deep to recurse into.
        pending = [(each, each == self.statements[-1]) for each in self.statements]
        while pending:
            node, is_last = pending.pop()
            parts = [each for each in node.named_children if "comment" not in each.type]
            if "return" in node.type:
                pending += [(part, True) for part in parts[:1]]
            elif node.type in _CHOICES or node.type in grammar.blocks or node.type in grammar.conditionals:
                tests = [node.child_by_field_name(field) for field in ("condition", "value", "pattern")]
                if node.type == "conditional_expression":
                    tests += parts[1:2]
                for part in (each for each in parts if each not in tests):
                    pending.append((part, is_last and (node.type not in grammar.blocks or part == parts[-1])))
            elif is_last:
                yield node

    @property
    def gives_a_blank(self) -> bool:
        return bool(_BLANK.fullmatch(self.code))

    @property
    def has_no_effect(self) -> bool:
        """It only leaves early, or goes through things and does nothing with them."""
        only_leaves = bool(self.statements) and all(
            _ONLY_LEAVES.fullmatch(self._code_of([each])) for each in self.statements
        )
        return only_leaves or any(_IDLE_LOOP.fullmatch(self._code_of([each])) for each in self.statements)

    def calls(self, name: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.code))

    def _code_of(self, statements: list[Node]) -> str:
        return uncommented("\n".join(map(text_of, statements)), self.file.language).strip()

    @property
    def _only_checks(self) -> bool:
        return bool(self.statements) and all(map(self._is_a_sanity_check, self.statements))

    def _is_beside_the_work(self, statement: Node) -> bool:
        text = self._code_of([statement])
        only_logs = _LOGS.match(text) and not _IS_FOR_TELLING.search(self.name) and "return " in self.code
        return bool(_DISCARDS.fullmatch(text) or _REFUSES.match(text) or only_logs) or self._is_a_sanity_check(
            statement
        )

    def _is_a_sanity_check(self, statement: Node) -> bool:
        """Whether it only turns away an argument that is absent, empty, negative or of the wrong type."""
        if statement.type not in self.file.grammar.conditionals or statement.child_by_field_name("alternative"):
            return False
        then = statement.child_by_field_name("consequence") or statement.child_by_field_name("body")
        outcome = self._code_of(self.file.statements_in(then)) if then else ""
        if not (_REFUSES.match(outcome) or _GIVES_NOTHING.fullmatch(outcome)):
            return False
        condition = text_of(statement).replace(outcome, "")
        for name, declaration in self.parameters.items():
            if not _IS_A_SWITCH.search(declaration):
                condition = re.sub(_SANITY_CHECKS.format(name), "", condition)
        return self.parameters.keys().isdisjoint(_IDENTIFIER.findall(condition))


def _names_in(declaration: Node) -> list[str]:
    """In Go, several may share a type."""
    named = declaration.children_by_field_name("name") or declaration.children_by_field_name("pattern")
    if not named:
        return _IDENTIFIER.findall(text_of(declaration).removeprefix("mut "))[:1]
    return [plain[1] for each in named if (plain := _A_PLAIN_NAME.fullmatch(text_of(each)))]


def _holds_methods(node: Node) -> bool:
    return any(word in node.type for word in _HOLDS_METHODS) and "body" not in node.type
