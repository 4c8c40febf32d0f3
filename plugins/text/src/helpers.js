// What exported JavaScript calls for the text operators. Integers are BigInts, positions count code points, and null
// is the undefined value.

function substr(text, start, count) {
  return start >= 0n && count > 0n ? [...text].slice(Number(start), Number(start + count)).join("") : "";
}

function char_at(text, position) {
  return substr(text, position, 1n);
}

function first(text, n) {
  return substr(text, 0n, n);
}

function last(text, n) {
  return n > 0n ? [...text].slice(-Number(n)).join("") : "";
}

function drop_first(text, n) {
  return text.slice(first(text, n).length);
}

function drop_last(text, n) {
  return text.slice(0, text.length - last(text, n).length);
}

function index_of(text, needle, start) {
  const at = start >= 0n && start <= [...text].length ? text.indexOf(needle, first(text, start).length) : -1;
  return BigInt(at < 0 ? -1 : [...text.slice(0, at)].length);
}

function replace_first(text, old, replacement) {
  return text.replace(old, () => replacement);
}

function replace_all(text, old, replacement) {
  return old ? text.replaceAll(old, () => replacement) : text;
}

function to_int(text) {
  return /^[0-9]+$/.test(text) ? BigInt(text) : -1n;
}

function from_int(value) {
  return value >= 0n ? String(value) : "";
}

function to_code(text) {
  return BigInt([...text].length === 1 ? text.codePointAt(0) : -1);
}

function from_code(code) {
  if (code >= 0xd800n && code <= 0xdfffn) return null;
  return code >= 0n && code <= 0x2ffffn ? String.fromCodePoint(Number(code)) : "";
}

// By code point, where < would go by UTF-16 unit.
function compare_texts(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

function before(text, mark) {
  return text.includes(mark) ? text.slice(0, text.indexOf(mark)) : text;
}

function after(text, mark) {
  return text.includes(mark) ? text.slice(text.indexOf(mark) + mark.length) : text;
}

function before_last(text, mark) {
  return text.includes(mark) ? text.slice(0, text.lastIndexOf(mark)) : text;
}

function after_last(text, mark) {
  return text.includes(mark) ? text.slice(text.lastIndexOf(mark) + mark.length) : text;
}

function split(text, mark) {
  return mark ? text.split(mark) : [text];
}

function item(items, n) {
  return n === 0n ? "" : (items.at(Number(n > 0n ? n - 1n : n)) ?? "");
}

function part(text, mark, n) {
  return item(split(text, mark), n);
}

function words_of(text) {
  return text.match(/\P{White_Space}+/gu) ?? [];
}

function word(text, n) {
  return item(words_of(text), n);
}

function trim(text) {
  return text.match(/\P{White_Space}(?:.*\P{White_Space})?/su)?.[0] ?? "";
}

function squeeze(text) {
  return words_of(text).join(" ");
}

function proper(text) {
  return text.replace(/([^ -])([^ -]*)/gu, (_, initial, rest) => initial.toUpperCase() + rest.toLowerCase());
}

function translate(text, old, others) {
  const [from, to] = [[...old], [...others]];
  return [...text].map((letter) => (from.includes(letter) ? (to[from.indexOf(letter)] ?? "") : letter)).join("");
}

function padding(text, width, filler) {
  return width > 0n ? first(filler.repeat(Number(width)), width - BigInt([...text].length)) : "";
}

function pad_start(text, width, filler) {
  return width <= 4096n ? padding(text, width, filler) + text : null;
}

function pad_end(text, width, filler) {
  return width <= 4096n ? text + padding(text, width, filler) : null;
}

function occurrences(text, mark) {
  return BigInt(split(text, mark).length - 1);
}

function or_else(text, fallback) {
  return text || fallback;
}

// What `use` makes of a pattern, or null if the pattern does not compile.
function with_pattern(pattern, use) {
  try {
    return use(new RegExp(pattern, "gu"));
  } catch {
    return null;
  }
}

function tokens(text, pattern) {
  return with_pattern(pattern, (regex) => (text.match(regex) ?? []).filter(Boolean));
}

function token(text, pattern, n) {
  const found = tokens(text, pattern);
  return found && item(found, n);
}

function extract(text, pattern) {
  return token(text, pattern, 1n);
}

function before_match(text, pattern) {
  return with_pattern(pattern, (regex) => text.slice(0, regex.exec(text)?.index));
}

function after_match(text, pattern) {
  return with_pattern(pattern, (regex) => (regex.test(text) ? text.slice(regex.lastIndex) : text));
}

function from_match(text, pattern) {
  return with_pattern(pattern, (regex) => text.slice(regex.exec(text)?.index ?? text.length));
}

function erase(text, pattern) {
  return with_pattern(pattern, (regex) => text.replace(regex, ""));
}

function has_match(text, pattern) {
  return with_pattern(pattern, (regex) => regex.test(text)) ?? false;
}

function each_first(items, n) {
  return items.map((text) => first(text, n));
}

function each_word(items, n) {
  return items.map((text) => word(text, n));
}

function each_trim(items) {
  return items.map(trim);
}

function each_erase(items, pattern) {
  return with_pattern(pattern, (regex) => items.map((text) => text.replace(regex, "")));
}

function matching(items, pattern) {
  return with_pattern(pattern, (regex) => items.filter((text) => text.search(regex) >= 0));
}

function not_matching(items, pattern) {
  return with_pattern(pattern, (regex) => items.filter((text) => text.search(regex) < 0));
}

function lookup(key, table) {
  return table.find((_, at) => at % 2 === 1 && table[at - 1] === key) ?? null;
}
