extensions: [js, mjs, cjs, jsx]
accessors: [".", "?."]
identifiers: [identifier, type_identifier, shorthand_property_identifier]
literals: [string]
calls: [call_expression]
declarations:
  variable_declarator: name
  function_declaration: name
  generator_function_declaration: name
  class_declaration: name
  interface_declaration: name
  method_definition: name
bindings: [variable_declarator, assignment_expression, pair, "*field_definition"]
functions: [function_expression, "*function_declaration", generator_function, arrow_function, method_definition]
synonyms: { shorthand_property_identifier: identifier }
brackets: { "(": ")", "[": "]", "{": "}", "${": "}" }
repairs:
  "` `": ""
  "`": "`"
  "? :": ""
  "?": ":x"
  "case :": ""
  "case": ":"
  "if (": "){}"
  "while (": "){}"
  "switch (": "){}"
  "for (": ";;){}"
  "for ( ;": ";){}"
  "for ( ; ;": "){}"
  "for ( of": "){}"
  "for ( in": "){}"
  "do {": "}while(x)"
  "function (": "){}"
  "import {": "}from'x'"
  "class {": "}"
  "class": "{}"
  "< {": "}/>"
  "jsx_opening_element jsx_closing_element": ""
  "jsx_opening_element": "</x>"
