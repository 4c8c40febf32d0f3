# The profile of a language that has none. Every other profile starts from it, and replaces the keys that it sets.
# Node kinds are matched against patterns, in which `*` stands for any text.
extensions: []
vendored: [node_modules, bower_components, site-packages]
accessors: [".", "?.", "->", "::"]
identifiers: ["*identifier", "*name", constant, "*variable", symbol]
literals: ["*string*"]
calls: ["*call", "*call_expression", "*invocation*"]
declarations: { "*declarator": name, "*declaration": name, "*definition": name }
bindings: ["*declarator", "*assignment*"]
functions: ["*function_de*", "*method_de*", "*function", "*method", "*lambda*"]
synonyms: {}
brackets: { "(": ")", "[": "]", "{": "}" }
repairs: {}
targets: null
