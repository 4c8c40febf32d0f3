# A value that is scattered over the fields of a word, as an immediate is in an instruction.
version: 1
description: A value gathered from the bit fields of a 32-bit word
inputs: u32
output: u32
operators:
  - "field(word: u32, low: u32, length: u32) = (word >> low) & ((1 << length) - 1)"
grammar:
  Value:
    - Part
    - Part | Value
  Part:
    - Field
    - Field << Length
  Field:
    - field(input, Place, Length)
  Place: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31]
  Length: [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16]
