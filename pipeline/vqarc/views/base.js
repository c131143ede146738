// An element. Children that are strings become text, never markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const $ = (selector) => document.querySelector(selector);
const percent = (share) => `${Math.min(Math.round(100 * share), 99)}%`;

// A picture with numbered boxes. Inside `scope`, a box and its sentences light up together.
class Figure {
  #numbers = new Map(); // sentences about one box share its number
  #labels = [];
  #pinned;

  constructor(picture, scope, tallest = 300) {
    this.picture = picture;
    this.scope = scope;
    if (!picture) return;
    this.element = make("div", { className: "frame" }, make("img", { src: picture.address, alt: "The picture" }));
    this.element.style.aspectRatio = `${picture.width} / ${picture.height}`;
    this.element.style.maxWidth = `${(tallest * picture.width) / picture.height}px`;
    new ResizeObserver(() => this.#placeLabels()).observe(this.element);
    const numberAt = (event) => event.target.closest("[data-box]")?.dataset.box;
    for (const type of ["pointerover", "focusin"]) {
      scope.addEventListener(type, (event) => this.#light(numberAt(event) ?? this.#pinned));
    }
    scope.addEventListener("click", (event) => this.#light((this.#pinned = numberAt(event))));
  }

  // A list item, with the number of the sentence's box if it has one.
  item(sentence, ...content) {
    const item = make("li", {}, content);
    if (this.picture && sentence.box) {
      item.prepend(this.#label(sentence));
      item.dataset.box = item.firstChild.dataset.box;
    }
    return item;
  }

  // Show these sentences' boxes. Any other shows while its sentence is pointed at.
  show(sentences) {
    if (!this.picture) return;
    const shown = new Set(sentences.map((sentence) => String(sentence.box)));
    const { width, height } = this.picture;
    const parts = [];
    this.#labels = [];
    this.#pinned = undefined;
    for (const [key, { sentence, number }] of this.#numbers) {
      const [x0, y0, x1, y1] = sentence.box.map((at, side) => Math.min(Math.max(at / (side % 2 ? height : width), 0), 1));
      const box = make("div", { className: "box" });
      const label = this.#label(sentences.find((own) => String(own.box) === key) ?? sentence);
      box.dataset.box = number;
      label.tabIndex = -1; // its sentence's number is the stop for the keyboard
      box.style.inset = [y0, 1 - x1, 1 - y1, x0].map((share) => `${100 * share}%`).join(" ");
      for (const part of [box, label]) part.classList.toggle("idle", !shown.has(key));
      this.#labels.push({ label, x: x0, y: y0, idle: !shown.has(key) });
      parts.push(box, label);
    }
    this.element.replaceChildren(this.element.firstChild, ...parts);
    this.#placeLabels();
  }

  #label(sentence) {
    const key = String(sentence.box);
    if (!this.#numbers.has(key)) this.#numbers.set(key, { sentence, number: this.#numbers.size + 1 });
    const { number } = this.#numbers.get(key);
    const label = make("button", { className: "number", type: "button", title: sentence.text }, String(number));
    label.ariaLabel = `Box ${number}: ${sentence.text}`;
    label.dataset.box = number;
    return label;
  }

  // Each label takes the free place that is nearest to its box's corner.
  #placeLabels() {
    const [side, taken] = [26, []];
    const [width, height] = [this.element.clientWidth, this.element.clientHeight];
    const steps = [0, 1, 2, 3, 4, -1, -2, -3, -4];
    const moves = steps.flatMap((y) => steps.map((x) => [x, y])).sort((a, b) => Math.hypot(...a) - Math.hypot(...b));
    const within = (at, room) => Math.max(Math.min(at, room - side), 0);
    for (const { label, x, y, idle } of this.#labels.toSorted((a, b) => a.idle - b.idle)) {
      const places = moves.map(([dx, dy]) => [within(x * width + dx * side, width), within(y * height + dy * side, height)]);
      const isFree = ([left, top]) => taken.every(([l, t]) => Math.abs(l - left) > side - 1 || Math.abs(t - top) > side - 1);
      const [left, top] = places.find(isFree) ?? places[0];
      if (!idle) taken.push([left, top]);
      Object.assign(label.style, { left: `${left}px`, top: `${top}px` });
    }
  }

  #light(number) {
    for (const part of this.scope.querySelectorAll("[data-box]")) part.classList.toggle("lit", part.dataset.box === number);
  }
}

function origin({ witnesses, fact_id, kind }) {
  if (witnesses?.length) return `reply of the ${witnesses.join(", ")}`;
  if (fact_id === "yours") return kind === "fact" ? "your fact" : "your sentence";
  return fact_id ? `fact ${fact_id}` : "";
}

function evidenceList(figure, evidence) {
  const items = evidence.map((own) => figure.item(own, own.text, " ", make("small", {}, origin(own))));
  return make("ul", { className: "sentences" }, items);
}

// One of a collection's hits or answers.
function resultCard(result, picture, ...more) {
  const card = make("article", { className: "card" });
  const figure = new Figure(picture, card);
  const verdict = "score" in result ? `Score ${result.score.toFixed(2)}`
    : result.answer ? `${result.answer} (${percent(result.confidence)})` : "No answer";
  card.append(
    figure.element ?? "",
    make("h3", {}, verdict),
    make("small", {}, result.image),
    evidenceList(figure, result.evidence),
    make("small", {}, result.note),
    ...more,
  );
  figure.show(result.evidence);
  return card;
}
