const underWay = [];

// Post a form. While `doing` is under way, the page says so.
async function post(path, fields, doing) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    for (const one of [value ?? []].flat()) body.append(name, one);
  }
  const wait = { doing, since: Date.now() };
  if (doing) underWay.push(wait);
  try {
    const reply = await fetch(path, { method: "POST", body }).catch(() => {
      throw new Error("the server does not answer. Is vqarc serve still running?");
    });
    const content = await reply.json();
    if (!reply.ok) throw new Error(content.error ?? content.detail);
    return content;
  } finally {
    if (doing) underWay.splice(underWay.indexOf(wait), 1);
    $("#busy").hidden ||= !underWay.length;
  }
}

const sentenceOf = ({ message }) => `Cannot do that: ${message}`;

setInterval(async () => {
  if (!underWay.length) return;
  const { waiting } = await fetch("status").then((reply) => reply.json()).catch(() => ({}));
  const [first] = underWay;
  $("#busy").hidden = !first;
  if (first) $("#busy span").textContent = `${waiting ?? first.doing} (${Math.round((Date.now() - first.since) / 1000)} s)`;
}, 500);

function download(name, lines) {
  const href = URL.createObjectURL(new Blob(lines.map((line) => `${line}\n`)));
  make("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
