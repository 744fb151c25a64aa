// uses: report.css app.css
// What the two tabs share. Each keeps its state in the address, as in #one-pier?width=5, so that Reload, Back and a
// bookmark bring it back. The link to the other tab holds that tab's last address.
const byId = (id) => document.getElementById(id);
const NO_SERVER = "scourcast does not answer. See that it is still running in its terminal window.";
const tabs = {}; // each tab's name, and the function that shows the state in an address
let shownTab;

function say(element, text) {
  element.textContent = text ?? "";
  element.hidden = !text;
}

// A value that a list lacks is added to it. The server then refuses it by name, where a default would pass unseen.
function setValue(control, value) {
  if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value));
  control.value = value;
}

function remember(tab, state, how = "replaceState") {
  const address = `#${tab}?${state}`;
  document.querySelector(`[data-for=${tab}]`).href = sessionStorage[tab] = address;
  if (tab === shownTab && location.hash !== address) history[how](null, "", address);
}

function showTab(tab) {
  shownTab = tab;
  for (const section of document.querySelectorAll("[data-tab]")) section.hidden = section.dataset.tab !== tab;
  for (const link of document.querySelectorAll("[data-for]")) link.ariaCurrent = link.dataset.for === tab ? "page" : null;
}

function followAddress() {
  const parts = (address) => address.match(/^#?([^?]*)(\?.*)?/);
  const [, name, state] = parts(location.hash);
  showTab(Object.hasOwn(tabs, name) ? name : "one-pier");
  tabs[shownTab](new URLSearchParams(state ?? parts(sessionStorage[shownTab] ?? "")[2]));
}
addEventListener("hashchange", followAddress);
queueMicrotask(followAddress); // once the tabs' own scripts have run
