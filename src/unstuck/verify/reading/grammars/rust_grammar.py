import tree_sitter_rust

from unstuck.verify.reading.grammars import Grammar

GRAMMAR = Grammar(
    load=tree_sitter_rust.language,
    units=r"""
        (function_item name: (_) @name) @function
        (mod_item name: (_) @name) @group
        ((attribute_item) @mark . (attribute_item)* . (mod_item name: (_) @name) @suite
            (#match? @mark "cfg\\((?:all\\()?test\\b"))
    """,
    code="""
        (if_expression condition: (_) @condition consequence: (_) @then) @branch
        ((match_arm pattern: (_) @condition value: (_) @then) @case (#not-match? @condition "^Err"))
        ((match_arm pattern: (_) @error value: (_) @then) @catch (#match? @error "^Err"))
        ((call_expression function: (field_expression field: (_) @callee) arguments: (_) @then @catch)
            (#match? @callee "^unwrap_or"))
        [(binary_expression operator: ["==" "!=" "<" "<="]) (let_condition)] @comparison
        [(array_expression) (tuple_expression) (arguments) (token_tree)] @table
        (function_item name: (_) @name body: (_) @then) @function
        (const_item name: (_) @name value: (_) @value) @binding
        (static_item name: (_) @name value: (_) @value) @binding
        (let_declaration pattern: (identifier) @name value: (_) @value) @binding
    """,
    strings=("string_literal", "raw_string_literal", "char_literal"),
    numbers=("integer_literal", "float_literal"),
    blocks=("source_file", "block", "declaration_list"),
    conditionals=("if_expression",),
    arguments=("arguments", "token_tree"),
    handlers=("scoped_identifier", "identifier"),
    catches_assertions=r"(?:\w+::)*catch_unwind$",
    decorations=("attribute_item",),
    equality=("eq", "ne"),
    inner_test_marks=("test]", "cfg(test", "cfg(all(test"),
)
