extensions: [c, h]
accessors: [".", "->"]
identifiers: [identifier, type_identifier]
literals: [string_literal]
calls: [call_expression]
declarations: { init_declarator: declarator, function_declarator: declarator, struct_specifier: name, preproc_def: name }
bindings: [init_declarator, assignment_expression]
functions: [function_definition]
repairs:
  "? :": ""
  "?": ":x"
  "{": ";}"
  "if (": "){}"
  "while (": "){}"
  "switch (": "){}"
  "for (": ";;){}"
  "for ( ;": ";){}"
  "for ( ; ;": "){}"
  "do {": ";}while(x);"
  "#if #endif": ""
  "#ifdef #endif": ""
  "#ifndef #endif": ""
  "#if": "\n#endif\n"
  "#ifdef": "\n#endif\n"
  "#ifndef": "\n#endif\n"
