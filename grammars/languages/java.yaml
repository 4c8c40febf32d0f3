extensions: [java]
accessors: [".", "::"]
identifiers: [identifier, type_identifier]
literals: [string_literal]
calls: [method_invocation]
declarations: { variable_declarator: name, class_declaration: name }
bindings: [variable_declarator, assignment_expression]
functions: [method_declaration, constructor_declaration]
synonyms: { method_invocation: field_access }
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
  "for ( :": "){}"
  "try {": ";}finally{}"
  "do {": ";}while(x);"
