// uses: app.js columns.js
// The form always starts as the run on the page was made. The address holds that run, and what has been changed since.
const runForm = byId("run-form");
const picker = runForm.elements.inventory;
const VIEW = "/view/inventories";
const STATES = {
  sending: "Sending the files",
  waiting: "Waiting for an earlier run",
  reading: "Reading the files",
  assessing: "Assessing",
  writing: "Writing the report and the tables",
};
const blankSetup = byId("run-setup").innerHTML; // all HTML here is escaped by the server's templates
let shown = { id: "", edits: new URLSearchParams() };
let turn = Promise.resolve(); // each change of run waits for the last, so that none is built on a form half loaded
const inTurn = (step) => (turn = turn.then(step).catch((error) => showProgress({ error: error.message })));
const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));
const controls = () => [...runForm.elements].filter((control) => "was" in control.dataset);

async function ask(address, request, unsent = NO_SERVER) {
  const answer = await fetch(address, request).catch(() => Promise.reject(new Error(unsent)));
  const body = answer.status === 204 ? {} : await answer.json().catch(() => ({ error: NO_SERVER }));
  if (!answer.ok) throw new Error(body.error);
  return body;
}

function showProgress({ state, done, total, error }) {
  const bar = byId("run-progress").querySelector("progress");
  const counted = state === "assessing" && total > 0;
  byId("run-progress").hidden = !(state in STATES);
  byId("run-state").textContent = (STATES[state] ?? "") + (counted ? `: ${done.toLocaleString("en")} of ${total.toLocaleString("en")} records` : "");
  if (counted) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
  say(byId("run-error"), error);
  if (error?.includes("More options")) byId("more-options").open = true;
  if (error) byId("run-error").scrollIntoView({ block: "nearest" });
}

function noteEdits(how) {
  for (const { name, value, dataset } of controls()) {
    if (value === dataset.was) shown.edits.delete(name);
    else shown.edits.set(name, value);
  }
  const stale = shown.edits.size > 0 && byId("run-result").childElementCount > 0;
  byId("run-stale").hidden = !stale;
  byId("run-result").classList.toggle("faded", stale);
  remember("many-piers", new URLSearchParams([...(shown.id ? [["run", shown.id]] : []), ...shown.edits]), how);
}

function restoreEdits(part) {
  for (const control of part.querySelectorAll("[name]")) {
    control.dataset.was ??= control.value;
    if (!shown.edits.has(control.name)) continue;
    setValue(control, shown.edits.get(control.name));
    if (control.dataset.header) listUnits(control);
    control.closest("details")?.toggleAttribute("open", true);
  }
}

let listing = 0;
async function showList() {
  const mine = ++listing;
  const { html, busy, message } = await ask(VIEW).catch((error) => error);
  if (mine !== listing) return;
  if (!html) return (byId("run-list").textContent = showList.html = message);
  if (html !== showList.html) byId("run-list").innerHTML = showList.html = html;
  for (const item of byId("run-list").querySelectorAll("[data-run]")) item.ariaCurrent = item.dataset.run === shown.id ? "true" : null;
  if (busy) setTimeout(() => mine === listing && showList(), 1000);
}

async function follow(run, focus) {
  while (run === shown) {
    const view = await ask(`${VIEW}/${run.id}`).catch((error) => ({ error: error.message }));
    if (run !== shown) return;
    if (view.state in STATES || view.error === NO_SERVER) {
      showProgress(view);
      await pause(view.error ? 2000 : 200);
      continue;
    }
    byId("run-columns").innerHTML = view.columns ?? "";
    byId("run-result").innerHTML = view.html ?? "";
    listColumns(byId("run-columns"), JSON.parse(runForm.dataset.columns));
    restoreEdits(byId("run-columns"));
    noteEdits();
    showProgress(view);
    if (focus && view.html && !document.activeElement.matches("#run-setup *")) {
      byId("run").focus({ preventScroll: true });
      byId("run").scrollIntoView();
    }
    return showList();
  }
}

async function openRun(id, edits, how) {
  const { setup, error } = id ? await ask(`${VIEW}/${encodeURIComponent(id)}/setup`).catch(({ message }) => ({ error: message })) : {};
  shown = { id: setup ? id : "", edits };
  byId("run-setup").innerHTML = setup ?? blankSetup;
  byId("run-columns").innerHTML = byId("run-result").innerHTML = "";
  say(byId("run-others"), "");
  restoreEdits(byId("run-setup"));
  for (const name of [...edits.keys()]) if (!setup && !runForm.elements[name]) edits.delete(name);
  noteEdits(how);
  showProgress({ error });
  showList();
  if (setup) follow(shown, Boolean(how));
}

async function send(files = []) {
  if (files.reduce((sum, file) => sum + file.size, 0) > picker.dataset.limitMb * 2 ** 20) throw new Error(picker.dataset.tooLarge);
  const changes = { base: shown.id, options: {}, roles: {}, columns: matchedColumns(byId("run-columns")) };
  for (const { name, value, dataset } of byId("run-setup").querySelectorAll("[name]")) {
    if (dataset.role) changes.roles[dataset.role] = value;
    else changes.options[name] = value;
  }
  const body = new FormData();
  body.set("changes", JSON.stringify(changes));
  for (const file of files) body.append("files", file);
  showProgress({ state: "sending" });
  const unsent = files.length ? `The files were not sent. A folder must be zipped first. Otherwise, ${NO_SERVER}` : NO_SERVER;
  const { ids, replaced } = await ask(VIEW, { method: "POST", body }, unsent);
  remember("many-piers", shown.id && `run=${shown.id}`); // so Back finds that run as it was made
  await openRun(ids[0], new URLSearchParams(), replaced ? "replaceState" : "pushState");
  if (ids[1]) say(byId("run-others"), `Each of the ${ids.length} inventories has a run of its own. This is the first: the rest are under Your runs.`);
}

tabs["many-piers"] = (state) => {
  const id = state.get("run") ?? "";
  state.delete("run");
  inTurn(() => openRun(id, state));
};
runForm.closest("section").addEventListener("input", ({ target }) => target !== picker && noteEdits());
picker.addEventListener("change", () => {
  const files = [...picker.files];
  picker.value = ""; // so that the same file, mended, can be chosen again
  if (files.length) inTurn(() => send(files));
});
runForm.addEventListener("submit", (event) => {
  event.preventDefault();
  if (byId("run-state").textContent !== STATES.sending) inTurn(send);
});
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    const files = [...event.dataTransfer.files];
    if (shownTab !== "many-piers") followAddress(history.pushState(null, "", "#many-piers"));
    inTurn(() => send(files));
  });
}

// Deleting takes two clicks, since it cannot be undone.
byId("run-list").addEventListener("click", ({ target }) => {
  const id = target.dataset.delete;
  if (!id) return;
  if (!target.classList.contains("armed")) {
    target.classList.add("armed");
    target.textContent = "Delete for good";
    return target.addEventListener("blur", () => Object.assign(target, { className: "button", textContent: "Delete" }), { once: true });
  }
  inTurn(async () => {
    await ask(`/api/inventories/${id}`, { method: "DELETE" });
    await (id === shown.id ? openRun("", new URLSearchParams()) : showList());
  });
});
byId("run-result").addEventListener("click", ({ target }) => {
  const part = byId(target.dataset.open);
  if (part) Object.assign(part, { open: true }).scrollIntoView();
});
byId("run-result").addEventListener("submit", (event) => {
  event.preventDefault();
  const { value, list } = event.target.elements.bridge;
  const named = [...list.options].some((option, at) => option.value === value && value !== `#${at + 1}`);
  const rank = !named && value.match(/^\s*#\s*(\d+)\s*$/);
  open(`${event.target.dataset.address}?${new URLSearchParams(rank ? { rank: rank[1] } : { bridge: value })}`);
});
