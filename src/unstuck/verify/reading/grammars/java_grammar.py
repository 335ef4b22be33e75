import tree_sitter_java

from unstuck.verify.reading.grammars import Grammar

GRAMMAR = Grammar(
    load=tree_sitter_java.language,
    units="""
        (method_declaration name: (_) @name) @function
        (class_declaration name: (_) @name) @group
    """,
    code="""
        (if_statement condition: (_) @condition consequence: (_) @then) @branch
        (ternary_expression condition: (_) @condition consequence: (_) @then) @branch
        (switch_rule (switch_label) @condition) @case
        (switch_block_statement_group (switch_label) @condition) @case
        (binary_expression operator: ["==" "!=" "<" "<="]) @comparison
        (catch_clause body: (_) @then) @catch
        [(array_initializer) (argument_list)] @table
        (method_declaration name: (_) @name body: (_) @then) @function
        (variable_declarator name: (_) @name value: (_) @value) @binding
    """,
    strings=("string_literal", "character_literal"),
    numbers=("decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal"),
    blocks=("program", "block", "class_body", "constructor_body"),
    conditionals=("if_statement",),
    arguments=("argument_list",),
    handlers=("catch_clause",),
    catches_assertions=r"catch ?\([^)]*\b(?:Throwable|Error|Assertion\w*Error)\b",
    equality=("equals", "compareTo"),
)
