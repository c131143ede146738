const PAGE = innerWidth < 700 ? 4 : 12;
const form = $("#filters");
let page = 0;

function matches([image, question, , truth, type, , answers], filters) {
  const [answer, , verdict] = answers[filters.reader];
  const other = answers[filters.other] ?? answers[filters.reader];
  const outcomes = { right: verdict === "right", wrong: verdict !== "right", differ: other[0] !== answer };
  const text = [image, question, truth, answer, other[0]].join(" ").toLowerCase();
  return (outcomes[filters.outcome] ?? true)
    && ["", verdict].includes(filters.lost)
    && ["", type].includes(filters.type)
    && filters.words.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

function example([image, question, choices, truth, , numbers, answers], shown) {
  const card = make("article", { className: "card" });
  const figure = new Figure(Object.hasOwn(pictures, image) ? pictures[image] : null, card, 240);
  const context = numbers.map((number) => sentences[number]).map(([text, box, fact_id]) => ({ text, box, fact_id }));
  const citedBy = (reader) => answers[reader][3].map((at) => context[at]);
  const columns = shown.map((reader) => {
    const [answer, chance, verdict] = answers[reader];
    return make("div", { className: verdict },
      make("p", {}, make("small", {}, `${readers[reader]}: `), make("b", {}, answer || "No answer"), answer && ` (${chance}%)`),
      make("p", { className: "quiet" }, VERDICTS[verdict]),
      evidenceList(figure, citedBy(reader)));
  });
  card.append(
    figure.element ?? "",
    make("h3", {}, question),
    make("small", {}, [image, choices.join(" | ")].filter(Boolean).join("; ")),
    make("p", {}, "Expected: ", make("b", {}, truth)),
    make("div", { className: "answers" }, columns),
    make("details", { hidden: !context.length }, make("summary", {}, "All that was read"), evidenceList(figure, context)),
  );
  figure.show(shown.flatMap(citedBy));
  return card;
}

function turnTo(number) {
  const filters = Object.fromEntries(new FormData(form));
  const found = questions.filter((question) => matches(question, filters));
  const shown = [...new Set([filters.reader, filters.other].filter(Boolean))];
  const [first, end] = [PAGE * number, Math.min(PAGE * (number + 1), found.length)];
  page = number;
  $("#examples").replaceChildren(...found.slice(first, end).map((question) => example(question, shown)));
  $("#count").textContent = found.length ? `${first + 1} to ${end} of ${found.length.toLocaleString("en")}` : "No example fits.";
  $("#previous").disabled = page === 0;
  $("#next").disabled = end === found.length;
}

form.oninput = () => turnTo(0);
form.onsubmit = (event) => event.preventDefault();
for (const [button, step] of [["#previous", -1], ["#next", 1]]) {
  $(button).onclick = () => {
    turnTo(page + step);
    form.scrollIntoView();
  };
}
turnTo(0);
