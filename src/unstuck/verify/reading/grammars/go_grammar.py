import tree_sitter_go

from unstuck.verify.reading.grammars import Grammar

GRAMMAR = Grammar(
    load=tree_sitter_go.language,
    units="""
        ([(function_declaration name: (_) @name) (method_declaration name: (_) @name)] @test
            (#match? @name "^(?:Test(?!Main$)(?![a-z])|Example|Fuzz)"))
        ([(function_declaration name: (_) @name) (method_declaration name: (_) @name)] @function
            (#not-match? @name "^(?:Test(?!Main$)(?![a-z])|Example|Fuzz)"))
    """,
    code="""
        ((if_statement condition: (_) @condition consequence: (_) @then) @branch (#not-match? @condition "^err != nil"))
        ((if_statement condition: (_) @error consequence: (_) @then) @catch (#match? @error "^err != nil"))
        (binary_expression operator: ["==" "!=" "<" "<="]) @comparison
        (expression_case value: (_) @condition) @case
        [(literal_value) (argument_list)] @table
        (assignment_statement left: (expression_list (index_expression))) @table
        (function_declaration name: (_) @name body: (_) @then) @function
        (method_declaration name: (_) @name body: (_) @then) @function
        (const_spec name: (_) @name value: (_) @value) @binding
        (var_spec name: (_) @name value: (_) @value) @binding
        (short_var_declaration left: (_) @name right: (_) @value) @binding
    """,
    strings=("interpreted_string_literal", "raw_string_literal", "rune_literal"),
    numbers=("int_literal", "float_literal"),
    blocks=("source_file", "block", "statement_list"),
    conditionals=("if_statement",),
    arguments=("argument_list",),
    equality=("Equal", "Equals", "Is"),
)
