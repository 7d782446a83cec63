// Moves between the viewer's pages without reloading, from the mouse or the keyboard, and keeps the open page true.
"use strict";

const CHECK_MS = 2000, CHECK_WHILE_SCORING_MS = 1000, SLOW_MS = 300;
const visit = {count: 0, version: "", isLoading: false, waitingKey: null, timer: 0};
const rowLinks = () => [...document.querySelectorAll("[data-row]")];
const controlFor = (key) => [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);

/** Show the page at `url`. A check only asks whether the open page has changed, as when someone withdraws. */
async function load(url, {isCheck = false, remember = false, row} = {}) {
  const count = ++visit.count, address = new URL(url, location);
  clearTimeout(visit.timer);
  if (isCheck) address.searchParams.set("check", "");
  visit.isLoading = !isCheck;
  if (!isCheck) visit.timer = setTimeout(() => document.querySelector("main").classList.add("waiting"), SLOW_MS);
  let reply = null, html = "";
  try {
    reply = await fetch(address, {headers: isCheck ? {"If-None-Match": visit.version} : {}});
    html = await reply.text();
  } catch {
    reply = null;
  }
  if (count !== visit.count) return; // A later request has taken over.
  byId("stopped").hidden = Boolean(reply);
  if (reply?.status === 200) {
    const focused = document.activeElement;
    visit.version = reply.headers.get("ETag");
    if (remember) history.pushState(null, "", url);
    showPage(html);
    if (!isCheck) scrollTo(0, 0);
    loadReplay();
    const wanted = isCheck ? focused.dataset.row : row;
    const same = isCheck && (byId(focused.id) ?? controlFor(focused.dataset.key));
    const again = rowLinks().find((link) => link.dataset.row === wanted) ?? same;
    if (again) again.focus({preventScroll: isCheck});
  }
  visit.isLoading = false;
  clearTimeout(visit.timer);
  checkSoon();
  const key = visit.waitingKey;
  visit.waitingKey = null;
  if (key) press(key);
}

function check() {
  if (!document.hidden && !visit.isLoading) load(location.href, {isCheck: true});
}

function checkSoon() {
  visit.timer = setTimeout(check, byId("pending") ? CHECK_WHILE_SCORING_MS : CHECK_MS);
}

/** Do what a key stands for, and say whether it stands for anything. */
function press(key) {
  const rows = rowLinks(), move = {ArrowDown: 1, ArrowUp: -1}[key], step = {",": -STEP_S, ".": STEP_S}[key];
  const control = controlFor(key);
  if (visit.isLoading && (control || move)) visit.waitingKey = key; // It is meant for the page that is coming.
  else if (control) control.click();
  else if (move && rows.length) rows[Math.min(Math.max(rows.indexOf(document.activeElement) + move, 0), rows.length - 1)].focus();
  else if (step && player.stage) pauseAt(player.time + step);
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  const {key, target} = event;
  const isTheControls = (target.id === "slider" && key.startsWith("Arrow")) || (key === " " && target.matches("button"));
  if (event.ctrlKey || event.metaKey || event.altKey || byId("keys").open || isTheControls) return;
  if (press(key.length === 1 ? key.toLowerCase() : key)) event.preventDefault();
});

// After a click, the space bar and the arrows go back to playing and to changing the trial.
document.addEventListener("pointerup", ({target}) => target.matches("main button, #slider") && target.blur());

document.addEventListener("click", (event) => {
  const {target} = event, button = target.closest("[data-action]");
  const link = target.closest("a") ?? target.closest("tr")?.querySelector("a");
  if (button) {
    ({...replayActions, keys: () => byId("keys").showModal()})[button.dataset.action](button);
  } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    load(link.href, {remember: true, row: link.dataset.from});
  } else if (target.matches("[data-trials] canvas")) {
    const [found] = Chart.getChart(target).getElementsAtEventForMode(event, "nearest", {intersect: true}, false);
    const address = new URL(target.closest("[data-trials]").dataset.trials, location);
    if (found) {
      address.searchParams.set("trial", found.element.$context.raw.x);
      load(address, {remember: true});
    }
  }
});

addEventListener("popstate", () => load(location.href));
document.addEventListener("visibilitychange", check);
loadReplay();
check();
