const body = document.querySelector("tbody");
const rows = [...body.rows];
const [search, test, shown] = ["search", "test", "shown"].map(id => document.getElementById(id));
const names = [...test.options].slice(1).map(option => option.dataset.name);

for (const row of rows) {
  row.querySelector(".strip").append(...[...row.dataset.strip].map((shade, index) =>
    Object.assign(document.createElement("i"), { className: "s" + shade, title: names[index] })));
}

const collator = new Intl.Collator(undefined, { numeric: true });
function compare(one, other) {
  if ("value" in one.dataset) return one.dataset.value - other.dataset.value;
  return collator.compare(one.textContent, other.textContent);
}

for (const button of document.querySelectorAll("th button")) {
  button.onclick = () => {
    const heading = button.parentElement, column = heading.cellIndex;
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    document.querySelector("[aria-sort]").removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    rows.sort((one, other) => sign * compare(one.cells[column], other.cells[column]));
    body.replaceChildren(...rows);
  };
}

function filter() {
  const wanted = search.value.trim().toLowerCase();
  for (const row of rows) {
    const text = [0, 1, 5].map(column => row.cells[column].textContent).join(" ").toLowerCase();
    row.hidden = !text.includes(wanted) || test.value !== "" && row.dataset.strip[test.value] === "0";
  }
  const count = rows.filter(row => !row.hidden).length;
  shown.textContent = count < rows.length ? `${count} of ${rows.length}` : "";
}
search.oninput = test.onchange = filter;

for (const button of document.querySelectorAll("[data-test]")) {
  button.onclick = () => {
    test.value = button.dataset.test;
    filter();
    test.scrollIntoView({ behavior: "smooth" });
  };
}
