-- What exported SQL calls for the text operators, in DuckDB. NULL is the undefined value.
-- A macro's arguments are pasted into its body, so no two macros share the name of a lambda's parameter.

CREATE OR REPLACE TEMP MACRO text_count(n) AS least(greatest(n, 0), 2000000000)::BIGINT;

CREATE OR REPLACE TEMP MACRO text_part(s, start, n) AS
  if(start < 0, '', substr(s, text_count(start) + 1, text_count(n)));

CREATE OR REPLACE TEMP MACRO drop_first(s, n) AS substr(s, text_count(n) + 1);

CREATE OR REPLACE TEMP MACRO drop_last(s, n) AS left(s, text_count(length(s) - text_count(n)));

CREATE OR REPLACE TEMP MACRO index_of(s, needle, start) AS CASE
  WHEN start NOT BETWEEN 0 AND length(s) THEN -1
  ELSE coalesce(start + nullif(instr(drop_first(s, start), needle), 0) - 1, -1) END;

CREATE OR REPLACE TEMP MACRO before(s, mark) AS if(contains(s, mark), left(s, text_count(instr(s, mark) - 1)), s);

CREATE OR REPLACE TEMP MACRO after(s, mark) AS if(contains(s, mark), substr(s, instr(s, mark) + length(mark)), s);

-- Of the last occurrence, found by a greedy pattern: reverse() goes by grapheme.
CREATE OR REPLACE TEMP MACRO before_last(s, mark) AS
  if(contains(s, mark), regexp_extract(s, '(?s)^(.*)' || regexp_escape(mark), 1), s);

CREATE OR REPLACE TEMP MACRO after_last(s, mark) AS
  if(contains(s, mark), substr(s, length(before_last(s, mark) || mark) + 1), s);

CREATE OR REPLACE TEMP MACRO replace_first(s, old, replacement) AS
  if(contains(s, old), before(s, old) || replacement || after(s, old), s);

CREATE OR REPLACE TEMP MACRO to_int(s) AS if(regexp_full_match(s, '[0-9]+'), TRY_CAST(s AS HUGEINT), -1);

CREATE OR REPLACE TEMP MACRO from_int(n) AS if(n >= 0, n::VARCHAR, '');

CREATE OR REPLACE TEMP MACRO to_code(s) AS if(length(s) = 1, unicode(s), -1);

CREATE OR REPLACE TEMP MACRO from_code(n) AS
  CASE WHEN n NOT BETWEEN 0 AND 196607 THEN '' WHEN n NOT BETWEEN 55296 AND 57343 THEN chr(n::INTEGER) END;

CREATE OR REPLACE TEMP MACRO split_text(s, mark) AS if(mark = '', [s], string_split(s, mark));

CREATE OR REPLACE TEMP MACRO join_texts(items, glue) AS CASE
  WHEN len(items) = 0 THEN '' ELSE list_reduce(items, lambda so_far, further: so_far || glue || further) END;

CREATE OR REPLACE TEMP MACRO item(items, n) AS coalesce(items[(sign(n) * text_count(abs(n)))::BIGINT], '');

CREATE OR REPLACE TEMP MACRO part(s, mark, n) AS item(split_text(s, mark), n);

CREATE OR REPLACE TEMP MACRO words_of(s) AS regexp_extract_all(s, '[^\s\v\x85\pZ]+');

CREATE OR REPLACE TEMP MACRO word(s, n) AS item(words_of(s), n);

CREATE OR REPLACE TEMP MACRO trim_text(s) AS regexp_replace(s, '^[\s\v\x85\pZ]+|[\s\v\x85\pZ]+$', '', 'g');

CREATE OR REPLACE TEMP MACRO squeeze(s) AS join_texts(words_of(s), ' ');

-- DuckDB maps letter by letter. These are the common letters that change length, or depend on their place.
CREATE OR REPLACE TEMP MACRO upper_text(s) AS upper(replace(s, 'ß', 'SS'));

CREATE OR REPLACE TEMP MACRO lower_text(s) AS
  lower(regexp_replace(replace(s, 'İ', 'i' || chr(775)), '(\pL)Σ(\PL|$)', '\1ς\2', 'g'));

CREATE OR REPLACE TEMP MACRO proper(s) AS join_texts(list_transform(regexp_extract_all(s, '[^ -]+|[ -]'),
  lambda piece: upper_text(left(piece, 1)) || lower_text(substr(piece, 2))), '');

CREATE OR REPLACE TEMP MACRO padding(s, width, filler) AS CASE
  WHEN width <= 4096 THEN left(repeat(filler, text_count(width)), text_count(width - length(s))) END;

CREATE OR REPLACE TEMP MACRO pad_start(s, width, filler) AS padding(s, width, filler) || s;

CREATE OR REPLACE TEMP MACRO pad_end(s, width, filler) AS s || padding(s, width, filler);

CREATE OR REPLACE TEMP MACRO occurrences(s, mark) AS len(split_text(s, mark)) - 1;

CREATE OR REPLACE TEMP MACRO or_else(s, fallback) AS coalesce(nullif(s, ''), fallback);

-- The pattern, or NULL if it does not compile.
CREATE OR REPLACE TEMP MACRO checked(pattern) AS
  CASE WHEN try(regexp_matches('', pattern)) IS NOT NULL THEN pattern END;

CREATE OR REPLACE TEMP MACRO tokens(s, pattern) AS
  list_filter(regexp_extract_all(s, checked(pattern)), lambda found: found <> '');

CREATE OR REPLACE TEMP MACRO token(s, pattern, n) AS
  CASE WHEN checked(pattern) IS NOT NULL THEN item(tokens(s, pattern), n) END;

CREATE OR REPLACE TEMP MACRO before_match(s, pattern) AS regexp_replace(s, '(?:' || checked(pattern) || ')(?s:.*)', '');

CREATE OR REPLACE TEMP MACRO after_match(s, pattern) AS
  regexp_replace(s, '^(?s:.*?)(?:' || checked(pattern) || ')', '');

CREATE OR REPLACE TEMP MACRO from_match(s, pattern) AS regexp_extract(s, '(?:' || checked(pattern) || ')(?s:.*)');

CREATE OR REPLACE TEMP MACRO erase(s, pattern) AS regexp_replace(s, checked(pattern), '', 'g');

CREATE OR REPLACE TEMP MACRO has_match(s, pattern) AS coalesce(regexp_matches(s, checked(pattern)), false);

CREATE OR REPLACE TEMP MACRO each_first(items, n) AS list_transform(items, lambda to_cut: left(to_cut, text_count(n)));

CREATE OR REPLACE TEMP MACRO each_word(items, n) AS list_transform(items, lambda to_split: word(to_split, n));

CREATE OR REPLACE TEMP MACRO each_trim(items) AS list_transform(items, lambda to_trim: trim_text(to_trim));

CREATE OR REPLACE TEMP MACRO each_erase(items, pattern) AS CASE
  WHEN checked(pattern) IS NOT NULL THEN list_transform(items, lambda to_erase: erase(to_erase, pattern)) END;

CREATE OR REPLACE TEMP MACRO matching(items, pattern) AS CASE
  WHEN checked(pattern) IS NOT NULL THEN list_filter(items, lambda to_keep: has_match(to_keep, pattern)) END;

CREATE OR REPLACE TEMP MACRO not_matching(items, pattern) AS CASE
  WHEN checked(pattern) IS NOT NULL THEN list_filter(items, lambda to_drop: NOT has_match(to_drop, pattern)) END;

CREATE OR REPLACE TEMP MACRO lookup(key, entries) AS
  entries[list_filter(range(1, len(entries), 2), lambda place: entries[place] = key)[1] + 1];
