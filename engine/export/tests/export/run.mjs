// Runs exported JavaScript on the rows of a file of jobs, and prints one line of JSON for each row.
import { readFileSync } from "node:fs";

const encode = (value) => (["bigint", "number"].includes(typeof value) ? String(value) : value);

function decode(cell, type) {
  if (cell === null || ["bool", "text", "list", "decimal"].includes(type)) return cell;
  return type === "float" ? Number(cell) : BigInt(cell);
}

const lines = [];
for (const { name, code, inputs, rows } of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  const module = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  for (const row of rows) {
    try {
      lines.push(JSON.stringify(encode(module[name](...row.map((cell, at) => decode(cell, inputs[at][1]))))));
    } catch (error) {
      lines.push(JSON.stringify({ error: String(error) }));
    }
  }
}
console.log(lines.join("\n"));
