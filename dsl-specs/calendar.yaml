# A date that follows from other dates, such as a due date.
version: 1
description: A date, some days or months from another, perhaps by cases
inputs: typed
output: date
operators:
  - "off_weekend(d: date) = add_days(d, ite(weekday(d) > 5, 8 - weekday(d), 0))"
grammar:
  Day:
    - Shifted
    - month_end(Shifted)
    - week_start(Shifted)
    - off_weekend(Shifted)
    - ite(Test, Day, Day)
  Shifted:
    - input
    - add_days(input, Count)
    - add_months(input, Count)
    - add_minutes(input, Count)
    - min(input(date), input(date))
    - max(input(date), input(date))
  Count:
    type: int
    rules: [constant, "int(input(decimal))", "7 * int(input(decimal))", "12 * int(input(decimal))"]
  Test:
    type: bool
    rules:
      - input
      - input(decimal) < constant
      - input(decimal) <= constant
      - input(text) == constant
      - input(date) < constant
      - input(date) < input(date)
