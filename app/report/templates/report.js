// uses: ranking.js map.js
function openSheet(hash) {
  const sheet = document.getElementById(hash.slice(1));
  if (sheet?.matches("details")) sheet.open = true;
}
addEventListener("click", ({ target }) => target.hash && openSheet(target.hash));
openSheet(location.hash);

let closed = [];
addEventListener("beforeprint", () => {
  closed = [...document.querySelectorAll("details:not([open])")];
  for (const sheet of closed) sheet.open = true;
});
addEventListener("afterprint", () => {
  for (const sheet of closed) sheet.open = false;
});
