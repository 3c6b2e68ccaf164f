const row = (n) => `<tr style="height:120px"><td>${n.employer}</td><td>${n.town}</td><td>${n.workers}</td></tr>`;

function show(notices) {
  const app = document.getElementById("app");
  if (!app.querySelector("table")) {
    app.innerHTML = "<table><thead><tr><th>Employer</th><th>Town</th><th>Workers</th></tr></thead><tbody></tbody></table>";
  }
  app.querySelector("tbody").insertAdjacentHTML("beforeend", notices.map(row).join(""));
  return notices.length;
}

const load = (url, options) => fetch(url, options).then((reply) => reply.json()).then((data) => show(data.notices));
