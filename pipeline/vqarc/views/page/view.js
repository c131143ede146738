// One picture, with its conversation and its corrections. They live in this tab only.
class View {
  #lines = []; // of the paragraph: { sentence, struck, item }
  #isCorrected = false;
  #evidence = [];
  #last;

  // `subject` has the fields that name the picture to the server.
  constructor(subject, name) {
    this.subject = subject;
    this.name = name;
    this.element = $("#view").content.firstElementChild.cloneNode(true);
    this.figure = new Figure();
    this.part(".name").textContent = name;
    this.part(".all").onchange = () => this.#showBoxes();
    this.part(".ask").onsubmit = (event) => {
      event.preventDefault();
      const [question, choices] = [this.part(".question"), this.part(".choices")];
      if (!question.value.trim()) return this.#cite([], "Type a question first.");
      const listed = choices.value.split("|").filter((choice) => choice.trim());
      if (listed.length === 1) return this.#cite([], "Give two choices or more, with | between them.");
      this.ask(question.value, listed);
      event.target.reset();
    };
    this.part(".add").onsubmit = (event) => {
      event.preventDefault();
      const text = event.target[0].value.trim();
      if (!text) return;
      this.#addLine({ text, kind: event.submitter.value, score: null, box: null });
      this.#corrected();
      event.target.reset();
    };
    this.part(".save-paragraph").onclick = () => this.#saveParagraph();
    this.part(".save-facts").onclick = () => download("facts.txt", this.#facts().map(({ text }) => text));
    this.part(".save-facts").disabled = true;
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  async load() {
    this.figure = new Figure(await post("thumbnail?large=true", this.subject), this.element, 520);
    this.part(".canvas").append(this.figure.element ?? "This collection has paragraphs, and no pictures.");
    this.described = await post("describe", this.subject, "Describing the picture");
    for (const sentence of this.described.sentences) this.#addLine(sentence);
    this.element.classList.add("described");
    this.#showBoxes();
  }

  async ask(question, choices = [], remark = "") {
    const asked = make("p", {}, make("b", {}, question), " ", make("small", {}, choices.join(" | "), remark));
    const turn = make("article", { className: "turn" }, asked, make("p", { className: "quiet" }, "Looking…"));
    const paragraph = this.#isCorrected ? JSON.stringify(this.#sentences()) : null;
    this.#last = { question, choices, turn };
    this.part(".turns").append(turn);
    this.#cite([]);
    try {
      const answer = await post("ask", { ...this.subject, question, choice: choices, paragraph, whole: true }, "Answering");
      await this.loading;
      turn.replaceChildren(asked, ...this.#told(answer));
      if (this.#last.turn === turn) this.#cite(answer.evidence, "", turn);
    } catch (error) {
      turn.replaceChildren(asked, make("p", { className: "failed", role: "alert" }, sentenceOf(error)));
      if (this.#last.turn === turn) this.#cite([]);
    }
  }

  #told({ answer, confidence, evidence, note, alternatives }) {
    const others = alternatives.filter((other) => other.confidence >= 0.01).map((other) => `${other.answer} (${percent(other.confidence)})`);
    return [
      make("p", { className: "answer" }, answer ?? "No answer", " ", answer && make("small", {}, percent(confidence))),
      evidenceList(this.figure, evidence),
      make("p", {}, note),
      make("small", {}, others.length && `${answer ? "Or" : "Guesses"}: ${others.join(", ")}`),
    ];
  }

  // Only the newest answer's evidence is marked, and none while another is on its way.
  #cite(evidence, problem = "", turn = null) {
    this.#evidence = evidence;
    if (this.element.isConnected) $("#error").textContent = problem;
    for (const own of this.part(".turns").children) own.classList.toggle("current", own === turn);
    for (const { sentence, item } of this.#lines) item.classList.toggle("cited", evidence.some(({ text }) => text === sentence.text));
    this.#showBoxes();
    this.part(".turns").scrollTop = this.part(".turns").scrollHeight;
  }

  #showBoxes() {
    this.figure.show([...this.#evidence, ...(this.part(".all").checked ? this.#sentences() : [])]);
  }

  #addLine(sentence) {
    const text = make("textarea", { value: sentence.text, rows: 1, maxLength: 2000, ariaLabel: sentence.kind === "fact" ? "Fact" : "Sentence" });
    const strike = make("button", { ariaDescription: sentence.text }, "Strike");
    const line = { sentence, struck: false, item: this.figure.item(sentence, text, strike) };
    line.item.classList.toggle("fact", sentence.kind === "fact");
    text.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      strike.focus();
    };
    text.onchange = () => {
      const written = text.value.replace(/\s+/g, " ").trim();
      line.sentence = written === sentence.text ? sentence : { ...sentence, text: written, score: null };
      this.#corrected();
    };
    strike.onclick = () => {
      line.struck = text.disabled = line.item.classList.toggle("struck");
      strike.textContent = line.struck ? "Restore" : "Strike";
      this.#corrected();
    };
    this.#lines.push(line);
    this.part(".paragraph ul").append(line.item);
  }

  #corrected() {
    this.#isCorrected = true;
    this.part(".save-facts").disabled = !this.#facts().length;
    this.#showBoxes();
    if (this.#last) this.ask(this.#last.question, this.#last.choices, " after your correction");
  }

  #sentences() {
    return this.#lines.filter(({ struck, sentence }) => !struck && sentence.text).map(({ sentence }) => sentence);
  }

  #facts() {
    return this.#sentences().filter(({ kind }) => kind === "fact");
  }

  #saveParagraph() {
    const { sha256, size } = this.described;
    const seen = this.#sentences().filter(({ kind }) => kind !== "fact");
    const rows = (seen.length ? seen : [{ text: "" }]).map(({ text, kind, score, box }) => {
      const [[x0, y0, x1, y1], [width, height]] = [box ?? [], size ?? []];
      return JSON.stringify({ image: this.name, text, kind, score, x0, y0, x1, y1, sha256, width, height });
    });
    download(`paragraphs-${this.name.replace(/\.\w+$/, "")}.jsonl`, rows);
  }
}
