extensions: [rs]
accessors: [".", "::"]
identifiers: [identifier, type_identifier]
literals: [string_literal, raw_string_literal]
calls: [call_expression]
declarations:
  let_declaration: pattern
  function_item: name
  function_signature_item: name
  struct_item: name
  enum_item: name
  enum_variant: name
  field_declaration: name
  parameter: pattern
  const_item: name
bindings: [let_declaration, assignment_expression, field_initializer, field_declaration, parameter]
functions: [function_item]
repairs:
  "let ;": ""
  "let": ";"
  "use ;": ""
  "use": ";"
  "if {": "}"
  "if =>": ""
  "if": "{}"
  "if let = {": "}"
  "if let =": "{}"
  "if let": "=x{}"
  "while {": "}"
  "while": "{}"
  "while let = {": "}"
  "while let =": "{}"
  "while let": "=x{}"
  "for {": "}"
  "for": "{}"
  "match {": "=>x}"
  "match { =>": "}"
  "match": "{}"
  "fn {": "}"
  "fn ;": ""
  "fn": "{}"
  "impl {": "}"
  "impl for {": "}"
  "impl": "{}"
