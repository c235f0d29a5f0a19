// Forms post to the JSON API. A control's `data-as` says what shape its value takes there.
{
  const split = (text, at) => text.split(at).map((part) => part.trim()).filter(Boolean);
  const SHAPES = {
    text: ({ name, value }) => ({ [name]: value }),
    number: ({ name, value }) => ({ [name]: Number(value) }),
    lines: ({ name, value }) => ({ [name]: split(value, "\n") }),
    words: ({ name, value }) => ({ [name]: split(value, ",") }),
    list: ({ name, value }, body) => ({ [name]: [...(body[name] ?? []), value] }),
    entry: ({ name, value, dataset }, body) => ({ [name]: { ...body[name], [dataset.key]: Number(value) } }),
    fields: ({ value }) => JSON.parse(value),
  };
  const isTicked = (control) => ["checkbox", "radio"].includes(control.type);
  const isChanged = (input) => (isTicked(input) ? input.checked !== input.defaultChecked : input.value !== input.defaultValue);

  const bodyOf = (form, button) => {
    const body = {};
    for (const control of form.querySelectorAll("[name]")) {
      const group = control.closest("[data-if-changed]");
      if (group && ![...group.elements].some(isChanged)) continue;
      if (control.matches("button") ? control !== button : isTicked(control) && !control.checked) continue;
      if (control.value.trim()) Object.assign(body, SHAPES[control.dataset.as ?? "text"](control, body));
    }
    if (form.dataset.gate === "team" && form.elements.members && !form.querySelector("[name=members]:checked")) {
      throw new Error("Tick at least one analyst.");
    }
    return body;
  };

  const post = async (address, body, headers = {}) => {
    const request = { method: "POST", headers: { "Content-Type": "application/json", ...headers }, body: JSON.stringify(body) };
    const reply = await fetch(address, request).catch(() => Promise.reject(new Error("The server does not answer.")));
    const answer = await reply.json().catch(() => null);
    if (reply.status === 401) throw new Error(address === "/session" ? "That is not the token." : "Reload to sign in again.");
    if (!reply.ok) throw new Error(answer?.error?.message ?? `The server answered ${reply.status}.`);
    return answer;
  };

  const send = async (form, button) => {
    if (form.id === "sign-in") {
      await post("/session", {}, { Authorization: `Bearer ${form.elements.token.value.trim()}` });
      return location.reload();
    }
    const run = await post(form.dataset.post, bodyOf(form, button));
    if ("opensRun" in form.dataset) location.assign(`/runs/${run.run_id}`);
    else document.dispatchEvent(new Event("moot:changed"));
  };

  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (!form.matches("[data-post], #sign-in")) return;
    event.preventDefault();
    const question = submitter?.dataset.confirm ?? form.dataset.confirm;
    if (form.ariaBusy || (question && !confirm(question))) return;
    const alert = form.querySelector("[role=alert]");
    alert.textContent = "";
    form.ariaBusy = "true";
    await send(form, submitter).catch((error) => (alert.textContent = error.message));
    form.ariaBusy = null;
  });

  document.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-add]")) return;
    const { evidence } = target.form.elements;
    evidence.value = [...new Set([...split(evidence.value, "\n"), target.dataset.add])].join("\n");
  });

  document.addEventListener("DOMContentLoaded", () => {
    const token = new URLSearchParams(location.hash.slice(1)).get("token");
    if (!token) return;
    history.replaceState(null, "", location.pathname + location.search);
    const form = document.getElementById("sign-in");
    if (form) form.elements.token.value = token;
    form?.requestSubmit();
  });
}
