// Matching the inventory's headers to scourcast's columns. No unit is ever chosen for the user.
let unitsOfColumn = {};

function listUnits(choice) {
  const list = choice.nextElementSibling;
  const units = unitsOfColumn[choice.value] ?? [];
  list.replaceChildren(new Option("the header's unit", ""), ...units.map(([suffix, words]) => new Option(words, suffix)));
  list.hidden = !units.length;
}

function listColumns(part, { names, units }) {
  unitsOfColumn = units;
  for (const choice of part.querySelectorAll("[data-header]")) {
    choice.append(new Option("leave it out", "ignore"), ...names.map(([words, name]) => new Option(words, name)));
    setValue(choice, choice.dataset.was);
    listUnits(choice);
    choice.nextElementSibling.value = choice.nextElementSibling.dataset.was;
    choice.addEventListener("input", () => listUnits(choice));
  }
}

function matchedColumns(part) {
  const match = (choice) => [choice.value, choice.nextElementSibling.value].filter(Boolean).join("_");
  return Object.fromEntries([...part.querySelectorAll("[data-header]")].map((choice) => [choice.dataset.header, match(choice)]));
}
