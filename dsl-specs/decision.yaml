# A column of a few labels, such as grades or yes and no, that the other columns decide.
version: 1
description: A label, chosen by thresholds on numbers and dates and by categories
inputs: typed
output: text
operators:
  - "days(start: date, end: date) = decimal(days_between(start, end))"
  - "years(start: date, end: date) = decimal(years_between(start, end))"
  - "hours(start: date, end: date) = decimal(minutes_between(start, end)) / 60"
grammar:
  Label:
    - constant
    # Among so many tests some set a wrong row or two apart by chance, so a branch is dear.
    - { rule: "ite(Test, Label, Label)", weight: 10 }
  Test:
    type: bool
    rules:
      - input
      - Number < Number
      - Number <= Number
      - { rule: Number == Number, weight: 4 }
      - input(text) == constant
      - input(date) < constant
      - input(date) < input(date)
  Number:
    type: decimal
    rules:
      - { rule: input, weight: 0.5 }
      - constant
      - days(input, input)
      - years(input, input)
      - { rule: "hours(input, input)", weight: 1.2 }
      - Number + Number
      - Number - Number
      - Number * Number
      - Number / Number
