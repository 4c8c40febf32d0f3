# A price that is linear within each band of usage, and may depend on a category.
version: 1
description: A price, with a base fee and a rate for each band of usage or each category
output: decimal
grammar:
  Price:
    - Band
    - ite(Test, Price, Price)
  Band:
    - constant
    - input * constant
    - input * constant + constant
  Test:
    - input(decimal) <= constant
    - input(text) == constant
