import tree_sitter_javascript

from unstuck.verify.reading.grammars import Grammar

GRAMMAR = Grammar(
    load=tree_sitter_javascript.language,
    units=r"""
        ((call_expression function: (_) @callee arguments: (arguments . [(string) (template_string)] @name)) @test
            (#match? @callee "^(?:(?:t|Deno)\\.)?[xf]?(?:it|test|specify)(?:$|\\.(?!describe|step))"))
        ((call_expression function: (_) @callee arguments: (arguments . [(string) (template_string)] @name)) @group
            (#match? @callee "^(?:test\\.)?[xf]?(?:describe|context|suite)(?:$|\\.)"))
        (function_declaration name: (_) @name) @function
    """,
    code="""
        (if_statement condition: (_) @condition consequence: (_) @then) @branch
        (ternary_expression condition: (_) @condition consequence: (_) @then) @branch
        (switch_case value: (_) @condition) @case
        (binary_expression operator: ["==" "!=" "===" "!==" "<" "<="]) @comparison
        (catch_clause body: (_) @then) @catch
        ((call_expression function: (member_expression property: (_) @callee)
            arguments: (arguments (arrow_function body: (_) @then) @catch)) (#eq? @callee "catch"))
        [(object) (array) (arguments)] @table
        (assignment_expression left: (subscript_expression)) @table
        (function_declaration name: (_) @name body: (_) @then) @function
        (method_definition name: (_) @name body: (_) @then) @function
        (variable_declarator name: (_) @name
            value: [(arrow_function body: (_) @then) (function_expression body: (_) @then)]) @function
        (pair key: (_) @name value: (arrow_function body: (_) @then)) @function
        (assignment_expression left: (_) @name
            right: [(arrow_function body: (_) @then) (function_expression body: (_) @then)]) @function
        (variable_declarator name: (identifier) @name value: (_) @value) @binding
    """,
    strings=("string", "template_string", "regex"),
    numbers=("number",),
    blocks=("program", "statement_block", "arrow_function", "class_body"),
    conditionals=("if_statement",),
    arguments=("arguments",),
    handlers=("catch_clause",),
    catches_assertions="catch",
    equality=("equals", "isEqual", "asymmetricMatch"),
)
