extensions: [py, pyi]
accessors: ["."]
identifiers: [identifier]
literals: [string]
calls: [call]
declarations: { function_definition: name, class_definition: name }
bindings: [assignment, keyword_argument, default_parameter, pair]
functions: [function_definition, lambda]
synonyms: { list_comprehension: list, dictionary_comprehension: dictionary }
repairs:
  "string_start string_end": ""
  "string_start": "\""
  "if :": ""
  "if else": ""
  "= if": " else x"
  "return if": " else x"
  "( if": " else x)"
  "[ if": " else x]"
  "{ if": " else x}"
  "if": ":x"
  "elif :": ""
  "elif": ":x"
  "while :": ""
  "while": ":x"
  "with :": ""
  "with": ":x"
  "for in :": ""
  "for in": ":x"
  "for": " in x:x"
  "[ for in": "]"
  "[ for in if": "]"
  "( for in": ")"
  "( for in if": ")"
  "from import": ""
  "raise from": ""
  "yield from": ""
  "from": " import x"
  "def :": ""
  "def": ":x"
  "class :": ""
  "class": ":x"
  "except :": ""
  "except": ":x"
  "@": "\ndef x():x"
