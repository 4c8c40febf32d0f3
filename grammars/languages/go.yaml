extensions: [go]
vendored: [vendor]
accessors: ["."]
identifiers: [identifier, type_identifier, package_identifier]
literals: ["*string_literal"]
calls: [call_expression]
declarations:
  function_declaration: name
  type_spec: name
  var_spec: name
  const_spec: name
  field_declaration: name
  parameter_declaration: name
bindings: [short_var_declaration, assignment_statement, var_spec, keyed_element, parameter_declaration, field_declaration]
functions: [function_declaration, method_declaration, func_literal]
repairs:
  "func (": "){}"
  "if {": "}"
  "if": "{}"
  "for {": "}"
  "for": "{}"
  "switch {": "}"
  "switch": "{}"
  "case :": ""
  "case": ":"
