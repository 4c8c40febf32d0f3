// What exported JavaScript calls for numbers and dates. A decimal is its shortest text, a date is a BigInt of
// milliseconds, and null is the undefined value.

function int_mod(a, b) {
  const size = b < 0n ? -b : b;
  return b ? ((a % size) + size) % size : null;
}

function int_div(a, b) {
  return b ? (a - int_mod(a, b)) / b : null;
}

function finite(x) {
  return Number.isFinite(x) ? x : null;
}

// A decimal as a fraction: its digits, and a power of ten.
function fraction_of(value) {
  const [, whole, places = "", exponent = "0"] = String(value).match(/^([-+]?\d*)(?:\.(\d*))?(?:e([-+]?\d+))?$/i);
  const [digits, scale] = [BigInt(whole + places), BigInt(places.length - Number(exponent))];
  return scale < 0n ? [digits * 10n ** -scale, 1n] : [digits, 10n ** scale];
}

// The nearest decimal of 96 bits and up to 28 places, halves to even.
function decimal_of(top, bottom) {
  const [size, by] = [top, bottom].map((n) => (n < 0n ? -n : n));
  for (let places = 28; places >= 0 && by; places--) {
    const scaled = size * 10n ** BigInt(places);
    const rounded = scaled / by + BigInt(2n * (scaled % by) + ((scaled / by) & 1n) > by);
    if (rounded >> 96n) continue;
    const digits = String(rounded).padStart(places + 1, "0");
    const text = `${digits.slice(0, digits.length - places)}.${digits.slice(digits.length - places)}`;
    return (rounded && top * bottom < 0n ? "-" : "") + text.replace(/\.?0*$/, "");
  }
  return null;
}

function to_decimal(value) {
  return decimal_of(...fraction_of(value));
}

// Two decimals over one denominator, which comes last.
function aligned(a, b) {
  const [[p, q], [r, s]] = [a, b].map(fraction_of);
  return [p * s, r * q, q * s];
}

function add_decimals(a, b) {
  const [x, y, unit] = aligned(a, b);
  return decimal_of(x + y, unit);
}

function subtract_decimals(a, b) {
  const [x, y, unit] = aligned(a, b);
  return decimal_of(x - y, unit);
}

function multiply_decimals(a, b) {
  const [x, y, unit] = aligned(a, b);
  return decimal_of(x * y, unit * unit);
}

function divide_decimals(a, b) {
  const [x, y] = aligned(a, b);
  return decimal_of(x, y);
}

function compare_decimals(a, b) {
  const [x, y] = aligned(a, b);
  return x - y;
}

function floor_int(value) {
  return int_div(...fraction_of(value));
}

// The multiple of a step at or below, or the next if `goes_up` says so of the value, the rest and the step.
function multiple_of(value, step, goes_up) {
  const [x, y, unit] = aligned(value, step);
  const rest = int_mod(x, y);
  return y > 0n ? decimal_of(x - rest + (goes_up(x, rest, y) ? y : 0n), unit) : null;
}

function round_to(value, step) {
  return multiple_of(value, step, (x, rest, y) => 2n * rest > y || (2n * rest === y && x > 0n));
}

function floor_to(value, step) {
  return multiple_of(value, step, () => false);
}

function ceil_to(value, step) {
  return multiple_of(value, step, (_, rest) => rest);
}

function next_to(value, step) {
  return multiple_of(value, step, () => true);
}

function trunc_to(value, step) {
  return multiple_of(value, step, (x, rest) => rest && x < 0n);
}

function expand_to(value, step) {
  return multiple_of(value, step, (x, rest) => rest && x > 0n);
}

function round_places(value, places) {
  return places >= -28 ? round_to(value, `1e${-Math.min(Number(places), 28)}`) : null;
}

function number(text) {
  const shape = /^[ $€£¥₹]*([-+]?)[$€£¥₹]*(\d+(?:(?:,\d{2,3})*,\d{3})?(?:\.\d*)?|\.\d+)(e[-+]?\d{1,4})?[ $€£¥₹]*$/i;
  const written = text.match(shape)?.slice(1).join("").replaceAll(",", "");
  return written && fraction_of(written)[1] <= 10n ** 28n ? to_decimal(written) : null;
}

function swap_marks(text) {
  return text.replace(/[.,]/g, (mark) => (mark === "." ? "," : "."));
}

function comma_number(text) {
  return number(swap_marks(text));
}

function format_number(value, picture) {
  const [front, back = ""] = picture.split(".");
  const rounded = back.endsWith("*") ? value : round_places(value, back.length);
  if (rounded === null || !/^[0#?,]*(\.[0#?*]*)?$/.test(picture)) return null;
  const count = (text, mark) => text.split(mark).length - 1;
  let [whole, fraction = ""] = rounded.replace("-", "").split(".");
  whole = whole.padStart(count(front, "0"), "0");
  const sizes = front.split(",").slice(1).filter(Boolean).map((group) => group.length);
  for (let end = whole.length; sizes.length && (end -= sizes.length > 1 ? sizes.pop() : sizes[0]) > 0; ) {
    whole = `${whole.slice(0, end)},${whole.slice(end)}`;
  }
  whole = ((rounded.startsWith("-") ? "-" : "") + whole).padStart(front.includes("?") ? front.length : 0);
  fraction = fraction.padEnd(count(back, "0"), "0").padEnd(count(back, "0") + count(back, "?"));
  return fraction ? `${whole}.${fraction}` : whole;
}

function format_comma_number(value, picture) {
  const written = format_number(value, picture);
  return written && swap_marks(written);
}

const MONTHS = "January February March April May June July August September October November December".split(" ");

const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

function civil(date) {
  return new Date(Number(date));
}

function stored_day(year, month, day) {
  const time = new Date(new Date(0).setUTCFullYear(year, month - 1, day));
  const exists = year > 0 && year < 10000 && time.getUTCMonth() === month - 1 && time.getUTCDate() === day;
  return exists ? BigInt(time.getTime()) : null;
}

function stored_time(hour, minute = 0, second = 0) {
  return hour < 24 && minute < 60 && second < 60 ? BigInt(((hour * 60 + minute) * 60 + second) * 1000) : null;
}

function shifted(date, milliseconds) {
  const moved = date + milliseconds;
  return moved >= -62135596800000n && moved < 253402300800000n ? moved : null;
}

function parse_day(numbers, named, order) {
  if (!named && numbers.length === 1 && numbers[0].length === 8) {
    numbers = numbers[0].match(order === "ymd" ? /(....)(..)(..)/ : /(..)(..)(....)/).slice(1);
  }
  const leads = numbers[0]?.length === 4;
  let [year, month, day] = [numbers[0], named, "1"];
  if (named && numbers.length === 2) {
    [year, day] = leads || (order === "ymd" && numbers[1].length < 4) ? numbers : numbers.reverse();
  } else if (!named && numbers.length === 3 && (leads || ["dmy", "mdy", "ymd"].includes(order))) {
    [year, month, day] = [..."ymd"].map((field) => numbers[(leads ? "ymd" : order).indexOf(field)]);
  } else if (!(named && numbers.length === 1 && leads)) {
    return null;
  }
  const century = year.length === 4 ? 0 : Number(year) < 30 ? 2000 : 1900;
  return [2, 4].includes(year.length) ? stored_day(century + Number(year), Number(month), Number(day)) : null;
}

function parse_date(cell, order) {
  if (!/^[A-Za-z0-9 ,./:-]{1,64}$/.test(cell)) return null;
  const clock = /(?<!\d)(\d\d?)(?=:| ?[ap]m(?![a-z]))(?::(\d*)(?::(\d*)(?:\.(\d*))?)?)?(?: ?([ap])m(?![a-z]))?/;
  const [found, text] = [cell.toLowerCase().match(clock), cell.toLowerCase().replace(clock, " ")];
  let time = null;
  if (found) {
    const [, hour, minute = "0", second = "0", fraction = "", half] = found;
    if (!/^\d\d?:\d\d?$/.test(`${minute}:${second}`) || (half && (hour < 1 || hour > 12))) return null;
    time = stored_time(half ? (hour % 12) + (half === "p" ? 12 : 0) : Number(hour), Number(minute), Number(second));
    if (time === null) return null;
    time += BigInt(fraction.padEnd(3, "0").slice(0, 3));
  }
  const months = [];
  for (const letters of text.match(/[a-z]+/g) ?? []) {
    const at = [...MONTHS, ...WEEKDAYS].findIndex((name) => letters.length > 2 && name.toLowerCase().startsWith(letters));
    if (at < 0 && !/^(t|z|st|nd|rd|th|of|at|utc|gmt)$/.test(letters)) return null;
    if (at >= 0 && at < 12) months.push(at + 1);
  }
  const numbers = text.match(/\d+/g) ?? [];
  if (!numbers.length && !months.length) return time;
  const day = months.length < 2 ? parse_day(numbers, months[0], order) : null;
  return day === null ? null : day + (time ?? 0n);
}

function parse_clock(text) {
  if (!/^\d{1,6}$/.test(text)) return null;
  return stored_time(...(text.length % 2 ? `0${text}` : text).match(/../g).map(Number));
}

function year_of(date) {
  return BigInt(civil(date).getUTCFullYear());
}

function month_of(date) {
  return BigInt(civil(date).getUTCMonth() + 1);
}

function day_of(date) {
  return BigInt(civil(date).getUTCDate());
}

function hour_of(date) {
  return BigInt(civil(date).getUTCHours());
}

function minute_of(date) {
  return BigInt(civil(date).getUTCMinutes());
}

function weekday_of(date) {
  return BigInt(civil(date).getUTCDay() || 7);
}

function days_between(start, end) {
  return int_div(end, 86400000n) - int_div(start, 86400000n);
}

function format_date(date, layout) {
  const [year, month, hour, weekday] = [year_of, month_of, hour_of, weekday_of].map((part) => part(date));
  const days_into_year = (day) => days_between(stored_day(Number(year_of(day)), 1, 1), day);
  const thursday = date + (4n - weekday) * 86400000n;
  const [B, A, p] = [MONTHS[month - 1n], WEEKDAYS[weekday - 1n], hour < 12n ? "AM" : "PM"];
  const fields = { B, b: B.slice(0, 3), A, a: A.slice(0, 3), p, P: p.toLowerCase(), q: (month + 2n) / 3n };
  const numbers = {
    m: month, d: day_of(date), H: hour, I: hour % 12n || 12n, M: minute_of(date), j: days_into_year(date) + 1n,
    S: civil(date).getUTCSeconds(), y: year % 100n, V: days_into_year(thursday) / 7n + 1n, Y: year, G: year_of(thursday),
  };
  for (const [key, value] of Object.entries(numbers)) {
    fields[key] = String(value).padStart({ j: 3, Y: 4, G: 4 }[key] ?? 2, "0");
    if ("mdHIMj".includes(key)) fields[`-${key}`] = value;
  }
  const pieces = layout.split(/%(-?.?)/).map((piece, at) => (at % 2 ? fields[piece] : piece));
  return pieces.includes(undefined) ? null : pieces.join("");
}

function add_minutes(date, minutes) {
  return shifted(date, minutes * 60000n);
}

function add_days(date, days) {
  return shifted(date, days * 86400000n);
}

// The day of that number in a month, or else its last.
function day_or_last(year, month, day) {
  return stored_day(year, month, day) ?? (day > 28 ? day_or_last(year, month, day - 1) : null);
}

function add_months(date, months) {
  const total = Number(year_of(date) * 12n + month_of(date) - 1n + months);
  const day = day_or_last(Math.floor(total / 12), (total % 12) + 1, Number(day_of(date)));
  return day === null ? null : day + int_mod(date, 86400000n);
}

function period_start(date, minutes, offset) {
  return minutes > 0n ? shifted(date, -int_mod(date - offset * 60000n, minutes * 60000n)) : null;
}

function period_end(date, minutes, offset) {
  const start = period_start(date, minutes, offset);
  return start === null ? null : shifted(start, minutes * 60000n);
}

function period_last(date, minutes, offset) {
  const start = period_start(date, minutes, offset);
  return start === null ? null : shifted(start, minutes * 60000n - 1000n);
}

function week_start(date) {
  return period_start(date, 7n * 1440n, 4n * 1440n);
}

function month_end(date) {
  return day_or_last(Number(year_of(date)), Number(month_of(date)), 31);
}

function minutes_between(start, end) {
  return int_div(end, 60000n) - int_div(start, 60000n);
}

function years_between(start, end) {
  const [a, b] = [start, end].map((date) => month_of(date) * 32n + day_of(date));
  return year_of(end) - year_of(start) - BigInt(b < a);
}
