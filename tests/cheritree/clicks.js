// Uses the page of pictures.sh as a person would, and leaves the outcome in the title.
(() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const path = () => document.getElementById("path").textContent;

    function check(condition, what) {
        if (!condition)
            throw new Error(`${what}; the path says: ${path()}`);
    }

    // Through the layout, so that a mark that something covers does not pass.
    function click(node, beside = 0) {
        node.scrollIntoView({block: "center"});
        const box = node.getBoundingClientRect();
        const clientX = box.x + box.width / 2 + beside, clientY = box.y + box.height / 2;
        document.elementFromPoint(clientX, clientY)
            .dispatchEvent(new MouseEvent("click", {bubbles: true, clientX, clientY}));
    }

    function filter(text) {
        const input = document.getElementById("filter");
        input.value = text;
        input.dispatchEvent(new Event("input"));
    }

    function clickMark(title, beside) {
        click(all("[data-owner]").find(mark => mark.textContent.includes(title)), beside);
    }

    try {
        check(!path().includes("Path to"), "a path is shown before any click");
        clickMark("a block from start_180_");
        check(/a reference in main.*state_180_\[1\].*a block of 9000 bytes/.test(path()), "a block's path");
        check(all("#rows tr").length === 1, "the table is not narrowed to the mark");
        clickMark("text_7_", 6);
        check(path().includes(`owned by ${NAME}.`), "a name has not stayed text");

        filter("deepest");
        check(all("#rows tr").length === 1, "the filter");
        click(all("#rows tr")[0]);
        check(/Path to <i>deepest.*chain->next.*… \d+ more …/.test(path()), "a long path");
        check(all("#path li").at(-1).value === 41, "a long path's length");
        check(all("rect.chosen").length === 1, "its mark does not stand out");
        check(all("b, i").length === 0, "a name has become markup");

        filter("");
        const shown = all("#rows tr").length;
        click(document.getElementById("more"));
        check(all("#rows tr").length > shown, "more rows");
        document.title = "every click works";
    } catch (error) {
        document.title = error.message;
    }
})();
