import tree_sitter_ruby

from unstuck.verify.reading.grammars import Grammar

GRAMMAR = Grammar(
    load=tree_sitter_ruby.language,
    units="""
        ((method name: (_) @name) @test (#match? @name "^test_"))
        ((method name: (_) @name) @function (#not-match? @name "^test_"))
        ((call method: (_) @callee arguments: (argument_list . (_) @name)) @test
            (#match? @callee "^[xf]?(?:it|test|specify|example|scenario|should)$"))
        ((call method: (_) @callee arguments: (argument_list . (_) @name)) @group
            (#match? @callee "^[xf]?(?:describe|context|feature)$"))
        (class name: (_) @name) @group
    """,
    code="""
        (if condition: (_) @condition consequence: (_) @then) @branch
        (elsif condition: (_) @condition consequence: (_) @then) @branch
        (if_modifier body: (_) @then condition: (_) @condition) @branch
        (conditional condition: (_) @condition consequence: (_) @then) @branch
        (when pattern: (_) @condition body: (_) @then) @case
        (in_clause pattern: (_) @condition body: (_) @then) @case
        (binary operator: ["==" "!=" "===" "=~" "<" "<="]) @comparison
        (rescue body: (_) @then) @catch
        (rescue_modifier handler: (_) @then) @catch
        [(hash) (array) (string_array) (argument_list)] @table
        (method name: (_) @name body: (_) @then) @function
        (method name: (_) @name @then !body) @function
        (singleton_method name: (_) @name body: (_) @then) @function
        (assignment left: [(identifier) (constant)] @name right: (_) @value) @binding
    """,
    strings=("string", "bare_string", "simple_symbol", "regex"),
    numbers=("integer", "float"),
    blocks=("program", "body_statement", "block_body", "then", "else", "begin", "do"),
    conditionals=("if", "unless", "if_modifier", "unless_modifier"),
    arguments=("argument_list",),
    handlers=("rescue",),
    catches_assertions=r"rescue.*(?:Exception|Assertion|Expectation)",
    equality=("==", "eql?", "===", "include?", "match?"),
)
