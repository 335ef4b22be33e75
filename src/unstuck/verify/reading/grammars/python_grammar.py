import tree_sitter_python

from unstuck.verify.reading.grammars import Grammar

GRAMMAR = Grammar(
    load=tree_sitter_python.language,
    units="""
        ((function_definition name: (_) @name) @test (#match? @name "^test"))
        ((function_definition name: (_) @name) @function (#not-match? @name "^test"))
        (class_definition name: (_) @name) @group
    """,
    code="""
        (if_statement condition: (_) @condition consequence: (_) @then) @branch
        (elif_clause condition: (_) @condition consequence: (_) @then) @branch
        (conditional_expression . (_) @then . (_) @condition) @branch
        (case_clause . (case_pattern) @condition consequence: (_) @then) @case
        (comparison_operator) @comparison
        (except_clause (block) @then) @catch
        [(dictionary) (list) (tuple) (set) (argument_list)] @table
        (assignment left: (subscript)) @table
        (function_definition name: (_) @name body: (_) @then) @function
        (assignment left: (identifier) @name right: (_) @value) @binding
    """,
    strings=("string",),
    numbers=("integer", "float"),
    blocks=("module", "block"),
    conditionals=("if_statement", "elif_clause"),
    arguments=("argument_list",),
    handlers=("except_clause", "with_clause"),
    catches_assertions=(
        r"except ?:|(?:except|\S*suppress\()[^:]*\b(?:(?:Base)?Exception|AssertionError)\b"
        r"|\S*aises\(AssertionError"
    ),
    decorations=("decorator",),
    equality=("__eq__", "__ne__", "__contains__", "__le__", "__ge__", "__lt__", "__gt__", "__instancecheck__"),
)
