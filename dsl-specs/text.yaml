# Rules for tables. Every cell is text, and a program reads and writes numbers and dates itself, so that its answer
# has the column's own notation. A weight above 1 marks a rule that fits by chance more easily than the others.
version: 1
description: Text, numbers and dates in the cells of a table
inputs: text
output: text
operators:
  # Both ends of a range take the same step, which separate pieces would have to learn twice.
  - >-
    time_range(at: date, minutes: int, offset: int, format: text) =
    format_date(period_start(at, minutes, offset), format) ++ "-" ++ format_date(period_end(at, minutes, offset), format)
  - >-
    closed_time_range(at: date, minutes: int, offset: int, format: text) =
    format_date(period_start(at, minutes, offset), format) ++ "-" ++ format_date(period_last(at, minutes, offset), format)
  - >-
    number_range(n: decimal, step: decimal) =
    format_number(floor_to(n, step), "0.*") ++ "-" ++ format_number(next_to(n, step), "0.*")
  - >-
    closed_number_range(n: decimal, step: decimal) =
    format_number(floor_to(n, step), "0.*") ++ "-" ++ format_number(next_to(n, step) - 1, "0.*")
  - >-
    unaccent(s: text) = translate(
    translate(s, "àáâãäåāăąçćčďđèéêëēėęěğìíîïīıłľñńňòóôõöøőřśšşșťțùúûüūůűýÿźżž",
    "aaaaaaaaacccddeeeeeeeegiiiiiillnnnooooooorssssttuuuuuuuyyzzz"),
    "ÀÁÂÃÄÅĀĂĄÇĆČĎĐÈÉÊËĒĖĘĚĞÌÍÎÏĪŁĽÑŃŇÒÓÔÕÖØŐŘŚŠŞȘŤȚÙÚÛÜŪŮŰÝŸŹŻŽ",
    "AAAAAAAAACCCDDEEEEEEEEGIIIIILLNNNOOOOOOORSSSSTTUUUUUUUYYZZZ")
  - >-
    lower_umlauts(s: text) =
    replace_all(replace_all(replace_all(replace_all(lower(s), "ä", "ae"), "ö", "oe"), "ü", "ue"), "ß", "ss")
  - >-
    hours_and_minutes(minutes: decimal) =
    format_number(floor_to(minutes, 60) / 60, "0") ++ ":" ++ format_number(minutes - floor_to(minutes, 60), "00")
  - "minutes_from(start: date, end: date) = decimal(minutes_between(start, end))"
grammar:
  Cell:
    type: text
    rules:
      - { rule: Piece, weight: 0 }
      - Cell ++ Piece
      - { rule: "ite(Test, Cell, Cell)", weight: 3 }
      - { rule: "or_else(Piece, constant(text))", weight: 2 }
  Piece:
    type: text
    rules:
      - { rule: Text, weight: 0 }
      - { rule: constant, weight: 0.3 }
      - lower(Text)
      - upper(Text)
      - proper(Text)
      - { rule: "lower_umlauts(Text)", weight: 1.5 }
      - { rule: "hours_and_minutes(Number)", weight: 1.5 }
      - pad_start(Text, Size, "0")
      - from_int(Count)
      - { rule: "format_number(Amount, Picture)", weight: 0.6 }
      - { rule: "format_comma_number(Number, Picture)", weight: 1.5 }
      - { rule: "format_date(Moment, Format)", weight: 0.5 }
      - time_range(Date, Minutes, Offset, Clock)
      - closed_time_range(Date, Minutes, Offset, Clock)
      - number_range(Number, Step)
      - closed_number_range(Number, Step)
      - { rule: "lookup(Text, constant(list))", weight: 1.5 }
  Text:
    type: text
    rules:
      - { rule: input, weight: 0.3 }
      - before(Text, Mark)
      - after(Text, Mark)
      - { rule: "before_last(Text, Mark)", weight: 1.05 }
      - { rule: "after_last(Text, Mark)", weight: 1.05 }
      - part(Text, Mark, Nth)
      - word(Text, Nth)
      - { rule: "first(Text, Size)", weight: 1.2 }
      - { rule: "last(Text, Size)", weight: 1.3 }
      - { rule: "drop_first(Text, Size)", weight: 1.4 }
      - { rule: "drop_last(Text, Size)", weight: 1.4 }
      - trim(Text)
      - { rule: "squeeze(Text)", weight: 1.3 }
      - { rule: "unaccent(Text)", weight: 1.3 }
      - { rule: "extract(Text, Shape)", weight: 1.3 }
      - { rule: "token(Text, Pattern, Nth)", weight: 1.1 }
      - { rule: "before_match(Text, Pattern)", weight: 1.4 }
      - { rule: "after_match(Text, Pattern)", weight: 1.4 }
      - { rule: "from_match(Text, Pattern)", weight: 1.5 }
      - { rule: "erase(Text, Pattern)", weight: 1.4 }
      - replace_all(Text, Mark, Mark)
      - { rule: "join(List, Glue)", weight: 0.8 }
      - item(List, Nth)
  List:
    type: list
    rules:
      - split(Text, Mark)
      - tokens(Text, Pattern)
      - each_first(List, 1)
      - each_word(List, Nth)
      - each_trim(List)
      - each_erase(List, Pattern)
      - matching(List, Pattern)
      - not_matching(List, Pattern)
  Count:
    type: int
    rules:
      - length(Text)
      - occurrences(Text, Mark)
      - count(List)
      - days_between(Date, Date)
      - minutes_between(Date, Date)
      - years_between(Date, Date)
      - (day(Date) + 6) / 7
      - weekday(Date)
  Number:
    type: decimal
    rules:
      - { rule: "number(Text)", weight: 0.3 }
      - comma_number(Text)
      - { rule: "minutes_from(Date, Date)", weight: 1.5 }
      - { rule: "minutes_from(Date, Date) / 60", weight: 1.5 }
      - { rule: Number * Scale, weight: 1.3 }
      - { rule: Number / Scale, weight: 1.3 }
      - { rule: Number + Number, weight: 1.5 }
      - { rule: Number - Number, weight: 1.2 }
      - { rule: Number * Number, weight: 1.5 }
      - { rule: Number / Number, weight: 2 }
  Amount:
    type: decimal
    rules:
      - { rule: Number, weight: 0 }
      - { rule: "round_to(Number, Step)", weight: 0.9 }
      - floor_to(Number, Step)
      - ceil_to(Number, Step)
      - { rule: "next_to(Number, Step)", weight: 1.05 }
      - { rule: "trunc_to(Number, Step)", weight: 1.1 }
      - { rule: "expand_to(Number, Step)", weight: 1.2 }
      - { rule: "next_to(Number, Step) - 1", weight: 1.5 }
      - { rule: "floor_to(Number - 1, Step) + 1", weight: 1.5 }
      - { rule: "abs(Number)", weight: 1.5 }
  Date:
    type: date
    rules:
      - { rule: input(date), weight: 0.3 }   # only where `parse_date` cannot read a column
      - { rule: "parse_date(Text)", weight: 0.7 }
      - { rule: 'parse_date(Text, "mdy")', weight: 0.9 }
      - parse_date(Text, "dmy")
      - { rule: 'parse_date(Text, "ymd")', weight: 1.3 }
      - { rule: "parse_clock(Text)", weight: 2 }
  Moment:
    type: date
    rules:
      - { rule: Date, weight: 0 }
      - { rule: "period_start(Date, Minutes, Offset)", weight: 0.5 }
      - { rule: "period_end(Date, Minutes, Offset)", weight: 0.5 }
      - { rule: "period_last(Date, Minutes, Offset)", weight: 0.7 }
      - { rule: "add_minutes(Date, Shift * 60)", weight: 2 }
      - { rule: "add_days(Date, Shift)", weight: 1.5 }
      - { rule: "add_months(Date, Shift)", weight: 1.5 }
      - week_start(Date)
      - month_end(Date)
  Test:
    type: bool
    rules:
      - { rule: "contains(Text, Mark)", weight: 0.7 }
      - starts_with(Text, Mark)
      - ends_with(Text, Mark)
      - has_match(Text, Pattern)
      - Text == constant(text)
      - { rule: Count == constant(int), weight: 3 }
      - { rule: Count < constant(int), weight: 2 }
      - Number < constant(decimal)
      - { rule: Number < Number, weight: 1.5 }
      - { rule: Date < Date, weight: 1.5 }
      - { rule: Text == Text, weight: 1.5 }

  Mark:
    type: text
    rules: ['" "', '","', '", "', '"."', '"-"', '"_"', '"/"', '":"', '";"', '"; "', '"@"', '"("', '" ("', '")"', '""',
            { rule: constant, weight: 0 }]
  Glue:
    type: text
    rules: [{ rule: '""', weight: 0.4 }, { rule: '" "', weight: 0.7 }, '", "', '","', '"-"', '"_"', '"."', '". "', '"; "']
  Nth:
    type: int
    rules: [{ rule: 1, weight: 0.6 }, { rule: -1, weight: 0.6 }, { rule: 2, weight: 0.9 }, -2, { rule: 3, weight: 1.2 },
            { rule: -3, weight: 1.3 }, { rule: 4, weight: 1.4 }, { rule: -4, weight: 1.5 }, { rule: 5, weight: 1.6 },
            { rule: 6, weight: 1.7 }, { rule: 7, weight: 1.8 }, { rule: 8, weight: 1.9 }]
  Size:
    type: int
    rules: [{ rule: 1, weight: 0.4 }, 2, 3, 4, 5, 6, { rule: constant, weight: 0 }]
  Shape:
    type: text
    rules: [{ rule: Pattern, weight: 0 }, constant]
  Pattern:
    type: text
    rules:
      - { rule: '"[0-9]+"', weight: 0.7 }
      - '"[0-9]"'
      - '"[^0-9]+"'
      - '"[0-9]+(?:[.,][0-9]+)*"'           # a number with its separators
      - '"[-+$€£]?[0-9]+(?:[.,][0-9]+)*"'   # and its sign or currency
      - '"[0-9][0-9.]*[\\p{L}]+"'           # and its unit
      - '" [0-9]"'
      - '"[^0-9+]+"'
      - '"[0-9]+:[0-9]+(?::[0-9]+)?"'       # a time
      - '"[0-9]+[-/.][0-9]+[-/.][0-9]+"'    # a date
      - '"[\\p{L}]+"'                       # letters
      - '"[\\p{L}0-9]+"'
      - '"[^\\p{L}0-9]+"'
      - '"[\\p{Lu}]"'                       # capitals
      - '"[\\p{Lu}]{2,}"'
      - '"[\\p{Lu}][\\p{Ll}]+"'
      - '"[\\p{Ll}]+"'
      - '"[\\p{L}]+\\. ?"'                  # an abbreviation
      - '"[^ ]*[0-9][^ ]*"'                 # a word with a digit
      - '"[^ ,;]+@[^ ,;]+"'                 # an email address
      - '" ?\\([^)]*\\)"'                   # a remark in brackets
      - '"<[^>]*>"'                         # a tag
      - '" ?[,;(]"'                         # the end of a clause
      - '"^0+"'
  Scale:
    type: decimal
    rules: [2, 10, 12, 60, { rule: 100, weight: 0.7 }, { rule: 1000, weight: 0.7 }, 1024, 1000000]
  Step:
    type: decimal
    rules: [0.001, 0.01, 0.05, 0.1, 0.25, 0.5, { rule: 1, weight: 0.8 }, 2, 5, { rule: 10, weight: 0.8 }, 20, 25, 50,
            { rule: 100, weight: 0.9 }, 500, 1000, 10000]
  Picture:
    type: text
    rules: [{ rule: '"0.*"', weight: 0.5 }, { rule: '"0"', weight: 0.6 }, '"0.0"', { rule: '"0.00"', weight: 0.8 },
            '"0.000"', '"0.0000"', { rule: '"0.#"', weight: 1.1 }, { rule: '"0.##"', weight: 1.1 },
            { rule: '"0.###"', weight: 1.2 }, { rule: '"0.0*"', weight: 1.2 }, { rule: '"0.00*"', weight: 1.2 },
            '"00"', '"000"', '"0000"', { rule: '"00.00"', weight: 1.3 }, { rule: '"00.*"', weight: 1.3 },
            { rule: '"000.*"', weight: 1.3 }, { rule: '"0000.*"', weight: 1.3 }, { rule: '"00000.*"', weight: 1.3 },
            '"#,##0.*"', '"#,##0"', '"#,##0.0"', '"#,##0.00"', { rule: '"#,##,##0"', weight: 1.3 },
            { rule: constant, weight: 0 }]
  Minutes:
    type: int
    rules: [5, 10, 15, 20, { rule: 30, weight: 0.8 }, 45, { rule: 60, weight: 0.7 }, 90, { rule: 120, weight: 0.9 },
            180, 240, 360]
  Offset:
    type: int
    rules: [{ rule: 0, weight: 0 }, { rule: 15, weight: 2 }, { rule: 30, weight: 2 }, { rule: 60, weight: 2 }]
  Shift:
    type: int
    rules: [1, -1, 2, 3, 6, 7, -7, 12, 14, 30, 60, 90]
  Clock:
    type: text
    rules: ['"%H:%M"', '"%-H:%M"', '"%-H"', '"%-I%p"', '"%-I%P"', '"%-I:%M%p"', '"%-I:%M %p"', '"%-I:%M:%S%p"']
  Format:
    type: text
    rules: ['"%Y"', '"%y"', '"%m"', '"%-m"', '"%B"', '"%b"', '"%d"', '"%-d"', '"%A"', '"%a"', '"%q"', '"%V"', '"%-j"',
            '"%H"', '"%-H"', '"%I"', '"%-I"', '"%M"', '"%-M"', '"%S"', '"%p"', '"%P"',
            '"%Y-%m-%d"', '"%d/%m/%Y"', '"%-d/%-m/%Y"', '"%m/%d/%Y"', '"%-m/%-d/%Y"', '"%d.%m.%Y"', '"%Y%m%d"',
            '"%-d %b %Y"', '"%-d %B %Y"', '"%b %-d, %Y"', '"%B %-d, %Y"', '"%b %Y"', '"%B %Y"', '"%Y-%m"',
            '"%d %b %Y"', '"%b %d, %Y"', '"%B %d, %Y"', '"%d-%m-%Y"', '"%m-%d-%Y"', '"%d-%b-%Y"', '"%GW%V"',
            '"%d-%b-%y"', '"%-d-%b-%y"', '"%m/%d/%y"', '"%-m/%-d/%y"', '"%d/%m/%y"', '"%d.%m.%y"',
            '"%H:%M"', '"%-H:%M"', '"%H:%M:%S"', '"%-I%p"', '"%-I%P"', '"%-I %p"', '"%-I:%M%p"', '"%-I:%M%P"',
            '"%-I:%M %p"', '"%I:%M %p"', '"%-I:%M:%S%p"', '"%-I:%M:%S %p"', '"%Y-%m-%d %H:%M"', '"%Y-%m-%d %H:%M:%S"',
            { rule: constant, weight: 0 }]
