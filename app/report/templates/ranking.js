// uses: ranking.css
// Search, sorting and paging for each <div class="ranking" data-rows="25">. As in ranking.html, it holds a hidden
// .controls with a search box, a table with a button in each heading, a [role=status] and a hidden .more button.
// A heading sorts by number if it is .num, or by its data-order, such as "critical|watch". A row may have a
// data-name to be found by, and an id such as "rank-7", which a link reaches even when the row is not shown.
for (const ranking of document.querySelectorAll(".ranking")) {
  const PRINTED_ROWS = 200;
  const [table, search, more, showing] = ["table", "[type=search]", ".more", "[role=status]"].map((part) => ranking.querySelector(part));
  const headings = [...table.tHead.lastElementChild.cells];
  // No case, accents or punctuation. "Pier 2" and "pier #02" become one word, which finds neither pier 12 nor Route 2.
  const plain = (text) =>
    text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim()
      .replace(/\b(pier|abutment|row) 0*(\d\w*)/g, "$1:$2:");
  const ranked = [...table.tBodies[0].rows].map((row) => {
    const cells = [...row.cells].map((cell) => cell.textContent.trim());
    const name = plain(row.dataset.name ?? "");
    row.hidden = false;
    return { row, cells, name, words: [name, ...cells.filter((_, at) => !headings[at].matches(".num")).map(plain)].join(" ") };
  });
  let sorted = ranked;
  let limit = Number(ranking.dataset.rows);

  const matches = () => {
    const wanted = plain(search.value);
    const named = sorted.filter(({ name }) => name === wanted && /\b(pier|abutment|row)\b/.test(name));
    const parts = wanted.split(" ");
    return named.length ? named : sorted.filter(({ words }) => parts.every((part) => words.includes(part)));
  };

  const show = (most = limit) => {
    const found = matches();
    const rows = found.slice(0, most).map(({ row }) => row);
    table.tBodies[0].replaceChildren(...rows);
    const matching = search.value.trim() ? ` that match "${search.value.trim()}"` : " in this table";
    showing.textContent = `Showing ${rows.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}${matching}.`;
    more.hidden = rows.length === found.length;
  };

  // An unknown value goes last in either direction, and ties keep the order of urgency.
  const sortBy = (heading) => {
    const at = headings.indexOf(heading);
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const { compare } = new Intl.Collator("en", { numeric: true });
    const scale = heading.dataset.order?.split("|");
    const number = (text) => (scale ? scale.indexOf(text) + 1 || NaN : parseFloat(text.replace("−", "-").replace(/[,$]/g, "")));
    const order = scale || heading.matches(".num")
      ? (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0
      : (a, b) => !a - !b || sign * compare(a, b);
    sorted = [...ranked].sort((a, b) => order(a.cells[at], b.cells[at]));
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    show();
  };

  const reveal = (hash) => {
    const entry = ranked.find(({ row }) => row.id && `#${row.id}` === hash);
    if (!entry) {
      if (!/^#rank-\d+$/.test(hash)) return;
      showing.textContent = `Rank ${hash.slice(6)} is past the end of this table. The CSV file has it.`;
      return showing.scrollIntoView({ block: "center" });
    }
    if (!entry.row.isConnected) {
      const far = sorted.indexOf(entry) >= PRINTED_ROWS && entry.name;
      search.value = far ? entry.row.dataset.name : "";
      limit = Math.max(limit, matches().indexOf(entry) + 1);
      show();
    }
    for (const { row } of ranked) row.classList.toggle("highlight", row === entry.row);
    requestAnimationFrame(() => entry.row.scrollIntoView({ block: "center" }));
  };

  for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
  search.addEventListener("input", () => show());
  more.addEventListener("click", () => show((limit *= 4)));
  addEventListener("click", ({ target }) => target.hash === location.hash && reveal(target.hash));
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("beforeprint", () => show(Math.max(limit, PRINTED_ROWS)));
  addEventListener("afterprint", () => show());
  ranking.querySelector(".controls").hidden = false;
  headings[0].ariaSort = "ascending";
  show();
  reveal(location.hash);
}
