-- What exported SQL calls for numbers and dates, in DuckDB. A decimal has 18 places, a date is a count of
-- milliseconds, and NULL is the undefined value. `list_transform([x], lambda name: y)[1]` names a value within y.
-- A macro's arguments are pasted into its body, so no two macros share the name of a lambda's parameter.

CREATE OR REPLACE TEMP MACRO int_mod(a, b) AS (a % nullif(b, 0) + abs(b)) % nullif(b, 0);

CREATE OR REPLACE TEMP MACRO int_div(a, b) AS (a - int_mod(a, b)) // nullif(b, 0);

CREATE OR REPLACE TEMP MACRO finite(x) AS CASE WHEN isfinite(x) THEN x END;

-- Through text, so that the float 0.1 is the decimal 0.1.
CREATE OR REPLACE TEMP MACRO to_decimal(x) AS TRY_CAST(x::VARCHAR AS DECIMAL(38, 18));

CREATE OR REPLACE TEMP MACRO whole_part(a) AS trunc(a)::DECIMAL(38, 0);

CREATE OR REPLACE TEMP MACRO fraction_part(a) AS (a - trunc(a))::DECIMAL(19, 18);

-- In parts, since a plain product would have 36 places and room for two more digits.
CREATE OR REPLACE TEMP MACRO multiply_decimals(a, b) AS try(whole_part(a) * b + fraction_part(a) * whole_part(b)
  + (fraction_part(a) * fraction_part(b))::DECIMAL(38, 18));

CREATE OR REPLACE TEMP MACRO last_places(a) AS replace(a::VARCHAR, '.', '')::HUGEINT;

-- Long division, six places at a time: `/` would go through floats.
CREATE OR REPLACE TEMP MACRO divide_units(a, b) AS (a // b * 1000000 + a % b * 1000000 // b) * 1000000000000
  + a % b * 1000000 % b * 1000000 // b * 1000000
  + (a % b * 1000000 % b * 1000000 % b * 1000000 + b // 2) // b;

CREATE OR REPLACE TEMP MACRO divide_decimals(a, b) AS
  list_transform([[last_places(abs(a)), nullif(last_places(abs(b)), 0)]], lambda units:
  try((sign(a) * sign(b) * divide_units(units[1], units[2]))::DECIMAL(38, 0) * 0.000000000000000001))[1];

CREATE OR REPLACE TEMP MACRO floor_to(a, step) AS CASE WHEN step > 0 THEN a - int_mod(a, step) END;

CREATE OR REPLACE TEMP MACRO ceil_to(a, step) AS -floor_to(-a, step);

CREATE OR REPLACE TEMP MACRO next_to(a, step) AS floor_to(a, step) + step;

CREATE OR REPLACE TEMP MACRO trunc_to(a, step) AS CASE WHEN step > 0 THEN a - a % step END;

CREATE OR REPLACE TEMP MACRO expand_to(a, step) AS if(a < 0, floor_to(a, step), ceil_to(a, step));

CREATE OR REPLACE TEMP MACRO round_to(a, step) AS
  trunc_to(a, step) + if(2 * abs(a % nullif(step, 0)) >= step, sign(a) * step, 0);

CREATE OR REPLACE TEMP MACRO round_places(a, places) AS CASE
  WHEN places >= 18 THEN a WHEN places >= -19 THEN round_to(a, to_decimal('1e' || -places)) WHEN places >= -28 THEN to_decimal(0) END;

CREATE OR REPLACE TEMP MACRO number(s) AS CASE WHEN regexp_full_match(trim(s, ' $€£¥₹'),
    '[-+]?[$€£¥₹]*(\d+((,\d{2,3})*,\d{3})?(\.\d*)?|\.\d+)([eE][-+]?\d{1,4})?')
  THEN to_decimal(translate(s, ' $€£¥₹,', '')) END;

CREATE OR REPLACE TEMP MACRO comma_number(s) AS number(translate(s, '.,', ',.'));

CREATE OR REPLACE TEMP MACRO marks_in(picture, mark) AS length(picture) - length(replace(picture, mark, ''));

CREATE OR REPLACE TEMP MACRO filling(s, width, mark) AS repeat(mark, greatest(width - length(s), 0));

-- Whether a comma has this many digits to its right. The leftmost size of group repeats.
CREATE OR REPLACE TEMP MACRO is_group_start(sizes, digits) AS digits > 0 AND len(sizes) > 0 AND (
  list_contains(list_transform(sizes, lambda size, place_of_size: list_sum(sizes[place_of_size:])), digits)
  OR (digits > list_sum(sizes) AND (digits - list_sum(sizes)) % sizes[1] = 0));

CREATE OR REPLACE TEMP MACRO grouped(digits, front) AS
  array_to_string(list_transform(string_split(digits, ''), lambda digit, place_of_digit:
  digit || if(is_group_start(
    list_transform(regexp_extract_all(front, ',([^,]+)', 1), lambda comma_group: length(comma_group)),
    length(digits) - place_of_digit), ',', '')), '');

CREATE OR REPLACE TEMP MACRO format_whole(minus, digits, front) AS list_transform(
  [minus || grouped(filling(digits, marks_in(front, '0'), '0') || digits, front)],
  lambda written: filling(written, if(contains(front, '?'), length(front), 0), ' ') || written)[1];

CREATE OR REPLACE TEMP MACRO format_fraction(digits, back) AS
  regexp_replace('.' || digits || filling(digits, marks_in(back, '0'), '0')
  || repeat(' ', greatest(marks_in(back, '0') + marks_in(back, '?') - greatest(length(digits), marks_in(back, '0')), 0)),
  '^\.$', '');

CREATE OR REPLACE TEMP MACRO format_number(a, picture) AS
  CASE WHEN regexp_full_match(picture, '[0#?,]*(\.[0#?*]*)?') THEN list_transform(
  [regexp_extract(if(ends_with(picture, '*'), a, round_places(a, length(split_part(picture, '.', 2))))::VARCHAR,
    '(-?)(\d+)\.(\d*?)0*$', ['minus', 'whole', 'places'])],
  lambda rounded: format_whole(rounded.minus, rounded.whole, split_part(picture, '.', 1))
    || format_fraction(rounded.places, split_part(picture, '.', 2)))[1] END;

CREATE OR REPLACE TEMP MACRO format_comma_number(a, picture) AS translate(format_number(a, picture), '.,', ',.');

CREATE OR REPLACE TEMP MACRO civil(t) AS epoch_ms(t::BIGINT);

CREATE OR REPLACE TEMP MACRO shifted(t, milliseconds) AS CASE
  WHEN t + milliseconds BETWEEN -62135596800000 AND 253402300799999 THEN (t + milliseconds)::BIGINT END;

CREATE OR REPLACE TEMP MACRO stored_day(y, m, d) AS
  CASE WHEN y BETWEEN 1 AND 9999 THEN epoch_ms(try(make_date(y, m, d))::TIMESTAMP) END;

CREATE OR REPLACE TEMP MACRO stored_time(h, m, s) AS
  CASE WHEN h < 24 AND m < 60 AND s < 60 THEN ((h * 60 + m) * 60 + s) * 1000 END;

CREATE OR REPLACE TEMP MACRO number_at(numbers, n) AS TRY_CAST(coalesce(numbers[n], '0') AS BIGINT);

-- From the texts of the year, the month and the day.
CREATE OR REPLACE TEMP MACRO day_from(ymd) AS stored_day(
  number_at(ymd, 1) + CASE length(ymd[1]) WHEN 4 THEN 0 WHEN 2 THEN if(ymd[1] < '30', 2000, 1900) END,
  number_at(ymd, 2), number_at(ymd, 3));

CREATE OR REPLACE TEMP MACRO in_order(n, layout) AS CASE
  WHEN length(n[1]) = 4 OR layout = 'ymd' THEN n
  WHEN layout = 'dmy' THEN [n[3], n[2], n[1]]
  WHEN layout = 'mdy' THEN [n[3], n[1], n[2]] END;

CREATE OR REPLACE TEMP MACRO parse_day(n, months, layout) AS list_transform([CASE
  WHEN len(months) = 0 AND len(n) = 3 THEN in_order(n, layout)
  WHEN len(months) = 0 AND len(n) = 1 AND length(n[1]) = 8 THEN
    in_order(if(layout = 'ymd', [n[1][1:4], n[1][5:6], n[1][7:8]], [n[1][1:2], n[1][3:4], n[1][5:8]]), layout)
  WHEN len(months) <> 1 THEN NULL
  WHEN len(n) = 1 AND length(n[1]) = 4 THEN [n[1], months[1]::VARCHAR, '1']
  WHEN len(n) <> 2 THEN NULL
  WHEN length(n[1]) = 4 OR (layout = 'ymd' AND length(n[2]) < 4) THEN [n[1], months[1]::VARCHAR, n[2]]
  ELSE [n[2], months[1]::VARCHAR, n[1]] END], lambda day_parts: day_from(day_parts))[1];

-- In a clock, `<` stands for am and `>` for pm.
CREATE OR REPLACE TEMP MACRO parse_time(clock) AS CASE
  WHEN regexp_full_match(clock, '\d\d?(:\d\d?(:\d\d?(\.\d*)?)?)?|(0?[1-9]|1[0-2])(:\d\d?(:\d\d?(\.\d*)?)?)?[<>]')
  THEN list_transform([regexp_extract_all(clock, '\d+')], lambda clock_parts: stored_time(
    CASE right(clock, 1) WHEN '<' THEN number_at(clock_parts, 1) % 12 WHEN '>' THEN number_at(clock_parts, 1) % 12 + 12
      ELSE number_at(clock_parts, 1) END,
    number_at(clock_parts, 2), number_at(clock_parts, 3)) + rpad(coalesce(clock_parts[4], ''), 3, '0')::BIGINT)[1] END;

-- A month's number, 0 for a word that says nothing, and -1 for one that no date has.
CREATE OR REPLACE TEMP MACRO word_in_date(w) AS CASE
  WHEN w IN ('t', 'z', 'st', 'nd', 'rd', 'th', 'of', 'at', 'utc', 'gmt') THEN 0
  WHEN length(w) < 3 THEN -1
  WHEN contains(' monday tuesday wednesday thursday friday saturday sunday', ' ' || w) THEN 0
  WHEN contains(' january february march april may june july august september october november december', ' ' || w)
    THEN list_position(string_split('jan feb mar apr may jun jul aug sep oct nov dec', ' '), left(w, 3))
  ELSE -1 END;

CREATE OR REPLACE TEMP MACRO clock_pattern() AS '(^|\D)(\d\d?(?::\d*(?::\d*(?:\.\d*)?)?[<>]?|[<>]))';

CREATE OR REPLACE TEMP MACRO date_pieces(s) AS {
  'clock': regexp_extract(s, clock_pattern(), 2),
  'numbers': regexp_extract_all(regexp_replace(s, clock_pattern(), '\1 '), '\d+'),
  'months': list_filter(list_transform(regexp_extract_all(regexp_replace(s, clock_pattern(), '\1 '), '[a-z<>]+'),
    lambda date_word: word_in_date(date_word)), lambda meaning: meaning <> 0)};

CREATE OR REPLACE TEMP MACRO parse_date(s, layout) AS
  CASE WHEN regexp_full_match(s, '[A-Za-z0-9 ,./:-]{1,64}') THEN list_transform(
  [date_pieces(regexp_replace(regexp_replace(lower(s), '(\d) ?am([^a-z]|$)', '\1<\2'), '(\d) ?pm([^a-z]|$)', '\1>\2'))],
  lambda pieces: CASE
    WHEN list_contains(pieces.months, -1) THEN NULL
    WHEN len(pieces.numbers) + len(pieces.months) = 0 THEN parse_time(pieces.clock)
    ELSE parse_day(pieces.numbers, pieces.months, layout) + if(pieces.clock = '', 0, parse_time(pieces.clock)) END)[1] END;

CREATE OR REPLACE TEMP MACRO parse_clock(s) AS CASE WHEN regexp_full_match(s, '\d{1,6}') THEN
  parse_time(array_to_string(regexp_extract_all(if(length(s) % 2 = 1, '0', '') || s, '..'), ':')) END;

CREATE OR REPLACE TEMP MACRO date_field(t, field) AS
  CASE field WHEN '%P' THEN lower(strftime(t, '%p')) WHEN '%q' THEN quarter(t)::VARCHAR
  ELSE string_split(strftime(t, '%B %b %A %a %p %m %d %H %M %S %I %y %j %V %Y %G %-m %-d %-H %-I %-M %-j'), ' ')[
    list_position(string_split('%B %b %A %a %p %m %d %H %M %S %I %y %j %V %Y %G %-m %-d %-H %-I %-M %-j', ' '), field)] END;

CREATE OR REPLACE TEMP MACRO format_date(t, layout) AS
  list_reduce(list_transform(regexp_extract_all(layout, '%-?.?|[^%]+'),
    lambda layout_piece: if(starts_with(layout_piece, '%'), date_field(civil(t), layout_piece), layout_piece)),
  lambda formatted, next_piece: formatted || next_piece, '');

CREATE OR REPLACE TEMP MACRO year_of(t) AS year(civil(t));

CREATE OR REPLACE TEMP MACRO month_of(t) AS month(civil(t));

CREATE OR REPLACE TEMP MACRO day_of(t) AS day(civil(t));

CREATE OR REPLACE TEMP MACRO hour_of(t) AS hour(civil(t));

CREATE OR REPLACE TEMP MACRO minute_of(t) AS minute(civil(t));

CREATE OR REPLACE TEMP MACRO weekday_of(t) AS isodow(civil(t));

CREATE OR REPLACE TEMP MACRO add_minutes(t, n) AS shifted(t, n::HUGEINT * 60000);

CREATE OR REPLACE TEMP MACRO add_days(t, n) AS shifted(t, n::HUGEINT * 86400000);

CREATE OR REPLACE TEMP MACRO add_months(t, n) AS shifted(try(epoch_ms(civil(t) + to_months(n::INTEGER))), 0);

CREATE OR REPLACE TEMP MACRO period_start(t, n, start) AS
  CASE WHEN n > 0 THEN shifted(t, -int_mod(t - start::HUGEINT * 60000, n::HUGEINT * 60000)) END;

CREATE OR REPLACE TEMP MACRO period_end(t, n, start) AS add_minutes(period_start(t, n, start), n);

CREATE OR REPLACE TEMP MACRO period_last(t, n, start) AS shifted(period_start(t, n, start), n::HUGEINT * 60000 - 1000);

CREATE OR REPLACE TEMP MACRO week_start(t) AS period_start(t, 7 * 1440, 4 * 1440);

CREATE OR REPLACE TEMP MACRO month_end(t) AS epoch_ms(last_day(civil(t))::TIMESTAMP);

CREATE OR REPLACE TEMP MACRO days_between(a, b) AS int_div(b, 86400000) - int_div(a, 86400000);

CREATE OR REPLACE TEMP MACRO minutes_between(a, b) AS int_div(b, 60000) - int_div(a, 60000);

CREATE OR REPLACE TEMP MACRO years_between(a, b) AS
  year_of(b) - year_of(a) - (strftime(civil(b), '%m%d') < strftime(civil(a), '%m%d'))::INTEGER;
