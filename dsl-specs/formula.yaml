# Formulas over the numeric columns of a table, in exact decimals. Other columns may choose the branch.
version: 1
description: Arithmetic over numeric columns, with fitted constants, rounding and branches
inputs: typed
output: decimal
operators:
  - "days(start: date, end: date) = decimal(days_between(start, end))"
  - "years(start: date, end: date) = decimal(years_between(start, end))"
  - "hours(start: date, end: date) = decimal(minutes_between(start, end)) / 60"
  # These have no exact decimal value, and go through floats.
  - "root(x: decimal) = decimal(sqrt(float(x)))"
  - "log(x: decimal) = decimal(ln(float(x)))"
  - "e_to(x: decimal) = decimal(exp(float(x)))"
  - "power(x: decimal, y: decimal) = decimal(pow(float(x), float(y)))"
  - "sine(x: decimal) = decimal(sin(float(x)))"
  - "cosine(x: decimal) = decimal(cos(float(x)))"
grammar:
  Result:
    type: decimal
    rules:
      - { rule: Number, weight: 0 }
      # The column's own notation shows this rounding, so it costs nothing.
      - { rule: "round(Number, Places)", weight: 0 }
      - ite(Test, Result, Result)
  Number:
    type: decimal
    rules:
      - input
      - { rule: constant, weight: 0.5 }
      - { rule: Number + Number, weight: 0.6 }
      - { rule: Number - Number, weight: 0.6 }
      - { rule: Number * Number, weight: 0.6 }
      - { rule: Number / Number, weight: 0.6 }
      - days(input, input)
      - years(input, input)
      - { rule: "hours(input, input)", weight: 1.2 }
      - min(Number, Number)
      - max(Number, Number)
      - abs(Number)
      - round_to(Number, constant)
      - floor_to(Number, constant)
      - ceil_to(Number, constant)
      - root(Number)
      - log(Number)
      - e_to(Number)
      - power(Number, Number)
      - sine(Number)
      - cosine(Number)
  Places:
    type: int
    rules:
      - { rule: 0, weight: 0 }
      - { rule: 1, weight: 0 }
      - { rule: 2, weight: 0 }
      - { rule: 3, weight: 0 }
      - { rule: 4, weight: 0 }
      - constant
  Test:
    type: bool
    rules:
      - Number <= Number
      - Number < Number
      - Number == Number
      - input
      - input(text) == constant
      - input(date) < constant
