const CARDS_AT_ONCE = 24;
const views = new Map(); // by the picture's name, so that going back to one keeps its conversation
let leftFrom;

function open(subject, name) {
  const key = subject.picture ?? JSON.stringify(subject);
  const view = views.get(key) ?? new View(subject, name);
  views.set(key, view);
  view.loading ??= view.load().catch((error) => {
    views.delete(key);
    if (!view.element.isConnected) return;
    showNothing();
    $("#error").textContent = sentenceOf(error);
  });
  $("#error").textContent = "";
  $("#picture").replaceChildren(view.element);
  if ($("#collection")) {
    $("#collection").hidden = true;
    $("#back").hidden = false;
  }
  view.part(".question").focus();
  return view;
}

// With no picture there is still a question field, which says what is missing.
function showNothing() {
  $("#picture").replaceChildren($("#collection") ? "" : new View({}, "No picture yet.").element);
}

function upload([file]) {
  if (file) open({ picture: file }, file.name);
}

$("#choose").onclick = () => $("#upload").click();
$("#upload").onchange = ({ target }) => {
  upload(target.files);
  target.value = "";
};
document.onpaste = (event) => upload(event.clipboardData.files);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  upload(event.dataTransfer.files);
};
for (const button of document.querySelectorAll("#examples button")) {
  button.onclick = () => open({ example: button.value }, button.value).ask(button.textContent);
}

async function card(result) {
  const picture = await post("thumbnail", { image: result.image }).catch(() => null);
  const button = make("button", { ariaLabel: `Open ${result.image}` }, "Open");
  button.onclick = () => {
    leftFrom = button;
    open({ image: result.image }, result.image);
  };
  return resultCard(result, picture, button);
}

async function search(event) {
  event.preventDefault();
  const grid = make("div", { id: "grid", className: "cards" }); // a later search takes its place
  $("#grid").replaceWith(grid);
  $("#summary").textContent = $("#error").textContent = "";
  $("#more").hidden = true;
  try {
    const { summary, items } = await post(event.submitter.value, { text: $("#query").value }, "Reading the collection");
    if (!grid.isConnected) return;
    $("#summary").textContent = summary;
    $("#more").onclick = async () => {
      const shown = items.splice(0, CARDS_AT_ONCE);
      $("#more").hidden = !items.length;
      grid.append(...(await Promise.all(shown.map(card))));
    };
    await $("#more").onclick();
  } catch (error) {
    if (grid.isConnected) $("#error").textContent = sentenceOf(error);
  }
}

$("#collection form")?.addEventListener("submit", search);
$("#back").onclick = () => {
  showNothing();
  $("#error").textContent = "";
  $("#back").hidden = true;
  $("#collection").hidden = false;
  (leftFrom?.isConnected ? leftFrom : $("#query")).focus();
};
showNothing();
