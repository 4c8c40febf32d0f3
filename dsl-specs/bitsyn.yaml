# BITSYN (section 4 of the paper), at whatever width the data has.
version: 1
description: Bit-level functions of integers, hex or binary words
inputs: bits
output: bits
grammar:
  Word:
    - input
    - constant
    - 1
    - Word + Word
    - Word - Word
    - Word & Word
    - Word | Word
    - Word ^ Word
    - ~Word
    - -Word
    - Word * Word
    - Word << Word
    - Word >> Word
    # Rarer operators cost more, so that they win only where the data calls for them.
    - { rule: "lshr(Word, Word)", weight: 1.5 }
    - { rule: "ashr(Word, Word)", weight: 1.5 }
    - { rule: "rotl(Word, Word)", weight: 1.5 }
    - { rule: Word / Word, weight: 1.5 }
    - { rule: Word % Word, weight: 1.5 }
    - { rule: "ite(Test, Word, Word)", weight: 1.5 }
  Test:
    type: bool
    rules:
      - Word == Word
      - Word < Word
      # The other sign's order fits as well where no row is negative, and would be wrong on one that is.
      - { rule: "ult(Word, Word)", weight: 1.5 }
      - { rule: "slt(Word, Word)", weight: 1.5 }
