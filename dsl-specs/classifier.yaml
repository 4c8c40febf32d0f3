# A decision as a formula of logic. Rules that no column can serve are dropped.
version: 1
description: A yes-or-no decision, as a logical rule over yes-or-no columns, thresholds and categories
output: bool
operators:
  - "two_of(a: bool, b: bool, c: bool) = a && b || c && (a || b)"
grammar:
  Rule:
    - Fact
    - Rule && Rule
    - Rule || Rule
    - two_of(Fact, Fact, Fact)
  Fact:
    - input
    - "!input"
    - input(i64) >= constant
    - input(i64) < constant
    - input(decimal) >= constant
    - input(decimal) < constant
    - input(text) == constant
    - input(text) != constant
