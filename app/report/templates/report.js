// uses: ranking.js map.js
const FOUND = 10;
const finder = document.getElementById("finder");
const search = finder?.querySelector("input");
const served = location.protocol.startsWith("http") && finder?.dataset.url;
const plainName = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();
let lines, names;

// A line of the list is a bridge's status as a digit, then its name. Its place in the list is its rank.
function foundBridge(rank) {
  const line = lines[rank - 1];
  const item = document.createElement("li");
  item.textContent = line ? `${rank}. ${line.slice(1)} (${finder.dataset.statuses.split("|")[line[0]]}): ` : `Rank ${rank}: `;
  const href = document.getElementById(`sheet-${rank}`) ? `#sheet-${rank}` : served && served + rank;
  const link = { href, textContent: "Open its sheet", target: href?.[0] === "#" ? "" : "_blank" };
  const command = { textContent: `scourcast sheet . --rank ${rank} -o sheet-${rank}.html` };
  item.append(Object.assign(document.createElement(href ? "a" : "code"), href ? link : command));
  return item;
}

// A number is a rank, and may be a name too. "#7" is only a rank.
function findBridges() {
  lines ??= finder.querySelector("template").content.textContent.split("\n");
  names ??= lines.map((line) => plainName(line.slice(1)));
  const list = finder.querySelector("ul");
  const [typed, wanted] = [search.value.trim(), plainName(search.value)];
  const rank = Number(typed.match(/^#?([1-9]\d*)$/)?.[1]);
  const ranks = new Set(rank <= list.dataset.bridges ? [rank] : []);
  const parts = wanted.split(" ");
  for (const matches of [(name) => name === wanted, (name) => parts.every((part) => name.includes(part))]) {
    if (wanted && !(ranks.size && typed[0] === "#")) names.forEach((name, at) => ranks.size < FOUND && matches(name) && ranks.add(at + 1));
  }
  list.replaceChildren(...[...ranks].map(foundBridge), wanted && !ranks.size ? "No bridge has that name or rank." : "");
}

// A link to a bridge always leads somewhere: to its sheet, else to the way to get it, else to its row.
function openSheet(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.matches("details")) return (target.open = true);
  const [, kind, rank] = hash.match(/^#(sheet|bridge)-(\d+)$/) ?? [];
  if (!rank || (kind === "bridge" && rank <= Number(document.getElementById("bridges").dataset.held))) return;
  if (!finder) return kind === "sheet" && location.replace(`#bridge-${rank}`);
  search.value = `#${rank}`;
  findBridges();
  finder.scrollIntoView({ block: "center" });
}

addEventListener("click", (event) => {
  const hash = event.target.hash ?? "";
  if (served && hash.startsWith("#sheet-") && !document.getElementById(hash.slice(1))) {
    event.preventDefault();
    open(served + hash.slice("#sheet-".length));
  } else if (hash === location.hash) openSheet(hash);
});
addEventListener("hashchange", () => openSheet(location.hash));
search?.addEventListener("input", findBridges);
if (finder) finder.hidden = false;
openSheet(location.hash);

for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    button.closest("details").classList.add("alone");
    print();
  });
}
let closed = [];
addEventListener("beforeprint", () => {
  closed = [...document.querySelectorAll("details:not([open], .sheet)")];
  for (const part of closed) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of closed) part.open = false;
  document.querySelector(".alone")?.classList.remove("alone");
});
