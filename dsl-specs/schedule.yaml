# A rule for events that recur, over columns that count days, weeks or years.
version: 1
description: When something recurs, as "every n-th" rules with their exceptions
inputs: u32
output: bool
operators:
  - "every(count: u32, period: u32) = count % period == 0"
  - "except(rule: bool, exception: bool) = rule && !exception"
grammar:
  When:
    - every(input, Period)
    - When || When
    - When && When
    - except(When, When)
  Period: [2, 3, 4, 5, 6, 7, 10, 12, 14, 28, 30, 100, 400]
