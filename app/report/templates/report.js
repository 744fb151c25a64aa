const table = document.getElementById("piers");
const [search, more, showing] = ["search", "more", "showing"].map((id) => document.getElementById(id));
const headings = [...table.tHead.rows[1].cells];
const ranked = [...table.tBodies[0].rows].map((row) => {
  const cells = [...row.cells].map((cell) => cell.textContent);
  const words = cells.filter((_, at) => !headings[at].matches(".num")).join("\n").toLowerCase();
  row.hidden = false;
  return { row, cells, words };
});
const PRINTED_ROWS = 200;
let sorted = ranked;
let limit = Number(more.dataset.rows);

function show(most = limit) {
  const wanted = search.value.toLowerCase().split(/\s+/);
  const found = sorted.filter(({ words }) => wanted.every((word) => words.includes(word)));
  const rows = found.slice(0, most).map(({ row }) => row);
  table.tBodies[0].replaceChildren(...rows);
  const matching = search.value.trim() ? ` that match "${search.value.trim()}"` : " in this table";
  showing.textContent = `Showing ${rows.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}${matching}.`;
  more.hidden = rows.length === found.length;
}

// An unknown figure goes last in either direction, and ties keep the order of urgency.
function sortBy(heading) {
  const at = headings.indexOf(heading);
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const number = (text) => parseFloat(text.replace("−", "-").replaceAll(",", ""));
  const order = heading.matches(".num")
    ? (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0
    : (a, b) => !a - !b || sign * compare(a, b);
  sorted = [...ranked].sort((a, b) => order(a.cells[at], b.cells[at]));
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  show();
}

function openSheet(hash) {
  const sheet = document.getElementById(hash.slice(1));
  if (sheet?.matches("details")) sheet.open = true;
}

for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
search.addEventListener("input", () => show());
more.addEventListener("click", () => show((limit *= 4)));
addEventListener("click", ({ target }) => target.hash && openSheet(target.hash));

let closed = [];
addEventListener("beforeprint", () => {
  closed = [...document.querySelectorAll("details:not([open])")];
  for (const sheet of closed) sheet.open = true;
  show(Math.max(limit, PRINTED_ROWS));
});
addEventListener("afterprint", () => {
  for (const sheet of closed) sheet.open = false;
  show();
});

document.querySelector(".controls").hidden = false;
headings[0].ariaSort = "ascending";
openSheet(location.hash);
show();
