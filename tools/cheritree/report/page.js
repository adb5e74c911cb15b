"use strict";
// The script of the page that html.c writes. Names reach the document only as text.
const ROWS_AT_ONCE = 200, NEAR_PIXELS = 10, MOST_STEPS = 24;
const byId = id => document.getElementById(id);
const snapshot = JSON.parse(byId("snapshot").textContent);
const intervals = snapshot.intervals.map(
    ([index, start, bytes, permissions, hardware, owner, kind, step, name]) =>
        ({index, start, bytes, permissions, hardware, owner, kind, step, name}));
intervals.sort((a, b) => b.bytes - a.bytes);
const steps = new Map(snapshot.steps.map(
    ([index, parent, depth, anchor, pointer, owner, permissions, holder, target]) =>
        [index, {parent, depth, anchor, pointer, owner, permissions, holder, target}]));
let underMark = null, rowLimit = ROWS_AT_ONCE, chosen = null;

function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
}

function sizeText(bytes) {
    const unit = Math.max(0, Math.floor(Math.log10(bytes / 0.9995) / 3));
    const amount = unit ? (bytes / 1000 ** unit).toPrecision(3) : bytes;
    return `${amount} ${["B", "kB", "MB", "GB", "TB", "PB", "EB"][unit]}`;
}

function stepItem(step) {
    const rights = element("small", ` (${snapshot.owners[step.owner]}, ${step.permissions})`);
    if (step.holder === null)
        return element("li", `It starts with ${step.target}`, rights);
    const item = element("li", element("code", step.holder), element("small", ` = ${step.pointer}`),
                         element("div", `→ ${step.target}`, rights));
    item.value = step.depth;
    return item;
}

function pathList(step) {
    const list = element("ol");
    while (step) {
        list.prepend(stepItem(step));
        const anchor = steps.get(step.anchor);
        const skips = anchor !== step && list.childElementCount >= MOST_STEPS;
        const next = step.parent < 0 ? null : (!skips && steps.get(step.parent)) || anchor;
        if (next && next.depth < step.depth - 1)
            list.prepend(element("li", `… ${step.depth - 1 - next.depth} more …`));
        step = next;
    }
    return list;
}

function highlight(node) {
    document.querySelectorAll(".chosen").forEach(old => old.classList.remove("chosen"));
    node?.classList.add("chosen");
}

function marks(mark, interval) {
    const {first, last, owner} = mark.dataset;
    return interval.index >= first && interval.index <= last &&
        (owner === undefined || interval.owner === Number(owner));
}

function choose(interval, mark) {
    chosen = interval;
    const facts = `${sizeText(interval.bytes)} of ${interval.kind} at ${interval.start}, owned by ` +
        `${snapshot.owners[interval.owner]}. Its pointers give ${interval.permissions}, of which ` +
        `the hardware allows ${interval.hardware || "nothing"}.`;
    byId("path").replaceChildren(element("h2", `Path to ${interval.name}`), element("p", facts),
                                 pathList(steps.get(interval.step)));
    highlight(mark);
    showRows();
    byId("path").scrollIntoView({block: "nearest"});
}

function holdsAddress(interval, word) {
    if (!/^0x[0-9a-f]+$/.test(word))
        return false;
    const offset = BigInt(word) - BigInt(interval.start);
    return offset >= 0 && offset < interval.bytes;
}

function cells(interval) {
    return [sizeText(interval.bytes), interval.permissions, interval.hardware || "none", interval.kind,
            snapshot.owners[interval.owner], interval.name];
}

function textRow(texts, tag = "td") {
    return element("tr", ...texts.map(text => element(tag, text)));
}

function clickableRow(texts, action) {
    const made = textRow(texts);
    made.tabIndex = 0;
    made.onclick = () => action(made);
    made.onkeydown = event => event.key === "Enter" && made.click();
    return made;
}

function row(interval) {
    const made = clickableRow(cells(interval), () => choose(
        interval, [...document.querySelectorAll("[data-owner]")].find(mark => marks(mark, interval))));
    made.classList.toggle("chosen", interval === chosen);
    made.cells[2].classList.toggle("denied", interval.hardware !== interval.permissions);
    return made;
}

function answerRow([permissions, hardware, step, owner, name]) {
    return clickableRow([permissions || "none", hardware || "none", owner, name], made => {
        const facts = `${step < 0 ? "It holds no pointer there" : `Its pointers give ${permissions}`}. ` +
            `The hardware allows ${hardware || "nothing"}.`;
        chosen = null;
        byId("path").replaceChildren(element("h2", `Path to ${name}`), element("p", facts),
                                     pathList(steps.get(step)));
        highlight(made);
        byId("path").scrollIntoView({block: "nearest"});
    });
}

function showAnswer([sentence, rows]) {
    byId("answers").append(element("p", sentence));
    if (rows.length)
        byId("answers").append(element("table", textRow(["Pointers", "Hardware", "Owner", "What"], "th"),
                                       ...rows.map(answerRow)));
}

function showRows() {
    const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = intervals.filter(interval => (!underMark || marks(underMark, interval)) &&
        words.every(word => cells(interval).join(" ").toLowerCase().includes(word) ||
                            holdsAddress(interval, word)));
    byId("rows").replaceChildren(...found.slice(0, rowLimit).map(row));
    const missing = snapshot.count - intervals.length;
    byId("count").textContent =
        `${found.length} of ${snapshot.count}${underMark ? ", under that mark" : ""}.` +
        (missing ? ` ${missing} small ones are not on this page; --json has them all.` : "");
    byId("all").hidden = !underMark;
    byId("more").hidden = found.length <= rowLimit;
}

function showAll() {
    underMark = null;
    rowLimit = ROWS_AT_ONCE;
    showRows();
}

// Many marks are too thin to hit, so a click beside one counts.
function markNear(event) {
    const distance = mark => {
        const box = mark.getBoundingClientRect();
        return Math.max(box.left - event.clientX, event.clientX - box.right);
    };
    return event.target.closest("[data-interval]") ??
        [...event.target.closest("g")?.querySelectorAll("[data-interval]") ?? []]
            .filter(mark => distance(mark) <= NEAR_PIXELS)
            .sort((a, b) => distance(a) - distance(b))[0];
}

byId("spectrum").onclick = event => {
    const mark = markNear(event);
    if (!mark)
        return;
    underMark = mark;
    byId("filter").value = "";
    choose(intervals.find(interval => interval.index === Number(mark.dataset.interval)), mark);
};
byId("filter").oninput = byId("all").onclick = showAll;
byId("more").onclick = () => {
    rowLimit += ROWS_AT_ONCE;
    showRows();
};
snapshot.answers.forEach(showAnswer);
byId("tallies").append(...snapshot.tallies.map(
    ([owner, ...sizes]) => textRow([snapshot.owners[owner], ...sizes.map(sizeText)])));
byId("caveats").textContent = snapshot.caveats.join("\n");
showRows();
